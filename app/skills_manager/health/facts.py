"""What one skill's files say and weigh."""

from __future__ import annotations

import contextlib
import re
from hashlib import sha256

from msgspec import Struct

from skills_manager.adapters import frontmatter, headers
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.pack_source import first_paragraph
from skills_manager.adapters.yaml_read import Mapping
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES, clean, digest
from skills_manager.base.tokens import estimate
from skills_manager.health.folders import Folder, start_of

_SAMPLE = 1 << 16
_EXPLICIT_ONLY = rb"allow_implicit_invocation[\"']?\s*:\s*false"


class Facts(Struct, array_like=True, gc=False):
    name: str = ""
    """As its frontmatter gives it."""
    description: str = ""
    when_to_use: str = ""
    pack: str = ""
    """What its version header names."""
    manual: bool = False
    """`disable-model-invocation`."""
    manual_in_codex: bool = False
    body: int = 0
    attachments: int = 0
    text_digest: str = ""
    """Of the instructions alone, so that it is the same for a renamed copy."""
    digest: str = ""
    """Of all its files."""


def read(folder: Folder) -> Facts:
    """Of a `SKILL.md` folder or a library's pack."""
    facts, whole, body = Facts(), sha256(), ""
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
            body += _read_header(facts, text)
        elif role in ("instructions.md", "constraints.md") and not has_skill_md:
            body += text
        elif text and (has_skill_md or role != "skill.yaml"):
            facts.attachments += round(_tokens(text) * size / len(data))
            facts.manual_in_codex |= role == "agents/openai.yaml" and bool(re.search(_EXPLICIT_ONLY, data))
    facts.body, facts.digest = _tokens(body), whole.hexdigest()[:32]
    facts.text_digest = digest(" ".join(body.split()).encode()) if body.strip() else facts.digest
    return facts


def _tokens(text: str) -> int:
    """A long text is judged by its start."""
    return estimate(text) if len(text) <= _SAMPLE else estimate(text[:_SAMPLE]) * len(text) // _SAMPLE


def _read_header(facts: Facts, text: str) -> str:
    """Returns the body. With broken frontmatter a skill has no fields, as in Claude Code."""
    if stamp := headers.find(text):
        facts.pack, text = stamp.pack, stamp.content
    fields = Fields(Mapping(), "")
    with contextlib.suppress(Problem):
        document = frontmatter.split(text, "")
        text = document.body
        fields = document.fields("")
    facts.name, facts.when_to_use = fields.text("name").strip(), fields.text("when_to_use").strip()
    facts.description = fields.text("description").strip() or first_paragraph(text)
    facts.manual = fields.flag("disable_model_invocation", False)
    return text
