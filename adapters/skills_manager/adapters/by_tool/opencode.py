"""What OpenCode does in a way of its own."""

import contextlib

from skills_manager.adapters import frontmatter
from skills_manager.base import remedies
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem


def fatal_in_subagent(text: str, path: str) -> Problem | None:
    """A `tools` that is a text or a list. OpenCode wants a mapping."""
    with contextlib.suppress(Problem):
        fields = frontmatter.split(text, path).fields(path)
        if fields.raw("tools") and not isinstance(fields.raw("tools"), dict):
            message = tr("`tools` is written as for Claude Code, which makes OpenCode reject its whole configuration.")
            return Problem(message, path=path, line=fields.line("tools"), fix=remedies.USE_PERMISSION_KEY)
    return None
