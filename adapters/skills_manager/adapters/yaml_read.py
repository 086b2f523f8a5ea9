"""YAML as people type it. Every scalar stays text, so `1.10` and `no` mean what their field says they mean."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import yaml

from skills_manager.base.language import later, tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES

MAX_DEPTH = 32


class Plain(str):
    """An unquoted scalar. It is written back unquoted, so a tool reads the type that its author typed."""

    __slots__ = ()


class Span(NamedTuple):
    """Where an entry stands, counted from 0. `column` is that of its key, or of a list item's value."""

    first: int
    column: int
    last: int
    end_column: int


class Mapping(dict[str, Any]):
    """A YAML mapping that knows where each entry stands. `flow` means that it was written as `{a: b}`."""

    def __init__(self, flow: bool = False) -> None:
        self.flow = flow
        self.spans: dict[str, Span] = {}


class Sequence(list[Any]):
    """A YAML list that knows where each item stands. `flow` means that it was written as `[a, b]`."""

    def __init__(self, flow: bool = False) -> None:
        self.flow = flow
        self.spans: list[Span] = []


_TEXT_KEYS = "description|summary|name|argument-hint|when_to_use|output_dir|reason|compliance"
# Valid YAML, but not what was meant: `argument-hint: [file]` is no list, and `fixes #12` holds no comment.
_MISREAD = re.compile(rf"^[ \t-]*(?:{_TEXT_KEYS}):[ \t]+(?:[\[{{!]|[^\s\"'|>#].*[ \t]#\S)", re.M | re.I)
_ENTRY = re.compile(r"( *(?:- +)*)([\w.-]+ *: +)?(\S.*)")
_TIGHT_KEY = re.compile(r"^([A-Za-z_-]+)(?:：[ \t]*|:(?=[^\s/]))")
# As pasted from a web page or a chat: a no-break space around the colon, or a code fence around it all.
_WIDE_SPACE = re.compile(r"^([ \t-]*+[\w-]++)(?:[\xa0\u3000]+: *|:[\xa0\u3000]+)", re.M)
_FENCE = re.compile(r"```\w*\s*")
_KEY_LINE = re.compile(r" *[a-z_-]+:(?: |$)")
_COMMENT = re.compile(r"(?<! ) +#(?: .*)?$")


def load(text: str, path: str, first_line: int = 1) -> Mapping:
    return load_repaired(text, path, first_line)[0]


def load_repaired(text: str, path: str, first_line: int = 1) -> tuple[Mapping, str]:
    """The values, and the valid YAML that they were read from: line for line the same as `text`."""
    try:
        if _MISREAD.search(text) or _TIGHT_KEY.match(text) or _WIDE_SPACE.search(text):
            text = _repair(text)
        try:
            value = _Builder(text).document()
        except yaml.YAMLError:
            text = _repair(text)
            value = _Builder(text).document()
    except yaml.YAMLError as error:
        raise _explain(error, text, path, first_line) from None
    except Problem as problem:
        problem.path, problem.line = path, problem.line + first_line
        raise
    if not isinstance(value, Mapping):
        fix = tr("Put a key before each value.")
        raise Problem(tr("Expected `key: value` lines."), path=path, line=first_line, fix=fix)
    return value, text


def _explain(error: yaml.YAMLError, text: str, path: str, first_line: int) -> Problem:
    if isinstance(error, yaml.MarkedYAMLError):
        opened = error.context_mark if re.search("flow|quoted|simple key", error.context or "") else None
        mark = opened or error.problem_mark
        line = mark.line if mark else 0
        # The catalog holds the commonest of the parser's own messages.
        cause = " ".join(map(tr, filter(None, (error.problem, error.context))))
    else:
        line, cause = text.encode().count(b"\n", 0, getattr(error, "position", 0)), tr("it holds a control character")
    fix = tr("Check the indentation, and close every quote and bracket.")
    if conflict := re.search(r"^<{7} ", text, re.M):
        line, cause = text.count("\n", 0, conflict.start()), tr("git left conflict markers in it")
        fix = tr("Finish the merge.")
    return Problem(tr("This is not valid YAML: {cause}.", cause=cause), path=path, line=line + first_line, fix=fix)


