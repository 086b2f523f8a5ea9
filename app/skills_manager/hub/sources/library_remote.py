"""The library in a git remote, for several machines: connecting to it, and the steps of `library sync`."""

from __future__ import annotations

import tempfile

from skills_manager.base import remedies
from skills_manager.base.language import tr
from skills_manager.base.paths import posix
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.hub.packs import library_packs
from skills_manager.hub.sources.exchange import Exchange, Exchanged
from skills_manager.hub.workspace import Workspace
from skills_manager.library import origin
from skills_manager.library.network import git, remote_cache
from skills_manager.library.network.remote import Remote
from skills_manager.selection import audiences
from skills_manager.sync import facts

__all__ = ["Exchanged", "connect", "remote", "sync"]
BRANCH = "refs/heads/main"


def remote() -> str:
    with Workspace.reading() as workspace:
        return workspace.state.get(facts.REMOTE_URL)


def connect(typed: str) -> str:
    url = origin.parse(typed).source
    if git.without_credentials(url) != url:
        raise UsageProblem(
            tr("An address with a password in it is not stored."),
            fix=tr("Leave it out, and use a git credential helper."),
        )
    # An address that can't be reached is not stored. The lock is free meanwhile, or the stop would have to wait.
    with tempfile.TemporaryDirectory() as scratch:
        git.Repository(scratch).branches(url)
    with Workspace.writing("library connect") as (workspace, run):
        library_packs.create_root(workspace, run)
        if workspace.state.get(facts.REMOTE_URL) != url:
            workspace.state.put(facts.REMOTE_BASE, "")
            workspace.state.put(facts.REMOTE_BEHIND, {})
        workspace.state.put(facts.REMOTE_URL, url)
    return url


def sync(earlier: Exchanged | None = None) -> Exchanged:
    """Pull, merge, commit and push. The network is used while the lock is free.

    After the user has answered what an `earlier` exchange asked, the result tells of both.
    """
    with Workspace.reading() as workspace:
        url, folder = workspace.state.get(facts.REMOTE_URL), f"{workspace.paths.state}/library.git"
        synced_before = bool(workspace.state.get(facts.REMOTE_BASE))
    if not url:
        raise UsageProblem(
            tr("The library has no remote yet."),
            fix=remedies.CONNECT_LIBRARY,
        )
    notes: list[Problem] = []
    with remote_cache.opened(folder, notes, was_used=synced_before) as repository:
        try:
            result = _exchange(repository, url)
        except git.OtherHash:  # an empty remote tells its hash only by refusing a push
            repository.switch_hash()
            result = _exchange(repository, url)
    result.notes[:0] = notes
    if earlier:
        result.received[:0], result.sent[:0] = earlier.received, earlier.sent
        result.problems = list({str(problem): problem for problem in (*earlier.problems, *result.problems)}.values())
    return result


def _exchange(repository: git.Repository, url: str) -> Exchanged:
    theirs = repository.fetch(url, BRANCH, shallow=False) if "main" in repository.branches(url) else ""
    with tempfile.TemporaryDirectory() as scratch, Workspace.writing("library sync") as (workspace, run):
        exchange = Exchange(workspace, run, Remote(repository, theirs, posix(scratch)), audiences.remote(url))
        commit = exchange.merge()
        workspace.state.put(facts.REMOTE_BASE, theirs)
        workspace.state.put(facts.REMOTE_BEHIND, exchange.behind)
    if commit:
        try:
            repository.push(url, commit, BRANCH)
        except git.OtherHash:
            raise
        except Problem as problem:
            problem.fix = remedies.SYNC_LIBRARY_AGAIN
            exchange.result.problems.append(problem)
            exchange.result.sent.clear()
        else:
            with Workspace.writing("library sync") as (workspace, _):
                workspace.state.put(facts.REMOTE_BASE, commit)
    return exchange.result
