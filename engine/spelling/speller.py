"""Each query word's spellings and forms in one collection, with how far each counts."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array, sigmoid
from retrievegpt.engine.index.postings import Postings
from retrievegpt.engine.spelling import compounds, forms
from retrievegpt.engine.spelling.candidates import NO_TERM, Candidates, candidate_tables
from retrievegpt.engine.spelling.network import Network

WEIGHTS = Path(__file__).with_name("weights.npz")

SHORTLIST = 32
_QUESTION_SHORTLIST = 20
"""The rest are rare spellings, which hardly move a ranking that rests on several words."""
_CEILING = 0.95
"""No other spelling counts for more, so the one that was typed wins ties."""
_FLOOR = 0.003
_QUESTION_FLOOR = 0.1
"""Among several words, a doubtful spelling costs time and changes little."""
_CREDIBLE = 0.05
_MOST_PROMOTION = 2.5
_LONE_WORD_POWER = 4
_CONFIDENT = 0.5
_ENGLISH_STEM = 0.9
_ENGLISH_FUZZ = 0.3
_MIXED_STEM = 0.7
_DIALECT = 0.4
_JOINED = 0.9
_PART = 0.7
"""In a message of usual length, both parts together then count for less than the word itself."""
_ENDING_BY_LENGTH = (0, 0, 0, 0.1, 0.2, 0.3)
"""The shorter a base, the likelier that it and an ending are another word altogether."""
_INFLECTIONS = ("s", "ed", "ing")
_BATCH = 16
_CACHE_SIZE = 20_000


class Variants(NamedTuple):
    """Likeliest first. Only the spelling that was asked for counts as 1."""

    terms: tuple[int, ...]
    likelihoods: tuple[float, ...]

    def at_least(self, floor: float) -> "Variants":
        kept = sum(likelihood >= floor for likelihood in self.likelihoods)
        return Variants(self.terms[:kept], self.likelihoods[:kept])

    def without_doubtful(self) -> "Variants":
        """A lone word's long shots belong at the foot of a deep ranking, not on a screen."""
        return self.at_least(_QUESTION_FLOOR**_LONE_WORD_POWER)

    def including(self, term: int, likelihood: float) -> "Variants":
        found = dict(zip(self.terms, self.likelihoods, strict=True))
        _raise(found, [term], likelihood)
        return _in_order(found)


@cache
def load_network(path: Path = WEIGHTS) -> Network:
    with np.load(path) as stored:
        return Network({name: stored[name].astype(np.float32) for name in stored.files})


def build_tables(words: Sequence[str], document_frequencies: Array) -> dict[str, Array]:
    """The arrays in which a `Speller` looks words up."""
    tables = candidate_tables(words, document_frequencies, load_network())
    return tables | forms.stem_tables(words)


