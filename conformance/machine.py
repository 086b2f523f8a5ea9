"""A temporary home and an empty repository, with the real `skm`, git and the clients."""

import os
import subprocess
import sys
from pathlib import Path

from .clients import Clients
from .offline import Offline
from .prompts import Prompts


class Machine:
    def __init__(self, folder: Path, offline: Offline) -> None:
        self.offline = offline
        self.home, self.project = folder / "home", folder / "project"
        self.root = self.home / ".skills-manager"
        self._env = {"HOME": str(self.home), "LANG": "C.UTF-8"}
        self._env |= {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        self.clients = Clients(offline, self.home, self.project)
        self.prompts = Prompts(offline, self.home, self.project)
        self.home.mkdir(parents=True)
        self.project.mkdir()
        # Clients search upwards as far as the repository's root.
        self.git("init", "--quiet")

    def skm(self, *arguments: str | Path, exits: tuple[int, ...] = (0,)) -> str:
        return self._run(sys.executable, "-m", "skills_manager.cli", *arguments, exits=exits)

    def git(self, *arguments: str | Path) -> str:
        return self._run("git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com", *arguments)

    def _run(self, *command: str | Path, exits: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            command, cwd=self.project, env=self._env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        assert done.returncode in exits, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done.stdout


def put(top: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, encoding="utf-8")


def link(top: Path, links: dict[str, str]) -> None:
    for name, target in links.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).symlink_to(target)


def tree(top: Path) -> dict[str, bytes | str | None]:
    """Each file's bytes, each link's target and each folder, less the folders of git, of caches and of our settings."""
    found: dict[str, bytes | str | None] = {}
    for path in top.rglob("*"):
        name = path.relative_to(top)
        if name.parts[0] not in (".git", ".skills-manager", ".cache"):
            found[str(name)] = os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes()
    return found
