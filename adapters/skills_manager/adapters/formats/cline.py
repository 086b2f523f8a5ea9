"""Cline's rules. They are written as Claude Code's are, but an empty list of `paths` switches one off."""

from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats import paths
from skills_manager.adapters.formats.protocol import Scoping

SHARED = False
SCOPED = True
render = paths.render


def read(fields: Fields) -> Scoping:
    if fields.raw("paths") == []:
        return Scoping(always=False, manual=True)
    # Cline ignores `globs`. Its authors write `*` there for every file, which elsewhere means only the top folder's.
    globs = fields.texts("globs")
    return Scoping(globs=fields.texts("paths") or (globs if {"*", "**", "**/*"}.isdisjoint(globs) else ()))
