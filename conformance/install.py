"""The pinned clients, installed once into a cache folder."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import platformdirs
import pytest

PINNED = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@github/copilot": "1.0.102",
    "@google/gemini-cli": "0.72.0",
    "@openai/codex": "0.177.4",
    "cline": "3.0.76",
    "opencode-ai": "1.19.5",
}


def node_modules() -> Path:
    folder = Path(os.environ.get("SKM_CLIENTS") or platformdirs.user_cache_dir("skills-manager-clients")).resolve()
    modules = folder / "node_modules"
    if not _complete(modules):
        _install(folder)
    return modules


def _complete(modules: Path) -> bool:
    # npm writes this file last, so an interrupted install lacks it.
    record = modules / ".package-lock.json"
    packages = json.loads(record.read_bytes())["packages"] if record.exists() else {}
    return all(packages.get(f"node_modules/{name}", {}).get("version") == pin for name, pin in PINNED.items())


def _install(folder: Path) -> None:
    if not shutil.which("npm"):
        pytest.fail("The clients are npm packages. Install Node 20 or newer, with npm.", pytrace=False)
    folder.mkdir(parents=True, exist_ok=True)
    options = ["--prefix", str(folder), "--ignore-scripts", "--save-exact", "--no-audit", "--no-fund"]
    packages = [f"{name}@{pin}" for name, pin in PINNED.items()]
    done = subprocess.run(["npm", "install", *options, *packages], capture_output=True, text=True)
    if done.returncode:
        pytest.fail(f"npm could not install the clients into {folder}:\n{done.stderr}", pytrace=False)