class Speller:
    def __init__(
        self,
        words: Sequence[str],
        vocabulary: Mapping[str, int],
        postings: Postings,
        tables: Mapping[str, Array],
        code_mixed: bool,
    ) -> None:
        self._words, self._vocabulary, self._code_mixed = words, vocabulary, code_mixed
        self._postings = postings
        self._tables = {name: np.asarray(table) for name, table in tables.items()}
        self._candidates = Candidates(postings.document_frequencies, self._tables, load_network())
        self._cache: dict[tuple[str, bool], Variants] = {}

    def variants(self, words: Sequence[str]) -> list[Variants]:
        """The variants of a query's words.

        Messages matching a lone word are best ranked by how surely they hold it, not by their
        length, so its likelihoods are sharpened and its doubtful spellings kept.
        """
        alone = len(words) == 1
        known = {word: found for word in words if (found := self._cache.get((word, alone)))}
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            fresh = dict(zip(new, self._look_up(new, alone), strict=True))
            known |= fresh
            # The cache is replaced, never emptied, so that other threads need no lock.
            if len(self._cache) > _CACHE_SIZE:
                self._cache = {}
            self._cache.update({(word, alone): found for word, found in fresh.items()})
        variants = [known[word] for word in words]
        for place, term in compounds.joined(words, self._vocabulary):
            variants[place] = variants[place].including(term, _JOINED)
        return variants

    def _look_up(self, words: list[str], alone: bool) -> list[Variants]:
        # An unknown word may be a known one, respelt, with an ending: ট্রেনটা for train.
        unknown = [word for word in words if word not in self._vocabulary]
        bases = {word: forms.bases(word)[-1:] for word in unknown}
        respelt = self._respell([*words, *(base for cut in bases.values() for base in cut)], alone)
        results = []
        stems = forms.same_stem(words, self._words, self._tables)
        for word, stem_terms in zip(words, stems, strict=True):
            found = dict(respelt[word])
            if self._code_mixed:
                self._add_bengali_forms(word, found)
            for base in bases.get(word, ()):
                for term, likelihood in respelt[base].items():
                    _raise(found, [term], likelihood * _ending_likelihood(base))
            for term, bond in compounds.parts(word, self._vocabulary, self._postings):
                _raise(found, [term], bond * _PART)
            self._add_stems(word, stem_terms, found)
            results.append(_ranked(found, self._vocabulary.get(word), alone))
        return results

    def _respell(self, words: list[str], alone: bool) -> dict[str, dict[int, float]]:
        size = SHORTLIST if alone else _QUESTION_SHORTLIST
        floor = _FLOOR if alone else _QUESTION_FLOOR / _MOST_PROMOTION
        respelt: dict[str, dict[int, float]] = {word: {} for word in words}
        # Words of like length go together, since a batch is padded to its longest.
        ordered = sorted(respelt, key=len) if self._words else []
        batches = -(-len(ordered) // _BATCH)
        for number in range(batches):
            batch = ordered[
                number * len(ordered) // batches : (number + 1) * len(ordered) // batches
            ]
            own = np.array([self._vocabulary.get(word, NO_TERM) for word in batch])
            terms, log_odds = self._candidates.judged(batch, own, size)
            likelihoods = _CEILING * sigmoid(log_odds)
            if not self._code_mixed:
                known = (own != NO_TERM)[:, None]
                likelihoods = np.where(known, _ENGLISH_FUZZ * likelihoods**2, likelihoods)
            rows, columns = np.nonzero((terms != NO_TERM) & (likelihoods >= floor))
            kept = rows.tolist(), terms[rows, columns].tolist(), likelihoods[rows, columns].tolist()
            for row, term, likelihood in zip(*kept, strict=True):
                respelt[batch[row]][term] = likelihood
        return respelt

    def _add_bengali_forms(self, word: str, found: dict[int, float]) -> None:
        spellings = {self._words[term]: p for term, p in found.items() if p >= _CONFIDENT}
        spellings[word] = 1.0
        for spelling, likelihood in spellings.items():
            inflected = forms.with_endings(spelling, self._vocabulary)
            _raise(found, inflected, likelihood * _ending_likelihood(spelling))
            _raise(found, forms.dialect_forms(spelling, self._vocabulary), likelihood * _DIALECT)
        for base in forms.bases(word):
            if base in self._vocabulary:
                family = [self._vocabulary[base], *forms.with_endings(base, self._vocabulary)]
                _raise(found, family, _ending_likelihood(base))

    def _add_stems(self, word: str, terms: list[int], found: dict[int, float]) -> None:
        if self._code_mixed and not word.endswith(_INFLECTIONS):
            # The stemmer would also take the e of a Bengali verb for an English ending.
            terms = [term for term in terms if self._words[term].endswith(_INFLECTIONS)]
        _raise(found, terms, _MIXED_STEM if self._code_mixed else _ENGLISH_STEM)


def _ending_likelihood(base: str) -> float:
    return _ENDING_BY_LENGTH[min(len(base), len(_ENDING_BY_LENGTH) - 1)]


def _raise(found: dict[int, float], terms: list[int], likelihood: float) -> None:
    for term in terms:
        if found.get(term, 0.0) < likelihood:
            found[term] = likelihood


def _in_order(found: dict[int, float]) -> Variants:
    terms = tuple(sorted(found, key=found.__getitem__, reverse=True))
    return Variants(terms, tuple(map(found.__getitem__, terms)))


def _ranked(found: dict[int, float], exact: int | None, alone: bool) -> Variants:
    if exact is not None:
        found[exact] = 1.0
    best = max(found.values(), default=0.0)
    terms, likelihoods = _in_order(found if best >= _CREDIBLE else {})
    if exact is None and terms:
        # A word that the collection never spells this way is stood in for by its likeliest form.
        promotion = min(_CEILING / best, _MOST_PROMOTION)
        likelihoods = tuple(likelihood * promotion for likelihood in likelihoods)
    if alone:
        return Variants(terms, tuple(likelihood**_LONE_WORD_POWER for likelihood in likelihoods))
    return Variants(terms, likelihoods).at_least(_QUESTION_FLOOR)
