"""`skm setup --from`: the sources of ruler or rulesync become the project's own packs, which replace its output."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from skills_manager.base import remedies
from skills_manager.base.git import Repo
from skills_manager.base.language import later, tr
from skills_manager.base.paths import USER, posix, relative, within
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.hub.packs import admission
from skills_manager.hub.scopes import toggles
from skills_manager.hub.setup import choosing_tools, peer_output, peer_packs
from skills_manager.hub.setup.peer_packs import NewPack
from skills_manager.hub.setup.preview import Request, ScopePreview, Thing
from skills_manager.hub.views import Changed
from skills_manager.hub.workspace import Workspace
from skills_manager.library import reader
from skills_manager.library.catalog import Card, Catalog, Stored
from skills_manager.library.files.scan import Listing
from skills_manager.library.other_managers import peer_settings, peers
from skills_manager.library.other_managers.peer_settings import EVERY, Settings
from skills_manager.library.other_managers.peer_sources import RULER, Sort
from skills_manager.library.other_managers.peers import Output, Peer
from skills_manager.selection.scope import Scope
from skills_manager.settings.files import ProjectFile
from skills_manager.sync.writer import Batch, Writer

# By the start of their names in the program's folder.
_NOT_CARRIED = {
    "agents": later("subagents"),
    "subagents": later("subagents"),
    "mcp.json": later("MCP servers"),
    "hooks.json": later("hooks"),
    "permissions.json": later("permissions"),
    ".aiignore": later("files that an agent must not read"),
    "checks": later("checks"),
}


_THINGS = {Sort.RULE: Thing.RULE, Sort.COMMAND: Thing.COMMAND, Sort.SKILL: Thing.SKILL}


class Move(NamedTuple):
    """Empty for a setup that moves over from nothing."""

    tools: tuple[str, ...] = ()
    """Our ids for the program's targets."""
    packs: tuple[Stored, ...] = ()
    """The project's new packs, which are not on disk yet."""
    new: Sequence[NewPack] = ()
    """Those, and the ones that go into the user's library."""
    removal: Sequence[Batch] = ()
    """Of the program's output."""
    notes: Sequence[Problem] = ()
    removed: frozenset[str] = frozenset()
    had: Mapping[str, Counter[str]] = {}
    """By tool: the sources that were in its output. The files can't tell, since many rules are joined in one."""
    found: Mapping[Thing, int] = {}
    """Without the project's rules, which setup counts by itself."""

    @property
    def ids(self) -> list[str]:
        return [stored.info.id for stored in self.packs]


def check(scope_id: str, request: Request) -> None:
    """Refuses a `--from` that can't be carried out."""
    if request.moving_from and set(request.scopes) == {USER}:
        raise UsageProblem(
            tr("This is for a project."),
            fix=remedies.NAME_A_PROJECT,
        )
    if request.moving_from and scope_id != USER:
        _peer_and_settings(scope_id, request.moving_from)


def _peer_and_settings(project: str, program: str) -> tuple[Peer, Settings]:
    if program not in peers.managing(project):
        text = tr("{program} does not manage this project: it has no `.{program}` folder.", program=program)
        raise UsageProblem(text, path=project, fix=remedies.PLAIN_SETUP)
    peer = Peer(project, program)
    return peer, peer_settings.read(peer.boundary, program)


