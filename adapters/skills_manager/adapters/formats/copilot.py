"""Copilot's `*.instructions.md`: `applyTo` is one quoted string of globs between commas."""

from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats.protocol import Rule, Scoping, body, fill
from skills_manager.adapters.globs import without_braces

SHARED = False
SCOPED = True


def render(rule: Rule) -> str:
    return fill("copilot.md", globs=without_braces(rule.pack.globs) or ["**"], body=body(rule))


def read(fields: Fields) -> Scoping:
    globs = fields.texts("applyto")
    manual = not globs and not fields.text("description").strip()
    return Scoping(always=bool(globs), globs=() if "**" in globs else globs, manual=manual)
