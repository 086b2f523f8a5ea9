"""Digests each command together with the variables that it uses, which may hold its address or its payload.

A finding's mark is made from these digests.
"""

import re
from hashlib import sha256

from skills_manager.security.commands import Commands

_ASSIGNED = re.compile(r"(?:(?:export|local|readonly|const|let|var|my|set) )?\$?(\w++)(?:: \w++)? *+[:+]?=(?!=)")


def digests(lines: list[str], commands: Commands) -> dict[int, str]:
    """Each command's digest, by its first line.

    It covers every earlier assignment to a name in the command, and whatever those assignments' digests cover.
    """
    made: dict[int, str] = {}
    values: dict[str, str] = {}
    for first, last in commands.last.items():
        text = "\n".join(lines[first : last + 1]).strip()
        inputs = [values[name] for name in dict.fromkeys(re.findall(r"\w+", text)) if name in values]
        made[first] = sha256("\0".join([text, *inputs]).encode()).hexdigest()
        if assigned := _ASSIGNED.match(text):
            values[assigned[1]] = made[first]
    return made
