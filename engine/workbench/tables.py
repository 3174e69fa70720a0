"""Tables as CSV, Markdown or LaTeX, in which users' text is only ever text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

Cell: TypeAlias = str | float | None
Rows: TypeAlias = Iterable[Sequence[Cell]]

_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[=+\-@＝＋－＠]")
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def cell_text(cell: Cell, digits: int = 4) -> str:
    if cell is None:
        return "–"
    return f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell)


def as_csv(headers: Sequence[str], rows: Rows) -> str:
    file = io.StringIO()
    # Quoted throughout, so that a sheet that splits on `;` cannot start a cell in mid-text.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_inert, row) for row in (headers, *rows))
    text = file.getvalue()
    # Without the mark, Excel reads Bengali as Latin-1.
    return text if text.isascii() else f"\ufeff{text}"


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return round(cell, 6)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def markdown_text(text: str) -> str:
    """Text that renders as itself on one line, in a heading or a table's cell."""
    return "<br>".join(_MARKDOWN.sub(r"\\\g<0>", text).translate(_HTML).splitlines())


def as_markdown(headers: Sequence[str], rows: Rows, digits: int = 4) -> str:
    body = ([markdown_text(cell_text(cell, digits)) for cell in row] for row in rows)
    lines = (map(markdown_text, headers), ["---"] * len(headers), *body)
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def as_latex(headers: Sequence[str], rows: Rows) -> str:
    """A plain `tabular`, which needs no package."""
    head, *body = (
        " & ".join("--" if cell is None else cell_text(cell).translate(_LATEX) for cell in row)
        + r" \\"
        for row in (headers, *rows)
    )
    opening = rf"\begin{{tabular}}{{l{'r' * (len(headers) - 1)}}}"
    return "\n".join((opening, r"\hline", head, r"\hline", *body, r"\hline", "\\end{tabular}\n"))
