"""The formats that tools read, by the names that `tools.yaml` uses."""

from skills_manager.adapters.formats import (
    agents_md,
    augment,
    cline,
    continue_dev,
    copilot,
    kiro,
    mdc,
    paths,
    plain,
    skill_md,
    windsurf,
)
from skills_manager.adapters.formats.protocol import Format

BUILT_IN: dict[str, Format] = {
    "skill": skill_md,
    "blocks": agents_md,
    "mdc": mdc,
    "paths": paths,
    "cline": cline,
    "applyTo": copilot,
    "plain": plain,
    "trigger": windsurf,
    "inclusion": kiro,
    "continue": continue_dev,
    "augment": augment,
}
