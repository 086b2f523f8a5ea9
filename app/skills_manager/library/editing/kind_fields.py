"""A kind's form in the editor, as data: its boxes, its settings as their texts, and edited texts as settings again."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from skills_manager.adapters.fields import Fields, split_list
from skills_manager.adapters.kind import asked_of_the_kind
from skills_manager.adapters.kinds.secret_values import Caution, Hider
from skills_manager.adapters.kinds.settings import UNRESTRICTED_IN, Settings
from skills_manager.base.language import later, tr
from skills_manager.base.problem import UsageProblem

Values = dict[str, str]
NOTHING = "[]"
"""An `allow` that allows nothing. An empty field allows everything."""


class Control(Enum):
    LINE = auto()
    LIST = auto()
    """A line with commas between its items."""
    CHOICE = auto()
    ROWS = auto()
    ABILITIES = auto()
    """A tick for each of its `choices`, and a line for MCP servers."""
    EXCEPTIONS = auto()
    """A tick for each tool that can't enforce the pack's limits."""
    SECRETS = auto()
    """Takes the values of variables. It has no text: they are kept outside the pack."""


class Column(NamedTuple):
    title: str
    stretch: int
    """0 for cells that are not shown, and stay as they are."""
    hint: str = ""
    choices: Sequence[str] = ()


class Box(NamedTuple):
    """One field. Its texts are marked with `later`."""

    key: str
    title: str
    control: Control = Control.LINE
    hint: str = ""
    """What it shows while empty. For rows, the label of the button that adds one."""
    choices: Mapping[str, str] = {}
    """Their titles, by value."""
    columns: Sequence[Column] = ()
    only_with: tuple[str, ...] = ()
    """The key of a choice, and the values of it with which this box is shown."""


class Form(NamedTuple):
    title: str = ""
    boxes: Sequence[Box] = ()
    note: str = ""


class Hidden(NamedTuple):
    values: Values
    secrets: dict[str, str]
    """By the names of their references."""


EXCEPTIONS = Box(UNRESTRICTED_IN, later("Exceptions"), Control.EXCEPTIONS)


@asked_of_the_kind("form")
def form(kind: str) -> Form:
    return Form()


@asked_of_the_kind("form")
def values_of(kind: str, fields: Fields) -> Values:
    """The text of each box. By default, a box is a line or a list, and stands for the key of its name."""
    return {
        box.key: fields.text(box.key) if box.control is Control.LINE else ", ".join(fields.texts(box.key))
        for box in form(kind).boxes
    }


@asked_of_the_kind("form")
def changes(kind: str, fields: Fields, values: Values, edited: set[str]) -> Settings:
    """The keys of `skill.yaml` to change for the `edited` ones among `values`. None removes a key."""
    lines = {box.key for box in form(kind).boxes if box.control is Control.LINE}
    return {key: values[key].strip() or None for key in sorted(edited & lines)} | lists(values, edited - lines)


@asked_of_the_kind("form")
def hidden(kind: str, saved: Values, typed: Values, pack: str, caution: Caution) -> Hidden:
    """The texts that differ from `saved`, with a reference for each secret. `typed` may be of another kind."""
    hider = Hider(pack, Caution.SURE)
    keys = (box.key for box in form(kind).boxes if box.control is Control.LINE and box.key in typed)
    return Hidden({key: hider.text(typed[key]) for key in keys if typed[key] != saved.get(key)}, hider.found)


def lists(values: Values, keys: set[str]) -> Settings:
    return {key: split_list(values[key]) if values[key].strip() else None for key in sorted(keys)}


def as_limit(allow: tuple[str, ...] | None) -> str:
    return "" if allow is None else ", ".join(allow) or NOTHING


def as_rows(text: str, key: str, width: int = 2) -> list[list[str]]:
    """A field with rows, such as a server's variables, holds them as JSON."""
    try:
        rows = json.loads(text or "[]")
    except ValueError:
        rows = None
    if isinstance(rows, list) and all(
        isinstance(row, list) and len(row) == width and all(isinstance(cell, str) for cell in row) for row in rows
    ):
        return rows
    raise UsageProblem(tr("Change `{key}` in the app's editor, or in the file.", key=key), key=key)


def from_rows(rows: list[list[str]]) -> str:
    return json.dumps(rows, ensure_ascii=False) if rows else ""
