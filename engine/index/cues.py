"""Surface signs, in English and Bengali, of what a message is doing in its conversation."""

import re
from collections.abc import Sequence

from retrievegpt.engine.arrays import Array

CUES = (
    "question_mark",
    "exclamation",
    "smiley",
    "link",
    "digit",
    "asking",
    "thanks",
    "laughter",
    "following",
    "greeting",
    "first_person",
    "second_person",
    "advice",
    "assent",
)
BIT = {name: 1 << index for index, name in enumerate(CUES)}

_MARKS = re.compile(
    r"(?P<link>https?:|www\.|\w@\w|\.com\b)|(?P<question_mark>[?？])|(?P<exclamation>!)"
    r"|(?P<smiley>[:;=]-?[()DPp](?!\w)|[\u2600-\u27bf\U0001f300-\U0001faff])|(?P<digit>\d+)"
)
_WORDS = {
    "asking": "anyone anybody someone somebody please pls plz help suggest suggestions advise"
    " wondering looking keu kew kau karo karor janen janaben bolben paren parben kothay kothai"
    " kobe kivabe kibhabe dorkar khujchi কেউ কারো জানেন জানাবেন বলবেন কোথায় কবে কিভাবে দরকার",
    "thanks": "thanks thank thanx thx tnx thnx thnks tx thankyou appreciate appreciated"
    " dhonnobad dhonyobad dhanyabad donnobad dhonnobaad ধন্যবাদ",
    "laughter": "lol lolz lmao rofl haha hahaha hahahaha hehe hehehe hihi হাহা",
    "following": "following follow bump f cfbr",
    "greeting": "hi hello hey dear guys friends folks everyone regards nomoskar namaskar"
    " bondhura bondhu sobai salam নমস্কার বন্ধুরা সবাই",
    "first_person": "i im my me ami amar amake amr amra amader আমি আমার আমাকে আমরা",
    "second_person": "you your u ur apni apnar apnake tumi tomar আপনি আপনার তুমি তোমার",
    "advice": "try go call contact check ask visit should recommend near opposite available"
    " korun jan jaan dekhun nin paben jaben করুন যান দেখুন নিন পাবেন",
    "assent": "yes yeah yep no nope agree ha haan hya hyan ji হ্যাঁ হ্যা",
}
_WORD_BITS = {word: BIT[name] for name, listed in _WORDS.items() for word in listed.split()}


def cues_of(chunk: str, chunk_words: Sequence[str]) -> int:
    """The bits of the cues in one white-space chunk of text."""
    bits = 0
    for word in chunk_words:
        bits |= _WORD_BITS.get(word, 0)
    if not chunk.isalpha():
        for mark in _MARKS.finditer(chunk):
            bits |= BIT[mark.lastgroup or ""]
    return bits


def cue_features(cues: Array, closing_cues: Array) -> dict[str, Array]:
    found = {name: (cues & bit) > 0 for name, bit in BIT.items()}
    return {**found, "ends_asking": (closing_cues & BIT["question_mark"]) > 0}
