"""What is wrong with a scope's settings: unknown tools and sets, and packs that are missing or held."""

from __future__ import annotations

from collections.abc import Collection

from skills_manager.base.command_hints import command_hint
from skills_manager.base.language import tr
from skills_manager.base.paths import relative, within
from skills_manager.base.problem import Lasting, Problem, Remedy
from skills_manager.selection.scope import Scope
from skills_manager.settings.files import unknown_tool

_MOST_NAMED = 20


def problems_of(scope: Scope, supplied: Collection[str] = ()) -> list[Problem]:
    """`supplied` are the packs that need not be here, since their output came with the project."""
    fields, known = scope.file.fields, {*scope.toolbox.tools, *scope.toolbox.added}
    problems = [
        unknown_tool(tool, known, fields.path, fields.line("tools")) for tool in scope.named_tools if tool not in known
    ]
    for name in scope.missing_sets:
        fix = command_hint(
            "Create it with `skm set add`, or take it out.", in_app=tr("Create that set, or take it out.")
        )
        problems.append(fields.problem("sets", tr("There is no set '{name}'.", name=name), fix))
    if scope.unknown_to_git:
        names = ", ".join(scope.unknown_to_git[:_MOST_NAMED])
        message = tr(
            "Git could not say whether it ignores these, so none goes into a file to commit: {ids}.", ids=names
        )
        problems.append(Problem(message, path=scope.root))
    missing = [key for key in scope.missing if key not in supplied]
    problems += (_why_missing(scope, key) for key in missing[:_MOST_NAMED])
    if more := len(missing[_MOST_NAMED:]):
        message = tr("{n:,} more packs are switched on, but not in the library.", n=more)
        problems.append(Problem(message, path=fields.path))
    problems += [
        hold
        for key, hold in scope.held.items()
        if scope.is_user or key in scope.reasons or not scope.user or key not in scope.user.held
    ]
    return problems + (scope.own.problems if scope.own else [])


def notes_on_links(scope: Scope) -> list[Problem]:
    """We follow a link that git has checked out as text, but the tools can't."""
    if not scope.boundary.stand_ins:
        return []
    places = [place for tool in scope.tools for place in _places_of(scope, tool)]
    links = [relative(link, scope.root) for link in scope.boundary.stand_ins]
    read = [link for link in links if any(within(link, place) or within(place, link) for place in places)]
    if not read:
        return []
    message = tr(
        "Git has checked these links out as text files, which tools can't follow: {paths}.",
        paths=", ".join(read[:_MOST_NAMED]),
    )
    return [Lasting(message, path=scope.root, fix=tr("Clone again with `git clone -c core.symlinks=true`."))]


def _places_of(scope: Scope, tool: str) -> list[str]:
    places = scope.toolbox.native_places(tool, user=False)
    return [*places.all_read(), *places.of_other_kinds()]


def _why_missing(scope: Scope, key: str) -> Problem:
    locked = scope.lock.packs.get(key)
    message = tr("Switched on, but not in the library: {id}.", id=key)
    fix = command_hint(f"Bring it back, or run `skm disable {key}`.", in_app=tr("Bring it back, or switch it off."))
    if locked and locked.source:
        message = tr("The locked version of '{id}' is not on this machine.", id=key)
        fix = command_hint("Run `skm install`.", in_app=tr("Install the project's packs."))
    elif locked and key in scope.library.packs:
        message = tr("The project has a teammate's '{id}', which is not your pack of that id.", id=key)
        fix = command_hint(
            f"Rename yours; or run `skm enable {key}` here, to put yours in its place.",
            in_app=tr("Rename yours; or switch yours on here, to put it in its place."),
        )
    elif locked and not locked.own:
        message += tr(" It exists only in the library of whoever added it.")
        fix = command_hint(
            f"There, `skm project copy {key}` puts it into the project. Or run `skm disable {key}`.",
            in_app=tr("Ask them to copy it into the project, or switch it off."),
        )
    problem = Problem(message, path=scope.file.path, line=scope.file.fields.line("packs"), fix=fix, pack=key)
    return problem.mended_by(Remedy.INSTALL if locked and locked.source else Remedy.SWITCH_OFF)
