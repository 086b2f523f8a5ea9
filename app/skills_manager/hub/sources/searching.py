"""Finding packs by task or name. Only `online` uses the network."""

from __future__ import annotations

import contextlib
import os

from skills_manager.base import cache, remedies
from skills_manager.base.language import tr
from skills_manager.base.paths import USER, Paths, project_file, read_text
from skills_manager.base.problem import Problem
from skills_manager.base.text import digest
from skills_manager.hub.sources import fetched_sources, own_packs, search_index
from skills_manager.hub.sources.own_packs import Own
from skills_manager.hub.sources.results import Facts, Result, SearchResults
from skills_manager.hub.sources.search_index import SearchIndex
from skills_manager.routing.index import embedder_for


def search(text: str, limit: int = 30, scope_id: str = USER) -> SearchResults:
    """Ranks what has been fetched, best first. Deprecated and internal packs come last. An empty text finds none."""
    paths = Paths.current()
    own = own_packs.current(paths)

    def find(index: SearchIndex) -> SearchResults:
        problems = []
        try:
            results = index.find(text, limit, embedder_for(paths.cache, own.model))
        except Problem as problem:  # the model is damaged, and words alone still find most
            results, problems = index.find(text, limit, None), [problem]
        if missing := len(own.sources) - len(index.fetched):
            message = tr("Sources that are not fetched yet: {count}.", count=missing)
            problems.append(Problem(message, fix=remedies.REFRESH_SOURCES))
        return SearchResults(results, index.size, len(index.fetched), tuple(problems))

    found = search_index.use(paths, own.sources, find)
    found.results.sort(key=lambda result: bool(result.facts.status))
    for result in found.results:
        own.mark(result)
    try:
        _add_tokens(paths, own, scope_id, [result.facts for result in found.results if result.facts.packs])
    except Problem as problem:  # some settings can't be read, which need not stop a search
        return found._replace(problems=(*found.problems, problem))
    return found


def _add_tokens(paths: Paths, own: Own, scope_id: str, results: list[Facts]) -> None:
    """Each pack's figure is remembered until the settings or the library change, since a search must be quick."""
    path = f"{fetched_sources.top(paths)}/tokens"
    in_project = "" if scope_id == USER else read_text(project_file(scope_id))
    settings = digest(os.fsencode(f"{own.signature} {scope_id} {in_project}"))
    cached_for, tokens = cache.load(path, tuple[str, dict[str, int]]) or ("", {})
    if cached_for != settings:
        tokens = {}
    if new := [files for facts in results for files in facts.packs if files.hash not in tokens]:
        from skills_manager.hub.sources import offer_costs

        tokens |= offer_costs.by_hash(scope_id, new)
        cache.save(path, (settings, tokens))
    for facts in results:
        facts.tokens = sum(tokens[files.hash] for files in facts.packs)


def online(text: str) -> tuple[list[Result], list[Problem]]:
    """Sends the text to skills.sh. That knows only names, so nothing is known of what these results do."""
    from skills_manager.library.network import skills_sh

    try:
        hits = skills_sh.search(text)
    except Problem as problem:
        return [], [problem]
    own, results = own_packs.current(Paths.current()), []
    for hit in hits:
        result = Result(hit.name, "skill", hit.origin.source, hit.origin.label, "", Facts(), pick=hit.name)
        result.is_read, result.installs = False, hit.installs
        own.mark(result)
        results.append(result)
    return results, []


def merged(fetched: list[Result], from_online: list[Result]) -> list[Result]:
    """Both lists as one, with no skill twice, and deprecated and internal ones still last."""
    have = {(one.label.lower(), one.name) for one in fetched}
    results = fetched + [one for one in from_online if (one.label.lower(), one.name) not in have]
    return sorted(results, key=lambda result: bool(result.facts.status))


def prepare() -> None:
    """Brings the index and the model's vectors up to date now, so that the next search need not."""
    paths = Paths.current()
    own = own_packs.current(paths)

    def embed(index: SearchIndex) -> None:
        with contextlib.suppress(Problem):  # a search reports a damaged model
            if embedder := embedder_for(paths.cache, own.model):
                index.ranker.embed(embedder)

    search_index.use(paths, own.sources, embed)
