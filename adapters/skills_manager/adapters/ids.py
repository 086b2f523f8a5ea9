"""Pack ids: one spelling that is a legal skill name in every client and a legal folder on every system."""

import re
import unicodedata

from skills_manager.base.text import digest

MAX_LENGTH = 64
_LEGAL = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
# Windows' device names, and the folder that Claude Code keeps for itself.
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|synced")


def is_legal(text: str) -> bool:
    return len(text) <= MAX_LENGTH and bool(_LEGAL.fullmatch(text)) and not _RESERVED.fullmatch(text)


def from_name(name: str) -> str:
    """Turns a name into an id, the same on every machine. Where letters are lost, a digest keeps names apart."""
    if is_legal(name):
        return str(name)  # it may be a YAML scalar
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    slug = re.sub(r"[^a-z0-9]+", "-", letters.lower()).strip("-")
    if letters.isascii() and is_legal(slug):
        return slug
    return distinct(slug or "skill", unicodedata.normalize("NFC", name))


def distinct(pack_id: str, name: str) -> str:
    """The id with a short digest of `name` added, to tell it from others like it."""
    return suffixed(pack_id, digest(name.encode(errors="replace"))[:6])


def suffixed(pack_id: str, suffix: str) -> str:
    return f"{pack_id[: MAX_LENGTH - len(suffix) - 1].rstrip('-')}-{suffix}"
