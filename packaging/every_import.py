"""Checks that an installed copy has all that it imports. Run it with that copy's own Python."""

import ast
import importlib
import re
import sys
from collections.abc import Iterator
from importlib.metadata import files, requires
from importlib.util import find_spec

# The starter packs' scripts are data, and a `__main__` module starts its program.
_NOT_IMPORTED = re.compile(r"/resources/starter|/__main__\.py$")


def imported_packages(source: str) -> Iterator[str]:
    """Also those that a function imports only when it is called."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def main() -> None:
    required = [line.replace("-", "_") for line in requires("skills-manager")]
    semantic = {re.match(r"\w+", line)[0] for line in required if "semantic" in line}
    optional = semantic | sys.stdlib_module_names  # some of Python's own exist only on one system
    modules = [file for file in files("skills-manager") if file.suffix == ".py" and not _NOT_IMPORTED.search(str(file))]
    if not modules:
        sys.exit("This copy holds no module. Is it an editable install?")
    for file in modules:
        importlib.import_module(".".join(file.with_suffix("").parts).removesuffix(".__init__"))
        for package in set(imported_packages(file.read_text())) - optional:
            if not find_spec(package):
                sys.exit(f"{file} imports {package}, which is not installed.")
    print(f"ok: {len(modules)} modules import")


if __name__ == "__main__":
    main()
