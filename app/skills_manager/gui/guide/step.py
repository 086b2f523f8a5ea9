"""What every step of the guide is."""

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
        """The guide may be closed before the answer comes."""
        self.session.read(work, lambda result: isValid(self) and done(result))
