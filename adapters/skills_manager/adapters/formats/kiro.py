"""Kiro's steering files, switched by `inclusion`."""

from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats.protocol import Rule, Scoping, body, fill

SHARED = False
SCOPED = True


def render(rule: Rule) -> str:
    return fill("kiro.md", pack=rule.pack, body=body(rule))


def read(fields: Fields) -> Scoping:
    inclusion = fields.choice("inclusion", ("always", "filematch", "auto", "manual"), "always")
    globs = fields.texts("filematchpattern") if inclusion == "filematch" else ()
    return Scoping(inclusion in ("always", "filematch"), globs, manual=inclusion == "manual")
