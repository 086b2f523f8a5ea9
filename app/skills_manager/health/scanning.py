"""Runs the security scan on a skill's folder."""

from __future__ import annotations

import re

from msgspec import Struct
from msgspec.structs import replace

from skills_manager.health.folders import Folder
from skills_manager.loading.files import start_of
from skills_manager.security.findings import SEVERITIES, Finding

MOST_BYTES = 32 << 20
_PLAIN_HEADER = re.compile(rb"^# skills-manager/\d+(?: [a-z]{2,9}=[\w.:+-]{1,64}){1,5}\n(?=---)", re.M)
"""Our header at the end of the frontmatter, as we write it."""


class Scanned(Struct, array_like=True, gc=False):
    findings: list[Finding]
    unread: list[str]
    """The paths of files that could not be read to their end."""


def scan(folder: Folder) -> Scanned:
    findings, unread = list[Finding](), []
    for name in sorted(folder.signatures):
        path = f"{folder.path}/{name}"
        try:
            data, size = start_of(path, MOST_BYTES)
        except OSError:
            unread.append(path)
            continue
        if size > MOST_BYTES:
            unread.append(path)
        findings += _in_file(name, data)
    return Scanned(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)), unread)


def _in_file(name: str, data: bytes) -> list[Finding]:
    """Without our header, a copy is the same as its original, whose findings the scanner remembers."""
    from skills_manager.security import scanner

    header = _PLAIN_HEADER.search(data) if name == "SKILL.md" else None
    if not header:
        return scanner.scan([(name, data)])
    header_line = data.count(b"\n", 0, header.start()) + 1
    found = [replace(finding, line=header_line) for finding in scanner.scan([(name, header[0])])]
    for finding in scanner.scan([(name, data[: header.start()] + data[header.end() :])]):
        found.append(finding if finding.line < header_line else replace(finding, line=finding.line + 1))
    return found
