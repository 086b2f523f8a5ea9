"""What the planner needs of a file that we share."""

from collections.abc import Collection
from typing import Any, Protocol

from skills_manager.adapters.documents.addresses import Entry, Pointer


class Document(Protocol):
    """A file's text, with entries that can be read, put and removed while every other byte stays.

    Putting a new entry and then removing it gives back the very bytes. A file that can't be parsed, or whose layout is
    not what an address expects, raises a Problem with its path and line.
    """

    def get(self, address: Entry) -> Any:
        """A block's text, or the parsed value of a key or element. None if it is not there."""

    def put(self, address: Entry, value: Any) -> None:
        """Adds the entry, with the objects and lists above it that are missing; or changes just what differs."""

    def remove(self, address: Entry, keep: Collection[Pointer] = ()) -> None:
        """Also removes each object or list above it that this leaves empty, unless it is among `keep`.

        The pointer `()` is the top of the file. If that goes too, only comments and white space are left.
        """

    def empty_above(self, address: Entry) -> list[Pointer]:
        """The objects and lists above an entry that are there, and empty. Ask before `put`, for `remove`'s `keep`."""

    def text(self) -> str: ...
