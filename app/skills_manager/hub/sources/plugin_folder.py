"""Writes a plugin into a marketplace's folder. Only what an earlier export wrote there is replaced or removed."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from skills_manager.adapters.documents import json_settings
from skills_manager.adapters.documents.addresses import Key
from skills_manager.adapters.pack import HOOK, SERVER, SUBAGENT
from skills_manager.adapters.plugin_files import MANIFEST, MARKETPLACE, SECOND_MANIFEST, SECOND_SERVERS
from skills_manager.base import atomic, disk
from skills_manager.base.language import tr
from skills_manager.base.paths import real
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.base.text import decode_exact, digest
from skills_manager.delivery.plugin_layout import as_json
from skills_manager.library.files.pack_files import Files, PackFile
from skills_manager.sync import writer
from skills_manager.sync.facts import Fact
from skills_manager.sync.records import Step
from skills_manager.sync.writer import Batch, Write, Writer

_EXPORTED: Fact[dict[str, str]] = Fact("exported", dict[str, str], {})
"""By a plugin's folder: the text digest of each file that the last export wrote there."""
_VERSION = re.compile(r"(\d+\.\d+)\.(\d+)[^+]*(?:\+(.*))?")


def write(run: Writer, folder: str, name: str, files: Files) -> None:
    """Raises before anything is written if a file of someone else's is in the way."""
    root = f"{folder}/plugins/{name}"
    for path in (f"{folder}/{MARKETPLACE}", *(f"{root}/{file}" for file in (MANIFEST, SECOND_MANIFEST, *files))):
        if real(path) != path or os.path.isdir(path):
            raise _in_the_way(path)
    manifest = _JsonFile(f"{root}/{MANIFEST}")
    earlier = run.state.get(_EXPORTED, root) or _unchanged_export(root, manifest.values)
    if manifest.values and not earlier:
        raise _in_the_way(root)
    about = {"name": name, "description": f"The plugin {name}.", "author": {"name": name}} | manifest.values
    about["version"] = _version(str(about.get("version")), _mark(_digests(files)))
    if SECOND_SERVERS in files:
        files = files | {SECOND_MANIFEST: as_json(about | {"mcpServers": f"./{SECOND_SERVERS}"})}
    removals = [_removal(f"{root}/{file}", was) for file, was in earlier.items() if file not in files]
    # Where case does not count, a file whose name changes only in case is found under both.
    freed = {one.step.path.casefold() for one in removals if one}
    writes = [_write(f"{root}/{file}", content, earlier.get(file), freed) for file, content in files.items()]
    listing = _listing(_JsonFile(f"{folder}/{MARKETPLACE}"), name, str(about["description"]))
    run.must(Batch([*filter(None, (*removals, *writes)), *manifest.edit(about).writes, *listing.writes]))
    run.choose(_EXPORTED, _digests(files), root)


def kinds_that_shrink(folder: str, name: str, files: Files) -> set[str]:
    """The kinds of which an earlier export has a subagent, server or hook that `files` lack."""
    root = f"{folder}/plugins/{name}"

    def before_and_after(file: str, key: str) -> list[Any]:
        new = json.loads(atomic.as_bytes(files[file].content)) if file in files else {}
        return [values.get(key, {}) for values in (_JsonFile(f"{root}/{file}").values, new)]

    old_servers, new_servers = before_and_after(".mcp.json", "mcpServers")
    old_hooks, new_hooks = before_and_after("hooks/hooks.json", "hooks")
    old_subagents = disk.walk(f"{root}/agents") if os.path.isdir(f"{root}/agents") else ()
    shrinks = {
        SERVER: any(server not in new_servers for server in old_servers),
        HOOK: any(len(new_hooks.get(event, ())) < len(groups) for event, groups in old_hooks.items()),
        SUBAGENT: any(f"agents/{file}" not in files for file in old_subagents),
    }
    return {kind for kind in shrinks if shrinks[kind]}


class _JsonFile:
    """One that people may edit too."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._data = disk.whole(path, found) if (found := disk.read(path)) else None
        self._text = decode_exact(self._data or b"", path)
        self.values = json_settings.load(self._text, path)

    def edit(self, changes: dict[str, Any]) -> Batch:
        """Every other byte stays."""
        document = json_settings.JsonDocument(self._text, self.path)
        for key, value in changes.items():
            document.put(Key(self.path, (key,)), value)
        return writer.edit(self.path, self._data, document.text())


def _in_the_way(path: str) -> Problem:
    message = tr("This is not as an earlier export left it, so nothing was exported.")
    return UsageProblem(message, path=path, fix=tr("Move it away, or name another place."))


def _digests(files: Files) -> dict[str, str]:
    return {name: file.read().text_digest for name, file in files.items()}


def _mark(digests: dict[str, str]) -> str:
    """Of all but the manifests, which hold it."""
    return digest(repr(sorted(item for item in digests.items() if item[0] != SECOND_MANIFEST)).encode())[:12]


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


def _write(path: str, file: PackFile, exported: str | None, freed: set[str]) -> Write | None:
    found, new = None if path.casefold() in freed else disk.read(path), file.read()
    if found and found.text_digest not in (exported, new.text_digest):
        raise _in_the_way(path)
    has_the_mode = found and (os.name == "nt" or (found.executable, found.private) == (new.executable, new.private))
    if found and found.text_digest == new.text_digest and has_the_mode:
        return None
    step = Step("", path, found.digest if found else "", new.digest, executable=bool(file.executable), users=True)
    step.mode = file.mode if file.private or (found and found.private) else 0
    return Write(step, file.content)


def _listing(marketplace: _JsonFile, name: str, description: str) -> Batch:
    """Adds the plugin to the marketplace, unless that lists it already."""
    source, listed = f"./plugins/{name}", marketplace.values.get("plugins", [])
    if not isinstance(listed, list):
        raise _in_the_way(marketplace.path)
    if entry := next((one for one in listed if isinstance(one, dict) and one.get("name") == name), None):
        if entry.get("source") != source:
            raise _in_the_way(marketplace.path)
        return Batch([])
    new = {"name": f"{name}-marketplace", "owner": {"name": name}, "metadata": {"description": description}}
    entry = {"name": name, "source": source, "description": description}
    return marketplace.edit((marketplace.values or new) | {"plugins": [*listed, entry]})
