"""Augment's rules, switched by `type`. It has no globs."""

from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats.protocol import Rule, Scoping, body, fill

SHARED = False
SCOPED = False


def render(rule: Rule) -> str:
    return fill("augment.md", body=body(rule, scoped=False))


def read(fields: Fields) -> Scoping:
    loaded = fields.choice("type", ("manual", "agent_requested", "auto"), "always")
    return Scoping(loaded == "always", manual=loaded == "manual")
