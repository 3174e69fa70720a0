"""Bengali script in the Roman letters that people type for it."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in unicodedata.normalize("NFC", pairs).split())


_CONSONANTS = _table(
    "ক:k খ:kh গ:g ঘ:gh ঙ:ng চ:ch ছ:ch জ:j ঝ:jh ঞ:n ট:t ঠ:th ড:d ঢ:dh ণ:n ত:t থ:th দ:d ধ:dh ন:n "
    "প:p ফ:f ব:b ভ:bh ম:m য:j র:r ল:l শ:sh ষ:sh স:s হ:h ড়:r ঢ়:rh য়:y ৰ:r ৱ:w"
)
_CONJUNCTS = _table("ক্ষ:kkh জ্ঞ:gg চ্ছ:cch চ্চ:cch ঙ্ক:nk ঙ্গ:ng ঙ্খ:nkh ম্ব:mb র্ব:rb ব্ব:bb র্য:rj")
_VOWEL_SIGNS = _table("া:a ি:i ী:i ু:u ূ:u ৃ:ri ে:e ৈ:oi ো:o ৌ:ou")
_OTHERS = _table("অ:o আ:a ই:i ঈ:i উ:u ঊ:u ঋ:ri এ:e ঐ:oi ও:o ঔ:ou ং:ng ঃ:h ৎ:t ৳:Tk") | _VOWEL_SIGNS
_GLIDES = _table("অ্যা:a এ্যা:a ওয়া:owa")

_HASANTA = "্"
_SEMIVOWEL = "য\u09bc"
_CONSONANT = "[ক-হৰৱ]়?"
_SYLLABLE = re.compile(
    f"({'|'.join(_GLIDES)})|({_CONSONANT}(?:্{_CONSONANT})*)([{''.join(_VOWEL_SIGNS)}্]?)ঁ?|(.)"
)
_BENGALI_RUN = re.compile("[\u0980-\u09ff][\u0980-\u09ff\u200c\u200d]*")


def _cluster(letters: list[str], initial: bool) -> str:
    """Joined consonants, where য and ব after another only double or colour it."""
    roman = _CONSONANTS.get(letters[0][0] if letters[0] not in _CONSONANTS else letters[0], "")
    for before, letter in pairwise(letters):
        if conjunct := _CONJUNCTS.get(before + _HASANTA + letter):
            roman = roman.removesuffix(_CONSONANTS[before]) + conjunct
        elif letter not in "যব":
            roman += _CONSONANTS.get(letter, "")
        elif not initial and len(letters) == 2:
            roman = roman[:1] + roman
    return "kh" + roman[3:] if initial and roman.startswith("kkh") else roman


@lru_cache(maxsize=1 << 16)
def _romanize_word(word: str) -> str:
    plain = unicodedata.normalize("NFC", word.replace("\u200c", "").replace("\u200d", ""))
    syllables = _SYLLABLE.findall(plain)
    parts: list[str] = []
    open_follows = False
    # Backwards, since the inherent vowel is silent at the end and between two open syllables.
    for place in reversed(range(len(syllables))):
        glide, consonants, sign, other = syllables[place]
        if not consonants:
            parts.append(str(int(other)) if other.isdecimal() else _OTHERS.get(other, ""))
            parts.append(_GLIDES.get(glide, ""))
            open_follows = False
            continue
        letters = consonants.split(_HASANTA)
        joined = len(letters) > 1
        if sign:
            vowel = _VOWEL_SIGNS.get(sign, "")
        elif place == 0 and letters[1:] == ["য"]:
            vowel = "e"
        else:
            last = place == len(syllables) - 1
            silent = last or open_follows or consonants == _SEMIVOWEL
            vowel = "" if place and not joined and silent else "o"
        parts.append(_cluster(letters, place == 0) + vowel)
        open_follows = bool(vowel) and not joined and consonants != "হ"
    return "".join(reversed(parts)) or word


def romanize(text: str) -> str:
    """The text with its Bengali script in Roman letters; everything else is left as it is."""
    if text.isascii():
        return text
    return _BENGALI_RUN.sub(lambda match: _romanize_word(match[0]), text)
