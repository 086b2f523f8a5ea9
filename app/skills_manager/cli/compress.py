"""The command that shortens descriptions."""

from __future__ import annotations

import click

from skills_manager.cli.console import count, say, show, show_json, warn
from skills_manager.cli.leaving import can_ask
from skills_manager.cli.options import any_packs, as_json, scoped


@click.command()
@any_packs
@click.option("--all", "everything", is_flag=True, help="Every pack whose description is over 250 characters.")
@click.option("--agent", is_flag=True, help="Ask the `compress_command` in config.yaml for the wording.")
@click.option("--yes", "-y", is_flag=True, help="Apply the proposals without asking.")
@as_json
@scoped("user")
def compress(names: tuple[str, ...], everything: bool, agent: bool, yes: bool, as_json: bool, scope: str) -> None:
    """Propose shorter descriptions, and show what they save."""
    from skills_manager.hub.packs import compression

    if bool(names) == everything:
        raise click.UsageError("Name packs, or give --all.")
    proposals = compression.propose(names or None, scope, agent=agent)
    saving = sum(one.before - one.after for one in proposals)
    warn(*dict.fromkeys(one.note for one in proposals if one.note))
    if not proposals:
        say(
            f"Nothing to shorten. A description stays as it is if it has up to {compression.LIMIT} characters,"
            " or would lose part of a phrase or of when not to use the skill."
        )
    elif not as_json:
        for one in proposals:
            show(f"{one.id}: {one.before:,} -> {one.after:,} tokens, by {one.by}", bold=True)
            show(f"- {' '.join(one.old_description.split())}", fg="red")
            show(f"+ {one.description}", fg="green")
            show(f"  Summary: {one.summary}\n")
        show(f"Saves about {count(saving, 'token')} a conversation, in each tool that lists these in full.")
    if proposals and (left := len(set(names)) - len(proposals)) > 0:
        say(f"No proposal for {count(left, 'pack')}: short already, or not to be shortened safely.")
    asks = not as_json and can_ask()
    run = None
    if proposals and (yes or (asks and click.confirm(f"Change {count(len(proposals), 'pack')}?", err=True))):
        run = compression.accept(proposals, scope)
        say(f"Changed {count(len(proposals), 'pack')}. `skm sync` carries it out; `skm undo {run}` takes it back.")
    elif proposals:
        say("Nothing was changed. `--yes` applies it.")
    if as_json:
        show_json({"proposals": [one._asdict() for one in proposals], "saving": saving, "run": run})


COMMANDS = (compress,)
