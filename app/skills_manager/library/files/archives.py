"""Unpacks a zip or `.skill` archive into a scratch folder, within the size limits and never outside that folder."""

import os
import shutil
import stat
import zipfile

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.library.files.pack_files import mode_of_copy
from skills_manager.library.files.scan import MAX_BYTES, MAX_DEPTH

MAX_ENTRIES = 20_000
SUFFIXES = (".zip", ".skill")


def holds_a_skill(path: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.lower().rpartition("/")[2] == "skill.md" for name in archive.namelist())
    except Exception:
        return False


def unpack(path: str, into: str) -> list[Problem]:
    """Unpacks the archive, and returns a report for each link or special file that it left out.

    Checking the declared sizes first is enough, because `zipfile` reads no more than an entry declares.
    """
    left_out = []
    try:
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            entries = [one for one in archive.infolist() if not (one.is_dir() or one.filename.startswith("__MACOSX/"))]
            if len(entries) > MAX_ENTRIES or sum(entry.file_size for entry in entries) > MAX_BYTES:
                message = tr("The archive is over the limit of 250 MiB or {limit:,} files.", limit=MAX_ENTRIES)
                raise Problem(message, path=path, fix=tr("Split it."))
            for entry, name in [(entry, _safe_name(entry.filename, path)) for entry in entries]:
                mode = entry.external_attr >> 16
                if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
                    left_out.append(Problem(tr("Left out: {name} is a link or a special file.", name=name), path=path))
                    continue
                os.makedirs(os.path.dirname(f"{into}/{name}"), exist_ok=True)
                with archive.open(entry) as packed, open(f"{into}/{name}", "xb") as file:
                    shutil.copyfileobj(packed, file)
                # Programs that know no modes write 0600 without a file type, which says nothing about the file.
                private = stat.S_ISREG(mode) and bool(mode & 0o400) and not mode & 0o044
                os.chmod(f"{into}/{name}", mode_of_copy(bool(mode & 0o100), private))
    except Problem:
        raise
    except UnicodeDecodeError:
        message = tr("The names in the archive are not UTF-8.")
        raise Problem(message, path=path, fix=tr("Unpack it yourself, and import the folder.")) from None
    except Exception as error:  # each way of compressing has errors of its own
        cause = tr(getattr(error, "strerror", None) or str(error))
        message = tr("The archive can't be unpacked: {cause}.", cause=cause)
        raise Problem(message, path=path, fix=tr("Make it again, with no password.")) from None
    return left_out


def _safe_name(name: str, path: str) -> str:
    parts = name.replace("\\", "/").split("/")
    if not parts[0] or any(":" in part or (part != "." and not part.strip(". ")) for part in parts if part):
        message = tr("The archive names a path outside itself: {name}.", name=name)
        raise Problem(message, path=path, fix=tr("Don't use it."))
    if len(parts) > MAX_DEPTH + 2:
        message = tr("The archive goes deeper than the limit of {limit} folders.", limit=MAX_DEPTH)
        raise Problem(message, path=path, fix=tr("Flatten it."))
    return "/".join(part for part in parts if part not in ("", "."))
