"""Starting in a folder that has been deleted, as a shell is left in after a checkout or a clean-up."""

import contextlib
import os
import sys
from collections.abc import Iterator

_MESSAGE = (
    "The folder that you are in has been deleted. "
    "Fix: Change to a folder that exists, or give full paths and --project DIR or --user."
)


def is_deleted() -> bool:
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False


@contextlib.contextmanager
def explained_if_deleted() -> Iterator[None]:
    """A command that needs no working folder runs as usual, and one that fails says that the folder is gone.

    Changing to another folder would be unsafe: `.` and relative paths would name things that the user never meant.
    """
    try:
        yield
    except FileNotFoundError as error:
        if error.filename or not is_deleted():
            raise
        sys.exit(_MESSAGE)
    except SystemExit as ending:
        if ending.code and is_deleted():
            print(_MESSAGE, file=sys.stderr)
        raise
