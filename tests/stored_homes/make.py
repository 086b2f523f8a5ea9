"""Runs an old commit's code in a scratch home, and stores what it leaves. Each `format_N/make.py` says what it does.

The stored archives are the evidence that upgrades work, so make one again only to add to it, and never with newer
code. That needs Linux, and a clone that has the commit.

An archive holds:

    home/, project/         the user's machine
    source.git, remote.git  where packs were added from, and the library's remote
    originals/              the user's own files, before Skills Manager touched them
    answers.json            what the old code answered to some commands
"""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from stored_homes.unpack import PROGRAM_MADE_AT, SOURCE_URL, archive_of, made_at

PROGRAM = Path(PROGRAM_MADE_AT)
CODE = PROGRAM.parent / "code"


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(mode)


def append(path, text):
    write(path, path.read_bytes().decode() + text)


def pack(folder, fields="", body=""):
    name = folder.name
    write(folder / "skill.yaml", f"description: Use when {name} is needed. Produces a result.\n{fields}")
    write(folder / "instructions.md", body or f"# {name}\n\nFirst of {name}.\n")


def skill_text(name):
    return f"---\nname: {name}\ndescription: Use when {name} is needed.\n---\n\nText of {name}.\n"


def skill_md(folder):
    write(folder / "SKILL.md", skill_text(folder.name))


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


class OldRelease:
    def __init__(self, commit, stored_format):
        self.commit, self.archive = commit, archive_of(stored_format)
        self.base = Path(made_at(stored_format))
        self.home, self.project = self.base / "home", self.base / "project"
        self.skills = self.home / ".skills-manager/skills"
        self._environment = {
            "HOME": str(self.home),
            "LOGNAME": "someone",
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "PYTHONPATH": ":".join(str(CODE / part) for part in ("app", "adapters", "resources")),
            "XDG_CACHE_HOME": str(CODE / "cache"),
            "GIT_ALLOW_PROTOCOL": "file",
        }

    def python(self, code, *arguments):
        """Runs the old code, which takes itself to be installed at `PROGRAM`."""
        start = f"import sys; sys.executable = '{PROGRAM.parent}/python'; {code}"
        command = [sys.executable, "-c", start, *map(str, arguments)]
        return subprocess.run(command, env=self._environment, cwd=self.project, capture_output=True, text=True)

    def skm(self, *arguments):
        done = self.python("from skills_manager.cli.entry import main; main()", *arguments)
        assert done.returncode == 0, (arguments, done.stdout, done.stderr)
        return done.stdout

    def git(self, *arguments):
        subprocess.run(["git", *map(str, arguments)], env=self._environment, check=True, capture_output=True)

    def commit_all(self, folder, message):
        self.git("init", "--initial-branch=main", "--template=", folder)
        self.git("-C", folder, "add", ".")
        self.git("-C", folder, "commit", "-m", message)

    def publish(self, folder):
        """Makes the folder's files what `SOURCE_URL` serves, and deletes the folder."""
        self.commit_all(folder, "Publish")
        self.git("clone", "--bare", "--template=", folder, self.base / "source.git")
        self.git("-C", self.base / "source.git", "remote", "remove", "origin")
        shutil.rmtree(folder)

    def connect_remote(self):
        self.git("init", "--bare", "--initial-branch=main", "--template=", self.base / "remote.git")
        self.skm("library", "connect", self.base / "remote.git")
        self.skm("library", "sync")

    def store(self, originals, use, questions):
        """Writes the user's files, calls `use`, asks the questions, and stores the whole."""
        self.base.mkdir()
        PROGRAM.parent.mkdir()
        try:
            self._install()
            for name, text in originals.items():
                mode = 0o755 if text.startswith("#!") else 0o644
                write(self.base / name, text, mode)
                write(self.base / "originals" / name, text, mode)
            use()
            answers = {question: json.loads(self.skm(*question.split(), "--json")) for question in questions}
            write(self.base / "answers.json", json.dumps(answers, indent=1))
            with tarfile.open(self.archive, "w:gz") as archive:
                for path in sorted(self.base.iterdir()):
                    archive.add(path, path.name, filter=_without_owner)
        finally:
            shutil.rmtree(self.base)
            shutil.rmtree(PROGRAM.parent)

    def _install(self):
        repository = Path(__file__).resolve().parents[2]
        command = ["git", "-C", repository, "archive", self.commit, "app", "adapters", "resources"]
        with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(command))) as archive:
            archive.extractall(CODE, filter="data")
        write(PROGRAM, "")
        user = "[user]\nname = Someone\nemail = someone@example.com\n"
        write(self.home / ".gitconfig", f'{user}[url "{self.base}/source.git"]\ninsteadOf = {SOURCE_URL}\n')