def plan(workspace: Workspace, project: str, program: str, named_tools: Sequence[str] | None = None) -> Move:
    """Writes nothing. With `named_tools`, the output for any other tool stays."""
    scope, (peer, settings) = workspace.scope(project), _peer_and_settings(project, program)
    targets = tuple(tool for tool in scope.toolbox.tools if settings.targets.get(tool)) if named_tools is None else ()
    tools = choosing_tools.for_scope(workspace, scope, named_tools, targets).on

    sources = {below: peer.sources(below).found for below in ("", *_nested_sources(peer, settings))}
    packs, brought, notes = peer_packs.convert(scope, peer, settings, sources)
    notes += [peer_packs.not_brought(problem) for below in sources for problem in peer.sources(below).unreadable]
    folders = {*sources, *map(peer_packs.nested_folder, sources[""])}
    places = peer_output.places_of(scope.toolbox, tools, sorted(folders))
    removal = peer_output.removal(workspace, peer, settings, places, brought)

    assert scope.own
    return Move(
        targets,
        tuple(_as_stored(scope.own, one) for one in packs if not one.is_personal),
        packs,
        removal.batches,
        [
            *notes,
            *removal.notes,
            *_about_personal(scope, packs, tools),
            *_what_stays(scope, peer, settings),
            *_mentions(packs, program),
        ],
        frozenset(removal.paths),
        {tool: _had(scope, tool, removal.outputs) for tool in tools},
        Counter(_THINGS[one.source.sort] for one in packs if one.is_personal or one.source.sort is not Sort.RULE),
    )


def _had(scope: Scope, tool: str, outputs: dict[str, Output]) -> Counter[str]:
    places = peer_output.places_of(scope.toolbox, [tool], [""])
    read = (output for path, output in outputs.items() if any(within(path, place) for place in places))
    sources = {source.path: source for output in read for source in output.sources}.values()
    return Counter(_THINGS[source.sort] for source in sources)


def _nested_sources(peer: Peer, settings: Settings) -> list[str]:
    """The sub-folders, such as `api/`, whose own `.ruler` is in use."""
    if peer.program != RULER or settings.values.get("nested") is not True:
        return []
    repo, options = Repo(peer.root), ("--cached", "--others", "--exclude-standard")
    paths = repo.files(":(glob)*/**/.ruler/**", options=options) if repo.top else None
    if paths is None:
        paths = [relative(f"{posix(folder)}/", peer.root) for folder, _, _ in os.walk(peer.root)]
    return sorted({path.partition("/.ruler/")[0] + "/" for path in paths if "/.ruler/" in path})


def _as_stored(catalog: Catalog, new: NewPack) -> Stored:
    folder = f"{catalog.root}/{new.pack.id}"
    files = {name: file.read() for name, file in new.files.items()}
    source = reader.Source(folder, reader.from_files(folder, new.files), files, {})
    # A large file is read again when it is needed, and as yet it lies only in the source's folder.
    source = source._replace(folder=os.path.dirname(new.source.path))
    return Stored(catalog, Listing(folder), Card({}, source.pack, {}, reader.risks(source), "", {}, 0), source)


def _about_personal(scope: Scope, packs: list[NewPack], tools: Sequence[str]) -> Iterator[Problem]:
    rows = [scope.toolbox.tools[tool] for tool in tools]
    without = ", ".join(row.name for row in rows if not any("{id}" in rule.path for rule in row.project.rules))
    for one in (one for one in packs if one.is_personal):
        text = tr("This is yours alone, so it becomes the personal pack '{id}' in your library.", id=one.pack.id)
        if without and one.source.sort is Sort.RULE:
            text += tr(" {tools}: not given its text, since that would go into a shared file.", tools=without)
        yield Problem(text, path=one.source.path)


def _mentions(packs: list[NewPack], program: str) -> Iterator[Problem]:
    """An agent that is told to run the program would write over our output."""
    if names := [one.pack.id for one in packs if re.search(rf"\b{program} (?:apply|generate)\b", one.source.body)]:
        text = tr(
            "The text of these packs still says to run {program}: {names}.", program=program, names=", ".join(names)
        )
        yield Problem(text, fix=remedies.SAY_SYNC)


