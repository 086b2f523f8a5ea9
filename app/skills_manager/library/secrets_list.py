"""Lists the library's secrets in `skills/.gitignore`, for a library that lies in a repository, as of dotfiles.

The lines follow from the packs, so they are no step of a run: an undo must never uncover a secret.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from skills_manager.base import atomic, disk
from skills_manager.base.paths import read_text, relative
from skills_manager.library.catalog import Catalog
from skills_manager.library.files import gitignore, secrets
from skills_manager.library.files.keep_back import Reason, reason_to_keep_back
from skills_manager.library.files.pack_files import PackFile

_BEGIN = "# Secrets in packs. Skills Manager rewrites the lines from here"
_END = "# to here."
_OUR_LINES = re.compile(rf"^{re.escape(_BEGIN)}\r?\n.*?^{re.escape(_END)}\r?$\n?", re.M | re.S)


def refresh(library: Catalog) -> None:
    path = f"{library.root}/{gitignore.FILE}"
    if os.path.islink(path):  # git doesn't read one that is a link
        return
    old = read_text(path) or ""
    new = _OUR_LINES.sub("", old)
    if patterns := sorted({_pattern(library, folder, name) for folder, name in _secrets_in(library)}):
        # Last, so that they prevail over the user's `!` lines.
        new += "\n" * (bool(new) and not new.endswith("\n")) + "\n".join([_BEGIN, *patterns, _END, ""])
    if new == old:
        return
    if new:
        atomic.write_private(path, new.encode())
    else:
        os.unlink(path)


def _pattern(library: Catalog, folder: str, name: str) -> str:
    """A secret's name is one in any pack, and so is covered even when its folder is moved by hand."""
    if secrets.has_secret_name(name):
        return f"**/{gitignore.literal(name)}"
    return "/" + gitignore.literal(relative(f"{folder}/{name}", library.root))


def _secrets_in(library: Catalog) -> Iterator[tuple[str, str]]:
    """Each with its pack's folder. A broken pack has not been read, so its files are read here."""
    readable = {stored.folder: stored for stored in library.packs.values()}
    for listing in library.listings:
        if stored := readable.get(listing.folder):
            names = [name for name, reason in stored.kept_back.items() if reason is Reason.SECRET]
        else:
            names = [name for name in listing.signatures if _is_secret(f"{listing.folder}/{name}", name)]
        yield from ((listing.folder, name) for name in names)


def _is_secret(path: str, name: str) -> bool:
    try:
        found = disk.read(path)
        return reason_to_keep_back(name, PackFile.of(path, found).content if found else b"", ()) is Reason.SECRET
    except OSError:
        return secrets.has_secret_name(name)
