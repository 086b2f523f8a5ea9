"""Finds skills that do the same job: copies, skills of one name, and descriptions that share their rare words."""

from __future__ import annotations

import functools
import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skills_manager.base.language import tr
from skills_manager.health.profile import subject
from skills_manager.routing.words import spell_out, terms, unspaced

_ALIKE = 0.45
_ALIKE_WITH_ONE_NAME = 0.025
# Rarity is counted as if this many unrelated skills were there too. Otherwise no word is rare among three skills.
_UNSEEN = 50
# These bound the comparisons for each skill, which keeps the whole linear.
_KEY_WORDS, _MOST_PER_WORD, _MOST_COMPARED, _MOST_REPORTED = 12, 40, 12, 3
_FILLER = frozenset(terms("skill skills guide guides ask asks asked mention mentions trigger triggers expert pro 技能"))
_WHEN_NOT_TO_USE = re.compile(
    r"(?:\b(?:do not|don't) use\b|\bnot for\b|\. For [^.]{1,200}, (?:see|use)\b|不适用).*", re.I | re.S
)


class Item(NamedTuple):
    """A skill to compare."""

    key: str
    name: str
    layer: str
    description: str
    digest: str


class Overlap(NamedTuple):
    """The keys of two skills, and why they overlap."""

    first: str
    second: str
    reason: str


class _Skill(NamedTuple):
    item: Item
    title: frozenset[str]
    """The word stems of its name."""
    theme: frozenset[str]
    """The stems of its name that its description has too."""
    words: dict[str, str]
    """Each stem, and a word that it came from."""
    weights: dict[str, float]
    """A unit vector over its stems, in which rare ones weigh more. Stems that no other skill has are left out."""


def find(skills: Sequence[Item]) -> list[Overlap]:
    """Returns the overlapping pairs.

    Exact copies come first, each paired with the first skill that has its content. The rest follow, the most alike
    first.
    """
    originals: dict[object, Item] = {}
    found = []
    for item in {item.key: item for item in skills}.values():
        original = originals.setdefault(item.digest or (item.key,), item)
        if original is not item:
            found.append(Overlap(original.key, item.key, _sentence(tr("The same content"), original, item)))
    weighed = _weighed(list(originals.values()))
    scored: list[tuple[float, Overlap]] = []
    for second, candidates in _candidates(weighed):
        judged = filter(None, (_judge(first, second) for first in candidates))
        scored += heapq.nlargest(_MOST_REPORTED, judged)
    return found + [overlap for _, overlap in sorted(scored, key=lambda pair: (-pair[0], pair[1]))]


def _sentence(reason: str, first: Item, second: Item) -> str:
    if first.layer == second.layer:
        return tr("{cause}.", cause=reason)
    return tr("{reason}, at {first} and {second} level.", reason=reason, first=tr(first.layer), second=tr(second.layer))


def _stems(text: str) -> dict[str, str]:
    words = (word for word in terms(text) if word not in _FILLER)
    return {re.sub(r"(?<=...)(?:ing|ers?|ed|es|s|e)$", "", word)[:7]: word for word in words}


def _weighed(items: list[Item]) -> list[_Skill]:
    skills = []
    for item in items:
        title = _stems(spell_out(item.name.rpartition(":")[2]))
        words = _stems(_WHEN_NOT_TO_USE.sub("", item.description[:1500]))
        skills.append(_Skill(item, frozenset(title), frozenset(title.keys() & words), words | title, {}))
    counts = Counter(stem for skill in skills for stem in skill.words)
    for skill in skills:
        # Capped, or the words that only one skill has would outweigh all that two share.
        weights = {
            stem: math.log((len(skills) + _UNSEEN) / max(counts[stem], 2)) * (1.5 if stem in skill.title else 1)
            for stem in skill.words
        }
        length = math.hypot(*weights.values())
        skill.weights.update({stem: weight / length for stem, weight in weights.items()})
        for stem in [stem for stem in skill.weights if counts[stem] == 1]:
            del skill.weights[stem]
    return skills


def _candidates(skills: list[_Skill]) -> Iterator[tuple[_Skill, list[_Skill]]]:
    """Yields each skill with the earlier ones worth comparing: those that share its name or most of its key words."""
    skills_by_stem: dict[str, list[int]] = {}
    namesakes: dict[frozenset[str], int] = {}
    for number, skill in enumerate(skills):
        votes: Counter[int] = Counter()
        for stem in heapq.nlargest(_KEY_WORDS, skill.weights, key=skill.weights.__getitem__):
            earlier = skills_by_stem.setdefault(stem, [])
            votes.update(earlier[-_MOST_PER_WORD:])
            earlier.append(number)
        others = {other for other, _ in votes.most_common(_MOST_COMPARED)} | {namesakes.setdefault(skill.title, number)}
        yield skill, [skills[other] for other in sorted(others - {number})]


def _judge(first: _Skill, second: _Skill) -> tuple[float, Overlap] | None:
    """How alike two skills are and why, or None if they don't overlap."""
    shared = {stem: weight * second.weights[stem] for stem, weight in first.weights.items() if stem in second.weights}
    likeness = sum(shared.values())
    one, other = first.item, second.item
    namesakes = bool(first.title) and first.title == second.title
    if one.name.casefold() == other.name.casefold():
        likeness, reason = 1 + likeness, tr("The same name with different content")
    elif len(shared) >= 3 and one.description.split() == other.description.split():
        likeness, reason = 1, tr("The same description")
    elif (
        namesakes and sum(weight for stem, weight in shared.items() if stem not in first.title) >= _ALIKE_WITH_ONE_NAME
    ):
        reason = tr("Nearly the same name, and both are about {topics}", topics=_topics(first, shared))
    elif likeness >= _ALIKE and len(shared) >= 3 and not _from_one_template(first, second):
        reason = tr("Both are about {topics}", topics=_topics(first, shared))
    else:
        return None
    return likeness, Overlap(one.key, other.key, _sentence(reason, one, other))


def _from_one_template(first: _Skill, second: _Skill) -> bool:
    """Whether both were written from one template for different things, like `django-testing` and `laravel-testing`."""
    if first.theme - second.words.keys() and second.theme - first.words.keys():
        return True
    versions = [re.findall(r"\d+", skill.item.name.rpartition(":")[2]) for skill in (first, second)]
    stacks = [_stacks(skill.item) for skill in (first, second)]
    return (all(stacks) and stacks[0] != stacks[1]) or (all(versions) and versions[0] != versions[1])


@functools.lru_cache(maxsize=4096)
def _stacks(item: Item) -> frozenset[str]:
    return frozenset(subject(item.name, item.description))


def _topics(skill: _Skill, shared: dict[str, float]) -> str:
    """Names the five most telling words or phrases that two skills share."""
    best = heapq.nlargest(5, shared, key=shared.__getitem__)
    words = [skill.words[stem] for stem in best if not unspaced(stem[0])]
    # Chinese is compared in pairs of characters, which read well only when they are joined up again.
    text = skill.item.description[:1500]
    marked = {
        place + step
        for place in range(len(text))
        if text[place : place + 2] in shared and unspaced(text[place])
        for step in (0, 1)
    }
    phrases = "".join(letter if place in marked else " " for place, letter in enumerate(text)).split()
    return ", ".join([*words, *(phrase[:12] for phrase in heapq.nlargest(3, dict.fromkeys(phrases), key=len))][:5])
