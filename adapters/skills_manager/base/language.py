"""Translations. The English text is the key, and the Chinese is in `resources/translations`.

Only the app chooses a language. The command line, the hook, MCP and every file that we write stay English.
"""

_catalog: dict[str, str] = {}
_chosen = ["en"]


def use(language: str) -> None:
    """Chooses the language for this process: `en` or `zh`."""
    if language == chosen():
        return
    _chosen[0] = language
    _catalog.clear()
    if language == "zh":
        import json

        from skills_manager import resources

        for file in resources.TRANSLATIONS.glob("zh_CN*.json"):
            _catalog.update(json.loads(file.read_bytes()))


def chosen() -> str:
    return _chosen[0]


def tr(text: str, /, **values: object) -> str:
    """Translates `text` into the chosen language, and fills in its `{placeholders}`."""
    translated = _catalog.get(text, text)
    return translated.format(**values) if values else translated


def tr_count(number: int, one: str, many: str) -> str:
    """Translates the singular or the plural text, with `number` as `{n}`."""
    return tr(one if number == 1 else many, n=f"{number:,}")


def later(text: str) -> str:
    """Returns `text` unchanged.

    It marks a text as needing a translation when `tr` gets it later, through a variable.
    """
    return text
