"""In OpenCode a subagent's rules overrule the user's own, so those of a limited one repeat what the user refuses."""

from __future__ import annotations

import contextlib

from skills_manager.adapters.kinds.settings import Settings
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.library import settings_files
from skills_manager.selection.scope import Scope

FORMAT = "opencode"


def _rules_in(scope: Scope) -> Settings:
    """Those of this scope's own settings, since a project's files must be the same for everyone."""
    place = scope.toolbox.native_places(FORMAT, user=scope.is_user).mcp if FORMAT in scope.toolbox.tools else None
    rules: Settings = {}
    for path in place.files if place else ():
        with contextlib.suppress(Problem):  # `doctor` reports a file that can't be read
            found = settings_files.values_in(scope.boundary.check(join(scope.root, path))).get("permission")
            rules |= found if isinstance(found, dict) else {"*": found} if isinstance(found, str) else {}
    return rules


def with_the_users(scope: Scope, fields: Settings) -> Settings:
    theirs, rules = _rules_in(scope), dict(fields.get("permission", {}))
    for tool, ours in rules.items():
        rule = theirs.get(tool, theirs.get("*", "allow"))
        by_pattern = rule if isinstance(rule, dict) else {"*": rule}
        if ours != "deny" and set(map(str, by_pattern.values())) != {"allow"}:
            # The last rule that matches wins: theirs in their order, and then our own refusals.
            own = ours if isinstance(ours, dict) else {"*": ours}
            rules[tool] = {"*": own["*"]} | by_pattern | {key: one for key, one in own.items() if one == "deny"}
    return fields | {"permission": rules} if rules else fields


def overrules_home(scope: Scope) -> bool:
    """Whether a project's subagent may overrule a refusal in the user's own settings."""
    return bool(scope.user and "'deny'" in repr(_rules_in(scope.user)))