class _Builder:
    """Builds from the parser's events, so that a limit stops the work at once."""

    def __init__(self, text: str) -> None:
        self.next: Callable[[], Any] = yaml.CSafeLoader(text).get_event
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0
        self.end = (0, 0)

    def document(self) -> Any:
        self.next()
        found: Any = Mapping()
        while isinstance(event := self.next(), yaml.DocumentStartEvent):
            value = self.node(self.next(), 0)
            self.next()
            if value and found:
                raise Problem(tr("A second YAML document starts here."), line=_line(event), fix=tr("Remove the `---`."))
            found = value or found
        return found

    def node(self, event: Any, depth: int) -> Any:
        before = self.size
        value: Any
        if isinstance(event, yaml.AliasEvent):
            # With no such anchor it is a glob, like `*rc`.
            value, size = self.anchors.get(event.anchor or "", (f"*{event.anchor}", 1))
            self.size += size
            if self.size > MAX_TEXT_BYTES:
                message = tr("Aliases expand past the limit of 1 MiB.")
                raise Problem(message, line=_line(event), fix=tr("Spell the values out."))
            self.ends_at(event)
            return value
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag else Plain(event.value)
            self.size += len(value) + 1
            self.ends_at(event)
        elif depth >= MAX_DEPTH:
            message = tr("Values nest past the limit of {limit} levels.", limit=MAX_DEPTH)
            raise Problem(message, line=_line(event), fix=tr("Flatten them."))
        else:
            self.size += 1
            value = (Mapping if isinstance(event, yaml.MappingStartEvent) else Sequence)(bool(event.flow_style))
            self.fill(value, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.size - before)
        return value

    def fill(self, into: Mapping | Sequence, depth: int) -> None:
        event: Any
        while not isinstance(event := self.next(), yaml.CollectionEndEvent):
            start, item = event.start_mark, self.node(event, depth)
            if isinstance(into, Sequence):
                into.append(item)
                into.spans.append(Span(start.line, start.column, *self.end))
                continue
            if not isinstance(item, str) or len(item) > (150 if isinstance(item, Plain) else 1000):
                raise yaml.MarkedYAMLError(problem=later("a key must be a short text"), problem_mark=start)
            value = self.node(self.next(), depth)
            if item in into and into[item] != value:
                message = tr("`{key}` is given twice, with different values.", key=item)
                raise Problem(message, line=start.line, fix=tr("Keep one."))
            into[item] = value
            into.spans[item] = Span(start.line, start.column, *self.end)
        if into.flow:
            self.ends_at(event)

    def ends_at(self, event: Any) -> None:
        mark = event.end_mark
        # A block scalar ends where the next line starts.
        self.end = (mark.line, mark.column) if mark.column else (mark.line - 1, MAX_TEXT_BYTES)


def _line(event: Any) -> int:
    return int(event.start_mark.line)


def _repair(text: str) -> str:
    """Quote each value that YAML refuses or misreads, in one pass that keeps the line numbers."""
    lines = text.split("\n")
    index = 0
    while index < len(lines):
        line = "" if _FENCE.fullmatch(lines[index]) else _TIGHT_KEY.sub(r"\1: ", _WIDE_SPACE.sub(r"\1: ", lines[index]))
        line = lines[index] = re.sub(r"^[ \t\xa0\u3000]+", lambda m: " " * len(m[0].expandtabs(2)), line)
        entry = _ENTRY.fullmatch(line)
        start, index = index, index + 1
        if not entry or entry[3][0] == "#" or not (entry[2] or "-" in entry[1]):
            continue
        if re.fullmatch(r"&\w+ *|[\w.-]+: *", entry[3]):  # its value is on the lines below
            continue
        column = len(entry[1]) if entry[2] else entry[1].rindex("-")
        while index < len(lines) and _continues(lines[index], column):
            index += 1
        more = lines[start + 1 : index]
        if _is_text(line, entry[3], more):
            comment = _COMMENT.search(entry[3])
            words = [entry[3][: comment.start()] if comment else entry[3], *more]
            value = " ".join(word.strip() for word in words if word.strip())
            quoted = json.dumps(value, ensure_ascii=False) + (comment[0] if comment else "")
            lines[start:index] = [entry[1] + (entry[2] or "") + quoted] + [""] * len(more)
    return "\n".join(lines)


def _continues(line: str, column: int) -> bool:
    content = line.lstrip()
    indent = len(line[: len(line) - len(content)].expandtabs(2))
    return not content or content[0] in "]}" or (indent > column and content[0] != "#")


def _is_text(line: str, value: str, more: list[str]) -> bool:
    whole = "\n".join([value, *more])
    if re.match(r"[|>][+\d-]* *(?:#|$)", value) or any(_KEY_LINE.match(extra) for extra in more):
        return False
    if _MISREAD.match(line):
        return True
    # An unclosed quote or bracket is a half-typed value, not text.
    if value[0] in "\"'" and whole.count(value[0]) < 2:
        return False
    if value[0] in "[{" and whole.count("[") + whole.count("{") != whole.count("]") + whole.count("}"):
        return False
    try:
        _Builder(f"key: {whole}").document()
    except yaml.YAMLError:
        return True
    except Problem:
        return False
    return False
