"""The is-this-an-answer prior: how likely a message is to answer its own thread's question."""

from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.index.cues import cue_features
from retrievegpt.engine.index.lexical import LexicalIndex
from retrievegpt.engine.ranking.context import Context
from retrievegpt.engine.scorer import Scorer

_CUES = (
    "question_mark",
    "ends_asking",
    "asking",
    "thanks",
    "digit",
    "link",
    "assent",
    "advice",
    "smiley",
    "laughter",
    "first_person",
)
# No labelled data covers opening posts or "following", so these log-odds are set by reason.
# A post that asks nothing may be an announcement, and so an answer.
_QUESTION, _POST, _FILLER = -5.0, -2.5, -4.0


class AnswerPrior(NamedTuple):
    scorer: Scorer
    direction: Array | None = None
    """The way that answers' sentence vectors point, if the prior reads them."""

    def log_probability(self, index: LexicalIndex, context: Context, wording: Array) -> Array:
        features = prior_features(index, context, wording, self.direction)
        log_odds = self.scorer.log_odds(features)
        asks = features["question_mark"] | features["asking"]
        answered = context.is_opener & (context.rows.thread_sizes > 1)
        log_odds = np.where(answered, _POST, log_odds)
        log_odds[context.is_opener & asks] = _QUESTION
        log_odds[features["filler"]] = _FILLER
        log_probability: Array = -np.logaddexp(0, -log_odds)
        return log_probability


def prior_features(
    index: LexicalIndex, context: Context, wording: Array, direction: Array | None
) -> dict[str, Array]:
    traits, positions = index.traits, context.rows.positions
    cues = cue_features(traits.cues[positions], traits.closing_cues[positions])
    authors, lengths = traits.authors[positions], index.postings.lengths[positions]
    by_asker = (authors != 0) & (authors == authors[context.opener]) & ~context.is_opener
    first_posts = np.unique(authors + context.thread.astype(np.uint64), return_index=True)[1]
    has_spoken = authors != 0
    has_spoken[first_posts] = False
    length = np.log1p(lengths)
    features = {
        **{name: cues[name] for name in _CUES},
        "filler": (lengths == 0) | (cues["following"] & (lengths <= 3)),
        "length": length,
        "brevity": np.minimum(length, 2.5),
        "long_question": cues["question_mark"] * length,
        "is_first": context.rows.depths <= 1,
        "depth": np.log1p(context.rows.depths.clip(1, 12)),
        "by_asker": by_asker,
        "has_spoken": has_spoken,
        "follow_up": has_spoken & np.roll(by_asker, 1),
        "thanked": np.roll(by_asker & cues["thanks"], -1),
        "wording": wording[positions],
        "long_wording": wording[positions] * length,
    }
    if direction is not None and context.vectors is not None:
        features["manner"] = context.vectors @ direction.astype(np.float32)
        features["echo"] = context.echo
        features["any_echo"] = np.sqrt(context.echo.clip(min=0))
        features["long_echo"] = context.echo * length
        features["on_topic"] = context.on_topic
    return features