def _what_stays(scope: Scope, peer: Peer, settings: Settings) -> Iterator[Problem]:
    program, folder = peer.program, f"{peer.root}/.{peer.program}"
    known = {*scope.toolbox.tools, EVERY}
    if unknown := [tool for tool, sorts in settings.targets.items() if sorts and tool not in known]:
        text = tr("These targets are no tools that Skills Manager knows: {names}.", names=", ".join(unknown))
        yield Problem(text, path=settings.path)

    names = sorted(os.listdir(folder)) if peer.boundary.lets(folder) else []
    left = {
        f"{folder}/{name}": what for name in names for start, what in _NOT_CARRIED.items() if name.startswith(start)
    }
    left |= {settings.path: _NOT_CARRIED["mcp.json"]} if settings.values.get("mcp_servers") else {}
    if program != RULER and os.path.exists(ignore_file := f"{peer.root}/.rulesyncignore"):
        left[ignore_file] = _NOT_CARRIED[".aiignore"]
    for path, what in left.items():
        text = tr("Not brought over: {what}. Only rules, commands and skills are.", what=tr(what))
        text += tr(" What {program} generated from this stays as it is.", program=program)
        yield Problem(text, path=path)

    if peer.ignore_block:
        text = tr("The lines that {program} added stay, and keep our output out of git too.", program=program)
        yield Problem(text, path=f"{peer.root}/.gitignore", fix=tr("Remove them if you want to commit it."))
    text = tr(
        "From now on, edit the packs in .skills-manager/skills. Stop running {program}, in CI too.", program=program
    )
    keep = tr("Keep this folder only for what was not brought over.")
    yield Problem(f"{text} {keep if left else tr('You can delete this folder.')}", path=folder)


def with_packs_on(scope: Scope, move: Move) -> Scope:
    """The scope as if the new packs were there and on, and the old output gone."""
    scope = scope.what_if(scope.trial._replace(packs_on=move.packs, without=move.removed))
    if not move.packs:
        return scope
    text = scope.file.edited({"packs": list(dict.fromkeys([*scope.file.packs, *move.ids]))})
    return replace(scope, file=ProjectFile(scope.file.path, text))


def carry_out(workspace: Workspace, run: Writer, project: str, move: Move) -> None:
    """No output is removed unless every pack was written."""
    personal = {new.pack.id: new for new in move.new if new.is_personal}
    shared = {new.pack.id: new for new in move.new if not new.is_personal}
    for packs, home in ((shared, project), (personal, "")):
        if packs and (failed := admission.admit(workspace, run, packs, home)):
            raise next(iter(failed.values()))
    if move.removal:
        run.must(*move.removal)
        workspace.reload(packs=False)
    if personal:
        toggles.switch_packs_in(workspace, run, project, list(personal), True)


def added_to(report: ScopePreview, move: Move) -> ScopePreview:
    """Adds the move to a scope's report. What a preview takes to be in our way will be gone."""
    if not (move.new or move.removal or move.notes):
        return report
    report.conflicts = [one for one in report.conflicts if not any(within(one.path, gone) for gone in move.removed)]
    report.found = dict(Counter(move.found) + Counter(report.found))
    for row in (row for row in report.tools if row.tool in move.had):
        things = move.had[row.tool]
        row.has, row.gets = dict(things + Counter(row.has)), dict(Counter(row.gets) - things)
    written = {one.path for one in report.files}
    report.notes += [*_leaving_git(report.scope, move, written), *move.notes]
    report.files += [Changed("create", stored.folder, stored.info.id, ()) for stored in move.packs]
    report.files += [Changed("remove", path, "", ()) for path in sorted(move.removed - written)]
    return report


def _leaving_git(project: str, move: Move, written: set[str]) -> Iterator[Problem]:
    """A team may have committed some of the output, and some files of skills, in spite of its `.gitignore`."""
    committed = {f"{project}/{path}" for path in Repo(project).files() or ()} & move.removed - written
    paths = [f"{one.folder}/{file.path}" for one in move.packs for file in one.info.files]
    paths += [path for path in sorted(written) if path.endswith((".md", ".mdc"))] if committed else []
    if ignored := Repo(project).surely_ignored(paths):
        names = ", ".join(relative(path, project) for path in ignored)
        text = tr("Git ignores these, though they take the place of committed files: {paths}.", paths=names)
        yield Problem(text, fix=tr("Commit them with `git add --force`."))
