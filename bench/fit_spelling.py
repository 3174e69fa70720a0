"""Fit the spelling network that ships with the package. Needs PyTorch (the `train` extra).

python -m bench.fit_spelling DATA                   writes engine/spelling/weights.npz
python -m bench.fit_spelling DATA --folds FOLDER    writes a model for each held-out fold
"""

import argparse
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from bench.spelling_sources import FOLDS, Source, Sources, mistyped
from bench.spelling_torch import TorchNetwork, initial_weights
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.spelling.candidates import NO_TERM, Candidates, candidate_tables
from retrievegpt.engine.spelling.letters import letter_codes
from retrievegpt.engine.spelling.network import Lists, Network, Reading, Tensor
from retrievegpt.engine.spelling.skeletons import skeletons
from retrievegpt.engine.spelling.speller import SHORTLIST, WEIGHTS

_ROUNDS = 15
_QUERIES_A_ROUND = 20_000
_BATCH = 32
_LEARNING_RATE = 0.006
_WARM_UP = 0.005
_EXTRA_CANDIDATES = 12
_SHARES = {
    "lexicon": (0.88, 0.4),
    "comments": (0.04, 0.2),
    "comments among more": (0.02, 0.1),
    "wiki": (0.04, 0.25),
    "wiki in both scripts": (0.02, 0.05),
}
"""Of the queries, early and late. The small collections come late, or they are learned by heart."""
_LATE = 0.6


class Examples(NamedTuple):
    letters: Array
    skeletons: Array
    frequencies: Array
    setting: Array
    labels: Array
    importance: Array


def _query(word: str, shares: dict[str, float]) -> str:
    """The word in Bengali script or, more often, one of its spellings, drawn evenly."""
    spellings = [each for each, share in shares.items() if share >= 0.25 and each.isascii()]
    if not spellings or random.random() < 0.35:
        return word
    spelling = random.choice(spellings)
    return mistyped(spelling) if random.random() < 0.1 else spelling


def _extras(shortlist: Array, neighbours: Array, right: list[int]) -> list[int]:
    """Spellings that the shortlist missed, then chance neighbours, to teach the word vectors."""
    listed = set(shortlist.tolist())
    missed = [term for term in right if term not in listed][: _EXTRA_CANDIDATES // 2]
    others = random.choices(neighbours.tolist(), k=_EXTRA_CANDIDATES) if len(neighbours) else []
    extras = missed + [term for term in others if term not in listed]
    return (extras + [NO_TERM] * _EXTRA_CANDIDATES)[:_EXTRA_CANDIDATES]


def _examples(source: Source, count: int, network: Network) -> Examples:
    """Queries with the candidates that the network, as it now stands, would be shown."""
    terms, frequencies = list(source.frequencies), np.array(list(source.frequencies.values()))
    vocabulary = {term: number for number, term in enumerate(terms)}
    candidates = Candidates(frequencies, candidate_tables(terms, frequencies, network), network)
    meant = random.choices(list(source.spellings), k=count)
    shares = [
        {each: uses / source.frequencies[each] for each, uses in source.spellings[word].items()}
        for word in meant
    ]
    queries = list(map(_query, meant, shares))
    letters, packed = letter_codes(queries), skeletons(queries)
    own = np.array([vocabulary.get(query, NO_TERM) for query in queries])
    neighbours = candidates.neighbours(packed)
    for row in random.sample(range(count), count // 10):  # As if nobody had spelt it this way.
        neighbours[row], own[row] = neighbours[row][neighbours[row] != own[row]], NO_TERM
    shortlists = candidates.shortlists(letters, neighbours, SHORTLIST)
    right = [[vocabulary[each] for each, share in row.items() if share > 0.5] for row in shares]
    chosen = np.hstack([shortlists, list(map(_extras, shortlists, neighbours, right))])
    lists = candidates.lists(letters, packed, own, chosen)
    if source.is_lexicon:
        lists.setting[:] = 0, 1
    labels = np.array(
        [
            [known.get(terms[term], 0) for term in row]
            for known, row in zip(shares, chosen.tolist(), strict=True)
        ]
    )
    labelled = np.array([term in source.labelled for term in terms] + [False])[chosen]
    # A candidate matters to average precision as far as its texts outnumber the relevant ones.
    texts = lists.frequencies[:, 1:]
    relevant = np.maximum((labels * texts).sum(axis=1, keepdims=True), 4)
    importance = labelled * np.clip(texts / relevant, 0.01, 1) ** 0.5 * (letters[:, :1] > 0)
    return Examples(*lists, labels.astype(np.float32), importance.astype(np.float32))


def _loss(network: TorchNetwork, batch: Examples) -> Tensor:
    count, width, _ = batch.letters.shape
    labels, importance = torch.from_numpy(batch.labels), torch.from_numpy(batch.importance)
    reading = network.read(batch.letters)
    vectors = network.vectors(reading).reshape(count, width, -1)
    listed = np.s_[:, : SHORTLIST + 1]
    log_odds = network.log_odds(
        Lists(
            batch.letters[listed], batch.skeletons[listed], batch.frequencies[listed], batch.setting
        ),
        Reading(reading.states, reading.places.reshape(count, width, -1)[listed]),
        vectors[listed],
    )
    verdicts = binary_cross_entropy_with_logits(
        log_odds, labels[:, :SHORTLIST], importance[:, :SHORTLIST], reduction="sum"
    )
    # Each spelling's vector should be nearer to the query's than any other word's is.
    nearness = 15 * (vectors[:, 1:] * vectors[:, :1]).sum(-1)
    rivals = (nearness + ((1 - labels) * (importance > 0) + 1e-9).log()).logsumexp(1, keepdim=True)
    shortlisting = (labels * importance * softplus(rivals - nearness)).sum()
    return (verdicts + 0.2 * shortlisting) / count


def _batches(examples: Examples) -> list[Examples]:
    """Words of like length together, which saves padding."""
    lengths = np.count_nonzero(examples.letters[:, 0], axis=1)
    order = np.argsort([length + random.uniform(0, 4) for length in lengths])
    groups = np.array_split(order, len(order) // _BATCH)
    random.shuffle(groups)
    return [Examples(*(column[group] for column in examples)) for group in groups]


def fit(data: Path, held_out: int | None, output: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    sources, network = Sources(data, held_out), TorchNetwork(initial_weights())
    parameters = list(network.weights.values())
    optimizer = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    for number in range(_ROUNDS):
        frozen, late = network.frozen(), number >= _LATE * _ROUNDS
        parts = [
            _examples(source, int(_QUERIES_A_ROUND * _SHARES[name][late]), frozen)
            for name, source in sources.drawn().items()
        ]
        batches = _batches(Examples(*map(np.concatenate, zip(*parts, strict=True))))
        total = 0.0
        for step, batch in enumerate(batches):
            done = (number + step / len(batches)) / _ROUNDS
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(done / _WARM_UP, 1 - done)
            loss = _loss(network, batch)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(parameters, 2.0)
            optimizer.step()
            total += loss.item()
        print(f"{output.name}: round {number + 1}, loss {total / len(batches):.3f}", flush=True)
    weights = network.frozen().weights
    np.savez_compressed(output, **{name: each.astype(np.float16) for name, each in weights.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the spelling network.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=Path, help="folder for the models that hold a fold out")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    if arguments.folds is None:
        fit(arguments.data, None, WEIGHTS)
        return
    arguments.folds.mkdir(parents=True, exist_ok=True)
    for fold in range(FOLDS):
        fit(arguments.data, fold, arguments.folds / f"{fold}.npz")


if __name__ == "__main__":
    main()
