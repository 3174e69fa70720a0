"""The rows under the header of a CSV or TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from retrievegpt.data.readers import limits
from retrievegpt.data.readers.columns import Names, candidates
from retrievegpt.data.readers.source import Source, Unreadable

_SEPARATORS = "\t,;|"
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')
_NO_SEPARATOR = "\x1f"
ROWS_ABOVE_HEADER = 50


class Header(NamedTuple):
    row: int
    cells: list[str]
    found: dict[str, list[int]]
    separator: str = ""


class Table(NamedTuple):
    header: Header
    rows: Iterator[list[str]]
    """Each at least as wide as the header, with the source's place at its number."""


def best_header(headers: Iterable[Header]) -> Header | None:
    """A title such as "Comments" also names the text, but names less than the true header."""

    def merit(header: Header) -> tuple[int, int, bool]:
        is_title = header.cells[header.found["text"][0]].lower().endswith("s")
        return len(header.found), sum(map(bool, header.cells)), not is_title

    return max((header for header in headers if "text" in header.found), key=merit, default=None)


def possible_headers(rows: Iterable[list[str]], names: Names, source: Source) -> Iterator[Header]:
    for number, row in enumerate(islice(rows, ROWS_ABOVE_HEADER)):
        cells = [cell.strip() for cell in row]
        yield Header(number, cells, candidates(cells, names, source.options.columns))


def _split(opening: str, separator: str) -> Iterator[list[str]]:
    # Line by line, so that a stray quote in a title cannot swallow the header.
    for line in opening.split("\n", ROWS_ABOVE_HEADER)[:ROWS_ABOVE_HEADER]:
        yield next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def unquoted(cell: str) -> str:
    """A cell of a file that has no header, without the quotes that a spreadsheet put on."""
    quoted = _QUOTED.fullmatch(cell := cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def first_row(opening: str) -> list[str]:
    return max((next(_split(opening, separator)) for separator in _SEPARATORS), key=len)


def text_header(source: Source, names: Names) -> Header | None:
    header = best_header(
        header._replace(separator=separator)
        for separator in _SEPARATORS
        for header in possible_headers(_split(source.opening, separator), names, source)
    )
    if header and len(header.found) == 1:
        # In a file without headers, one row may happen to say just "message".
        above = list(islice(_split(source.opening, header.separator), header.row))
        if sum(len(row) == len(header.cells) for row in above) > 2:
            return None
    return header


def text_table(source: Source, header: Header) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MESSAGE_CHARACTERS))
    lines = list(source.lines())
    start = next(i for i, line in enumerate(lines) if line.strip()) + header.row + 1
    return Table(header, _text_rows(lines[start:], start, header, source))


def _text_rows(lines: list[str], above: int, header: Header, source: Source) -> Iterator[list[str]]:
    width = len(header.cells)
    separator = header.separator if width > 1 else _NO_SEPARATOR
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if _is_unquoted(lines, separator, width) else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    source.place = above + 1
    try:
        for row in reader:
            if any(map(str.strip, row[width:])):
                raise Unreadable(
                    f"the row has {len(row)} cells and the header {width}. "
                    f"Put quotes around text that holds {separator!r}"
                )
            yield [*map(str.strip, row), *[""] * (width - len(row))]
            source.place = above + reader.line_num + 1
    except csv.Error as error:
        quotes = 'a quoted cell is not closed properly. Write a " inside one as ""'
        raise Unreadable(limits.TOO_LONG if "limit" in str(error) else quotes) from error
    source.place = 0


def _is_unquoted(lines: list[str], separator: str, width: int) -> bool:
    """Scripts write TSV and plain lists without quoting, so a quotation mark there is text."""
    if separator not in ("\t", _NO_SEPARATOR):
        return False
    rows = [line.split(separator) for line in lines if line.strip()]
    opened = [cell.strip() for row in rows for cell in row if cell.startswith('"')]
    if width == 1:
        return any('"' in cell[1:-1].replace('""', "") for cell in opened)
    is_stray = (not cell.endswith('"') or '"' in cell[1:-1].replace('""', "") for cell in opened)
    return all(len(row) == width for row in rows) and any(is_stray)
