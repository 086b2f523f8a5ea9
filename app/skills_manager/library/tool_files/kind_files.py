"""Reads a tool's subagent file or server entry as a pack."""

from __future__ import annotations

from skills_manager.adapters import headers, pack_source
from skills_manager.adapters.pack import Pack
from skills_manager.base.text import clean
from skills_manager.library import reader
from skills_manager.library.files.pack_files import Files, PackFile
from skills_manager.library.reader import Source


def subagent_in(text: str, path: str, form: str, *, is_a_copy: bool = False) -> Pack | None:
    """None for a file that is no subagent. A version header is passed over."""
    from skills_manager.adapters.kinds import subagent_files  # most syncs read no subagent anew

    text = clean(text)
    stamp = headers.find(text)
    if not (subagent_files.stem_of(path, form) and text.strip()):
        return None
    return subagent_files.read(stamp.content if stamp else text, path, form, is_a_copy=is_a_copy)


def own_files(pack: Pack, *, private: bool = False) -> Files:
    return {name: PackFile(text.encode(), False, private) for name, text in pack_source.to_files(pack).items()}


def as_source(pack: Pack, folder: str) -> Source:
    """The pack as it would be in the library, so that the scanner and the gates see the same, and no secret."""
    files = own_files(pack)
    stored = reader.from_files(f"{folder}/{pack.id}", files)
    return Source(folder, stored, {name: file.read() for name, file in files.items()}, {})
