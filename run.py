"""Set up a private environment in `.venv`, then open the app, run `skm`, or run the tests.

python run.py              the app
python run.py skm ARGS     the command line
python run.py test [ARGS]  ruff, mypy, import-linter and pytest; with ARGS, just pytest
python run.py conformance  the checks against real clients, which it installs
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def install(extras: str) -> None:
    """Only when the requirements, or the place of this folder, have changed."""
    inputs = b"".join((HERE / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")) + os.fsencode(HERE)
    done = VENV / f"installed-{extras}-{hashlib.sha256(inputs).hexdigest()[:12]}"
    if done.exists():
        return
    print("Installing into .venv, once. This takes a minute.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", VENV]):
        sys.exit("Python's venv module failed. On Debian or Ubuntu: sudo apt install python3-venv")
    pip = [str(BIN / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", "constraints.txt", "-e", f".[{extras}]"], cwd=HERE, stdout=sys.stderr):
        sys.exit("The install failed. Check the network, and run this again.")
    done.touch()


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python gets to read)
        sys.exit("Skills Manager needs Python 3.11 or newer.")
    if arguments[:1] == ["conformance"]:
        arguments = ["test", *arguments]
    if arguments[:1] == ["test"]:
        install("semantic,test")
        # The tests start hundreds of processes, and each would compile the source again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        checks = [
            ["ruff", "check"],
            ["ruff", "format", "--check"],
            ["mypy"],
            ["lint-imports"],
            ["pytest", "-n", "auto", "--dist", "worksteal"],
        ]
        commands = [["pytest", *arguments[1:]]] if arguments[1:] else checks
        return max(abs(subprocess.call([BIN / name, *rest], cwd=HERE)) for name, *rest in commands)
    install("semantic")
    face, rest = ("cli", arguments[1:]) if arguments[:1] == ["skm"] else ("gui", arguments)
    command = [str(BIN / "python"), "-P", "-m", f"skills_manager.{face}", *rest]
    return subprocess.call(command) if os.name == "nt" else os.execv(command[0], command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
