"""Scans one skill's files."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from msgspec import structs

from skills_manager.security import rules
from skills_manager.security.decoding import decode
from skills_manager.security.findings import SEVERITIES, Finding
from skills_manager.security.matching import Hit, hits
from skills_manager.security.source import Source

MAX_PER_RULE_AND_FILE = 20
File = tuple[str, bytes | Iterable[bytes]]
"""A file's name from the skill's folder, and its content. A large file's content comes in chunks."""
_MOST_REMEMBERED = 50_000
_scanned: dict[tuple[str, bytes, bool], list[Finding]] = {}


def scan(files: Iterable[File]) -> list[Finding]:
    """Returns every finding, the worst first."""
    return _search(files, for_the_gate=False)


def gate(files: Iterable[File]) -> tuple[list[Finding], list[Finding]]:
    """Returns the critical findings of `scan`, and the places where a script makes network requests."""
    found = _search(files, for_the_gate=True)
    return [one for one in found if one.rule != rules.NETWORK], [one for one in found if one.rule == rules.NETWORK]


def _search(files: Iterable[File], for_the_gate: bool) -> list[Finding]:
    found: list[Finding] = []
    for name, content in files:
        if isinstance(content, bytes):
            found += _in_file(name, content, for_the_gate)
        else:
            found += _in_large_file(name, content, for_the_gate)
    return sorted(found, key=_worst_first)


def _in_file(name: str, content: bytes, for_the_gate: bool) -> list[Finding]:
    """A file is scanned once, however many copies of its skill there are."""
    key = name, sha256(content).digest(), for_the_gate
    if (found := _scanned.get(key)) is None:
        text = decode(name, content) or ""
        is_settings = name.lower() == "skill.yaml" and "kind" in text.lower()
        found = list((_in_settings if is_settings else _in_text)(Source(name, text), for_the_gate))
        if len(_scanned) >= _MOST_REMEMBERED:
            _scanned.clear()
        _scanned[key] = found
    return found


def _worst_first(finding: Finding) -> tuple[int, str, int, str, str]:
    return SEVERITIES.index(finding.severity), finding.file, finding.line, finding.rule, finding.mark


def _in_text(source: Source, for_the_gate: bool) -> Iterator[Finding]:
    matched: dict[rules.Rule, list[Hit]] = {}
    rule_set = rules.gating(source.file_type == "script") if for_the_gate else rules.reported()
    for rule, variant in rule_set.candidates(source.folded):
        if source.is_among(variant.kinds):
            matched.setdefault(rule, []).extend(hits(variant, source))
    for rule, places in matched.items():
        yield from _findings(rule, source, places)


def _in_settings(source: Source, for_the_gate: bool) -> list[Finding]:
    """A command of a hook or server is judged as a script, and that replaces what the same rule found in its text."""
    from skills_manager.security import pack_commands

    as_text, as_scripts = list(_in_text(source, for_the_gate)), []
    for command in pack_commands.in_settings(source.text):
        found = (finding for script in command.scripts for finding in _in_text(script, for_the_gate))
        worst: dict[str, Finding] = {}
        for finding in sorted(found, key=_worst_first):
            worst.setdefault(finding.rule, finding)
        as_text = [one for one in as_text if one.rule not in worst or one.line not in command.lines]
        for rule, finding in worst.items():
            mark = sha256(f"{rule}\0{command.scripts[0].text}".encode(errors="backslashreplace")).hexdigest()[:32]
            as_scripts.append(structs.replace(finding, file=source.name, line=command.lines[0], mark=mark))
    return as_text + as_scripts


def _in_large_file(name: str, chunks: Iterable[bytes], for_the_gate: bool) -> Iterator[Finding]:
    """Scans a file piece by piece. A command may use a value from another piece, so each mark covers the whole file."""
    from skills_manager.security.large_files import LargeFile

    file = LargeFile(name, chunks)
    by_rule_and_line: dict[str, dict[int, Finding]] = {}
    for lines_above, piece in file.pieces():
        for finding in _in_text(piece, for_the_gate):
            line = lines_above + finding.line
            by_rule_and_line.setdefault(finding.rule, {}).setdefault(line, structs.replace(finding, line=line))
    for by_line in by_rule_and_line.values():
        for finding in sorted(by_line.values(), key=_worst_first)[:MAX_PER_RULE_AND_FILE]:
            mark = sha256(finding.mark.encode() + file.digest.digest()).hexdigest()[:32]
            yield structs.replace(finding, mark=mark)


def _findings(rule: rules.Rule, source: Source, places: list[Hit]) -> Iterator[Finding]:
    """Turns a rule's matches into findings, one for each line and the worst first."""

    def severity(hit: Hit) -> str:
        return rule.when_run if source.file_type == "script" or hit.line in source.commands.run else rule.severity

    by_line: dict[int, list[Hit]] = {}
    for hit in sorted(places, key=lambda hit: (SEVERITIES.index(severity(hit)), hit)):
        by_line.setdefault(hit.line, []).append(hit)
    groups = list(by_line.values())
    # The last finding's mark covers all the matches past the limit, so that a change to one still ends an approval.
    if len(groups) > MAX_PER_RULE_AND_FILE:
        groups[MAX_PER_RULE_AND_FILE - 1 :] = [[hit for group in groups[MAX_PER_RULE_AND_FILE - 1 :] for hit in group]]
    for group in groups:
        hit = group[0]
        excerpt = source.excerpt(hit.line, hit.column)
        yield Finding(rule.id, severity(hit), source.name, hit.line + 1, excerpt, rule.why, _mark(rule, source, group))


def _mark(rule: rules.Rule, source: Source, group: list[Hit]) -> str:
    spans = {span for hit in group for span in hit.spans}
    firsts = {first for low, high in spans for first in source.commands.first[low : high + 1]}
    parts = [rule.id, source.name, *(source.digests[first] for first in sorted(firsts))]
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]
