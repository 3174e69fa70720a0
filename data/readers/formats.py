"""Recognising a file's format from its content."""

import re
from collections.abc import Iterator
from itertools import chain

from retrievegpt.data.readers import facebook, messenger, reddit, telegram, youtube
from retrievegpt.data.readers.columns import MESSAGE_NAMES, NoTextColumn
from retrievegpt.data.readers.json_entries import is_json, json_entries
from retrievegpt.data.readers.judgments import is_qrels_or_run
from retrievegpt.data.readers.keyed import read_keyed
from retrievegpt.data.readers.marco import is_marco, read_marco
from retrievegpt.data.readers.sgml import opens, read_trec_documents
from retrievegpt.data.readers.sheets import read_sheet
from retrievegpt.data.readers.source import NotMessages, Source, Unreadable, Unrecognised
from retrievegpt.data.readers.tables import first_row, text_header, text_table
from retrievegpt.data.readers.whatsapp import is_whatsapp, read_whatsapp
from retrievegpt.data.readers.workbooks import is_workbook, workbook_tables
from retrievegpt.data.records import Message

_JSON_READERS = (
    (telegram.is_telegram, telegram.read_telegram),
    (messenger.is_messenger, messenger.read_messenger),
    (reddit.is_reddit, reddit.read_reddit),
    (youtube.is_youtube, youtube.read_youtube),
    (facebook.is_post, facebook.read_posts),
    (facebook.is_own_writing, facebook.read_own_writing),
)
_MEDIA = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....(?:WEBP|WAVE|AVI )|OggS\0|ID3[\2-\4]|....ftyp"
    rb"|%PDF-|BEGIN:VCARD",
    re.DOTALL,
)
# Queries as TSV or JSON Lines look just like a corpus, so only their name tells them apart.
_QUERIES_NAME = re.compile(r"(?i)(?:^|[._-])(?:\w*queries|query|topics)(?:[._-]|$)")
_TEST_FILES = "topics, qrels or runs"


def messages_in(source: Source) -> Iterator[Message]:
    if _MEDIA.match(source.head):
        raise NotMessages("media or documents")
    if is_workbook(source):
        tables = workbook_tables(source, MESSAGE_NAMES)
        return chain.from_iterable(read_sheet(table, source) for table in tables)
    opening = source.opening
    if not opening:
        raise NotMessages("empty")
    if is_json(opening):
        return _json_messages(source)
    if opening.startswith("<"):
        if opens("doc", opening):
            return read_trec_documents(source)
        if opens("top", opening) or opens("topic", opening):
            raise NotMessages(_TEST_FILES)
    return _text_messages(source)


def _text_messages(source: Source) -> Iterator[Message]:
    opening = source.opening
    header = text_header(source, MESSAGE_NAMES)
    if is_whatsapp(opening.partition("\n")[0] if header and header.row == 0 else opening):
        return read_whatsapp(source)
    if header and (len(header.found) > 1 or not is_marco(opening)):
        _pass_over_queries(source, len(header.cells))
        return read_sheet(text_table(source, header), source)
    if is_qrels_or_run(opening):
        raise NotMessages(_TEST_FILES)
    if is_marco(opening):
        _pass_over_queries(source, 2)
        return read_marco(source)
    if opens("docno", opening):
        return read_trec_documents(source)
    if "\0" in opening or opening.startswith(("<", "#")) or len(first_row(opening)) < 2:
        raise Unrecognised(
            "this is not a chat export (text or JSON, not HTML), a sheet, JSON Lines or a test "
            "collection. For one message a line, give the file the first line `text`"
        )
    raise NoTextColumn(first_row(opening), source)


def _pass_over_queries(source: Source, fields: int) -> None:
    """A corpus may be named like queries, so a file that is imported by itself is read."""
    if fields <= 3 and _QUERIES_NAME.search(source.file_name) and not source.is_only_file:
        raise NotMessages(_TEST_FILES)


def _json_messages(source: Source) -> Iterator[Message]:
    entries = json_entries(source)
    first = next(entries, None)
    if first is None:
        raise NotMessages("empty")
    entries = chain([first], entries)
    known = (read for recognises, read in _JSON_READERS if recognises(first[1]))
    if not (read := next(known, None)):
        _pass_over_queries(source, len(first[1]))
        yield from read_keyed(entries, source)
        return
    try:
        for message in read(entries, source):
            if not all(part is None or type(part) is str for part in message):
                raise TypeError(message.id)
            yield message
    except KeyError as error:
        raise Unreadable(f"a {source.format} record has no {error}") from error
    except (TypeError, AttributeError, ValueError, ArithmeticError, RecursionError) as error:
        if isinstance(error, UnicodeError):
            raise
        raise Unreadable(f"a record is not as {source.format} exports have it") from error
