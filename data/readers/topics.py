"""Topics: TSV, closed and classic TREC, BEIR's queries, or a sheet."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from retrievegpt.data.readers.columns import Names, cell_text
from retrievegpt.data.readers.files import single_source
from retrievegpt.data.readers.json_entries import is_json, json_entries
from retrievegpt.data.readers.judgments import has_data, is_qrels_or_run
from retrievegpt.data.readers.keyed import keys_of
from retrievegpt.data.readers.ledger import usable_id
from retrievegpt.data.readers.options import excerpt
from retrievegpt.data.readers.sgml import TAG, elements, opens, unescaped
from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.readers.tables import Table, text_header, text_table, unquoted
from retrievegpt.data.readers.workbooks import is_workbook, workbook_tables
from retrievegpt.data.records import Topics

_TOPIC_NAMES: Names = {
    "id": ("id qid queryid topicid", "num number topic"),
    "text": ("query", "text querytext", "question", "title"),
}
_QUERY_TAGS = ("title", "query", "desc", "description")
_TOPIC_TAGS = {"num", "narr", "narrative", "dom", "con", "def", "fac", "smry", *_QUERY_TAGS}
_TABBED_LINE = re.compile(r"([^\t]+)\t(.*)")
_TYPED_LINE = re.compile(r'("?(?=[^\s,;|"]*\d)[^\s,;|"]++"?)[\s,;|](.*)')
_LABEL = re.compile(r"(?i)^\s*(?:Number|Topic|Description):")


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
    return _line_topics(source)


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


def _line_topics(source: Source) -> Iterator[tuple[str, str]]:
    """Without tabs, only a digit tells an id from the first word of a query."""
    form = None
    for line in filter(has_data, map(str.strip, source.lines())):
        form = form or (_TABBED_LINE if "\t" in line else _TYPED_LINE)
        if not (match := form.fullmatch(line)):
            raise Unreadable(f"expected an id, a tab and the query, not {excerpt(line)}")
        yield unquoted(match[1]), unquoted(match[2])
