"""What a face does around each use case, so that an interruption or damage never goes unmentioned."""

import os

from skills_manager.base import git, notices
from skills_manager.base.language import later
from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem


def finish_the_stop() -> None:
    """Completes an emergency stop that was cut short. Any other interrupted run is rolled back instead."""
    paths = Paths.current()
    if os.path.lexists(paths.stop_unfinished):
        from skills_manager.hub.sync import emergency_stop

        if emergency_stop.stop().report.changes:  # else another process was still at it
            notices.add(paths.state, later("The emergency stop was cut short, and has been finished."))


def news(*, keep: bool = False) -> list[Problem]:
    """What was mended, or could not be asked of git, since the user was last told.

    With `keep`, the next command tells of the repairs again.
    """
    return (notices.waiting if keep else notices.take)(Paths.current().state) + git.take_failures()
