"""The name that people type to start a pack, such as `fix_issue` or `backend:new`. It need not be the pack's id."""

import re
import unicodedata

from skills_manager.adapters.pack import PackInfo

NAMESPACE = ":"
_MAX_BYTES = 200
_PART = re.compile(r"\w(?:[\w.+-]*[\w+-])?")
# Windows' device names, with any extension, and the folder that Claude Code keeps for itself.
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?|synced", re.I)


def is_legal(name: str) -> bool:
    """Whether each part between colons is a plain file name on every system, so that it can't lead out of a folder."""
    parts_are_plain = all(_PART.fullmatch(part) and not _RESERVED.fullmatch(part) for part in name.split(NAMESPACE))
    return parts_are_plain and len(name.encode()) <= _MAX_BYTES


def from_file_name(name: str) -> str:
    """The name as it is typed, or '' if it can't be. macOS hands out accents as characters of their own."""
    name = unicodedata.normalize("NFC", name)
    return name if is_legal(name) else ""


def of(pack: PackInfo) -> str:
    return pack.typed or pack.id


def flat(pack: PackInfo) -> str:
    """The name of the pack's skill folder, and of its command in a tool that has no namespaces."""
    return of(pack).replace(NAMESPACE, "-")
