"""TREC SGML. It is not XML: `<` and `&` stand bare in the text, and tags come in either case."""

import html
import re
from collections.abc import Iterator

from retrievegpt.data.readers import limits
from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.records import Message

_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*+\s*"""
TAG = re.compile(rf"<(/?)([A-Za-z][\w.:-]*+){_ATTRIBUTES}/?>")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup"}
_INDENT = re.compile(r"\s{0,80}")
_BREAK = "\x1e"
_BODIES = {"body", "text"}
_TITLES = {"title", "head", "headline", "hl", "ti"}
_NOT_TEXT = {"docid", "dochdr", "docoldno", "fileid", "url"}


def opens(element: str, text: str) -> bool:
    """Whether the text has this element at the start of a line or straight after another tag."""
    return bool(re.search(rf"(?im)(?:^|>)[ \t]*<{element}{_ATTRIBUTES}>", text))


def unescaped(text: str) -> str:
    """Only whole entities: `html.unescape` alone would also change the `&copy=1` of a link."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def elements(source: Source, name: str) -> Iterator[str]:
    """What stands inside each `<name>`, with the source's place at the line that opens it."""
    boundary = re.compile(rf"<(/?){name}{_ATTRIBUTES}>", re.IGNORECASE)
    parts: list[str] = []
    opened_at = size = 0
    for line in source.lines():
        number, start = source.place, 0
        for tag in boundary.finditer(line):
            if not tag[1] and not opened_at:
                parts, opened_at, size, start = [], number, 0, tag.end()
            elif tag[1] and opened_at:
                source.place, opened_at = opened_at, 0
                yield "".join([*parts, line[start : tag.start()]])
            elif _INDENT.fullmatch(line, 0, tag.start()):
                source.place = opened_at or number
                fault = "closes nothing" if tag[1] else "is not closed before the next one"
                raise Unreadable(f"this {tag[0]} {fault}")
        if opened_at:
            parts.append(line[start:])
            size += len(line) - start
            if size > limits.LINE_CHARACTERS:
                raise Unreadable(limits.TOO_LONG)
    if opened_at:
        source.place = opened_at
        raise Unreadable(f"this <{name}> is never closed. The file may be cut short")


def read_trec_documents(source: Source) -> Iterator[Message]:
    source.format = "TREC"
    for document in elements(source, "DOC"):
        yield _message(document)


def _message(document: str) -> Message:
    tags = list(TAG.finditer(document))
    # A word in angle brackets that is never closed, such as <sigh>, is somebody's text.
    paired = {t[2].lower() for t in tags if t[1]} & {t[2].lower() for t in tags if not t[1]}
    parts: dict[str, list[str]] = {"docno": [], "title": [], "text": [], "": []}
    field, field_tag, start = "text", "", 0
    for tag in tags:
        name = tag[2].lower()
        if name not in paired and name not in _BODIES:
            continue
        parts[field].append(document[start : tag.start()])
        start = tag.end()
        if name in _INLINE:
            continue
        parts[field].append(_BREAK)
        if tag[1] and name == field_tag:
            field, field_tag = "text", ""
        elif not tag[1] and field == "text":
            field, field_tag = _field_of(name), name
    parts[field].append(document[start:])
    docno, title, text = (
        unescaped("\n".join(filter(None, map(str.strip, "".join(parts[field]).split(_BREAK)))))
        for field in ("docno", "title", "text")
    )
    if not docno:
        raise Unreadable("this <DOC> has no <DOCNO>…</DOCNO>")
    return Message(docno, text, title=title or None)


def _field_of(tag: str) -> str:
    if tag == "docno":
        return tag
    return "title" if tag in _TITLES else "" if tag in _NOT_TEXT else "text"
