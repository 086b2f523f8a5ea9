"""Asks git about one of the user's own repositories. Without git, or outside a repository, every answer is empty."""

import os
import subprocess
from collections.abc import Iterable

from skills_manager.base.paths import real, within

# When a git hook runs us, these point at its repository, which may be another one.
_ABOUT_THE_CALLER = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


def ask(folder: str, *arguments: str, given: str = "") -> str:
    """Runs a git command in `folder` with `given` as its input, and returns what it prints."""
    # A repository's own settings may name a program to run as the file monitor.
    command = ["git", "-c", "core.fsmonitor=false", "-C", folder, *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _ABOUT_THE_CALLER}
    try:
        done = subprocess.run(command, input=os.fsencode(given), capture_output=True, timeout=30, env=environment)
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout)


def tracked(folder: str, *paths: str) -> list[str]:
    """The files that git tracks, relative to `folder`: all of them, or those among `paths`."""
    return ask(folder, "ls-files", "-z", "--", *paths).split("\0")[:-1]


def ignored(folder: str, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that git ignores."""
    given = "\0".join(paths)
    return ask(folder, "check-ignore", "--stdin", "-z", given=given).split("\0")[:-1] if given else []


def ignored_through_links(folder: str, paths: Iterable[str]) -> set[str]:
    """Those of these absolute paths that no clone gets: git ignores them or what they lead to, or that is outside."""
    resolved = {path: f"{real(os.path.dirname(path))}/{os.path.basename(path)}" for path in paths}
    targets = {path: real(path) for path in resolved}
    found = set(ignored(folder, {one for one in (*resolved.values(), *targets.values()) if within(one, folder)}))
    return {path for path in resolved if found & {resolved[path], targets[path]} or not within(targets[path], folder)}


def has_content_of(folder: str, paths: list[str]) -> bool:
    """Whether the repository holds the content of each of these files, in a commit, a stash or the index."""
    if not paths:
        return True
    ids = ask(folder, "hash-object", "--stdin-paths", given="\n".join(paths))
    return ask(folder, "cat-file", "--batch-check", given=ids).count(" blob ") == len(paths)
