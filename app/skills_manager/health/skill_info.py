"""Reads what the reports need from one skill's folder: its frontmatter, its size in tokens, and digests."""

from __future__ import annotations

import contextlib
from hashlib import sha256

from msgspec import Struct

from skills_manager.adapters import frontmatter, headers, manual
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.pack_source import first_paragraph
from skills_manager.adapters.yaml_read import Mapping
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES, clean, digest
from skills_manager.base.tokens import estimate
from skills_manager.health.folders import Folder, start_of

_SAMPLE = 1 << 16
_FIRST_LINE = 100


class SkillInfo(Struct, array_like=True, gc=False):
    name: str = ""
    """The name in its frontmatter, which may differ from its folder's."""
    description: str = ""
    when_to_use: str = ""
    pack: str = ""
    """The pack that our version header in it names, or '' if it has no header."""
    written_as: str = ""
    """The name that we gave its folder."""
    manual: bool = False
    """Whether `disable-model-invocation` is set, so that only the user can call it."""
    manual_in_codex: bool = False
    """The same for Codex, which reads `allow_implicit_invocation` in `agents/openai.yaml`."""
    body: int = 0
    """The tokens of its instructions."""
    attachments: int = 0
    """The tokens of its other text files."""
    text_digest: str = ""
    """The digest of the instructions alone, which is the same for a renamed copy."""
    digest: str = ""
    """The digest of all its files."""
    described: bool = False
    """Whether `description` is the frontmatter's, and not taken from the text."""
    first_line: str = ""
    """What Claude Code shows for a skill that is not described."""
    has_paths: bool = False
    """Whether `paths` keeps it out of Claude Code's list until a matching file is touched."""


def read(folder: Folder) -> SkillInfo:
    """Reads a `SKILL.md` folder or a pack in the library."""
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
            body += _read_header(info, text)
        elif role in ("instructions.md", "constraints.md") and not has_skill_md:
            body += text
        elif text and (has_skill_md or role != "skill.yaml"):
            info.attachments += round(_tokens(text) * size / len(data))
            info.manual_in_codex |= role == manual.POLICY_FILE and manual.is_typed_only({}, data)
    info.body, info.digest = _tokens(body), whole.hexdigest()[:32]
    info.text_digest = digest(" ".join(body.split()).encode()) if body.strip() else info.digest
    return info


def of_command(text: str) -> SkillInfo:
    """What the top of a command's file says."""
    info = SkillInfo()
    _read_header(info, clean(text))
    return info


def names_some_files(globs: object) -> bool:
    """Whether a value such as `paths` narrows a rule or skill down. An empty one and `**` don't."""
    return any(str(glob).strip() not in ("", "**") for glob in (globs if isinstance(globs, list) else [globs or ""]))


def _tokens(text: str) -> int:
    """Estimates tokens. For a long text, the count of its start is scaled up."""
    return estimate(text) if len(text) <= _SAMPLE else estimate(text[:_SAMPLE]) * len(text) // _SAMPLE


def _read_header(info: SkillInfo, text: str) -> str:
    """Stores the frontmatter's fields and returns the body.

    A skill with broken frontmatter has no fields, as in Claude Code.
    """
    if stamp := headers.find(text):
        info.pack, info.written_as, text = stamp.pack, stamp.written_as, stamp.content
    fields = Fields(Mapping(), "")
    with contextlib.suppress(Problem):
        document = frontmatter.split(text, "")
        text = document.body
        fields = document.fields("")
    info.name, info.when_to_use = fields.text("name").strip(), fields.text("when_to_use").strip()
    info.description = fields.text("description").strip() or first_paragraph(text)
    info.described, info.has_paths = (
        bool(fields.text("description").strip()),
        names_some_files(fields.values.get("paths")),
    )
    if not info.described:
        line = text.strip().partition("\n")[0].lstrip("#").strip()
        info.first_line = line if len(line) <= _FIRST_LINE else line[: _FIRST_LINE - 3] + "..."
    info.manual = fields.flag("disable_model_invocation", False)
    return text
