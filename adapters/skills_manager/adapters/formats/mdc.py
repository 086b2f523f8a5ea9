"""Cursor's `.mdc`. Its frontmatter is not YAML: one line a key, and globs bare between commas."""

from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats.protocol import Rule, Scoping, body, fill
from skills_manager.adapters.globs import without_braces

SHARED = False
SCOPED = True


def render(rule: Rule) -> str:
    return fill("cursor.mdc", pack=rule.pack, globs=without_braces(rule.pack.globs), body=body(rule))


def read(fields: Fields) -> Scoping:
    if fields.flag("alwaysapply", False):
        return Scoping()
    globs = fields.texts("globs")
    return Scoping(always=bool(globs), globs=globs, manual=not globs and not fields.text("description").strip())
