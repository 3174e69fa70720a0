"""Which of a sheet's headers, or of a record's keys, holds each field of a message."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from retrievegpt.data.readers.options import excerpt, listed
from retrievegpt.data.readers.source import Source, Unreadable, Unrecognised

Names: TypeAlias = Mapping[str, Sequence[str]]
"""For each field, groups of its usual names, likeliest first. A group is one spaced string."""

MESSAGE_NAMES: Names = {
    "text": (
        "text comment message body content contents commenttext messagetext commentbody "
        "commentcontent messagebody messagecontent textoriginal fulltext মন্তব্য",
        "textdisplay comments messages posttext post reply review reviewtext tweet passage "
        "sentence document",
    ),
    "id": ("commentid messageid msgid", "id", "docid docno documentid passageid cid pid"),
    "thread": ("thread threadid", "conversationid postid linkid topicid"),
    "title": ("title", "subject headline"),
    "author": (
        "author authorname authordisplayname",
        "sender sendername commenter username fromname from profilename",
        "name নাম user",
    ),
    "time": (
        "time datetime timestamp createdtime createdat createdutc publishedat postedat",
        "date তারিখ created published posted commentdate commenttime",
    ),
    "reply_to": (
        "replyto replytoid inreplyto parentid parentcommentid",
        "parent parentcomment",
    ),
    "channel": ("channel",),
}


class NoTextColumn(Unrecognised):
    reason = "no column of text recognised (--column text=HEADER names one)"

    def __init__(self, headers: Sequence[str], source: Source) -> None:
        wanted = source.options.columns.get("text")
        super().__init__(
            _not_among("text", wanted, headers)
            if wanted
            else f"none of {_shown(headers)} is a usual name for a message's text. Name its column "
            "or key with --column text=HEADER, or give a plain list the first line `text`"
        )


def _shown(headers: Sequence[str]) -> str:
    return listed([excerpt(header) for header in headers if header], shown=12)


def _not_among(field: str, wanted: str, headers: Sequence[str]) -> str:
    return f"--column {field}={wanted} names none of its columns: {_shown(headers)}"


@lru_cache(maxsize=4096)
def _folded(header: str) -> str:
    """`Name (click to view profile)` and `NAME` are one header."""
    plain = unicodedata.normalize("NFKC", header[:200]).casefold()
    return re.sub(r"\(.*|[\s_:.*#/\ufeff-]", "", plain)


def candidates(
    headers: Sequence[str], names: Names, chosen: Mapping[str, str]
) -> dict[str, list[int]]:
    """For each field that is there, the equally likely columns."""
    found: dict[str, list[int]] = {}
    folded = list(map(_folded, headers))
    for field, wanted in chosen.items():
        exact = [i for i, header in enumerate(headers) if header.strip() == wanted.strip()]
        if near := exact or [i for i, name in enumerate(folded) if name == _folded(wanted) != ""]:
            found[field] = near[:1]
    taken = {columns[0] for columns in found.values()}
    for field in [field for field in names if field not in chosen]:
        for group in map(str.split, names[field]):
            if columns := [i for i, name in enumerate(folded) if name in group and i not in taken]:
                found[field] = columns
                break
    return found


def settled(headers: Sequence[str], found: dict[str, list[int]], source: Source) -> dict[str, int]:
    """One column for each field. Only a doubt about the text is worth stopping for."""
    if len(found.get("text", ())) > 1:
        options = " or ".join(excerpt(headers[column]) for column in found["text"])
        raise Unreadable(f"the text may be in {options}. Choose with --column text=HEADER")
    columns = {field: among[0] for field, among in found.items()}
    inferred = [
        f"{field} from {excerpt(headers[column])}"
        for field, column in columns.items()
        if _folded(headers[column]) != _folded(field)
    ]
    if inferred:
        source.note(", ".join(inferred))
    return columns


def require_chosen(headers: Sequence[str], found: Mapping[str, object], source: Source) -> None:
    for field, wanted in source.options.columns.items():
        if field not in found:
            raise Unreadable(_not_among(field, wanted, headers))


def cell_text(value: object) -> str:
    """Spreadsheets and data frames turn the id 12 into 12.0, and a gap into NaN."""
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
