"""Keeping people's names and contact details out of what is sent."""

import re
from collections.abc import Iterable

from retrievegpt.engine.gpt.phones import mask_phones
from retrievegpt.engine.text.function_words import FUNCTION_WORDS
from retrievegpt.engine.text.words import word_spans, words

EMAIL = "[email]"
NAME = "[name]"

_AT = r" ?[\[({]at[\])}] ?"
_DOT = r"(?:\.| ?[\[({]dot[\])}] ?| dot )"
_PROVIDER = r"(?:gmail|yahoo|ymail|hotmail|outlook|rediffmail|icloud|protonmail)"
_EMAIL = re.compile(
    r"(?<![\w.+%'-])[\w.+%'-]++(?:"
    rf"[@＠][^\W\d_][\w-]*+(?:{_DOT}[\w-]++)*"  # with no dot, a UPI payment address
    rf"|(?:[@＠]|{_AT})[\w-]++(?:{_DOT}[\w-]++)*{_DOT}[a-z]{{2,}}"
    rf"|(?: ?[@＠] ?| at ){_PROVIDER}(?: ?{_DOT} ?(?:com|co|in)\b)+)",
    re.IGNORECASE,
)
# WhatsApp sets a mentioned name between Unicode isolates.
_MENTION = re.compile(r"@\u2068[^\u2069]{1,80}\u2069|(?<!\w)@[^\W\d](?:\.?[\w\u0980-\u09ff])*")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff]")
_LONGEST_NAME = 5
_ENDINGS = words("r er ke da dar dake di dir dike bhai র কে দা দি")


class Redactor:
    """Masks contact details, mentions and the names of a collection's authors."""

    def __init__(self, authors: Iterable[str]) -> None:
        names = (tuple(words(author)) for author in authors)
        # A name of one word may be any word, so it is masked only where its owner takes part.
        self._full_names = {name for name in names if len(name) > 1 and not name[0].isdigit()}
        self._first_words = {name[0] for name in self._full_names}

    def redact(
        self,
        text: str,
        first_names: frozenset[str] = frozenset(),
        keep: frozenset[str] = frozenset(),
    ) -> str:
        """One line of text. `keep` holds the query's words, which the judge has to see."""
        text = " ".join(_INVISIBLE.sub("", text).split())
        text = mask_phones(_EMAIL.sub(EMAIL, text))
        text = self._mask_names(text, first_names - keep).replace(f"@{NAME}", NAME)
        return _MENTION.sub(
            lambda found: found[0] if found[0][1:].casefold() in keep else NAME, text
        )

    def _mask_names(self, text: str, first_names: frozenset[str]) -> str:
        spans = word_spans(text)
        masked, copied = [], 0
        for index, (start, _, word) in enumerate(spans):
            if start < copied:
                continue
            # Three letters, such as "joy" or "mon", are a name only with a capital.
            size = int(word in first_names and (len(word) > 3 or not text[start].islower()))
            if word in self._first_words:
                ahead = tuple(span[2] for span in spans[index : index + _LONGEST_NAME])
                sizes = (n for n in range(len(ahead), 1, -1) if ahead[:n] in self._full_names)
                size = next(sizes, size)
            if size:
                masked += [text[copied:start], NAME]
                copied = spans[index + size - 1][1]
        return "".join(masked) + text[copied:]


def first_names_of(authors: Iterable[str | None]) -> frozenset[str]:
    """What the people in a conversation call each other: Mitali, Mitalir, Mitalidi."""
    names: set[str] = set()
    for author in set(authors):
        parts = (word for word in words(author or "") if word not in FUNCTION_WORDS)
        first = next((word for word in parts if len(word) > 2 and not word.isdigit()), None)
        if first:
            names.add(first)
            names.update(first + ending for ending in _ENDINGS if len(first) > 3)
    return frozenset(names)
