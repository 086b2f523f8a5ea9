"""The tasks that a pack says it is for."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from skills_manager.adapters.loose_values import mapping, sequence
from skills_manager.base import atomic
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean, decode_saved
from skills_manager.library.catalog import Stored
from skills_manager.routing.words import without_exclusions

_FILES = ("evals/evals.json", "eval_queries.json", "evals/eval_queries.json")
_QUOTED = re.compile(r""""([^"\n]{2,120})"|[“「]([^”」\n]{2,120})[”」]|(?<!\w)'(\w[^'\n]{2,120})'(?!\w)""")


class Task(NamedTuple):
    text: str
    should_match: bool = True


def of(stored: Stored) -> list[Task]:
    """Its triggers, the phrases that its description quotes, and its test prompts. With none, its description."""
    info = stored.info
    quoted = ("".join(groups).strip(" ,.") for groups in _QUOTED.findall(without_exclusions(info.description)))
    tasks = [*map(Task, info.triggers), *map(Task, filter(None, quoted)), *_test_prompts(stored)]
    return list(dict.fromkeys(tasks)) or [Task(info.description)]


def _test_prompts(stored: Stored) -> Iterator[Task]:
    for file in (file for file in stored.info.files if file.path.lower() in _FILES):
        path = f"{stored.folder}/{file.path}"
        try:
            values = json.loads(clean(decode_saved(atomic.as_bytes(stored.companion(file)), path)))
        except (ValueError, RecursionError) as error:
            message = tr("This is not valid JSON: {cause}.", cause=getattr(error, "msg", error))
            raise Problem(message, path=path, line=getattr(error, "lineno", 0), fix=tr("Mend it first.")) from None
        for row in map(mapping, sequence(mapping(values).get("evals", values))):
            if isinstance(text := row.get("prompt") or row.get("query"), str):
                yield Task(text, row.get("should_trigger") is not False)
