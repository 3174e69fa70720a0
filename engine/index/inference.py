"""Inferring the conversations in a stream of messages that came without threads."""

import json
from importlib.resources import files

import numpy as np

from retrievegpt.engine.arrays import Array, run_starts
from retrievegpt.engine.index.boundaries import boundary_features, find_links, relatedness
from retrievegpt.engine.index.conversations import Conversations, arrange, parents, stream_order
from retrievegpt.engine.index.counting import NO_TIME, Traits
from retrievegpt.engine.index.cues import BIT
from retrievegpt.engine.index.postings import Postings
from retrievegpt.engine.scorer import Scorer

BOUNDARY_MODEL = files("retrievegpt.engine.index") / "boundaries.json"

_RELATED = 1.6
_TALK = BIT["question_mark"] | BIT["first_person"] | BIT["second_person"] | BIT["thanks"]
_TALKATIVE = 0.1
_USUAL_PAUSE = 1800


def find_conversations(traits: Traits, postings: Postings) -> Conversations:
    stream = stream_order(traits)
    places = np.arange(len(stream))
    opens = _opens(traits, postings, stream) if len(stream) else np.ones(0, dtype=bool)
    joins = np.where(opens, places, places - 1)
    # The last cell is where a parent of -1 looks, and says that there is none.
    place_of = np.full(len(traits.ids) + 1, len(stream))
    place_of[stream] = places
    answered = place_of[parents(traits)[stream]]
    joins = np.where(answered < places, answered, joins)
    while (joins != joins[joins]).any():
        joins = joins[joins]
    return arrange(traits, stream, joins)


def _opens(traits: Traits, postings: Postings, stream: Array) -> Array:
    links = find_links(postings, stream)
    is_chat = np.mean(traits.channels[stream] != 0) > 0.5
    # Papers filed by subject have related neighbours too, but nobody in them is talking.
    is_talk = np.mean(traits.cues[stream] & _TALK != 0) >= _TALKATIVE
    if not is_chat and not (is_talk and relatedness(links, postings, len(stream)) >= _RELATED):
        return np.ones(len(stream), dtype=bool)
    model = Scorer.from_json(json.loads(BOUNDARY_MODEL.read_text()))
    log_odds = model.log_odds(boundary_features(links, traits, postings, stream))
    log_odds += _pauses(traits.times[stream]) + _voices(traits.authors[stream])
    opens: Array = (log_odds > 0) | run_starts(traits.channels[stream])
    return opens


def _pauses(times: Array) -> Array:
    """Log-odds from the silence before each message. Set by reason: no timed chat is labelled."""
    timed = (times != NO_TIME) & (np.roll(times, 1) != NO_TIME)
    if not timed.any():
        return np.zeros(len(times))
    pauses = np.abs(times - np.roll(times, 1)).astype(np.float64)
    if not pauses[timed].any():
        return np.zeros(len(times))
    usual = max(float(np.quantile(pauses[timed], 0.75)), _USUAL_PAUSE)
    return np.where(timed, np.log(pauses / usual + 0.15).clip(max=4), 0)


def _voices(authors: Array) -> Array:
    """Someone who has just spoken is more likely carrying on than starting afresh."""
    spoke = np.any([authors == np.roll(authors, back) for back in (1, 2, 3)], axis=0)
    log_odds: Array = -0.7 * (spoke & (authors != 0))
    return log_odds
