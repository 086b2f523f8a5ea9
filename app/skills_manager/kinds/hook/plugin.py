"""Hooks in a plugin."""

from __future__ import annotations

import re

from msgspec import structs

from skills_manager.adapters.kinds.hook import WORD
from skills_manager.adapters.kinds.variables import PACK_FOLDER
from skills_manager.adapters.pack import Pack
from skills_manager.delivery.plugin_layout import PluginLayout, folder_of, other_files
from skills_manager.kinds.hook.delivery import file_named, programs_of
from skills_manager.kinds.hook.settings import hooks_of
from skills_manager.library.catalog import Stored
from skills_manager.library.files.pack_files import Files
from skills_manager.library.plugin_packs import plugin_exports, plugin_names


def add_to_plugin(stored: Stored, plugin: PluginLayout) -> tuple[str, Files]:
    pack, hooks = stored.pack, hooks_of(stored.pack)
    for hook in hooks:
        matcher = plugin_names.matcher_in_a_plugin(hook.matcher, plugin.name, plugin.server_names)
        command = _located(hook.command, pack)
        plugin.fields.hooks.setdefault(pack.id, []).append((hook.event, command))
        group = structs.replace(hook, command=command, matcher=matcher).as_group()
        plugin.entries("hooks/hooks.json", "hooks").setdefault(hook.event, []).append(group)
    return f"#hooks/{pack.id}", other_files(stored, programs_of(hooks, pack))


def _located(command: str, pack: Pack) -> str:
    """A hook's command, with each word that names one of the pack's files leading to that in the plugin."""

    def from_the_root(word: re.Match[str]) -> str:
        name = file_named(word[0], pack)
        return f'"{PACK_FOLDER}/{name}"' if name else word[0]

    return plugin_exports.with_folder(WORD.sub(from_the_root, command), folder_of(pack)) if pack.files else command
