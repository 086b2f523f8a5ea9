"""What a tool's row in `tools.yaml` can't say: at most one module for each tool, named after its id."""

import importlib
from functools import cache
from importlib.util import find_spec
from typing import Any, TypeVar, cast

T = TypeVar("T")


@cache
def _module_of(tool: str) -> object:
    name = f"{__name__}.{tool.replace('-', '_')}"
    return importlib.import_module(name) if tool.replace("-", "_").isidentifier() and find_spec(name) else None


def own_way(tool: str, name: str, usual: T) -> T:
    """The function or value of that name in the tool's module, or `usual` if it has none."""
    return cast(T, getattr(_module_of(tool), name, usual))


def all_own(name: str) -> dict[str, Any]:
    """The function or value of that name, by the id of each tool whose module has one."""
    from pkgutil import iter_modules

    found = {module.name.replace("_", "-"): own_way(module.name, name, None) for module in iter_modules(__path__)}
    return {tool: value for tool, value in found.items() if value}
