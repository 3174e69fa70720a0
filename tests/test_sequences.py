from itertools import product

import numpy as np
import pytest

from retrievegpt.engine.ranking.chain import Chains
from retrievegpt.engine.ranking.fitting import calibration_error
from retrievegpt.engine.ranking.paper import PaperRule

NONE = np.nan


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        pytest.param([0.4], [0.4], id="the first message gets no bonus"),
        pytest.param([0.9, 0.29], [0.9, 0.29], id="0.29 is under the floor"),
        pytest.param([0.9, 0.3, 0.4], [0.9, 0.5, 0.4], id="0.3 gives 0.5, which is not relevant"),
        pytest.param([0.9, 0.31, 0.4], [0.9, 0.51, 0.6], id="0.31 gives 0.51, which is"),
        pytest.param([0.5, 0.4], [0.5, 0.4], id="exactly 0.5 is not relevant"),
        pytest.param(
            [0.6, 0.35, 0.35, 0.1, 0.35], [0.6, 0.55, 0.55, 0.1, 0.35], id="the bonus keeps a run"
        ),
        pytest.param([1.0, 1.0], [1.0, 1.2], id="P may pass 1"),
        pytest.param([0.9, NONE, 0.4], [0.9, NONE, 0.4], id="an unjudged message is a gap"),
    ],
)
def test_the_papers_rule(scores, expected):
    found = PaperRule().probabilities(np.array(scores), np.arange(len(scores)))
    np.testing.assert_array_equal(found, expected)


def test_the_papers_rule_starts_afresh_at_a_thread_boundary_and_follows_reading_order():
    found = PaperRule().probabilities(np.array([0.4, 0.9, 0.4, 0.9]), np.array([2, 1, 5, 3]))
    assert found.tolist() == [0.6, 0.9, 0.4, 1.1]


def random_chains(seed):
    random = np.random.default_rng(seed)
    follows = np.append(False, random.random(7) < 0.7)
    return follows, random.normal(0, 2, 8), random.normal(0.5, 1.5)


@pytest.mark.parametrize("seed", range(25))
def test_the_chain_agrees_with_listing_every_labelling(seed):
    follows, evidence, coupling = random_chains(seed)
    labellings = np.array(list(product((0, 1), repeat=len(evidence))))
    pairs = (labellings * np.roll(labellings, 1, axis=1) * follows).sum(axis=1)
    weights = np.exp(labellings @ evidence + coupling * pairs)
    chains = Chains(follows)
    odds = np.exp(chains.log_odds(evidence, coupling))
    np.testing.assert_allclose(odds / (1 + odds), weights @ labellings / weights.sum())
    assert chains.best_path(evidence, coupling).tolist() == labellings[weights.argmax()].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_the_chains_gradient_agrees_with_finite_differences(seed):
    follows, evidence, coupling = random_chains(seed)
    chains, slope, step = Chains(follows), np.linspace(-1, 2, 8), 1e-6

    def change(nudge, tug):
        moved = chains.log_odds(evidence + nudge, coupling + tug)
        return slope @ (moved - chains.log_odds(evidence, coupling)) / step

    in_evidence, in_coupling = chains.slopes(evidence, coupling, slope)
    assert in_evidence == pytest.approx([change(row, 0) for row in np.eye(8) * step], abs=1e-4)
    assert in_coupling == pytest.approx(change(0, step), abs=1e-4)


def test_calibration_error_is_the_gap_between_promised_and_found():
    probabilities = np.array([0.25] * 4 + [0.9] * 4)
    assert calibration_error(probabilities, np.array([1, 0, 0, 0, 1, 1, 0, 0])) == pytest.approx(
        0.2
    )
