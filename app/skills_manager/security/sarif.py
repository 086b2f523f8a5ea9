"""Writes findings as SARIF 2.1.0, which code-scanning services and editors read."""

from collections.abc import Iterable
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote

from skills_manager.security.findings import SEVERITIES, Finding

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
# GitHub sorts by this score, in the bands of CVSS.
_SCORES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}


def document(findings: Iterable[tuple[str, str, Finding]]) -> dict[str, Any]:
    """Builds the SARIF log from (skill name, skill folder, finding). A relative folder gives relative URIs."""
    rows = list(findings)
    worst: dict[str, Finding] = {}
    for finding in sorted((row[2] for row in rows), key=lambda one: (SEVERITIES.index(one.severity), one.rule)):
        worst.setdefault(finding.rule, finding)
    driver = {"name": "Skills Manager", "rules": [_rule(finding) for finding in worst.values()]}
    results = [_result(*row, list(worst).index(row[2].rule)) for row in rows]
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _rule(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.rule,
        "shortDescription": {"text": finding.why},
        "defaultConfiguration": {"level": _LEVELS[finding.severity]},
        "properties": {"tags": ["security"], "security-severity": _SCORES[finding.severity]},
    }


def _result(skill: str, folder: str, finding: Finding, rule_index: int) -> dict[str, Any]:
    place = {
        "artifactLocation": {"uri": _uri(folder, finding.file)},
        "region": {"startLine": max(1, finding.line), "snippet": {"text": finding.excerpt}},
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": {"text": finding.why},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"mark/v1": finding.mark},
        "properties": {"skill": skill, "severity": finding.severity},
    }


def _uri(folder: str, file: str) -> str:
    path = PureWindowsPath(folder, file) if PureWindowsPath(folder).drive else PurePosixPath(folder, file)
    return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
