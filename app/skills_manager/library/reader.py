"""Reading one pack's files into a Pack."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from skills_manager.adapters import pack_source
from skills_manager.adapters.formats import skill_md
from skills_manager.adapters.language import tr
from skills_manager.adapters.pack import Companion, Pack
from skills_manager.adapters.pack_source import CONSTRAINTS, INSTRUCTIONS, ROLES, SKILL_MD, SKILL_YAML
from skills_manager.adapters.problem import Problem
from skills_manager.adapters.text import MAX_TEXT_BYTES, decode, digest, too_large
from skills_manager.library.secrets import is_secret
from skills_manager.routing.tokens import listing_tokens
from skills_manager.security.findings import Finding
from skills_manager.sync import atomic, disk
from skills_manager.sync.atomic import Content, Copy
from skills_manager.sync.disk import Found

_MERGE = re.compile(r"^<{7} ", re.M)


class Risks(Struct, frozen=True, array_like=True, gc=False):
    """What the gates go by."""

    critical: tuple[Finding, ...] = ()
    network: tuple[Finding, ...] = ()


class Source(NamedTuple):
    """A pack, and the files that it was read from."""

    folder: str
    pack: Pack
    files: dict[str, Found]
    secrets: dict[str, Found]

    def content(self, name: str) -> Content:
        found = self.files.get(name) or self.secrets[name]
        return Copy(f"{self.folder}/{name}", found.digest) if found.data is None else found.data


def risks(source: Source) -> Risks:
    from skills_manager.security import scanner

    try:
        critical, network = scanner.gate((name, atomic.as_bytes(source.content(name))) for name in source.files)
    except OSError as error:
        raise Problem.from_os(error, source.folder) from None
    return Risks(tuple(critical), tuple(network))


def roles(names: Iterable[str], folder: str) -> dict[str, str]:
    """The pack's own files by their usual names. Beside a `SKILL.md`, the others are ordinary companions."""
    found: dict[str, str] = {}
    for name in names:
        if (role := ROLES.get(name.lower())) and found.setdefault(role, name) != name:
            message = tr("It holds both {first} and {second}.", first=found[role], second=name)
            raise Problem(message, path=folder, fix=tr("Keep one."))
    return {SKILL_MD: found[SKILL_MD]} if SKILL_MD in found else found


def read(folder: str, names: Iterable[str]) -> Source:
    own = roles(names, folder).values()
    files: dict[str, Found] = {}
    secrets: dict[str, Found] = {}
    for name in sorted(names):
        path = f"{folder}/{name}"
        try:
            found = disk.read(path)
        except OSError as error:
            raise Problem.from_os(error, path) from None
        if not found:
            raise Problem(tr("It vanished while the pack was being read."), path=path, fix=tr("Run this again."))
        if name in own and found.size > MAX_TEXT_BYTES:
            raise too_large(path)
        (secrets if name not in own and is_secret(name, found.data) else files)[name] = found
        if found.size > 1 << 16 and name not in own:  # read again when it is copied, so that memory stays flat
            found.data = None
    return Source(folder, parse(folder, files), files, secrets)


def from_bytes(folder: str, files: dict[str, tuple[bytes, bool]]) -> Pack:
    """A pack that is not on disk. Each file comes with whether it is executable."""
    modes = {False: 0o644, True: 0o755}
    found = {name: Found(*disk.digests(data), len(data), modes[bit], 0, data) for name, (data, bit) in files.items()}
    return parse(folder, found)


def parse(folder: str, files: dict[str, Found]) -> Pack:
    own = roles(files, folder)
    texts = {role: decode(files[name].data or b"", f"{folder}/{name}") for role, name in own.items()}
    for role, text in texts.items():
        if (merge := "\n>>>>>>> " in text and _MERGE.search(text)) and text.count("```", 0, merge.start()) % 2 == 0:
            path, line = f"{folder}/{own[role]}", text.count("\n", 0, merge.start()) + 1
            raise Problem(tr("git left conflict markers here."), path=path, line=line, fix=tr("Finish the merge."))
    name = os.path.basename(folder)
    if SKILL_MD in own:
        pack = pack_source.from_skill_md(name, texts[SKILL_MD], f"{folder}/{own[SKILL_MD]}")
    elif SKILL_YAML not in own:
        fix = tr("Create it, with a `description:`.")
        raise Problem(tr("This file is missing."), path=f"{folder}/{SKILL_YAML}", line=1, fix=fix)
    elif not texts.get(INSTRUCTIONS, "").strip():
        path = f"{folder}/{own.get(INSTRUCTIONS, INSTRUCTIONS)}"
        fix = tr("Write the pack's instructions in it.")
        raise Problem(tr("This file is missing or empty."), path=path, line=1, fix=fix)
    else:
        path = f"{folder}/{own[SKILL_YAML]}"
        pack = pack_source.from_yaml(name, texts[SKILL_YAML], texts[INSTRUCTIONS], texts.get(CONSTRAINTS, ""), path)
    pack.files = tuple(
        Companion(name, found.digest, found.text_digest, found.size, found.executable, found.private)
        for name, found in files.items()
        if name not in own.values()
    )
    pack.listing = listing_tokens(pack.id, skill_md.full_description(pack)[: skill_md.MAX_DESCRIPTION])
    pack.content = digest("\0".join(f"{name}\0{files[name].text_digest}" for name in sorted(files)).encode())
    pack.digest = digest(
        "\0".join(f"{name}\0{found.digest}{found.executable:d}" for name, found in files.items()).encode()
    )
    return pack
