"""Writes a plugin into a marketplace's folder. Only what an earlier export wrote there is replaced or removed."""

from __future__ import annotations

import os
import re
from typing import Any

from skills_manager.adapters.documents import json_settings
from skills_manager.base import disk
from skills_manager.base.language import tr
from skills_manager.base.paths import real
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.base.text import decode_saved, digest, styled_like
from skills_manager.delivery.plugin_layout import as_json
from skills_manager.library.pack_files import Files, PackFile
from skills_manager.sync import writer
from skills_manager.sync.facts import Fact
from skills_manager.sync.records import Step
from skills_manager.sync.writer import Batch, Write, Writer

MANIFEST, MARKETPLACE = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
_EXPORTED: Fact[dict[str, str]] = Fact("exported", dict[str, str], {})
"""By a plugin's folder: the text digest of each file that the last export wrote there."""
_VERSION = re.compile(r"(\d+\.\d+)\.(\d+)(?:\+(\w+))?")


def write(run: Writer, folder: str, name: str, files: Files) -> None:
    """Raises before anything is written if a file of someone else's is in the way."""
    root = f"{folder}/plugins/{name}"
    for path in (f"{folder}/{MARKETPLACE}", f"{root}/{MANIFEST}", *(f"{root}/{file}" for file in files)):
        _refuse_links_and_folders(path)
    old_manifest = _bytes(f"{root}/{MANIFEST}")
    manifest = _values(old_manifest, f"{root}/{MANIFEST}")
    ours = run.state.get(_EXPORTED, root) or _unchanged_export(root, manifest)
    if old_manifest is not None and not ours:
        raise _in_the_way(root)
    written = {file: content.read().text_digest for file, content in files.items()}
    removals = [_removal(f"{root}/{file}", was) for file, was in ours.items() if file not in files]
    writes = [_write(f"{root}/{file}", content, ours.get(file)) for file, content in files.items()]
    about = {"name": name, "description": f"The plugin {name}.", "author": {"name": name}} | manifest
    about["version"] = _version(str(manifest.get("version", "")), _mark(written))
    listing = _listing(f"{folder}/{MARKETPLACE}", name, str(about["description"]))
    run.must(Batch([*filter(None, removals), *filter(None, writes)]))
    run.must(_json_edit(f"{root}/{MANIFEST}", old_manifest, manifest, about), listing)
    run.choose(_EXPORTED, written, root)


def _in_the_way(path: str) -> Problem:
    message = tr("This is not as an earlier export left it, so nothing was exported.")
    return UsageProblem(message, path=path, fix=tr("Move it away, or name another place."))


def _refuse_links_and_folders(path: str) -> None:
    if real(path) != path or os.path.isdir(path):
        raise _in_the_way(path)


def _bytes(path: str) -> bytes | None:
    return disk.whole(path, found) if (found := disk.read(path)) else None


def _values(data: bytes | None, path: str) -> dict[str, Any]:
    return json_settings.load(decode_saved(data or b"", path), path)


def _mark(digests: dict[str, str]) -> str:
    return digest(repr(sorted(digests.items())).encode())[:12]


def _version(old: str, mark: str) -> str:
    """Clients update only when the version changes, so it counts up whenever the content's `mark` is another."""
    if not (found := _VERSION.fullmatch(old)):
        return f"1.0.0+{mark}"
    return old if found[3] == mark else f"{found[1]}.{int(found[2]) + 1}+{mark}"


def _unchanged_export(root: str, manifest: dict[str, Any]) -> dict[str, str]:
    """An export from another machine, or one that was moved, is known by the mark in its version."""
    names = [name for name in disk.walk(root) if name != MANIFEST] if manifest else []
    digests = {name: found.text_digest for name in names if (found := disk.read(f"{root}/{name}"))}
    return digests if str(manifest.get("version")).endswith(f"+{_mark(digests)}") else {}


def _removal(path: str, exported: str) -> Write | None:
    if real(path) != path or not os.path.isfile(path) or not (found := disk.read(path)):
        return None
    if found.text_digest != exported:
        raise _in_the_way(path)
    return Write(Step("", path, found.digest, "", users=True))


def _write(path: str, file: PackFile, exported: str | None) -> Write | None:
    found, new = disk.read(path), file.read()
    if found and found.text_digest not in (exported, new.text_digest):
        raise _in_the_way(path)
    has_the_mode = found and (os.name == "nt" or (found.executable, found.private) == (new.executable, new.private))
    if found and found.text_digest == new.text_digest and has_the_mode:
        return None
    step = Step("", path, found.digest if found else "", new.digest, executable=bool(file.executable), users=True)
    step.mode = file.mode if file.private or (found and found.private) else 0
    return Write(step, file.content)


def _listing(path: str, name: str, description: str) -> Batch:
    """Adds the plugin to the marketplace, whose other entries and fields stay."""
    old, source = _bytes(path), f"./plugins/{name}"
    before = _values(old, path)
    new = {"name": f"{name}-marketplace", "owner": {"name": name}, "metadata": {"description": description}}
    listed = before.get("plugins", [])
    if not isinstance(listed, list):
        raise _in_the_way(path)
    entry = next((one for one in listed if isinstance(one, dict) and one.get("name") == name), None)
    if entry and entry.get("source") != source:
        raise _in_the_way(path)
    added = [] if entry else [{"name": name, "source": source, "description": description}]
    return _json_edit(path, old, before, (before or new) | {"plugins": [*listed, *added]})


def _json_edit(path: str, old: bytes | None, before: dict[str, Any], after: dict[str, Any]) -> Batch:
    if before == after:
        return Batch([])
    text = as_json(after).content
    assert isinstance(text, bytes)
    return writer.edit(path, old, styled_like((old or b"").decode(errors="replace"), text.decode()))
