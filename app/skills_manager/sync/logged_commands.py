"""Keeps hooks' commands out of the audit log. A hook's address is its command, which may hold a secret."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from skills_manager.base.text import digest
from skills_manager.sync.facts import Fact

_COMMAND = Fact("hook command", str, "")
"""The last part of a hook's key in the ledger, by its digest."""
_IN_A_KEY = re.compile(rb'(#/hooks/\w+/)(%5E[^"/]+)(?=")')
_IN_THE_LOG = re.compile(rb'(#/hooks/\w+/)@(\w{32})(?=")')


class LoggedCommands(NamedTuple):
    """The log has a digest in the place of each command. The ledger's database has the command, for an undo."""

    get: Callable[[Fact[str], str], str]
    put: Callable[[Fact[str], str, str], None]

    def hidden(self, run_json: bytes) -> bytes:
        def as_digest(found: re.Match[bytes]) -> bytes:
            self.put(_COMMAND, found[2].decode(), key := digest(found[2]))
            return found[1] + b"@" + key.encode()

        return _IN_A_KEY.sub(as_digest, run_json)

    def restored(self, run_json: bytes) -> bytes:
        def as_command(found: re.Match[bytes]) -> bytes:
            command = self.get(_COMMAND, found[2].decode())
            return found[1] + command.encode() if command else found[0]

        return _IN_THE_LOG.sub(as_command, run_json)
