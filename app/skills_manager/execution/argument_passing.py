"""Passes arguments to a command as data.

Their values go into environment variables and the script gets only the variables' names, so the shell never parses an
argument.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from skills_manager.base.problem import Problem
from skills_manager.execution.arguments import Arguments, Slot
from skills_manager.execution.script import BARE, DOUBLE, LITERAL, SHELLS, SINGLE, Call, Script, Word, program_name

_EVALUATORS = frozenset(("eval", "trap", "alias", "watch", "ssh", "su", "iex", "invoke-expression"))
_INTERPRETERS = re.compile(r"python[0-9.]*|py|node|bun|deno|perl|ruby|php|lua|osascript|[gmn]?awk|sed|source|\.")
_CODE_OPTION = re.compile(r"-[A-Za-z]*[ceE]|-[pr]|--eval|--expression|--print")
_PLAIN = re.compile(r"(?!-)[\w.-]*")
# Where bash wants a number or a name it expands array subscripts in the value, and runs what those hold.
_EXPANDS_TWICE = re.compile(
    r"\(\(|[\w$]\[|\$\{(?:!|\w+[:@])|\s-(?:eq|ne|[lg][te]|v)\s|\b(?:let|declare|typeset|local|read|unset|export)\b"
)
_BECOMES_A_COMMAND = "an argument could become a command in it"


class _Code(NamedTuple):
    """A word of the script that `program` will run as code."""

    program: str
    word: Word


class Bound(NamedTuple):
    """A script that is ready to run, and the environment variables that it needs."""

    script: str
    variables: dict[str, str]


def bind(text: str, arguments: Arguments, *, powershell: bool) -> Bound:
    """Replaces each placeholder with a reference to a variable. Raises if the script itself would run an argument."""
    script = Script(text, powershell=powershell)
    variables = {"ARGUMENTS": arguments.raw, **arguments.places}
    code = [found for call in script.calls for found in _code_words(call)]
    pieces, position = [], 0

    def reference(value: str) -> str:
        variables[name := f"SKM_VALUE_{len(variables)}"] = value
        return f"${{env:{name}}}" if powershell else f"${{{name}}}"

    for slot in arguments.slots(text):
        quoting = script.quoting[slot.start]
        programs = [found.program for found in code if _contains(found.word, slot)]
        if slot.kind == "escape":
            # Between single quotes the shell would keep the backslash, and `awk '{print \$1}'` means `$1`.
            replacement = slot.value if quoting in (SINGLE, LITERAL) else text[slot.start : slot.end]
        elif quoting == LITERAL or (quoting == SINGLE and (powershell or (programs and slot.kind != "place"))):
            continue  # as in `awk '{print $1}'`, the `$1` belongs to the inner program
        else:
            if slot.kind != "place":
                _check_script(script, code)
                _check_slot(script, slot, programs)
            names = [
                reference(value) for value in (arguments.words if _splits_into_words(script, slot) else [slot.value])
            ]
            quotes = "{}" if quoting == DOUBLE else "'\"{}\"'" if quoting == SINGLE else '"{}"'
            replacement = " ".join(map(quotes.format, names))
        pieces += [text[position : slot.start], replacement]
        position = slot.end
    return Bound("".join(pieces) + text[position:], variables)


def _code_words(call: Call) -> Iterator[_Code]:
    """Yields the words that a call runs as code, or that name the file that it runs."""
    if call.program in _EVALUATORS:
        yield from (_Code(call.program, word) for word in call.operands)
    elif _interprets(call.program):
        standard_input = [word for word in call.redirected if word.redirection.startswith("<")]
        named = _after_options(call.program, call.operands) or _first_operand(call)
        yield from (
            _Code(call.program, word)
            for word in (*named, *standard_input, *(call.code if call.program in SHELLS else ()))
        )
    else:  # as in `uv run python -c CODE` and `find -exec sh -c CODE`
        for number, operand in enumerate(call.operands):
            if operand.text != "." and _interprets(program := program_name(operand.text)):
                yield from (_Code(program, word) for word in _after_options(program, call.operands[number + 1 :]))


def _interprets(program: str) -> bool:
    return program in SHELLS or bool(_INTERPRETERS.fullmatch(program))


def _after_options(program: str, operands: list[Word]) -> list[Word]:
    """The words that follow an option such as `-c` or `-e`, and so are code."""
    found = []
    for option, word in pairwise(operands):
        if _CODE_OPTION.fullmatch(option.text):
            found.append(word)
        elif program != "sed" and re.search(r"\.\w+$", option.text) and option not in found:
            break  # a script's file: the options after it are the script's
    return found


def _first_operand(call: Call) -> list[Word]:
    """The script that an interpreter is given without an option, as a list of one word or none."""
    words = iter(call.operands)
    for word in words:
        if word.text in ("-v", "-F") and call.program.endswith("awk"):
            next(words, None)
        elif word.text in ("-", "-s"):
            break
        elif word.text == "--version" or not word.text.startswith("-"):
            return [word]
    return []


def _check_script(script: Script, code: list[_Code]) -> None:
    """Refuses a script in which an argument could reach a program's code indirectly, through a variable or a pipe."""
    assigned = set(re.findall(r"(\w+)=", script.text)) | set(re.findall(r"\b(?:for|read(?: -r)?) (\w+)", script.text))
    heads = [call.head for call in script.calls if call.head and "/" not in call.head.text]
    evaluates = any(call.program in ("eval", "iex", "invoke-expression") for call in script.calls)
    runs_its_input = any(_interprets(call.program) and not any(_code_words(call)) for call in script.calls)
    runs_a_variable = any(assigned & _expanded(script, word) for word in (*heads, *(found.word for found in code)))
    if evaluates or runs_its_input or runs_a_variable:
        raise Problem(_BECOMES_A_COMMAND)


def _check_slot(script: Script, slot: Slot, programs: list[str]) -> None:
    """Refuses a placeholder whose value could run. `programs` are those whose code the placeholder is in."""
    if any(call.head and _contains(call.head, slot) for call in script.calls):
        raise Problem(_BECOMES_A_COMMAND)
    if any(program in SHELLS | _EVALUATORS | {"source", "."} for program in programs):
        raise Problem(_BECOMES_A_COMMAND)
    if programs and not _PLAIN.fullmatch(slot.value):
        raise Problem(f"it puts an argument into code for {programs[0]}, where only a plain word may go")
    if re.search(r"[$`]", slot.value) and _EXPANDS_TWICE.search(script.text.replace("$ARGUMENTS[", "")):
        raise Problem(_BECOMES_A_COMMAND)


def _splits_into_words(script: Script, slot: Slot) -> bool:
    """Whether `$ARGUMENTS` becomes one word for each argument here.

    It does only as a whole operand, because after `X=` a second word is a program, and never for `find`, which would
    accept an `-exec`.
    """
    operands = (word for call in script.calls if call.program != "find" for word in call.operands)
    return slot.kind == "all" and any((word.start, word.end) == (slot.start, slot.end) for word in operands)


def _contains(word: Word, slot: Slot) -> bool:
    return word.start <= slot.start < word.end


def _expanded(script: Script, word: Word) -> set[str]:
    """The variables that the outer shell expands in a word."""
    found = re.compile(r"\$\{?(\w+)").finditer(script.text, word.start, word.end)
    return {name[1] for name in found if script.quoting[name.start()] in (BARE, DOUBLE)}
