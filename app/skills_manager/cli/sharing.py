"""Commands for teams and several machines."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from skills_manager.cli import console
from skills_manager.cli.console import count, finish, say, show, show_json, show_table, some, warn
from skills_manager.cli.options import any_packs, as_json, scoped
from skills_manager.cli.syncing import show_report
from skills_manager.hub.types import shown

if TYPE_CHECKING:
    from skills_manager.hub.sources.adding import Offer


def _show_offers(offers: list[Offer], as_json: bool) -> None:
    values, rows = [], []
    for one in offers:
        findings = [{key: getattr(f, key) for key in ("rule", "severity", "file", "line")} for f in one.findings]
        values.append(one._asdict() | {"findings": findings})
        worst = some([f"{f.severity}: {f.rule}" for f in one.findings], 2) or "no findings"
        rows.append((one.id, f"{one.listing:,} tokens listed", f"{one.body:,} in use", worst, one.summary))
    if as_json:
        show_json(values)
    else:
        show_table(rows)


@click.command()
@click.argument("source")
@click.option("--ref", default="", help="A branch, tag or commit. Default: the main branch.")
@click.option("--skill", "names", multiple=True, metavar="NAME", help="Add this one. May be given several times.")
@click.option("--all", "everything", is_flag=True, help="Add them all.")
@as_json
def add(source: str, ref: str, names: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """List or add the skills in a git repository or folder.

    SOURCE is a git URL, owner/repo, a web link to a folder in a repository, or a local path.
    """
    from skills_manager.hub.sources import adding

    seen = None
    if not (names or everything):
        offers, problems = adding.offers(source, ref)
        _show_offers(offers, as_json)
        for problem in problems:
            warn(problem)
        if as_json or not offers or not (sys.stdin.isatty() and sys.stderr.isatty()):
            say(f"Found {count(len(offers), 'skill')}; nothing was added. Pick with `--skill NAME` or `--all`.")
            return finish(problems or not offers)
        names = tuple(click.prompt("Add which? Names, or all", err=True).replace(",", " ").split())
        seen = [one.hash for one in offers]
    result = adding.add(source, ref, None if everything or names == ("all",) else names, seen=seen)
    if as_json:
        show_json({"added": result.ids, "problems": [problem.as_dict() for problem in result.problems]})
    for problem in (*result.notes, *result.problems):
        warn(problem)
    say(f"Added {some(result.ids)}. Switch packs on with `skm enable`." if result.ids else "Nothing new was added.")
    return finish(result.problems)


@click.command()
@any_packs
@click.option("--all", hidden=True, is_flag=True, expose_value=False)
@click.option("--check", is_flag=True, help="Only report, and exit 1 if there are updates.")
@click.option("--overwrite", is_flag=True, help="Give up your edits. They stay in the pack's history.")
@as_json
@scoped("user")
def update(names: tuple[str, ...], check: bool, overwrite: bool, as_json: bool, scope: str) -> None:
    """Bring packs up to date with their sources."""
    from skills_manager.hub.sources import updating

    results = updating.update(names, scope, check=check, overwrite=overwrite)
    if as_json:
        show_json([{"id": one.id, "state": one.state, "files": [diff.path for diff in one.diffs]} for one in results])
    for one in results:
        if one.state != "current" and not as_json:
            show(f"{one.id}: {one.state}", bold=True)
            for diff in one.diffs:
                console.show_diff(diff.unified(diff.path, ("yours", "new")))
        for problem in filter(None, (*one.notes, one.problem)):
            warn(problem)
    updated = [one.id for one in results if one.state == "updated"]
    current = sum(one.state == "current" for one in results)
    if updated:
        say(f"Updated {some(updated)}. `skm sync` delivers it.")
    else:
        say(f"{current} of {count(len(results), 'pack')} up to date.")
    finish(any(one.problem or one.state == "available" for one in results))


@click.command()
@as_json
@scoped("needed")
def install(as_json: bool, scope: str) -> None:
    """Fetch the versions in a project's lock file, and sync."""
    from skills_manager.hub.sources import team

    report = team.install(scope)
    show_report(report, as_json, applied=True)
    finish(report.needs_attention)


@click.command()
@click.argument("action", metavar="[connect URL|sync]", required=False, type=click.Choice(["connect", "sync"]))
@click.argument("url", metavar="", required=False)
def library(action: str | None, url: str | None) -> None:
    """Keep the library in a git remote, for several machines."""
    from skills_manager.hub.sources import library_remote

    if (action == "connect") != bool(url):
        raise click.UsageError("Use `skm library connect URL`, or `skm library sync`.")
    if url:
        say(f"Connected to {library_remote.connect(url)}. `skm library sync` exchanges packs and sets with it.")
    elif action:
        result = library_remote.sync()
        for problem in (*result.notes, *result.problems):
            warn(problem)
        say(f"Received {some(result.received) or 'nothing'}. Sent {some(result.sent) or 'no pack'}.")
        finish(result.problems)
    else:
        show(library_remote.remote() or "Not connected.")


@click.command()
@any_packs
@click.option("--all", hidden=True, is_flag=True, expose_value=False)
@click.option("-o", "--output", "--to", required=True, type=click.Path(), help="A folder, or a file that ends in .zip.")
@scoped("user")
def export(names: tuple[str, ...], output: str, scope: str) -> None:
    """Write packs, by default all, as standard skill folders."""
    from skills_manager.hub.sources import exporting

    packs, left_out = exporting.export(names, output, scope)
    for problem in left_out:
        warn(problem)
    say(f"Exported {count(len(packs), 'pack')} to {shown(output)}.")


COMMANDS = (add, update, install, library, export)
