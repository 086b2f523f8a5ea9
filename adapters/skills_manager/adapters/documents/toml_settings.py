"""A tool's TOML settings, changed so that every other byte stays."""

import re
from typing import Any

from skills_manager.adapters.documents.settings_document import BOM, Editor, SettingsDocument
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem


def load(text: str, path: str) -> dict[str, Any]:
    import tomllib  # most commands read no TOML

    try:
        return tomllib.loads(text.removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        message = tr("This is not valid TOML: {error}.", error=error)
        line = re.search(r"\(at line (\d+)", str(error))
        raise Problem(
            message, path=path, line=int(line[1]) if line else text.count("\n") + 1, fix=tr("Mend it first.")
        ) from None


class TomlDocument(SettingsDocument):
    def _parse(self, text: str) -> dict[str, Any]:
        return load(text, self._path)

    def _editor(self) -> Editor:
        # Imported late, since tomlkit is slow to load and most runs only read.
        from skills_manager.adapters.documents.toml_editor import TomlEditor

        return TomlEditor(self._text, self._path)

    def _has_top(self) -> bool:
        return bool(self._values)

    def _not_an_object(self, name: str) -> str:
        return tr("`{key}` should be a table.", key=name)
