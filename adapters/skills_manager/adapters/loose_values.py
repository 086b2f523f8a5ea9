"""Takes values out of other programs' files, which may hold anything."""

import json
from typing import Any

from skills_manager.base.text import clean


def mapping(value: object) -> dict[str, Any]:
    """`value` if it is a mapping, else an empty one."""
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    """`value` as a list: None gives an empty one, and any other single value a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def positive(value: object, most: float = 1e12) -> float:
    """`value` as a positive number, or 0 if it is no usable one."""
    try:
        number = float(str(value))
    except ValueError:
        return 0
    return number if 0 < number < most else 0


def json_object(text: str) -> dict[str, Any]:
    try:
        return mapping(json.loads(clean(text)))
    except (ValueError, RecursionError):
        return {}
