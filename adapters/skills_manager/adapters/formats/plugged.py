"""Formats that come from outside: a user's template, run in a sandbox, or another package's entry point."""

from __future__ import annotations

from typing import Any

from skills_manager.adapters import frontmatter, headers
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats import agents_md
from skills_manager.adapters.formats.protocol import Rule, Scoping, body, configure
from skills_manager.adapters.pack import PackInfo
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES, clean, digest

ENTRY_POINTS = "skills_manager.formats"
_SAMPLE = Rule(
    PackInfo("sample", "Sample", "Use when trying a format.", "A sample."), "text", "Text.\n", "", "SKILL.md"
)
_PACK_VALUES = (
    *("id", "name", "version", "author", "description", "summary"),
    *("triggers", "tags", "globs", "priority", "load"),
)


class Plugged:
    """The base of plug-in formats. It turns their errors into Problems, and adds the version header for them."""

    SHARED = False
    SCOPED = False

    def __init__(self, origin: str, revision: str) -> None:
        self.origin, self.revision = origin, revision

    def _text(self, rule: Rule) -> str:
        raise NotImplementedError

    def render(self, rule: Rule) -> str:
        try:
            text = clean(self._text(rule)).removesuffix("\n") + "\n"
            if headers.SLOT in text:
                return text
            if self.SHARED:
                return agents_md.block(rule.pack.id, text)
            rest = frontmatter.split(text, self.origin).body
            return f"{text.removesuffix(rest)}<!-- {headers.SLOT} -->\n{rest}"
        except Exception as error:
            raise failure(error, self.origin) from None

    def read(self, fields: Fields) -> Scoping:
        return Scoping()


def failure(error: Exception, origin: str) -> Problem:
    message = tr("This format failed: {cause}.", cause=getattr(error, "message", None) or repr(error))
    line = getattr(error, "lineno", 0) or 0
    return Problem(message, path=origin, line=line, fix=tr("Mend it, or switch its tool off."))


class Templated(Plugged):
    """A format made from a user's Jinja2 template."""

    def __init__(self, source: str, path: str, *, shared: bool) -> None:
        from jinja2 import StrictUndefined, TemplateError
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        class Sandbox(ImmutableSandboxedEnvironment):
            intercepted_binops = frozenset(("*", "**"))

        def refuse(*operands: Any) -> None:
            raise TemplateError(tr("`*` and `**` are not allowed in a template"))

        super().__init__(path, digest(source.encode()))
        self.SHARED, self.SCOPED = shared, "globs" in source and not shared
        sandbox = Sandbox(undefined=StrictUndefined)
        sandbox.binop_table.update({"*": refuse, "**": refuse})
        configure(sandbox).globals.clear()  # without `range`, a loop is only as long as a pack's own lists
        try:
            self._template = sandbox.from_string(source)
        except TemplateError as error:
            raise failure(error, path) from None
        self.render(_SAMPLE)

    def _text(self, rule: Rule) -> str:
        values = {
            "pack": {key: getattr(rule.pack, key) for key in _PACK_VALUES},
            "form": rule.form,
            "skill_path": rule.skill_path,
            "instructions": rule.instructions,
            "constraints": rule.constraints,
            "body": body(rule, shared=self.SHARED, scoped=self.SCOPED),
        }
        pieces, size = [], 0
        for piece in self._template.generate(values):
            pieces.append(piece)
            if (size := size + len(piece)) > 4 * MAX_TEXT_BYTES:
                raise ValueError(tr("its output is over 4 MiB"))
        return "".join(pieces)


class Packaged(Plugged):
    """A format that another Python package offers through an entry point."""

    def __init__(self, name: str) -> None:
        from importlib.metadata import entry_points

        found = next(iter(entry_points(group=ENTRY_POINTS, name=name)), None)
        if not found:
            raise LookupError(name)
        super().__init__(found.value, found.dist.version if found.dist else "")
        try:
            self._format = found.load()
            self.SHARED, self.SCOPED = bool(self._format.SHARED), bool(self._format.SCOPED)
        except Exception as error:
            raise failure(error, found.value) from None
        self.render(_SAMPLE)

    def _text(self, rule: Rule) -> str:
        return str(self._format.render(rule))

    def read(self, fields: Fields) -> Scoping:
        try:
            return Scoping(*self._format.read(fields))
        except Exception as error:
            raise failure(error, self.origin) from None
