"""Keeping files out of a project's commits: personal ones through `.git/info/exclude`, others through `.gitignore`."""

import os
import re

from skills_manager.adapters import headers
from skills_manager.adapters.headers import Draft
from skills_manager.base.checkouts import checkout_of
from skills_manager.base.paths import join, real, relative
from skills_manager.base.text import digest
from skills_manager.sync.plan import Wanted


def exclude_block(project: str, paths: list[str]) -> Wanted | None:
    checkout = checkout_of(project)
    if not checkout:
        return None
    top, own, common = checkout
    if real(exclude := f"{common}/info/exclude") != exclude:
        return None
    inside = [relative(real(join(project, path)), top) for path in paths]
    # Work trees, and projects in one repository, share the file: each has a block of its own.
    block_id = "personal." + digest(os.fsencode(f"{relative(own + '/', common)} {relative(project + '/', top)}"))[:8]
    return ignore_block(exclude, block_id, inside)


def ignore_block(file: str, block_id: str, paths: list[str]) -> Wanted | None:
    """`paths` start at the folder that `file` is for."""
    inside = sorted(path for path in paths if not os.path.isabs(path) and not path.startswith("../"))
    lines = ["/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path) + "\n" for path in inside]
    draft = Draft.of(f"# begin {headers.SLOT}\n{''.join(lines)}# skills-manager end {block_id}\n", block_id, "1")
    wanted = Wanted("block", file, block_id, "1", draft.hash, (), "", lambda: draft, trusted=os.path.isabs(file))
    return wanted if lines else None
