"""WhatsApp's chat export, from Android and iOS."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from retrievegpt.data.readers import limits
from retrievegpt.data.readers.identity import NAMED_CHAT
from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.readers.stamps import STAMP, Stamp, date_order, stamp_of
from retrievegpt.data.records import Message

_MARK = "\u200e"
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_ANDROID = re.compile(rf"[\u200e\u200f]*{STAMP}\s[-–]\s")
_IOS = re.compile(rf"[\u200e\u200f]*\[{STAMP}\]\s")
_AUTHOR = re.compile(r"([^\n]{1,100}?):(?:[ \u00a0]|$|(?=\n))")
# Android gives these no author, but the new name or description may hold a colon.
_NOTICE = re.compile(r" (?:changed|created) (?:the |this )?(?:subject|group|community)")
_EDITED = re.compile(r"\s?<This message was edited>$")
_ATTACHMENT = re.compile(
    r"<attached: [^<>\n]*>|<[^<>\n:]{1,30}: \d{8}-[^<>\n]*>"
    r"|\A(?:[^\n]{1,200}\.\w{2,5} \(file attached\)|[A-Z]{3}-\d{8}-WA\d+\.\w+ \([^()\n]*\))"
    r"|\A<(?:Media omitted|View once [\w ]+ omitted|মিডিয়া [^<>\n]*|Medien ausgeschlossen"
    r"|Multimedia omitido|Médias omis|Mídia oculta|मीडिया [^<>\n]*)>"
    r"|(?:\A|\u200e)(?:image|video|audio|sticker|GIF|document|Contact card|video note) omitted\Z"
)
_DELETED = re.compile(
    r"(?:This message was deleted|You deleted this message)(?: by [^\n]{1,100}| as admin)?\.?"
    r"|এই (?:মেসেজ|বার্তা)টি মুছে (?:ফেলা|দেওয়া) হয়েছে।?"
)
_ANDROID_EVENT = re.compile(r"null|Missed (?:group )?(?:voice|video) call|Waiting for this message")
_DOCUMENT_NAME = re.compile(r"[^\n]{1,200}\.[A-Za-z]{3,4}(?: • [^\n]{1,30})?")
_ENCRYPTION_NOTICE = "Messages and calls are end-to-end encrypted"
_CHAT_NAME = re.compile(r"(?i)WhatsApp[ _]Chat[ _](?:with|-)[ _](.+)")
_LINES_BEFORE_A_CHAT = 5


class _Entry(NamedTuple):
    stamp: Stamp
    header: str
    lines: list[str]


def _header_style(opening: str) -> re.Pattern[str] | None:
    # One style a file: a message may quote lines copied from the other kind of phone.
    lines = opening.split("\n", _LINES_BEFORE_A_CHAT)[:_LINES_BEFORE_A_CHAT]
    styles = (style for line in lines for style in (_ANDROID, _IOS) if _header(style, line))
    return next(styles, None)


def _header(style: re.Pattern[str], line: str) -> re.Match[str] | None:
    return style.match(line.replace("\u200f", ""))


def is_whatsapp(opening: str) -> bool:
    return _header_style(opening) is not None


def read_whatsapp(source: Source) -> Iterator[Message]:
    source.format, source.ids_are_universal = "WhatsApp", True
    style = _header_style(source.opening) or _ANDROID
    entries = list(_entries(source, style))
    if not entries:
        return
    order = date_order([entry.stamp for entry in entries], source, in_time_order=True)
    messages = []
    for stamp, _, lines in _with_pasted_lines(entries, order):
        if said := _author_and_text("".join(lines).rstrip(), style is _IOS, source):
            messages.append(Message("", said[1], author=said[0], time=stamp.moment(order)))
    yield from source.history.chat(messages, _chat_name(source.name))


def _entries(source: Source, style: re.Pattern[str]) -> Iterator[_Entry]:
    lines: list[str] = []
    size, shape = 0, None
    for line in source.lines():
        header = _header(style, line)
        stamp = header and stamp_of(header, source.place)
        # A pasted timetable may look like headers, but seldom in just the export's own form.
        if header and stamp and _shape(header) == (shape := shape or _shape(header)):
            lines, size = [header.string[header.end() :]], 0
            yield _Entry(stamp, header[0], lines)
        elif shape:
            lines.append(line)
        elif line.strip():
            source.skip("before the first message")
        size += len(line)
        if size > limits.MESSAGE_CHARACTERS:
            raise Unreadable(limits.TOO_LONG)


def _with_pasted_lines(entries: list[_Entry], order: str) -> list[_Entry]:
    """A line with no author, dated outside the messages around it, is part of the one before."""
    days = [entry.stamp.day(order) or date.min for entry in entries]
    authored = [number for number, entry in enumerate(entries) if _author(entry.lines[0])]
    pasted = set()
    for before, after in pairwise([*authored, len(entries)]):
        latest = days[after] if after < len(entries) else date.max
        for number in range(before + 1, after):
            if days[before] > latest or days[before] <= days[number] <= latest:
                break
            entries[before].lines.extend([entries[number].header, *entries[number].lines])
            pasted.add(number)
    return [entry for number, entry in enumerate(entries) if number not in pasted]


def _author(body: str) -> re.Match[str] | None:
    author = _AUTHOR.match(body)
    return None if author and _NOTICE.search(author[1]) else author


def _shape(header: re.Match[str]) -> tuple[str, bool]:
    return header.string[header.end("a")], header["second"] is None


def _author_and_text(body: str, is_ios: bool, source: Source) -> tuple[str, str] | None:
    author = _author(body)
    if not author:
        source.skip("system")
        return None
    marked, attachments = _ATTACHMENT.subn("", body[author.end() :].strip())
    text = _EDITED.sub("", _DIRECTION_MARKS.sub("", marked)).strip()
    if _DELETED.fullmatch(text):
        source.skip("deleted")
    elif not text or (attachments and is_ios and _DOCUMENT_NAME.fullmatch(text)):
        source.skip("media")
    elif _is_event(marked, is_ios) and not attachments:
        source.skip("media" if text.endswith(" omitted") else "system")
    else:
        return _DIRECTION_MARKS.sub("", author[1]).removeprefix("~").strip(), text
    return None


def _is_event(marked: str, is_ios: bool) -> bool:
    if is_ios:
        return marked.startswith((_MARK, _ENCRYPTION_NOTICE)) and not marked.startswith(
            f"{_MARK}POLL:"
        )
    return bool(_ANDROID_EVENT.fullmatch(marked))


def _chat_name(source_name: str) -> str:
    """iOS calls every chat `_chat.txt`, and names the zip, or the folder it unpacks to."""
    path = PurePath(source_name)
    name = path.parent.name if path.name.startswith("_chat") and path.parent.name else path.name
    name = re.sub(r"(?i)(?: ?\(\d+\))?(?:\.txt|\.zip|\.gz)*$", "", _DIRECTION_MARKS.sub("", name))
    named = _CHAT_NAME.fullmatch(name)
    return NAMED_CHAT + named[1] if named else name or "chat"
