"""`sources.yaml`: the places that the user searches in. Also the well-known ones that ship with the program."""

from __future__ import annotations

import os
from collections.abc import Iterable

from skills_manager import resources
from skills_manager.adapters import yaml_read
from skills_manager.base.paths import read_text
from skills_manager.settings.files import SettingsFile


class Sources(SettingsFile):
    KEYS = ("format", "sources")

    def __init__(self, root: str) -> None:
        super().__init__(f"{root}/sources.yaml")
        self.addresses = list(dict.fromkeys(self.fields.texts("sources")))

    def with_addresses(self, addresses: Iterable[str]) -> str:
        return self.edited({"sources": list(dict.fromkeys(addresses))})


def well_known() -> dict[str, tuple[str, str]]:
    """The topic and licence of each, by address."""
    path = os.path.join(os.path.dirname(resources.__file__), "well_known_sources.yaml")
    rows = yaml_read.load(read_text(path) or "", path)
    return {f"https://github.com/{name}": (topic, licence) for name, (topic, licence) in rows.items()}
