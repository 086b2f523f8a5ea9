"""What is stored about the past: the ledger of what we wrote, and the runs that wrote it.

These structures are a stored format. Add fields at the end with a default, or raise `state.FORMAT` and migrate.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct, field

Kind = Literal["folder", "file", "block"]


class Written(Struct, array_like=True, gc=False):
    text_digest: str
    source: str = ""
    """The exact digest of the pack's file that this copies."""
    executable: bool = False
    seen: int = 0
    """Its signature on disk, or 0 where the file has to be read to know."""


class Entry(Struct, array_like=True, gc=False):
    """One delivered item. `files` are named from a folder's top; a lone file or a block is named ''."""

    kind: Kind
    pack: str
    files: dict[str, Written]
    recipe: str = ""
    hash: str = ""
    generated: str = ""


class Hold(Struct, array_like=True, gc=False):
    """The user's word to leave an item alone for as long as its pack has this digest ('' while it is off)."""

    source: str
    files: tuple[str, ...] = ()
    """The files that were kept. With none, the item was undone, which only unattended syncs respect."""


class Ledger(Struct):
    """Items by key: the path from the scope's folder, with `#id` after it for a block."""

    entries: dict[str, Entry] = field(default_factory=dict)
    holds: dict[str, Hold] = field(default_factory=dict)
    synced: bool = False


class Part(Struct, omit_defaults=True, gc=False):
    """What a step means for one item. `owned` and `written` are the ledger's text digests before and after."""

    pack: str
    version: str = ""
    tools: tuple[str, ...] = ()
    key: str = ""
    kind: Kind = "folder"
    file: str = ""
    source: str = ""
    owned: str = ""
    written: str = ""


class Step(Struct, omit_defaults=True, gc=False):
    """One file's change, from digest to digest ('' for no file); or a move, of anything."""

    scope: str
    path: str
    before: str = ""
    after: str = ""
    before_mode: int = 0
    mode: int = 0
    """Exact permissions, where there is a reason to give them. Otherwise a file keeps its own."""
    executable: bool | None = None
    moved_to: str = ""
    users: bool = False
    """Whether the file holds something that the user wrote: its backup is kept for good."""
    parts: tuple[Part, ...] = ()

    @property
    def is_claim(self) -> bool:
        """It changes only whose the file is: one that we did not write was found to be just what we would."""
        return self.before == self.after != "" and self.executable is None and not self.mode

    @property
    def verb(self) -> str:
        return "moved" if self.moved_to else "removed" if not self.after else "changed" if self.before else "created"


class Toggle(Struct, omit_defaults=True, frozen=True):
    scope: str
    change: Literal["on", "off", "kept", "stopped", "resumed", "ran", "approved", "revoked"]
    pack: str = ""
    version: str = ""
    tool: str = ""
    set: str = ""
    key: str = ""


class Run(Struct, omit_defaults=True):
    """One entry of the audit log."""

    id: int
    time: str
    who: str
    action: str
    undoes: int = 0
    interrupted: bool = False
    stopped: bool = False
    """Whether the emergency stop was on."""
    in_part: bool = False
    """For an undo: some of the run had to be left as it is."""
    toggles: list[Toggle] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
