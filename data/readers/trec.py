"""Topics, qrels and runs."""

import math
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from retrievegpt.data.readers.columns import Names, cell_text
from retrievegpt.data.readers.files import single_source
from retrievegpt.data.readers.json_entries import is_json, json_entries
from retrievegpt.data.readers.keyed import keys_of
from retrievegpt.data.readers.ledger import usable_id
from retrievegpt.data.readers.options import excerpt
from retrievegpt.data.readers.sgml import TAG, elements, opens, unescaped
from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.readers.tables import Table, text_header, text_table
from retrievegpt.data.readers.workbooks import is_workbook, workbook_tables
from retrievegpt.data.records import Qrels, RunScores, Topics

_TOPIC_NAMES: Names = {
    "id": ("id qid queryid topicid", "num number topic"),
    "text": ("query", "text querytext", "question", "title"),
}
_QUERY_TAGS = ("title", "query", "desc", "description")
_TOPIC_TAGS = {"num", "narr", "narrative", "dom", "con", "def", "fac", "smry", *_QUERY_TAGS}
_LABEL = re.compile(r"(?i)^\s*(?:Number|Topic|Description):")
_TOPIC_LINE = re.compile(r'([^\t]+)\t(.*)|"?([^\s,;|"]*\d[^\s,;|"]*)"?[\s,;|](.*)')
_LARGEST_GRADE = 1000
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_QRELS_OR_RUN = re.compile(r"\S+\s+(?:Q?\d+\s+\S+\s+-?\d+\s*$|Q0\s+\S+\s+\d+\s)")


def read_topics(path: Path) -> Topics:
    topics: Topics = {}
    with single_source(path) as source:
        for written_id, written in _topics(source):
            topic = usable_id(written_id)
            query = " ".join(written.encode(errors="replace").decode().split())
            if not topic or not query:
                raise Unreadable("a topic needs both an id and a query")
            if topics.setdefault(topic, query) != query:
                raise Unreadable(f"two different topics have the id {excerpt(topic)}")
        if not topics:
            raise Unreadable("it holds no topics")
    return topics


def _topics(source: Source) -> Iterator[tuple[str, str]]:
    if is_workbook(source):
        return chain.from_iterable(map(_table_topics, workbook_tables(source, _TOPIC_NAMES)))
    if is_json(source.opening):
        return _json_topics(source)
    if opens("top", source.opening):
        return map(_tagged_topic, elements(source, "top"))
    if source.opening and is_qrels_or_run(source.opening):
        raise Unreadable("it holds qrels or a run, not topics")
    header = text_header(source, _TOPIC_NAMES)
    if header and "id" in header.found:
        return _table_topics(text_table(source, header))
    return (_topic_line(line) for line in map(str.strip, source.lines()) if _has_data(line))


def _has_data(line: str) -> bool:
    return bool(line.strip(",;")) and not line.startswith("#")


def _table_topics(table: Table) -> Iterator[tuple[str, str]]:
    found = table.header.found
    if "id" not in found:
        raise Unreadable("topics need the columns id and query")
    return ((row[found["id"][0]], row[found["text"][0]]) for row in table.rows if any(row))


def _json_topics(source: Source) -> Iterator[tuple[str, str]]:
    for _, record in json_entries(source):
        keys = keys_of(record, _TOPIC_NAMES, source)
        yield cell_text(record.get(keys.get("id", ""))), cell_text(record.get(keys.get("text", "")))


def _tagged_topic(top: str) -> tuple[str, str]:
    """Classic topics close no tag but `top`, so a field runs to the next tag of a topic."""
    tags = [tag for tag in TAG.finditer(top + "</num>") if tag[2].lower() in _TOPIC_TAGS]
    fields = {
        tag[2].lower(): unescaped(_LABEL.sub("", top[tag.end() : following.start()])).strip()
        for tag, following in pairwise(tags)
        if not tag[1]
    }
    return fields.get("num", ""), next(filter(None, map(fields.get, _QUERY_TAGS)), "")


def _topic_line(line: str) -> tuple[str, str]:
    match = _TOPIC_LINE.fullmatch(line)
    if not match:
        raise Unreadable(f"expected an id, a tab and the query, not {excerpt(line)}")
    return _unquoted(match[1] or match[3]), _unquoted(match[2] or match[4] or "")


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def is_qrels_or_run(opening: str) -> bool:
    lines = opening.split("\n", 3)[:3]
    return lines[0].startswith("query-id") or all(map(_QRELS_OR_RUN.match, filter(None, lines)))


def _rows(source: Source, widths: tuple[int, ...], expected: str) -> Iterator[list[str]]:
    """The words of each line, or its cells if a spreadsheet saved it. One header may come first."""
    width = 0
    for line in source.lines():
        row = line.split()
        if len(row) != width or line[0] in '"#':
            if not _has_data(line.strip()):
                continue
            if len(row) not in widths or row[0].endswith((",", ";")) or line[0] == '"':
                row = [cell.strip('"') for cell in re.findall(r"[^\s,;]+", line)]
            if len(row) not in ((width,) if width else widths):
                raise Unreadable(f"expected {expected}, not {excerpt(line.strip())}")
            if not width and not any(map(str.isdigit, "".join(row[1:]).replace("Q0", ""))):
                continue
            width = len(row)
        yield row
    if not width:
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
        for topic, *_, document, written in _rows(source, (3, 4), "`topic 0 document grade`"):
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
        for row in _rows(source, (6,), "`topic Q0 document rank score tag`"):
            topic, document = row[0], row[2]
            scores = run.setdefault(topic, {})
            if document in scores:
                raise Unreadable(f"topic {excerpt(topic)} lists {excerpt(document)} twice")
            scores[document] = _number(row[4], "score")
    return {
        topic: dict(sorted(scores.items(), key=lambda hit: hit[::-1], reverse=True))
        for topic, scores in run.items()
    }
