"""What to know of a fetched pack before adding it: what it runs, its licence, and whether it is meant for use."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from skills_manager.adapters import manual, tool_builds
from skills_manager.adapters.pack import Pack
from skills_manager.base import atomic
from skills_manager.base.tokens import estimate
from skills_manager.library import reader
from skills_manager.library.importing.source_tree import SourceTree
from skills_manager.library.offers.fetching import Fetched
from skills_manager.library.offers.offer_facts import Facts, MainFiles
from skills_manager.library.reader import Source
from skills_manager.security import scanner
from skills_manager.security.decoding import classify

DEPRECATED, INTERNAL = "deprecated", "internal"
_LICENCE_FILE = re.compile(r"(?:licen[sc]e|copying)(?:\.\w+)?", re.I)
_LICENCES = {
    "MIT": "Permission is hereby granted, free of charge",
    "Apache-2.0": "Apache License",
    "MPL-2.0": "Mozilla Public License",
    "AGPL-3.0": "GNU AFFERO GENERAL PUBLIC",
    "LGPL": "GNU LESSER GENERAL PUBLIC",
    "GPL": "GNU GENERAL PUBLIC LICENSE",
    "BSD": "Redistribution and use in source and binary forms",
    "CC-BY-SA-4.0": "Attribution-ShareAlike 4.0",
    "CC-BY-4.0": "Attribution 4.0 International",
    "CC0-1.0": "CC0 1.0 Universal",
    "Unlicense": "free and unencumbered software",
    "Proprietary": "All rights reserved",
}
_SAYS_DEPRECATED = re.compile(
    r"^\W{0,3}(?:deprecated|已?[废弃][弃用])\b|\b(?:this skill is|\[|\()\s?deprecated\b", re.I
)


def facts_of(fetched: Fetched, licence_around: str = "") -> Facts:
    """`licence_around` is its plugin's or repository's, which counts unless it has one of its own."""
    source, pack = fetched.source, fetched.source.pack
    network = list(reader.risks(source).network)
    return Facts(
        0,
        estimate(pack.instructions + pack.constraints),
        scripts_of(source),
        network,
        bool(network or pack.network),
        scanner.scan(source.for_scanner()),
        _own_licence(source) or licence_around,
        status_of(fetched),
        [_main_files(source)],
    )


def _main_files(source: Source) -> MainFiles:
    names = {*reader.roles(source.files, source.folder).values(), manual.POLICY_FILE} & source.files.keys()
    return MainFiles(
        source.pack.id, source.pack.content, {name: atomic.as_bytes(source.content(name)) for name in names}
    )


def scripts_of(source: Source) -> list[str]:
    starts = {
        file.path: (source.files[file.path].data or b"")[:200].decode(errors="replace") for file in source.pack.files
    }
    return [name for name, start in starts.items() if classify(name, start)[0] == "script"]


def licence_at(tree: SourceTree, folder: str = "") -> str:
    """By the licence file in a folder of a source."""
    paths = (posixpath.join(folder, name) for name in ("LICENSE", "LICENSE.md", "LICENSE.txt", "LICENCE", "COPYING"))
    return next((_licence_in(text) for path in paths if (text := tree.text(path))), "")


def _licence_in(data: bytes) -> str:
    text = " ".join(data[:3000].decode(errors="replace").lower().split())
    return next((name for name, words in _LICENCES.items() if words.lower() in text), "Other")


def _own_licence(source: Source) -> str:
    stated = " ".join(str(source.pack.frontmatter.get("license") or "").split())
    files = [name for name in source.files if _LICENCE_FILE.fullmatch(name)]
    is_a_name = stated and len(stated) <= 20  # and no sentence such as "Complete terms in LICENSE.txt"
    return stated if is_a_name or not files else _licence_in(atomic.as_bytes(source.content(files[0])))


def status_of(fetched: Fetched) -> str:
    pack, folders = fetched.source.pack, {name.strip("._") for name in fetched.origin.path.lower().split("/")[:-1]}
    if (
        _is_marked(pack, DEPRECATED)
        or folders & {DEPRECATED, "archive", "archived"}
        or _SAYS_DEPRECATED.search(pack.description)
    ):
        return DEPRECATED
    return INTERNAL if _is_marked(pack, INTERNAL) or INTERNAL in folders else ""


def _is_marked(pack: Pack, mark: str) -> bool:
    metadata = pack.frontmatter.get("metadata")
    values = pack.frontmatter | (metadata if isinstance(metadata, dict) else {})
    return str(values.get(mark)).lower() in ("true", "yes") or str(values.get("status")).lower() == mark


def one_of_each(found: Iterable[Fetched]) -> list[Fetched]:
    """Of a skill that a repository builds for several tools, only the copy that is meant for all, or most like it."""
    builds: dict[tuple[str, ...], list[Fetched]] = {}
    for one in found:
        folders = one.origin.path.lower().split("/")[:-1]
        rest = (
            name
            for name in folders
            if not tool_builds.FOLDER.fullmatch(name) and name not in ("dist", "build", "source")
        )
        builds.setdefault((one.source.pack.kind, one.source.pack.id, *rest), []).append(one)
    return [min(copies, key=_preference) for copies in builds.values()]


def _preference(fetched: Fetched) -> tuple[int, str]:
    return tool_builds.rank(fetched.origin.path), fetched.origin.path
