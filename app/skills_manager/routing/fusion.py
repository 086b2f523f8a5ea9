"""Words and meaning as one strength, where 1 is the least that counts as a match."""

import math

from skills_manager.base.language import tr
from skills_manager.routing.bm25 import Fit

_WORDS_WEIGHT = 0.3
_FULL_BODY = 450


def strengths(fit: Fit, bodies: list[int], similar: dict[int, float], multilingual: bool) -> dict[int, float]:
    """`bodies` has each doc's number of different words. The threshold follows what an unrelated task gets by chance,
    which grows with the number of packs and with their length."""
    crowd = math.log(len(bodies))
    least_words = 0.40 + 0.025 * crowd + 0.70 * min(sum(bodies) / len(bodies) / _FULL_BODY, 1)
    if not similar:
        return {doc: words / least_words for doc, words in fit.scores.items()}
    least = (0.44 if multilingual else 0.32) * min(0.8 + 0.042 * crowd, 1.1)
    # A task in another language than the library's shares no words with it, and can't be asked to.
    least += 0.85 * _WORDS_WEIGHT * least_words * fit.known
    return {doc: (cosine + _WORDS_WEIGHT * fit.scores.get(doc, 0)) / least for doc, cosine in similar.items()}


def score(strength: float) -> float:
    return round(1 - 1 / (1 + max(strength, 0)), 4)


def reason(words: list[str], cosine: float | None) -> str:
    parts = [tr("words: {words}", words=", ".join(words[:4]))] if words else []
    if cosine is not None:
        parts.append(tr("similarity {cosine:.2f}", cosine=cosine))
    return "; ".join(parts)
