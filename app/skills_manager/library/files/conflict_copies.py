"""Recognises the names that cloud drives give the second version of a file or folder that two machines changed."""

import re
from collections.abc import Iterable

_NAMES = (
    # Dropbox, Nextcloud, pCloud and Seafile, in brackets
    r"[(\[（][^()]*(?:conflicted copy|case conflict|selective sync conflict|SFConflict)",
    r"[(\[]conflicted(?: \d+)?[)\]]|\(conflict \d{4}-|\[conflict(?: \d+)?\]",
    # Dropbox and Nextcloud in other languages
    r"[(（][^()]*(?:冲突的?副本|衝突的?[複副]本|競合コピー|충돌된? 사본|конфликтующая копия)",
    r"\([^()]*(?:in Konflikt stehende Kopie|copie en conflit|c[oó]pia (?:en conflicto|em conflito|in conflitto))",
    # Syncthing and ownCloud
    r"(?:\.sync-|_)conflict-\d{8}-",
    # Synology Drive
    r"_[a-z]{3}-\d\d-\d{6}-\d{4}_\w*conflict",
    # Nutstore and Baidu Netdisk
    r"-NSConflict-|[-_(（]冲突(?:文件|副本)?[-_ ].*\d{4}",
    # OneDrive adds the computer's name, which can be told only where it is the one that Windows gave
    r"(?-i:-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8})(?:-\d+)?(?:\.\w+)?(?:/|$)",
)
_PLAIN_NAME = re.compile(r"[a-z0-9./_-]*")


def is_conflict_copy(path: str) -> bool:
    """Whether the file, or any folder in `path`, is named like a conflict copy."""
    if "conflict" not in path and _PLAIN_NAME.fullmatch(path):  # nearly every name, and much faster
        return False
    return bool(re.search("|".join(_NAMES), path, re.I))


def is_numbered_copy(name: str, siblings: Iterable[str]) -> bool:
    """Google Drive calls the second version `NAME (1)`. Only the original beside it shows that to be a copy."""
    numbered = re.fullmatch(r"(.+) \(\d\)", name) if name.endswith(")") else None
    return bool(numbered and numbered[1] in siblings)
