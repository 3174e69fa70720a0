"""Splitting text in any script into folded words."""

import re
import unicodedata

MAX_WORD_LENGTH = 64
"""Longer runs of letters are pasted keys or keyboard noise, and are known by their start."""

# The pattern runs over a text's shape (see _Shapes), where \1 is a mark and \2 an ideograph.
_WORD = re.compile(
    r"""
      (?: [a-z] | 6(?=[aeiou][a-z]{2}) )           # 6 is typed for chh: 6ilo
      (?: [a-z\x01]+ | '(?=[a-z])
        | [0-9]{1,2}(?![0-9]|[.:,][0-9]) )*+       # p53 and ki6u are words; Rs500 is two
    | (?: [0-9]{1,3} (?:,[0-9]{2}){0,3} (?:,[0-9]{3})+ (?![0-9]) | [0-9]+ )
      (?: [.:][0-9]+ )*+                           # 1,20,000 and 3:55; 2bhk is two
    | \x02
    """,
    re.VERBOSE,
)
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


def _is_invisible(char: str) -> bool:
    return unicodedata.category(char) == "Cf" or "\ufe00" <= char <= "\ufe0f"


class _Shapes(dict[int, str]):
    """A `str.translate` table from each character to one ASCII stand-in, filled on demand."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        plain = unicodedata.normalize("NFKD", char)[0].lower()
        if char in "’‘ʼ":
            shape = "'"
        elif char.isdecimal():
            shape = str(int(char))
        elif "\u3400" <= char <= "\u9fff":
            shape = "\x02"
        elif char.isalpha():
            shape = plain if "a" <= plain <= "z" else "x"
        elif unicodedata.category(char)[0] == "M" or _is_invisible(char):
            shape = "\x01"
        else:
            shape = plain if plain in "'.:," and char != "…" else " "
        self[code] = shape
        return shape


class _Folds(dict[int, str]):
    """A `str.translate` table from a word's characters to their plain, decomposed forms."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char.isdecimal():
            folded = str(int(char))
        elif _is_invisible(char) or _SHAPES[code] in "',":
            folded = ""
        else:
            plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
            folded = "".join(part for part in plain if _SHAPES[ord(part)] not in " ',")
        self[code] = folded
        return folded


_SHAPES = _Shapes()
_FOLDS = _Folds()


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "").replace(",", "")[:MAX_WORD_LENGTH]
    # Older Bengali keyboards build these two letters from parts that Unicode does not unify.
    word = word[: 4 * MAX_WORD_LENGTH].replace("ত্\u200d", "ৎ").translate(_FOLDS).replace("অা", "আ")
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", word))[:MAX_WORD_LENGTH]


def word_spans(text: str) -> list[tuple[int, int, str]]:
    """Each word's start and end in the text, and its folded form."""
    spans = (match.span() for match in _WORD.finditer(text.translate(_SHAPES)))
    return [(start, end, word) for start, end in spans if (word := _fold(text[start:end]))]


def words(text: str) -> list[str]:
    """The folded words. None spans white space, so text may be split there first."""
    if not text.isascii():
        return [word for _, _, word in word_spans(text)]
    if text.isalpha():
        return [text.lower()[:MAX_WORD_LENGTH]]
    return [
        word if word.isalnum() and len(word) <= MAX_WORD_LENGTH else _fold(word)
        for word in _WORD.findall(text.translate(_SHAPES))
    ]
