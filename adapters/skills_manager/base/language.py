"""Translations. The English text is the key, and the Chinese is in `resources/translations`.

Only the app chooses a language. The command line, the hook, MCP and every file that we write stay English.
"""

_catalog: dict[str, str] = {}
_chosen = ["en"]


def use(language: str) -> None:
    """`language` is `en` or `zh`."""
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
    translated = _catalog.get(text, text)
    return translated.format(**values) if values else translated


def tr_count(number: int, one: str, many: str) -> str:
    return tr(one if number == 1 else many, n=f"{number:,}")


def later(text: str) -> str:
    """Marks a text for the catalog that `tr` is given later, through a variable."""
    return text
