"""Commands that keep the sources to look in, and search them."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from skills_manager.cli.console import count, finish, local_time, say, show, show_json, show_table, some, warn
from skills_manager.cli.options import as_json

if TYPE_CHECKING:
    from skills_manager.hub.sources.results import Place, Result

_KIND_NAMES = {"mcp": "MCP server", "hook": "hook pack"}
_HOW_TO_START = "`skm source refresh --well-known` fetches the well-known ones, and `skm source add SOURCE` any other."
_MOST_PRINTED, _MOST_IN_JSON, _DESCRIPTION_LENGTH = 10, 30, 300


def _place_as_dict(place: Place) -> dict[str, Any]:
    return {key: getattr(place, key) for key in place.__struct_fields__}


def _show_places(places: list[Place], as_json: bool) -> None:
    if as_json:
        show_json(list(map(_place_as_dict, places)))
    else:
        show_table(
            (one.label, count(one.packs, "pack"), f"fetched {local_time(one.fetched_at)}", one.address)
            if one.fetched_at
            else (one.label, "", "not fetched", one.address)
            for one in places
        )
    for one in (one for one in places if one.problem):
        warn(f"{one.label}: {one.problem}" + " What was fetched before is still searched." * bool(one.fetched_at))


def _show_fetched(places: list[Place], as_json: bool) -> None:
    _show_places(places, as_json)
    for one in (one for one in places if not one.problem):
        for note in one.notes:
            warn(f"{one.label}: {note}")
    finish(any(one.problem for one in places))


@click.group(invoke_without_command=True)
@as_json
@click.pass_context
def source(context: click.Context, as_json: bool) -> None:
    """List the sources that search looks in, or change them."""
    if context.invoked_subcommand:
        return
    from skills_manager.hub.sources import places

    listed = places.listing()
    others = [one for one in listed if not one.is_added]
    _show_places(listed if as_json else [one for one in listed if one.is_added], as_json)
    if others and not as_json:
        show("Well-known, and not added:", bold=True)
        show_table(((one.label, one.licence or "per skill", one.topic) for one in others), "  ")
        say(_HOW_TO_START)


@source.command("add")
@click.argument("address", metavar="SOURCE")
@as_json
def add_source(address: str, as_json: bool) -> None:
    """Fetch a source, and search it from now on.

    SOURCE is a git URL, owner/repo, a site with a .well-known index, or a local path.
    """
    from skills_manager.hub.sources import places

    _show_fetched([places.add(address)], as_json)


@source.command("remove")
@click.argument("name", metavar="SOURCE")
def remove_source(name: str) -> None:
    """Stop searching a source. Packs that came from it stay."""
    from skills_manager.hub.sources import places

    say(f"Removed the source {places.remove(name).label}. `skm undo` brings it back.")


@source.command("refresh")
@click.argument("names", metavar="[SOURCE]...", nargs=-1)
@click.option("--well-known", is_flag=True, help="Add and fetch the well-known repositories that `skm source` lists.")
@as_json
def refresh_sources(names: tuple[str, ...], well_known: bool, as_json: bool) -> None:
    """Fetch the newest of these sources, or of all."""
    from skills_manager.hub.sources import places

    refreshed = places.refresh(names, well_known)
    if not refreshed:
        say(f"There is no source yet. {_HOW_TO_START}")
    _show_fetched(refreshed, as_json)


def _as_dict(one: Result) -> dict[str, Any]:
    facts = one.facts
    findings = [{key: getattr(found, key) for key in ("rule", "severity", "file", "line")} for found in facts.findings]
    read = {"tokens": facts.tokens, "tokens_in_use": facts.tokens_in_use, "scripts": facts.scripts}
    read |= {"network": facts.uses_network, "findings": findings}
    return {
        **{key: getattr(one, key) for key in ("name", "kind", "source", "description", "path", "installs")},
        **(read if one.is_read else dict.fromkeys(read)),
        "installed": bool(one.installed),
        "installed_as": one.installed or None,
        "overlaps": one.overlaps or None,
        "licence": facts.licence or None,
        "status": facts.status or None,
        "changed": one.changed or None,
        "parts": [part._asdict() for part in one.parts],
        "add": one.command,
    }


def _facts_line(one: Result) -> str:
    facts = one.facts
    if not one.is_read:
        return "Not fetched, so not scanned. Read it first: add --dry-run to the line below."
    findings = list(dict.fromkeys(f"{found.severity}: {found.rule}" for found in facts.findings))
    return "; ".join(
        [
            f"{count(facts.tokens, 'token')} a conversation, {facts.tokens_in_use:,} in use",
            count(len(facts.scripts), "script") if facts.scripts else "no scripts",
            "uses the network" if facts.uses_network else "no network request found",
            f"findings: {some(findings, 3)}" if findings else "no findings",
        ]
    )


def _show_result(one: Result) -> None:
    about = [_KIND_NAMES.get(one.kind, one.kind), one.label]
    about += [one.facts.licence or "no licence found"] if one.is_read else []
    about += [f"changed {one.changed[:10]}"] if one.changed else []
    about += [] if one.installs is None else [f"{count(one.installs, 'install')} on skills.sh"]
    marks = [one.facts.status, one.overlaps and f"like your {one.overlaps}"]
    marks += [one.installed and "in your library" + f" as {one.installed}" * (one.installed != one.name)]
    heading = f"{one.name}  ({', '.join(about)})" + "".join(f" [{mark}]" for mark in marks if mark)
    show(heading.replace("\n", " "), bold=True)
    description = " ".join(one.description.split())
    if description:
        show(f"  {description[:_DESCRIPTION_LENGTH]}{'...' * (len(description) > _DESCRIPTION_LENGTH)}")
    if one.parts:
        kinds = Counter(_KIND_NAMES.get(part.kind, part.kind) for part in one.parts)
        numbers = ", ".join(count(number, kind) for kind, number in kinds.items())
        show(f"  {numbers}: {some([part.name for part in one.parts])}")
    show(f"  {_facts_line(one)}")
    show(f"  {one.command}\n", fg="cyan")


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--online", is_flag=True, help="Also ask skills.sh. Only then does the text leave this machine.")
@as_json
def search(words: tuple[str, ...], online: bool, as_json: bool) -> None:
    """Find skills and plugins in your sources, by task or by name."""
    from skills_manager.hub.sources import searching

    text = " ".join(words)
    if not text.strip():
        raise click.UsageError("Say what you need, or give a name.")
    found = searching.search(text, _MOST_IN_JSON if as_json else _MOST_PRINTED)
    from_online, failures = searching.online(text) if online else ([], [])
    results = searching.merged(found.results, from_online)
    if as_json:
        show_json(list(map(_as_dict, results)))
    for one in [] if as_json else results:
        _show_result(one)
    warn(*found.problems, *failures)
    if found.sources:
        searched = f"{count(found.packs, 'pack')} in {count(found.sources, 'source')}"
        say(f"{count(len(results), 'result')}. Searched {searched}.")
    else:
        say(f"No source has been fetched yet. {_HOW_TO_START}")
    if online and not (from_online or failures):
        say("skills.sh found nothing.")
    finish(failures)


COMMANDS = (search, source)
