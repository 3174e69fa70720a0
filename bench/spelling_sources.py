"""What the spelling network learns from: words, their spellings, and the vocabulary around them."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias
from zlib import crc32

from rapidfuzz.distance import Indel

from retrievegpt.data.readers import read_messages
from retrievegpt.data.readers.trec import read_qrels, read_topics
from retrievegpt.engine.text.romanize import romanize
from retrievegpt.engine.text.words import words

FOLDS = 3

Spellings: TypeAlias = dict[str, dict[str, float]]
"""For each word, how many texts hold each of its spellings as that word."""

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_HABITS = [
    habit.split(":")
    for habit in re.findall(
        r"\S+",
        "ch:s ch:c cch:ss e:a e:a o:u u:o i:e bh:v v:b kh:k th:t dh:d sh:s jh:j j:z y:i ye:a "
        "iye:ia o:w ph:f oy:oi ay:ai",
    )
]


class Source(NamedTuple):
    spellings: Spellings
    frequencies: Counter[str]
    labelled: set[str]
    """The terms that are known not to spell a word unless `spellings` says that they do."""
    is_lexicon: bool = False


def fold_of(word: str) -> int:
    return crc32("".join(words(word)).encode()) % FOLDS


def mistyped(word: str) -> str:
    """The word as a hurried thumb might type it."""
    place, dice = random.randrange(len(word)), random.random()
    before, letter, after = word[:place], word[place], word[place + 1 :]
    if dice < 0.25 and len(word) > 2:
        inner = (each for each in word[1:-1] if each not in "aeiou" or random.random() < 0.4)
        return word[0] + "".join(inner) + word[-1]
    if dice < 0.35:
        return before + letter * random.choice([2, 2, 3]) + after
    if dice < 0.45 and before and len(word) > 4:
        return before + after
    if dice < 0.5 and before and after:
        return before + after[0] + letter + after[1:]
    if dice < 0.6 and len(word) > 3:
        row = next((row for row in _KEY_ROWS if letter in row), letter)
        key = row.index(letter)
        return before + random.choice(row[max(key - 1, 0) : key + 2]) + after
    changes = [
        word[: found.start()] + new + word[found.end() :]
        for old, new in _HABITS
        for found in re.finditer(old, word)
    ]
    return random.choice(changes or [word])


def _frequencies(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in dict.fromkeys(words(text)))


def _judged_collection(folder: Path) -> Source:
    """The qrels name only texts, so in each the word is taken to be the likeliest one there."""
    texts = {message.id: message.text for message in read_messages([folder / "corpus.jsonl"])}
    frequencies, qrels = _frequencies(texts.values()), read_qrels(folder / "qrels")
    spellings: Spellings = {}
    for topic, bengali in read_topics(folder / "bengali.topics.tsv").items():
        relevant = [texts[text] for text in qrels[topic]]
        counts, roman = _frequencies(relevant), romanize(bengali)
        fit = {
            word: (Indel.normalized_similarity(roman, word) + 0.1)
            * (count / (frequencies[word] + 1)) ** 0.5
            for word, count in counts.items()
        }
        chosen = Counter(
            max(held, key=fit.__getitem__) for text in relevant if (held := words(text))
        )
        spellings["".join(words(bengali))] = {
            word: counts[word] if 2 * count >= counts[word] else count
            for word, count in chosen.items()
            if count > 1 or Indel.normalized_similarity(roman, word) >= 0.4
        }
    return Source(spellings, frequencies, set(frequencies))


def _with_typos(spellings: Spellings) -> Source:
    frequencies: Counter[str] = Counter()
    mistaken: Spellings = {}
    for word, counts in spellings.items():
        typo = mistyped(random.choice(list(counts)))
        mistaken[word] = {mistyped(typo) if random.random() < 0.3 else typo: 1, **counts}
        frequencies.update(mistaken[word])
    return Source(mistaken, frequencies, set(frequencies), is_lexicon=True)


def _among(source: Source, others: Counter[str]) -> Source:
    """As if the texts stood in a larger collection, which uses each spelling as they do."""
    frequencies = source.frequencies + others
    spellings = {
        word: {each: n * frequencies[each] / source.frequencies[each] for each, n in counts.items()}
        for word, counts in source.spellings.items()
    }
    return Source(spellings, frequencies, source.labelled)


def _with_script(source: Source, share: float) -> Source:
    """As if some words were also written in Bengali script, which then stand among the terms.

    Two such terms spell each other as far as their Roman spellings coincide.
    """
    totals = {word: sum(counts.values()) for word, counts in source.spellings.items()}
    written = {
        word: max(1, int(total * random.uniform(0.1, 2)))
        for word, total in totals.items()
        if random.random() < share
    }
    spelt_as = defaultdict(list)
    for word in written:
        for spelling, count in source.spellings[word].items():
            spelt_as[spelling].append((word, count / totals[word]))
    spellings: Spellings = {}
    for word, counts in source.spellings.items():
        overlaps: defaultdict[str, float] = defaultdict(float)
        for spelling, count in counts.items():
            for other, other_share in spelt_as[spelling]:
                overlaps[other] += min(other_share, count / totals[word])
        spellings[word] = counts | {
            other: min(1, 1.5 * overlap) * written[other] for other, overlap in overlaps.items()
        }
    frequencies = source.frequencies + Counter(written)
    return Source(spellings, frequencies, source.labelled | set(written), source.is_lexicon)


class Sources:
    """With `held_out`, that fold's words are never asked for, and their spellings never judged."""

    def __init__(self, data: Path, held_out: int | None) -> None:
        def kept(word: str) -> bool:
            return fold_of(word) != held_out

        judged = [_judged_collection(data / "spelling" / name) for name in ("comments", "wiki")]
        lexicon: Spellings = defaultdict(dict)
        for line in (data / "spelling" / "lexicon.tsv").read_text("utf-8").splitlines():
            bengali, roman, count = ("".join(words(cell)) for cell in line.split("\t"))
            if bengali and roman:
                lexicon[bengali][roman] = int(count)
        self._hidden = {
            spelling
            for source in judged
            for word, counts in source.spellings.items()
            if not kept(word)
            for spelling in counts
        }
        self._lexicon = {word: counts for word, counts in lexicon.items() if kept(word)}
        self._comments, self._wiki = (
            source._replace(spellings={w: c for w, c in source.spellings.items() if kept(w) and c})
            for source in judged
        )
        self._chatter = _frequencies(
            (data / "banglish-comments.txt").read_text("utf-8").splitlines()
        )

    def _blinded(self, source: Source) -> Source:
        taught = {spelling for counts in source.spellings.values() for spelling in counts}
        return source._replace(labelled=source.labelled - (self._hidden - taught))

    def drawn(self) -> dict[str, Source]:
        """Every source by name, with fresh typos and frequencies."""
        # The lexicon counts annotators, not uses, so its words are given Zipf-like frequencies.
        lexicon: Spellings = {}
        for word, counts in self._lexicon.items():
            uses = min(30, int(random.paretovariate(1.2)))
            lexicon[word] = {spelling: count * uses for spelling, count in counts.items()}
        sources = {
            "lexicon": _with_script(_with_typos(lexicon), 0.25),
            "comments": self._comments,
            "comments among more": _with_script(_among(self._comments, self._chatter), 0.5),
            "wiki": self._wiki,
            "wiki in both scripts": _with_script(self._wiki, 0.5),
        }
        return {name: self._blinded(source) for name, source in sources.items()}
