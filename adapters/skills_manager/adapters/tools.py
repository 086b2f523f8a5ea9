"""Tools as data: where each reads skills and rules. The rows are in `tools.yaml`."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

TABLE = Path(__file__).with_name("tools.yaml")


class RulePlace(Struct, frozen=True, forbid_unknown_fields=True):
    """A shared file, or a file a pack where the path holds `{id}`."""

    path: str
    format: str
    takes: str = "all"
    """`all`; `command` for command blocks alone; `always` for always-loaded packs alone."""
    max_bytes: int = 0
    max_chars: int = 0
    if_there: bool = False
    """Only where its folder exists already."""
    hides: tuple[str, ...] = ()
    """Files that the tool stops reading once this folder exists, so it is not created beside them."""
    named_in: str = ""
    """A YAML file whose `read:` has to name this one, as Aider's does."""


class Places(Struct, frozen=True, forbid_unknown_fields=True):
    skills: tuple[str, ...] = ()
    """Folders of skills that the tool reads, its own first."""
    rules: tuple[RulePlace, ...] = ()
    """Where we may write its rules: the first that suits is used."""
    reads: tuple[str, ...] = ()
    """Other tools' rule places that it reads too."""
    may_read: tuple[str, ...] = ()
    """Places that only some of its editions or settings read: counted as a cost, never relied on."""
    first_of: tuple[str, ...] = ()
    """Files of which it reads only the first that exists."""
    commands: tuple[str, ...] = ()
    """Folders of slash commands, which import finds."""

    def all_read(self) -> list[str]:
        """The folders and files that the tool reads."""
        paths = (*self.skills, *self.commands, *(rule.path for rule in self.rules), *self.reads, *self.first_of)
        return [path.partition("/{id}")[0] for path in paths]


class Loading(Struct, frozen=True, forbid_unknown_fields=True):
    """How the tool treats what it finds. What is not known is left at its default, and never reported."""

    same_name: str = ""
    """Of two skills with one name it lists `both`, the `user` one, the `project` one, or `either`."""
    nested: bool = False
    names_only: bool = False
    """It shows the model each skill's name and path, but no description."""
    rejects: tuple[str, ...] = ()
    reload: str = ""
    needs_trust: bool = False
    max_listing_bytes: int = 0
    max_skill_bytes: int = 0


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    verified: bool = False
    detect: tuple[str, ...] = ()
    env: dict[str, str] = {}
    """Environment variables, each with the folder that it stands in for."""
    windows: dict[str, str] = {}
    """Folders that are elsewhere on Windows."""
    env_hides: dict[str, str] = {}
    """Environment variables, each with a place that the tool stops reading while it is set."""
    project: Places = Places()
    user: Places = Places()
    loading: Loading = Loading()
