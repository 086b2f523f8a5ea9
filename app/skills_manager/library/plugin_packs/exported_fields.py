"""The fields of packs that a plugin's own formats can't say. An export lists them in a file that no tool reads."""

from __future__ import annotations

import posixpath

from msgspec import Struct, ValidationError, convert, to_builtins

from skills_manager.adapters import pack_source
from skills_manager.adapters.kind import kind_named
from skills_manager.adapters.kinds import settings
from skills_manager.adapters.pack import Pack
from skills_manager.adapters.pack_source import ROLES, SKILL_YAML
from skills_manager.base.atomic import as_bytes
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem, too_new
from skills_manager.base.text import decode_saved
from skills_manager.library.files.pack_files import Files, PackFile
from skills_manager.library.importing.plugin_lists import json_in
from skills_manager.library.importing.source_tree import SourceTree

FILE = "exported-packs.json"
_FORMAT = 1


class PackFields(Struct, omit_defaults=True):
    """Each is named as in `skill.yaml`."""

    version: str = ""
    author: str = ""
    description: str = ""
    summary: str = ""
    triggers: tuple[str, ...] = ()
    tags: tuple[str, ...] | dict[str, float] = ()
    tools: tuple[str, ...] = ()
    priority: int = 0
    unrestricted_in: tuple[str, ...] = ()

    @classmethod
    def of(cls, pack: Pack) -> PackFields:
        return cls(
            version=pack.version if pack.version != "0" else "",
            author=pack.author,
            description="" if kind_named(pack.kind).has_text else pack.description,
            summary=pack.summary if pack.summary != pack_source.summary_of(pack.description) else "",
            triggers=pack.triggers,
            tags=pack.tags if pack.weighted else tuple(pack.tags),
            tools=pack.tools,
            priority=pack.priority,
            unrestricted_in=settings.unrestricted_in(settings.as_fields(pack.settings)) if pack.settings else (),
        )


class ExportedFields(Struct):
    format: int = _FORMAT
    parts: dict[str, PackFields] = {}
    """By the part's path from the plugin's root, as its origin records it."""
    hooks: dict[str, list[tuple[str, str]]] = {}
    """The event and command of each hook, by its pack's id. A plugin has all hooks in one file."""

    @classmethod
    def read(cls, tree: SourceTree, root: str) -> ExportedFields:
        """Empty for a plugin that is no export of ours."""
        path = posixpath.join(root, FILE)
        try:
            found = convert(json_in(tree, path), cls)
        except ValidationError as error:
            raise Problem(tr("This is not as an export writes it: {error}.", error=error), path=path) from None
        if found.format > _FORMAT:
            raise too_new(path, found.format)
        return found

    def pack_of_hook(self, event: str, command: str) -> str:
        return next((pack_id for pack_id, hooks in self.hooks.items() if (event, command) in hooks), "")

    def changed_files(self, part: str, pack: Pack, files: Files) -> Files | None:
        """A part's files with its fields put back, or None if it had none. A `SKILL.md` can't hold them all."""
        if not (fields := to_builtins(self.parts.get(part, PackFields()))):
            return None
        others = {name: file for name, file in files.items() if name.lower() not in ROLES}
        texts = pack_source.to_files(pack)
        if SKILL_YAML in files:  # it may have keys that a pack's value doesn't keep
            texts[SKILL_YAML] = decode_saved(as_bytes(files[SKILL_YAML].content), part)
        texts[SKILL_YAML] = pack_source.edit_yaml(texts[SKILL_YAML], fields, part)
        return others | {name: PackFile(text.encode()) for name, text in texts.items()}
