"""A server on this machine that takes a request, and never answers."""

import contextlib
import select
import socket

from world import git


class Stalling:
    def __init__(self, listener):
        self._listener = listener
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/skills.git"

    def was_called(self):
        return bool(select.select([self._listener], [], [], 0)[0])

    def stand_in_for(self, world, url):
        """From now on, git comes here for that address."""
        git(world.base, "config", "--global", f"url.{self.url}.insteadOf", url)


@contextlib.contextmanager
def stalling(monkeypatch):
    """At the end it hangs up, so that the callers fail."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Stalling(listener)
