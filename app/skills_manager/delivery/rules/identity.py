"""What a pack with `generate: identity` says of the tool and the repository. It holds no path of this machine."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from skills_manager.adapters.loose_values import json_object
from skills_manager.base.boundary import NO_BOUNDARY, Boundary
from skills_manager.base.checkouts import checkout_of, in_main_checkout
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.selection.scope import Scope

_LANGUAGES = {
    "pyproject.toml": "Python",
    "requirements.txt": "Python",
    "tsconfig.json": "TypeScript",
    "package.json": "JavaScript",
    "Cargo.toml": "Rust",
    "go.mod": "Go",
    "pom.xml": "Java",
    "build.gradle": "Java",
    "build.gradle.kts": "Kotlin",
    "Gemfile": "Ruby",
    "composer.json": "PHP",
    "pubspec.yaml": "Dart",
    "Package.swift": "Swift",
    "CMakeLists.txt": "C or C++",
}
_MANAGERS = {
    "uv.lock": "uv",
    "poetry.lock": "Poetry",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "Yarn",
    "bun.lock": "Bun",
    "package-lock.json": "npm",
    "Cargo.lock": "Cargo",
}
_GUIDES = (
    "CONTRIBUTING.md",
    ".editorconfig",
    ".pre-commit-config.yaml",
    "ruff.toml",
    ".prettierrc",
    "eslint.config.js",
    "biome.json",
)
_NAME = r"([\w@][\w@./ -]{0,59})"


def _text(boundary: Boundary, path: str) -> str:
    try:
        return clean(boundary.read_text(path) or "")
    except Problem:
        return ""


def facts(scope: Scope, tools: Sequence[str]) -> str:
    """A Markdown list about the tool and the repository. `tools` are those that read the file it goes to."""
    names = [scope.toolbox.tools[tool].name for tool in tools]
    lines = [f"You are running in {' or '.join(names)}."] if 0 < len(names) <= 5 else []
    if not scope.is_user:
        lines += _repository(scope.boundary)
    return "".join(f"- {line}\n" for line in lines)


def _repository(boundary: Boundary) -> list[str]:
    root, checkout = boundary.project, checkout_of(boundary.project)
    manifests = _text(boundary, f"{root}/pyproject.toml") + _text(boundary, f"{root}/Cargo.toml")
    git_settings = _text(NO_BOUNDARY, f"{checkout.shared_folder}/config") if checkout and checkout.top == root else ""
    there, package = set(os.listdir(root)), json_object(_text(boundary, f"{root}/package.json"))
    # A name that every clone shares comes before the folder's own.
    named = (
        re.fullmatch(_NAME, str(package.get("name", "")))
        or re.search(rf'^name *= *"{_NAME}"', manifests, re.M)
        or re.search(r"^\s*url *=.*[/:\\]([\w.-]{1,60}?)(?:\.git)?/?$", git_settings, re.M)
    )
    scripts = package.get("scripts")
    found = {
        "Repository": [named[1] if named else " ".join(os.path.basename(in_main_checkout(root)).split())],
        "Languages": list(dict.fromkeys(language for file, language in _LANGUAGES.items() if file in there)),
        "Package manager": [manager for file, manager in _MANAGERS.items() if file in there],
        "Scripts in package.json": [
            name for name in ("build", "test", "lint", "format") if isinstance(scripts, dict) and name in scripts
        ],
        "Conventions are in": [file for file in _GUIDES if file in there],
    }
    return [f"{label}: {', '.join(values)}" for label, values in found.items() if values]
