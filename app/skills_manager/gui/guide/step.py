"""The base class of the guide's steps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from skills_manager.gui.session import Session
from skills_manager.hub.types import USER

T = TypeVar("T")


@dataclass
class Choices:
    scope_id: str = USER


class Step(QWidget):
    NAME = TITLE = TEXT = ""

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__()
        self.session, self.choices = session, choices

    def enter(self) -> None:
        """Called each time that it comes to the front."""
        raise NotImplementedError

    def carry_out(self) -> None:
        """Called as the user goes on. Only the last step may write into a tool."""
        raise NotImplementedError

    def read(self, work: Callable[[], T] | None, done: Callable[[T], object]) -> None:
        """As `Session.read`, but drops the answer if the guide has been closed by then."""
        self.session.read(work, lambda result: isValid(self) and done(result))
