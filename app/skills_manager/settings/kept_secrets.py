"""The values of the secrets that MCP servers' packs have only references to. They never leave `state/`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import msgspec
from msgspec import Struct, field

from skills_manager.base import atomic
from skills_manager.base.command_hints import command_hint
from skills_manager.base.language import tr
from skills_manager.base.paths import read_text
from skills_manager.base.problem import Problem, too_new
from skills_manager.base.text import digest

FORMAT = 1


class _File(Struct):
    format: int = FORMAT
    values: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    """By pack, then by the server's destination, then by name."""
    replaced: list[str] = field(default_factory=list)
    """The digests of the values that the user has replaced with new ones."""


class KeptSecrets:
    """A value is for one pack while that starts the same program or calls the same host.

    The file is no step of a run, so that no backup or log entry holds it and no undo loses it.
    """

    def __init__(self, path: str) -> None:
        self.path = path

    @cached_property
    def _file(self) -> _File:
        try:
            file = msgspec.json.decode(read_text(self.path) or "{}", type=_File)
        except msgspec.DecodeError:
            fix = command_hint(
                "Delete the file, and run `skm import` to read them from your tools again.",
                in_app=tr("Delete the file, and import the servers from your tools again."),
            )
            raise Problem(tr("The servers' secrets are damaged."), path=self.path, fix=fix) from None
        if file.format > FORMAT:
            raise too_new(self.path, file.format)
        return file

    def of(self, pack: str, destination: str) -> dict[str, str]:
        return self._file.values.get(pack, {}).get(destination, {})

    def every_value(self) -> set[str]:
        return {value for pack in self._file.values.values() for named in pack.values() for value in named.values()}

    def is_replaced(self, value: str) -> bool:
        return digest(value.encode()) in self._file.replaced

    def keep(self, pack: str, destination: str, values: dict[str, str], *, replacing: Iterable[str] = ()) -> None:
        if values:
            replaced = {*self._file.replaced, *(digest(value.encode()) for value in replacing)}
            self._file.replaced = sorted(replaced - {digest(value.encode()) for value in values.values()})
            self._file.values.setdefault(pack, {})[destination] = self.of(pack, destination) | values
            atomic.write_private(self.path, msgspec.json.encode(self._file))

    def copy(self, pack: str, to: str) -> None:
        for destination, values in list(self._file.values.get(pack, {}).items()):
            self.keep(to, destination, values)
