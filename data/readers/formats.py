"""Recognising a file's format from its content."""

from collections.abc import Iterator

from retrievegpt.data.readers.jsonlines import read_json_lines
from retrievegpt.data.readers.sgml import opens, read_trec_documents
from retrievegpt.data.readers.source import Source, Unrecognised
from retrievegpt.data.records import Message


def messages_in(source: Source) -> Iterator[Message]:
    if source.opening.startswith("{") and (source.named_by_user or "quer" not in source.file_name):
        return read_json_lines(source)
    if opens("doc", source.opening):
        return read_trec_documents(source)
    raise Unrecognised("no messages recognised")
