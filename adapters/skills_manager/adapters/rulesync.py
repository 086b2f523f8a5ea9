"""The frontmatter of rulesync's sources, which has a section of keys for each tool."""

from __future__ import annotations

from skills_manager.adapters.fields import Fields

SKILL_MD_SECTION = "claudecode"
"""The section whose keys a SKILL.md takes, since that has one set of keys for all tools."""


def globs(fields: Fields) -> tuple[str, ...]:
    sections = (fields, *map(fields.section, ("cursor", SKILL_MD_SECTION)))
    return next(filter(None, (section.texts("globs") or section.texts("paths") for section in sections)), ())


def is_manual(fields: Fields) -> bool:
    """Whether only the user may start it, in any tool."""
    has_flag = any(part.flag("disable_model_invocation", False) for part in (fields, fields.section(SKILL_MD_SECTION)))
    return has_flag or not fields.section("codexcli").section("policy").flag("allow_implicit_invocation", True)
