"""Rule text for one pack in one place, with what it costs."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct, structs

from skills_manager.adapters import at_imports, sections
from skills_manager.adapters.formats.protocol import Form, Rule, title_level
from skills_manager.adapters.headers import Draft
from skills_manager.adapters.pack import PackInfo
from skills_manager.base import cache
from skills_manager.base.tokens import estimate
from skills_manager.delivery.places.layout import Place
from skills_manager.selection.pack_state import PackState

_NO_DRAFT = Draft("", "", "", "", "")


class Rendered(Struct, frozen=True, array_like=True, gc=False):
    """A rule's text, with its size in tokens, characters and bytes."""

    draft: Draft
    tokens: int
    chars: int
    size: int
    """In bytes, as if git had made every line end in CRLF."""

    @classmethod
    def of(cls, draft: Draft) -> Rendered:
        return cls.measure(draft.widest() + "\n", draft)

    @classmethod
    def measure(cls, text: str, draft: Draft = _NO_DRAFT) -> Rendered:
        lines, chars = text.count("\n"), len(text.encode("utf-16-le", "replace")) // 2
        return cls(draft, estimate(text), chars + lines, len(text.encode()) + lines)


def under_title(text: str, level: int) -> list[str]:
    """Sections to put under a title, without the blank lines at either end."""
    parts = sections.rebuild(text, level)
    if parts and not parts[0].strip():
        del parts[0]
    if parts:
        parts[0] = parts[0][parts[0].rfind("\n", 0, len(parts[0]) - len(parts[0].lstrip())) + 1 :]
    return parts


class RuleFile(NamedTuple):
    """One file or block of a pack's rule. A long rule may be split into several."""

    rule: Rule
    rendered: Rendered
    lines: range
    """The lines of the pack's instructions that it carries."""

    @property
    def draft(self) -> Draft:
        return self.rendered.draft


class Renderer:
    """Remembers what it rendered between runs: Jinja2 and the Markdown parser take longer to load than a sync."""

    def __init__(self, cache_path: str) -> None:
        self._path = cache_path
        self._cached = cache.load(cache_path, dict[str, tuple[Rendered, ...]]) or {}
        self._used: dict[str, tuple[Rendered, ...]] = {}

    def _remembered(self, key: str, make: Callable[[], tuple[Rendered, ...]]) -> tuple[Rendered, ...]:
        if key not in self._used:
            self._used[key] = self._cached[key] if key in self._cached else make()
        return self._used[key]

    def rule(
        self,
        chosen: PackState,
        form: Form,
        place: Place,
        skill_path: str,
        beaten: tuple[str, ...],
        facts: str,
        *,
        protect: bool = False,
    ) -> tuple[Rendered, ...]:
        """One file or block; or several files, where the text is over the tool's limit for one. See `rule_files`."""
        info = chosen.stored.info

        def render() -> tuple[Rendered, ...]:
            instructions = facts + chosen.stored.pack.instructions if form == "text" else ""
            files = rule_files(info, instructions, chosen.load, form, place, skill_path, beaten, protect=protect)
            return tuple(file.rendered for file in files)

        key = info.id, info.digest, chosen.load, form, place.format_name, place.max_chars, place.max_bytes, skill_path
        return self._remembered(f"{key}{beaten}{facts}{protect}", render)

    def note(self, note_id: str, text: str, render: Callable[[str, str], str]) -> Rendered:
        """Text of our own that belongs to no pack."""

        def make() -> tuple[Rendered, ...]:
            return (Rendered.of(Draft.of(render(note_id, text), note_id, "1")),)

        return self._remembered(f"{note_id} {text}", make)[0]

    def command(self, key: str, render: Callable[[], Draft]) -> Draft:
        """A command file. `key` holds all that its text depends on."""
        return self._remembered(key, lambda: (Rendered(render(), 0, 0, 0),))[0].draft

    def save_cache(self) -> None:
        if self._used.keys() != self._cached.keys():
            cache.save(self._path, self._used)


def fits(rendered: Rendered, place: Place) -> bool:
    return rendered.chars <= place.max_chars and rendered.size <= place.max_bytes


def rule_files(
    info: PackInfo,
    instructions: str,
    load: str,
    form: Form,
    place: Place,
    skill_path: str,
    beaten: tuple[str, ...],
    *,
    protect: bool = False,
) -> list[RuleFile]:
    """Renders a pack's rule for one place.

    Text over the tool's limit for one file is split between sections. The constraints go in the first. With
    `protect`, each `@word` gets backticks, so that the tool does not take it for an import.
    """
    level = title_level(place.format)
    constraints = "".join(under_title(info.constraints, level + 1))
    info = structs.replace(info, load=load)
    parts = under_title(instructions, level) if form == "text" else []
    if protect:
        parts, constraints = list(map(at_imports.protected, parts)), at_imports.protected(constraints)
        info.name, info.summary = at_imports.protected(info.name), at_imports.protected(info.summary)
        info.triggers = tuple(map(at_imports.protected, info.triggers))
    leading_blank = instructions.count("\n", 0, len(instructions) - len(instructions.lstrip()))
    files: list[RuleFile] = []

    def file(taken: list[str]) -> RuleFile:
        rule = Rule(info, form, "".join(taken), "" if files else constraints, skill_path, beaten)
        start = files[-1].lines.stop if files else 0
        blank = leading_blank if taken and not start else 0
        lines = range(start, start + blank + rule.instructions.count("\n"))
        return RuleFile(rule, Rendered.of(Draft.of(place.format.render(rule), info.id, info.version)), lines)

    whole = file(parts)
    if place.format.SHARED or fits(whole.rendered, place):
        return [whole]
    taken: list[str] = []
    for part in parts:
        if (taken or (constraints and not files)) and not fits(file([*taken, part]).rendered, place):
            files.append(file(taken))
            taken = []
        taken.append(part)
    return [*files, file(taken)]
