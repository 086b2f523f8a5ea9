from skills_manager.kinds.needs import unset


def lacking(scope, set_by_tool):
    for chosen in scope.chosen.values():
        if chosen.stored.info.kind == "snippet":
            yield from unset(chosen.stored, ["SNIPPET_AUTHOR"], ())
