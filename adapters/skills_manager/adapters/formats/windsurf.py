"""Windsurf's rules, switched by `trigger`. Its globs are bare, between commas."""

from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats.protocol import Rule, Scoping, body, fill
from skills_manager.adapters.globs import without_braces

SHARED = False
SCOPED = True


def render(rule: Rule) -> str:
    return fill("windsurf.md", globs=without_braces(rule.pack.globs), body=body(rule))


def read(fields: Fields) -> Scoping:
    trigger = fields.choice("trigger", ("always_on", "glob", "model_decision", "manual"), "always_on")
    globs = fields.texts("globs") if trigger == "glob" else ()
    return Scoping(trigger in ("always_on", "glob"), globs, manual=trigger == "manual")
