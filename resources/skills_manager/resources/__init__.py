"""Data that ships with the program."""

from pathlib import Path

_HERE = Path(__file__).parent
STARTER = _HERE / "starter"
ROOT_FILES = _HERE / "root_files"
ICONS = _HERE / "icons"
TRANSLATIONS = _HERE / "translations"
STYLE = _HERE / "style.qss"
STACKS = _HERE / "stacks.yaml"
BUILT_IN = _HERE / "built_in"
BUILT_IN_NAMES = _HERE / "built_in_names.yaml"
