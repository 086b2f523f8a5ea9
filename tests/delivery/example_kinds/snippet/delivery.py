"""The kind `snippet`, which exists only in tests: a text that each tool reads from a file of its own."""

import glob
import os
from functools import partial

from skills_manager.adapters import headers, pack_source
from skills_manager.adapters.documents.addresses import File
from skills_manager.adapters.formats.protocol import fill
from skills_manager.adapters.pack import Pack
from skills_manager.base.paths import join, posix, read_text
from skills_manager.base.problem import Problem
from skills_manager.delivery.kind import Outputs
from skills_manager.library.found import Found
from skills_manager.library.pack_files import PackFile
from skills_manager.sync.owners import PackOwner
from skills_manager.sync.plan import Wanted


def find(search):
    for tool in search.toolbox.tools.values():
        place = tool.project.kinds.get("snippet")
        for path in glob.glob(join(search.project, place.path.replace("{id}", "*"))) if place else ():
            name, text = os.path.basename(path).partition(".")[0], read_text(path)
            if not headers.find(text):
                pack = Pack(name, name, name, name, kind="snippet", instructions=text, settings={"prefix": name})
                files = {file: PackFile(text.encode()) for file, text in pack_source.to_files(pack).items()}
                yield Found(posix(path), pack, files, "snippet")


def read(stored):
    if not (prefix := stored.pack.settings.get("prefix")):
        raise Problem("A snippet needs a `prefix`.")
    return prefix


def wanted(job):
    outputs = Outputs()
    for key, chosen in (job.personal | job.committed).items():
        info = chosen.stored.info
        for tool in filter(chosen.is_for, job.scope.tools):
            if place := job.scope.toolbox.places(tool, user=job.scope.is_user).kinds.get("snippet"):
                render = partial(_draft, chosen.stored, place.template)
                address, personal = File(place.path.replace("{id}", key)), key in job.personal
                outputs.wanted.append(
                    Wanted(address, PackOwner(key), (tool,), info.digest, render, personal, source=info.digest)
                )
    return outputs


def _draft(stored, template):
    text = fill(template, prefix=read(stored), text=stored.pack.instructions)
    return headers.Draft.of(text, stored.info.id, stored.info.version)


def adopt(edit):
    text = headers.find(edit.conflicts[0].theirs.decode()).content
    return {"instructions.md": PackFile(text.partition("\n")[2].encode())}
