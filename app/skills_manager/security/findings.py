"""What a scan reports. It is a module of its own so that caches can import it without loading the scanner."""

import os
from functools import cache

import msgspec

from skills_manager import resources

SEVERITIES = ("critical", "high", "medium", "low")
RULES_FILE = os.path.join(os.path.dirname(resources.__file__), "scan_rules.yaml")


class Finding(msgspec.Struct, frozen=True, array_like=True):
    """One place where a rule matched."""

    rule: str
    severity: str
    file: str
    line: int
    excerpt: str
    why: str
    mark: str
    """Identifies the finding, and is what an approval is bound to.

    It is a digest of the rule, the file's name and the whole command, but not of the line number.
    """


def revision() -> str:
    """A value that changes with the rules or the scanner's code, so that an upgrade outdates cached findings."""
    rules = os.stat(RULES_FILE)
    return f"{_code_last_changed():x}-{rules.st_size:x}-{rules.st_mtime_ns:x}"


@cache
def _code_last_changed() -> int:
    try:
        with os.scandir(os.path.dirname(__file__)) as entries:
            return max((entry.stat().st_mtime_ns for entry in entries if entry.name.endswith(".py")), default=0)
    except OSError:
        # A frozen program has no source files, and each of its builds has a new rules file.
        return 0
