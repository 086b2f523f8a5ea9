"""A rule file that is always on unless its frontmatter lists `paths`, as in `.claude/rules/`."""

from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats.protocol import Rule, Scoping, body, fill

SHARED = False
SCOPED = True


def render(rule: Rule) -> str:
    return fill("paths.md", pack=rule.pack, body=body(rule))


def read(fields: Fields) -> Scoping:
    return Scoping(globs=fields.texts("paths"))
