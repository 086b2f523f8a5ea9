"""The user's own `git`, used only to move objects. Nothing is checked out, so no hook, filter or submodule runs."""

from __future__ import annotations

import os
import re
import signal
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from skills_manager.adapters.language import tr
from skills_manager.adapters.problem import Problem

_OPTIONS = (
    *("-c", f"core.hooksPath={os.devnull}", "-c", "protocol.ext.allow=never", "-c", "fetch.recurseSubmodules=no"),
    *("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=30", "-c", "core.askPass=", "-c", "gc.auto=0"),
)
# Set where we are run by a git hook, and about another repository.
_NOT_OURS = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"),
    *("GIT_ASKPASS", "SSH_ASKPASS"),
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never", "LC_ALL": "C"}
_WANTS_LOGIN = re.compile(
    r"could not read (?:Username|Password)|Authentication failed|Permission denied \(|Host key verif"
)
TIMEOUT = 180


class Blob(NamedTuple):
    id: str
    executable: bool


def without_credentials(text: str) -> str:
    """A user name alone stays in an SSH address, where it is no secret."""
    text = re.sub(r"(?i)\b(https?://)[^/\s]*@", r"\1", text)
    text = re.sub(r"(?i)\b(https?://[^\s?]*)\?[^\s']*", r"\1", text)  # a token may come as a query
    return re.sub(r"(://[^/\s:@]*):[^/\s]*@", r"\1@", text)


def is_safe_path(path: str) -> bool:
    parts = path.split("/")
    return path.isprintable() and all(
        part.strip(". ") and part.lower() != ".git" and not re.search(r"[\\:]", part) for part in parts
    )


def paths_from(project: str, *arguments: str, given: Iterable[str] = ()) -> list[str]:
    """The paths that a command prints about a user's repository. Without git there are none."""
    # A repository's own settings may name a program to run as the file monitor.
    command = ["git", "-c", "core.fsmonitor=false", "-C", project, *arguments, "-z"]
    try:
        listed = subprocess.run(command, input=os.fsencode("\0".join(given)), capture_output=True, timeout=30).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    return os.fsdecode(listed).split("\0")[:-1]


def _failure(said: str, url: str) -> Problem:
    if _WANTS_LOGIN.search(said):
        fix = tr("Check the address, and set up a git credential helper or an SSH key.")
        return Problem(tr("It wants a password or key that git doesn't have."), path=url, fix=fix)
    cause = next((line for line in said.splitlines() if re.match(r"fatal|error| !", line)), said).strip()
    return Problem(tr("git failed: {cause}", cause=cause), path=url, fix=tr("Check the address and the network."))


class Repository:
    """A bare repository of our own."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        if not os.path.isfile(f"{folder}/HEAD"):
            self.run("init", "--bare", "--quiet", "--template=")

    def run(self, *arguments: str, data: bytes = b"", about: str = "") -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in _NOT_OURS} | _NO_PROMPTS
        command, pipe = ["git", *_OPTIONS, f"--git-dir={self.folder}", *arguments], subprocess.PIPE
        try:
            # In a session of its own, ssh has no terminal to ask for a password on.
            # git refuses to start in a working folder that has been deleted, though it needs none here.
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=os.sep, env=environment, start_new_session=True
            )
        except OSError:
            raise Problem(tr("The `git` program was not found."), fix=tr("Install git.")) from None
        with process:
            try:
                output, errors = process.communicate(data, TIMEOUT)
            except BaseException as error:
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
                if isinstance(error, subprocess.TimeoutExpired):
                    message = tr("git gave no answer in {seconds} seconds.", seconds=TIMEOUT)
                    raise Problem(message, path=without_credentials(about)) from None
                raise
        if process.returncode:
            raise _failure(without_credentials(errors.decode(errors="replace")), without_credentials(about))
        return output

    def commit_of(self, name: str) -> str:
        try:
            return self.run("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").decode().strip()
        except Problem:
            return ""

    def branches(self, url: str) -> list[str]:
        """Branches and tags, by their short names."""
        listed = self.run("ls-remote", "--heads", "--tags", "--", url, about=url).decode(errors="replace")
        return re.findall(r"refs/(?:heads|tags)/([^\s^]+)$", listed, re.M)

    def fetch(self, url: str, ref: str, *, shallow: bool = True) -> str:
        """The commit that `ref` names there: a branch, a tag or a commit; by default the main branch."""
        fetch = ("fetch", "--quiet", "--no-tags")
        if re.fullmatch(r"[0-9a-f]{7,40}", ref) and ref not in self.branches(url):
            # Not every server hands out a commit by its id.
            self.run(*fetch, "--", url, "+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*", about=url)
            if commit := self.commit_of(ref):
                return commit
            message = tr("It has no commit {commit}: its history may have been rewritten.", commit=ref[:12])
            raise Problem(message, path=without_credentials(url))
        self.run(*fetch, *["--depth=1"] * shallow, "--", url, f"+{ref or 'HEAD'}:refs/fetched", about=url)
        return self.commit_of("refs/fetched")

    def tree(self, commit: str) -> tuple[dict[str, Blob], dict[str, int]]:
        """Its regular files with portable paths, and their sizes. Links and submodules are left out."""
        blobs, sizes = {}, {}
        for entry in self.run("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            facts, _, name = entry.partition(b"\t")
            mode, _, blob, size = facts.decode().split()
            if mode.startswith("100") and is_safe_path(path := name.decode(errors="surrogateescape")):
                blobs[path], sizes[path] = Blob(blob, mode == "100755"), int(size)
        return blobs, sizes

    def read(self, blobs: Iterable[Blob]) -> list[bytes]:
        wanted = "".join(f"{blob.id}\n" for blob in blobs).encode()
        output = self.run("cat-file", "--batch", data=wanted) if wanted else b""
        position, contents = 0, []
        while position < len(output):
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start].split()[-1])
            contents.append(output[start:end])
            position = end + 1
        return contents
