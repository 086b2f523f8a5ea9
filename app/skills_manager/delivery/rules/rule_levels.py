"""The ways that one pack's rule can reach a group of tools, from its full text down."""

from __future__ import annotations

from functools import partial

from skills_manager.adapters.formats.protocol import Form
from skills_manager.adapters.pack import MANUAL
from skills_manager.delivery.places.layout import Layout, Place, fewest
from skills_manager.delivery.rules.budget import Length, Level
from skills_manager.selection.pack_state import PackState


def ladder(layout: Layout, chosen: PackState, tools: tuple[str, ...], is_personal: bool) -> tuple[list[Level], Level]:
    """A pack's levels, best first, and its floor: the level that it keeps whatever that costs."""
    info, always = chosen.stored.info, chosen.load == "always"
    nothing = Level(Length.FOLDER_ONLY, ())
    if chosen.load == MANUAL:
        return [], nothing
    own = partial(layout.own_place, always=always, globs=bool(info.globs), personal=is_personal)
    lean = (info.delivery or layout.scope.delivery) == "lean"
    # Under lean delivery one command block is enough for a tool without skills, whichever file it reads it from.
    commands = {
        tool: place for tool in tools if not (lean and layout.skill_roots[tool]) and (place := own(tool, command=True))
    }
    commands = {tool: place for tool, place in commands.items() if not _imports_another(layout, tool, commands)}
    others = layout.places.keys() - tools
    command_places = _cover(commands, others) if lean else list(dict.fromkeys(commands.values()))
    if not always and not info.generate:
        return [Level(Length.COMMAND_BLOCK, _forms(command_places, "command"))] if commands else [], nothing
    texts = _cover({tool: place for tool in tools if (place := own(tool, command=False))}, others)
    if info.generate:
        return [Level(Length.FULL_TEXT, _forms(texts, "text"))] if texts else [], nothing
    reached = {tool for place in texts for tool in place.readers}
    # A tool whose own file holds the text needs no command block; under lean delivery, neither does any other.
    command_only = [
        place
        for tool, place in commands.items()
        if own(tool, command=False) not in texts and place not in texts and not (lean and tool in reached)
    ]
    command_only = list(dict.fromkeys(command_only))
    levels = [
        Level(Length.FULL_TEXT, _forms(texts, "text") + _forms(command_only, "command")),
        Level(Length.COMMAND_BLOCK, _forms([*texts, *command_only], "command")),
    ]
    if command_only:  # to save tokens, drop the extra command blocks before the full text
        levels.insert(1, Level(Length.FULL_TEXT_ALONE, _forms(texts, "text")))
    floor = Level(Length.CONSTRAINTS, _forms(texts, "constraints")) if info.constraints and texts else nothing
    return levels if texts else [], floor


def _imports_another(layout: Layout, tool: str, commands: dict[str, Place]) -> bool:
    """Whether a tool takes another's file as its own main one, as Claude Code and Gemini CLI can with `AGENTS.md`.

    A block in its own place as well would then come twice.
    """
    theirs = (place for other, place in commands.items() if not layout.places[other].imports)
    return layout.places[tool].imports and any(place != commands[tool] and tool in place.readers for place in theirs)


def _cover(own: dict[str, Place], others: set[str]) -> list[Place]:
    reach = {place: set(place.readers) for place in own.values()}
    return fewest(own, {tool: [place] for tool, place in own.items()}, reach, others)


def _forms(places: list[Place], form: Form) -> tuple[tuple[Place, Form], ...]:
    return tuple((place, form) for place in places)
