"""Qrels and runs."""

import math
import re
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from retrievegpt.data.readers.columns import Names, candidates
from retrievegpt.data.readers.files import single_source
from retrievegpt.data.readers.options import excerpt
from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.records import Qrels, RunScores

_HEADER_NAMES: Names = {
    "topic": ("qid queryid topicid topic query",),
    "document": ("docno docid corpusid documentid document doc pid",),
    "number": ("score relevance rel grade label",),
}
# For each number of columns, where the topic, the document and the grade or score stand.
_QRELS_LAYOUTS = {4: (0, 2, 3), 3: (0, 1, 2)}
_RUN_LAYOUTS = {6: (0, 2, 4)}
_RUN_LINE = "`topic Q0 document rank score tag`"
_LARGEST_GRADE = 1000
_QRELS_OR_RUN = re.compile(r"\S+\s+(?:Q?\d+\s+\S+\s+-?\d+\s*$|Q0\s+\S+\s+\d+\s)")


def is_qrels_or_run(opening: str) -> bool:
    lines = opening.split("\n", 3)[:3]
    return bool(_header(lines[0])) or all(map(_QRELS_OR_RUN.match, filter(None, lines)))


def has_data(line: str) -> bool:
    return bool(line.strip().strip(",; \t")) and not line.startswith("# ")


def _cells(line: str) -> list[str]:
    return [cell.strip('" ') for cell in re.split("[\t,;]", line.strip(",; \t\n"))]


def _header(line: str) -> tuple[int, tuple[int, ...]] | None:
    """The number of columns that this line names, and their layout."""
    for cells in (_cells(line), line.split()):
        found = candidates(cells, _HEADER_NAMES, {})
        if len(found) == len(_HEADER_NAMES):
            return len(cells), tuple(found[name][0] for name in _HEADER_NAMES)
    return None


def _rows(
    source: Source, layouts: dict[int, tuple[int, int, int]], expected: str
) -> Iterator[tuple[str, ...]]:
    """Topic, document and number, from each line's words or, from a spreadsheet, its cells."""
    width, pick, is_empty = 0, itemgetter(0, 0, 0), True
    for line in filter(has_data, source.lines()):
        if not width and (header := _header(line)):
            width, pick = header[0], itemgetter(*header[1])
            continue
        row = line.split()
        if len(row) == 1 or line[0] == '"' or row[0].endswith((",", ";")):
            row = _cells(line)
        if not width and len(row) in layouts:
            width, pick = len(row), itemgetter(*layouts[len(row)])
        if len(row) != width:
            raise Unreadable(f"expected {expected}, not {excerpt(line.strip())}")
        is_empty = False
        yield pick(row)
    if is_empty:
        raise Unreadable(f"it has no line of {expected}")


def _number(text: str, what: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise Unreadable(f"the {what} {excerpt(text)} is not a number")
    return number


def read_qrels(path: Path) -> Qrels:
    qrels: Qrels = {}
    with single_source(path) as source:
        for topic, document, written in _rows(source, _QRELS_LAYOUTS, "`topic 0 document grade`"):
            grade = _number(written, "grade")
            if not grade.is_integer() or abs(grade) > _LARGEST_GRADE:
                raise Unreadable(f"the grade {excerpt(written)} is not a small whole number")
            if qrels.setdefault(topic, {}).setdefault(document, int(grade)) != grade:
                raise Unreadable(f"topic {excerpt(topic)} gives {excerpt(document)} two grades")
    return qrels


def read_run(path: Path) -> RunScores:
    """Each topic in trec_eval's order, which ignores ranks: by score, then by id, both falling."""
    run: RunScores = {}
    with single_source(path) as source:
        for topic, document, score in _rows(source, _RUN_LAYOUTS, _RUN_LINE):
            scores = run.setdefault(topic, {})
            if document in scores:
                raise Unreadable(f"topic {excerpt(topic)} lists {excerpt(document)} twice")
            scores[document] = _number(score, "score")
    return {
        topic: dict(sorted(scores.items(), key=lambda hit: hit[::-1], reverse=True))
        for topic, scores in run.items()
    }
