"""Combines the word score and the similarity in meaning into one strength. A strength of 1 or more is a match."""

import math

from skills_manager.base.language import tr
from skills_manager.routing.bm25 import Fit

_WORDS_WEIGHT = 0.3
_FULL_BODY = 450


def strengths(fit: Fit, bodies: list[int], similar: dict[int, float], multilingual: bool) -> dict[int, float]:
    """Each doc's score divided by the threshold.

    `bodies` has each doc's number of different words, and `similar` each doc's cosine if a model is in use. The
    threshold follows the score that an unrelated task gets by chance, which grows with the number of packs and with
    their length.
    """
    log_size = math.log(len(bodies))
    mean_body = sum(bodies) / len(bodies)
    words_threshold = 0.40 + 0.025 * log_size + 0.70 * min(mean_body / _FULL_BODY, 1)
    if not similar:
        return {doc: words / words_threshold for doc, words in fit.scores.items()}
    threshold = (0.44 if multilingual else 0.32) * min(0.8 + 0.042 * log_size, 1.1)
    # Shared words are required only as far as the library knows the task's words: in another language, it knows none.
    threshold += 0.85 * _WORDS_WEIGHT * words_threshold * fit.known
    return {doc: (cosine + _WORDS_WEIGHT * fit.scores.get(doc, 0)) / threshold for doc, cosine in similar.items()}


def score(strength: float) -> float:
    """Maps a strength to the score that users see: from 0 to 1, with the threshold at 0.5."""
    return round(1 - 1 / (1 + max(strength, 0)), 4)


def reason(words: list[str], cosine: float | None) -> str:
    """The text that tells the user why a pack matched."""
    parts = [tr("words: {words}", words=", ".join(words[:4]))] if words else []
    if cosine is not None:
        parts.append(tr("similarity {cosine:.2f}", cosine=cosine))
    return "; ".join(parts)
