"""Measures the files of a skill's folder: their size in tokens, and their digests."""

from __future__ import annotations

import contextlib
from hashlib import sha256

from msgspec import Struct

from skills_manager.adapters import frontmatter, headers
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES, clean, digest
from skills_manager.base.tokens import estimate
from skills_manager.health.folders import Folder
from skills_manager.loading.files import start_of

_SAMPLE = 1 << 16


class SkillInfo(Struct, array_like=True, gc=False):
    body: int = 0
    """The tokens of its instructions."""
    attachments: int = 0
    """The tokens of its other text files."""
    text_digest: str = ""
    """The digest of the instructions alone, which is the same for a renamed copy."""
    digest: str = ""
    """The digest of all its files."""


def read(folder: Folder, counted: dict[str, int]) -> SkillInfo:
    """Reads a `SKILL.md` folder or a pack in the library. `counted` keeps tokens by digest, for a file's copies."""

    def tokens(text: str) -> int:
        """For a long text, the count of its start is scaled up."""
        sample = text[:_SAMPLE]
        if (key := digest(sample.encode())) not in counted:
            counted[key] = estimate(sample)
        return counted[key] * len(text) // max(1, len(sample))

    info, whole, body = SkillInfo(), sha256(), ""
    has_skill_md = any(name.lower() == "skill.md" for name in folder.signatures)
    for name in sorted(folder.signatures):
        try:
            data, size = start_of(f"{folder.path}/{name}", MAX_TEXT_BYTES)
        except OSError:
            continue
        whole.update(f"{name!a}{size}\0".encode() + data)
        text = "" if b"\0" in data[:8000] else clean(data.decode(errors="replace"))
        role = name.lower()
        if role == "skill.md":
            body += _body_of(text)
        elif role in ("instructions.md", "constraints.md") and not has_skill_md:
            body += text
        elif text and (has_skill_md or role != "skill.yaml"):
            info.attachments += round(tokens(text) * size / len(data))
    info.body, info.digest = tokens(body), whole.hexdigest()[:32]
    info.text_digest = digest(" ".join(body.split()).encode()) if body.strip() else info.digest
    return info


def _body_of(text: str) -> str:
    if stamp := headers.find(text):
        text = stamp.content
    with contextlib.suppress(Problem):
        text = frontmatter.split(text, "").body
    return text
