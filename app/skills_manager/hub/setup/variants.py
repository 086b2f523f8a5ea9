"""Where tools have things under one name: whether those are the same, and else the question for the user."""

from __future__ import annotations

import json

from skills_manager.adapters import yaml_write
from skills_manager.adapters.documents.settings_values import strings_in
from skills_manager.adapters.pack import SKILL, Pack
from skills_manager.base import remedies
from skills_manager.base.diff import Diff
from skills_manager.base.language import tr
from skills_manager.base.paths import real, relative, shown
from skills_manager.hub.setup import preview
from skills_manager.library.catalog import Stored
from skills_manager.library.importing.import_candidates import plain_values, shared_settings, with_values
from skills_manager.library.own_files.in_place import SourcesInPlace, Variant
from skills_manager.library.own_files.originals import Original, Role
from skills_manager.selection.scope import Scope


def _as_text(pack: Pack, *, with_fields: bool) -> str:
    """All that makes two things different, in a form to compare and to show."""
    fields = {"description": pack.description, "load": pack.load, **pack.frontmatter} if with_fields else {}
    fields |= {"globs": list(pack.globs), "files": {file.path: file.text_digest[:8] for file in pack.files}}
    if pack.kind != SKILL:
        fields |= json.loads(shared_settings(pack))
    given = {key: value for key, value in fields.items() if value or key == "allow"}
    return (yaml_write.dump(given) + "\n" if given else "") + pack.instructions.strip() + "\n"


def _texts(first: Variant, other: Variant) -> tuple[str, str]:
    """Commands and rules have other fields in each tool's form, so only two skills are compared by theirs."""
    with_fields = first.original.role is other.original.role is Role.SKILL
    packs = [side.stored.pack for side in (first, other) if side.stored]
    public, numbers = {text for pack in packs for text in strings_in(pack.settings)}, dict[str, int]()

    def shown_as(value: str) -> str:
        return value if value in public else tr("(secret {n})", n=numbers.setdefault(value, len(numbers) + 1))

    def text(side: Variant, opposite: Variant) -> str:
        """A server's private settings show as numbers, so that two that differ in one are not taken for the same."""
        values = {name: shown_as(value) for name, value in plain_values(opposite.values() | side.values()).items()}
        return _as_text(with_values(side.stored.pack, values), with_fields=with_fields) if side.stored else ""

    return text(first, other), text(other, first)


def is_alike(first: Variant, other: Variant) -> bool:
    if first is other or real(first.original.path) == real(other.original.path):
        return True
    is_one_pack = first.stored and other.stored and first.stored.info.content == other.stored.info.content
    if is_one_pack and first.original.role is not Role.SERVER:
        return True
    return len(set(_texts(first, other))) == 1


def holds(variant: Variant, stored: Stored) -> bool:
    """Whether an original has the content of a library pack."""
    return not stored.info.constraints and is_alike(_as_variant(stored, variant.original.role), variant)


def _as_variant(stored: Stored, role: Role) -> Variant:
    return Variant(Original(stored.folder, role, stored.folder), stored)


def questions(scope: Scope, in_place: SourcesInPlace) -> list[preview.Question]:
    found = []
    for key, group in in_place.variants.items():
        if key in scope.on.reasons and (
            others := [one for one in group[1:] if one.stored and not is_alike(group[0], one)]
        ):
            alike = [one for one in group if one not in others]
            found.append(_question(scope, key, [alike, *([one] for one in others)]))
    for key, group in in_place.in_the_way.items() if scope.is_user else ():
        if (stored := scope.packs.get(key)) and (others := [one for one in group if not holds(one, stored)]):
            pack = _as_variant(stored, others[0].original.role)
            found.append(_question(scope, key, [[pack], *([one] for one in others)]))
    return found


def _question(scope: Scope, key: str, sides: list[list[Variant]]) -> preview.Question:
    def name(path: str) -> str:
        return shown(path if scope.is_user else relative(path, scope.root))

    def readers(side: list[Variant]) -> tuple[str, ...]:
        return tuple(scope.toolbox.tools[tool].name for tool in scope.holders.of(one.original for one in side))

    first, second = sides[0][0], sides[1][0]
    paths = name(first.original.handle), name(second.original.handle)
    if scope.is_user:
        how = str(remedies.CHOOSE_AN_ORIGINAL.about(paths[1]))
    else:
        how = tr("Delete the one that you don't want, and sync gives every tool the other.")
    diff = Diff("", *_texts(first, second)).unified(key, paths)
    shown_sides = [preview.Variant(side[0].original.handle, readers(side)) for side in sides]
    return preview.Question((first.stored and first.stored.info.typed) or key, shown_sides, diff, how)
