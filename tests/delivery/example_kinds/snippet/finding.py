import os

from skills_manager.adapters import headers
from skills_manager.adapters.pack import Pack
from skills_manager.base.paths import read_text
from skills_manager.library.tool_files.kind_candidates import as_found


def found_in(path, of_a_tool):
    if of_a_tool and not headers.find(text := read_text(path)):
        name = os.path.basename(path).partition(".")[0]
        yield as_found(path, Pack(name, name, name, name, kind="snippet", instructions=text, settings={"prefix": name}))
