"""`SKILL.md`, within the limits of the strictest client."""

from skills_manager.adapters import headers, manual, typed_names, yaml_write
from skills_manager.adapters.fields import Fields, key_name
from skills_manager.adapters.formats.protocol import Rule, Scoping, fill
from skills_manager.adapters.pack import MANUAL, Pack
from skills_manager.adapters.pack_source import shorten
from skills_manager.base.text import utf16_units

SHARED = False
SCOPED = False
MAX_DESCRIPTION = 1024


def full_description(pack: Pack) -> str:
    """The description, plus the triggers that a tool could not otherwise see."""
    seen = f"{pack.description} {pack.frontmatter.get('triggers', '')}".casefold()
    missing = [trigger for trigger in pack.triggers if trigger.casefold() not in seen]
    return f"{pack.description.rstrip()} Triggers: {', '.join(missing)}." if missing else pack.description


def render(rule: Rule) -> str:
    pack = rule.pack
    assert isinstance(pack, Pack)
    whole = description = full_description(pack)
    if utf16_units(whole) > MAX_DESCRIPTION:
        start = whole[:MAX_DESCRIPTION]
        description = shorten(whole, max(MAX_DESCRIPTION // 2, MAX_DESCRIPTION - (utf16_units(start) - len(start))))
    passed_on = {key: value for key, value in pack.frontmatter.items() if key_name(key) not in ("name", "description")}
    passed_on = manual.with_flag(passed_on) if pack.load == MANUAL else passed_on
    name = pack.skill_name or typed_names.flat(pack)
    return fill(
        "SKILL.md",
        pack=pack,
        header=headers.named_slot(pack.id, typed_names.flat(pack)),
        title=pack.name if pack.name not in (pack.id, name) else "",
        frontmatter=yaml_write.dump({"name": name, "description": description, **passed_on}),
        overflow=whole if description != whole else "",
    )


def read(fields: Fields) -> Scoping:
    return Scoping(always=False)
