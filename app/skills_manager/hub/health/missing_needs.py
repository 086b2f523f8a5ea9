"""What a delivered pack needs and this machine lacks. Nothing is started to find out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from skills_manager.adapters.kind import all_kinds, asked_of_the_kind
from skills_manager.health.doctor import Finding
from skills_manager.loading.loads import Loader
from skills_manager.selection.scope import Scope


def findings(scope: Scope, loader: Loader) -> Iterator[Finding]:
    set_by_tool = {tool: list(loader.prompt(tool).variables()) for tool in scope.toolbox.tools}
    for kind in all_kinds():
        yield from lacking(kind.name, scope, set_by_tool)


@asked_of_the_kind("needs")
def lacking(kind: str, scope: Scope, set_by_tool: Mapping[str, list[str]]) -> Iterable[Finding]:
    """For the scope's packs of this kind. `set_by_tool` has the variables that each tool's own settings set."""
    return ()
