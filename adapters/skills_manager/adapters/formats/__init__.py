"""The formats that tools read, by the names that `tools.yaml` uses."""

from skills_manager.adapters.formats import agents_md, skill_md
from skills_manager.adapters.formats.protocol import Format
from skills_manager.adapters.formats.rule_dialects import DIALECTS

BUILT_IN: dict[str, Format] = {"skill": skill_md, "blocks": agents_md, **DIALECTS}
