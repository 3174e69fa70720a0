"""MS MARCO's TSV, without a header: `id, passage` or `id, url, title, body`."""

from collections.abc import Iterator

from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.readers.tables import unquoted
from retrievegpt.data.records import Message


def is_marco(opening: str) -> bool:
    first = opening.partition("\n")[0].rstrip().split("\t")
    has_shape = len(first) == 2 or (len(first) == 4 and first[1].startswith("http"))
    # A header that we do not know has no digit in its first cell.
    return has_shape and " " not in first[0] and any(map(str.isdigit, first[0]))


def read_marco(source: Source) -> Iterator[Message]:
    source.format = "MS MARCO"
    has_titles = source.opening.partition("\n")[0].rstrip().count("\t") == 3
    width = 4 if has_titles else 2
    for line in filter(str.strip, source.lines()):
        cells = [unquoted(cell) for cell in line.split("\t", width - 1)]
        if len(cells) < width:
            raise Unreadable(f"expected {width} cells separated by tabs, as on the first line")
        yield Message(cells[0], cells[-1], title=cells[2] or None if has_titles else None)
