"""Decides whether a turn holds a task that some pack is for, and which packs to offer. A strength of 1 is a match.

The agent chooses among a few packs better than any threshold does. So one test is made of the turn as a whole, and if
it passes, each pack that fits nearly as well as the best one is offered.
"""

import heapq
from typing import NamedTuple

from skills_manager.base.language import tr
from skills_manager.routing.bm25 import Fit

_LOOKED_AT = 5
_NEARLY = 0.4
"""The share of the best pack's score that another needs."""
_TASK = 1.57
"""What the best pack's word score, and the telling words that it shares with the turn, have to add up to."""
_SUBJECT = 0.8
_FULL_BODY = 450
_MEANING = 2.1
"""The weight of each model's cosine, against a word score."""
_BY_CHANCE = {False: 0.29, True: 0.46}
"""The best cosine that a turn with no task gets, for an English and a multilingual model."""


class Meaning(NamedTuple):
    """What the models make of a turn."""

    cosines: dict[int, float]
    """Each doc's mean over the models. Empty when no model is in use."""
    models: int
    only_multilingual: bool


def strengths(fit: Fit, bodies: list[int], meaning: Meaning) -> dict[int, float]:
    """`bodies` has each doc's number of different words."""
    similar, weight = meaning.cosines, _MEANING * meaning.models
    scores = {doc: fit.scores.get(doc, 0) + weight * similar.get(doc, 0) for doc in fit.scores | similar}
    best = heapq.nlargest(_LOOKED_AT, scores, key=scores.__getitem__)
    if not best or scores[best[0]] <= 0:
        return {}
    # A word or two, as in "what's left to do", may well be some pack's name by chance.
    brevity = min(0.6 + 0.13 * fit.length, 1)
    # And a long text shares some telling words with some pack by chance.
    subject = _SUBJECT * max(map(fit.subject_words, best)) / max(fit.length / 4, 1) ** 0.35
    evidence = brevity * max(fit.scores.get(doc, 0) for doc in best) + subject
    # Long instructions have some of any turn's words.
    needed = _TASK * (0.6 + 0.4 * min(sum(bodies) / len(bodies) / _FULL_BODY, 1))
    if similar:
        evidence += weight * (max(similar[doc] for doc in best) - _BY_CHANCE[meaning.only_multilingual])
        # Shared words are required only as far as the library knows the task's. In another language it knows none.
        needed *= 0.2 + 0.8 * fit.known if meaning.only_multilingual else 1
    return {doc: _strength(evidence / needed, score / scores[best[0]]) for doc, score in scores.items()}


def _strength(of_the_best: float, share: float) -> float:
    """It falls with a doc's share of the best score, and is 1 at `_NEARLY` if the turn passes at all."""
    if of_the_best < 1:
        return max(of_the_best, 0.01) * share
    if share < _NEARLY:
        return share / _NEARLY
    return 1 + (of_the_best - 1 + 0.01) * (share - _NEARLY) / (1 - _NEARLY)


def score(strength: float) -> float:
    """Maps a strength to the score that users see: from 0 to 1, with the threshold at 0.5."""
    return round(1 - 1 / (1 + max(strength, 0)), 4)


def reason(words: list[str], cosine: float | None) -> str:
    """The text that tells the user why a pack matched."""
    parts = [tr("words: {words}", words=", ".join(words[:4]))] if words else []
    if cosine is not None:
        parts.append(tr("similarity {cosine:.2f}", cosine=cosine))
    return "; ".join(parts)
