import itertools

import pytest

from skills_manager.base import progress
from skills_manager.cli.console import show_progress


@pytest.fixture
def slow_clock(monkeypatch):
    """A second passes between any two looks at it."""
    monkeypatch.setattr(progress, "monotonic", itertools.count().__next__)


@pytest.fixture
def stopped_clock(monkeypatch):
    monkeypatch.setattr(progress, "monotonic", lambda: 0)


def test_a_slow_loop_draws_one_line_and_wipes_it(slow_clock, capsys):
    with progress.shown_by(show_progress):
        list(progress.track("ab", "Reading"))
    drawn = capsys.readouterr().err.split("\r")
    assert [line for line in drawn if line] == [" 0% Reading", " " * 11, "50% Reading", " " * 11]


def test_a_quick_loop_draws_nothing(stopped_clock, capsys):
    with progress.shown_by(show_progress):
        list(progress.track("ab", "Reading"))
    assert capsys.readouterr().err == ""


def test_an_item_that_takes_long_is_named_as_it_starts(stopped_clock, capsys):
    with progress.shown_by(show_progress):
        for _ in progress.track(["first"], "Fetching {}".format):
            assert capsys.readouterr().err.endswith("Fetching first")


def test_only_the_outermost_loop_reports(slow_clock):
    reports = []
    with progress.shown_by(lambda *report: reports.append(report)):
        for _ in progress.track("ab", "Outer"):
            list(progress.track("xyz", "Inner"))
    assert reports == [("Outer", 0, 2), ("Outer", 1, 2), ("", 2, 2)]


def test_a_loop_that_fails_still_ends(slow_clock):
    reports = []
    with progress.shown_by(lambda *report: reports.append(report)), pytest.raises(ValueError, match="invalid"):
        list(map(int, progress.track("ab", "Reading")))
    assert reports[-1] == ("", 2, 2)


def test_without_a_terminal_a_slow_sync_shows_no_progress(slow_clock, world):
    world.pack()
    world.enable()
    assert "%" not in world.run("sync").stderr
