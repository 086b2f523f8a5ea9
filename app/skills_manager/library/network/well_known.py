"""Fetches the skills that a web site lists in its `.well-known` index.

They are stored as a commit, so that all else treats the site like a repository. The same files give the same commit.
"""

from __future__ import annotations

import hashlib
import io
import netrc
import os
import re
import stat
import tarfile
import tempfile
import zipfile
import zlib
from base64 import b64encode
from collections.abc import Generator, Iterator
from typing import IO, Any
from urllib.parse import quote

import httpx2
import msgspec

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES
from skills_manager.library.files.pack_files import Files, PackFile
from skills_manager.library.files.scan import MAX_BYTES
from skills_manager.library.network import git, web

MAX_SKILL_BYTES, MAX_SKILL_FILES, MAX_SKILLS = 50 << 20, 1000, 5000
_PLACES = (".well-known/agent-skills/index.json", ".well-known/skills/index.json")
_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
_NAME = re.compile(r"\w[\w.-]{0,127}")
_INDEX_BYTES, _SECONDS = 10 << 20, 120
_COMMIT = b"commit refs/site\ncommitter site <> 0 +0000\ndata 0\n"


class NoIndex(Problem):
    """The site has none at this address."""


class _Index(msgspec.Struct):
    skills: list[dict[str, Any]]
    schema: str = msgspec.field(default="", name="$schema")


class _Login(httpx2.Auth):
    """The site's login from `.netrc`. It goes only to that very site, and over HTTP only to this machine."""

    def __init__(self, site: httpx2.URL) -> None:
        self._site, self._header = (site.scheme, site.host, site.port), ""
        login, password = (site.username, site.password) if site.userinfo else _netrc_login(site.host)
        if (login or password) and (site.scheme == "https" or site.host in ("localhost", "127.0.0.1", "::1")):
            pair = b64encode(f"{login}:{password}".encode()).decode()
            self._header = f"Basic {pair}" if login else f"Bearer {quote(password, safe='+/=:')}"

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        if self._header and (request.url.scheme, request.url.host, request.url.port) == self._site:
            request.headers["Authorization"] = self._header
        yield request


def _netrc_login(host: str) -> tuple[str, str]:
    """A `default` entry is not used: it would go to any site that a lock file names."""
    paths = (os.environ.get("NETRC", ""), os.path.expanduser("~/.netrc"), os.path.expanduser("~/_netrc"))
    if not (path := next(filter(os.path.isfile, paths), "")):
        return "", ""
    try:
        login, _, password = netrc.netrc(path).hosts.get(host, ("", "", ""))
    except (netrc.NetrcParseError, OSError, ValueError):  # its message may quote a password
        raise Problem(tr("This file of logins can't be read."), path=path) from None
    return login, password or ""


def fetch(repository: git.Repository, url: str) -> tuple[str, list[Problem]]:
    """Returns the commit, and a problem for each skill that was left out, with the skill's name as its path."""
    try:
        login = _Login(httpx2.URL(url))
    except httpx2.InvalidURL:
        raise NoIndex(tr("It has no `.well-known` index of skills."), path=git.without_credentials(url)) from None
    with web.client(login) as session, tempfile.TemporaryFile() as stream:
        index, index_url = _index(session, url)
        stream.write(_COMMIT)
        problems = []
        for name, entry in {str(entry.get("name")): entry for entry in index.skills}.items():
            try:
                for path, file in _skill(session, index_url, entry, has_digests=bool(index.schema)).items():
                    git.write_change(stream, f"{name}/{path}", file)
            except web.Unreachable:
                raise  # each further skill would wait as long
            except Problem as problem:
                problems.append(Problem(problem.message, path=name[:128], fix=problem.fix))
            if stream.tell() > MAX_BYTES:
                message = tr("The reply is over the limit of {limit} MiB.", limit=MAX_BYTES >> 20)
                raise Problem(message, path=git.without_credentials(url))
        if problems and stream.tell() == len(_COMMIT):
            raise problems[0]
        stream.seek(0)
        repository.run("fast-import", "--quiet", "--force", data=stream)
    return repository.commit_of("refs/site"), problems


def _index(session: httpx2.Client, url: str) -> tuple[_Index, str]:
    base, shown = url.partition("?")[0].rstrip("/"), git.without_credentials(url)
    if base.endswith(".json"):
        candidates = [url]
    elif "/.well-known/" in base:
        candidates = [f"{base}/index.json"]
    else:
        candidates = [f"{base.removesuffix('/.well-known')}/{place}" for place in _PLACES]
    fix = tr("Check the address.")
    for candidate in candidates:
        try:
            body, found_at = web.get(session, candidate, _INDEX_BYTES, _SECONDS)
            index = msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=_Index)
        except msgspec.ValidationError as error:
            raise Problem(tr("Its index is not well formed: {error}.", error=error), path=shown) from None
        except (ValueError, RecursionError):  # many sites answer any address with their home page
            continue
        except web.Refused as refusal:
            if refusal.status in (401, 403):
                fix = tr("If it is private, put its token in your `.netrc`.")
            elif refusal.status not in (404, 410):
                raise
            continue
        if index.schema not in ("", _SCHEMA):
            raise Problem(tr("Its index has a form that this version does not know."), path=shown)
        if len(index.skills) > MAX_SKILLS:
            raise Problem(tr("It lists more than {limit:,} skills.", limit=MAX_SKILLS), path=shown)
        return index, found_at
    raise NoIndex(tr("It has no `.well-known` index of skills."), path=shown, fix=fix)


def _skill(session: httpx2.Client, index_url: str, entry: dict[str, Any], *, has_digests: bool) -> Files:
    name, link, names = entry.get("name"), entry.get("url"), entry.get("files")
    if not (isinstance(name, str) and _NAME.fullmatch(name) and git.is_safe_path(name)):
        raise _bad_entry()
    if isinstance(link, str) and entry.get("type") in ("skill-md", "archive"):
        is_archive = entry["type"] == "archive"
        limit = MAX_SKILL_BYTES if is_archive else MAX_TEXT_BYTES
        data, _ = web.get(session, web.followed(index_url, link), limit, _SECONDS)
        if str(entry.get("digest")).lower() != f"sha256:{hashlib.sha256(data).hexdigest()}":
            raise Problem(tr("Its content does not match the digest in the index, so it is refused."))
        return _within_limits(_archive_files(data)) if is_archive else {"SKILL.md": PackFile(data)}
    if has_digests or not isinstance(names, list):
        raise _bad_entry()
    if len(names) > MAX_SKILL_FILES:
        raise _too_large()
    links = {path: web.followed(index_url, quote(f"{name}/{path}")) for path in map(_inside, names)}
    return _within_limits(
        (path, PackFile(web.get(session, link, MAX_SKILL_BYTES, _SECONDS)[0])) for path, link in links.items()
    )


def _within_limits(found: Iterator[tuple[str, PackFile]]) -> Files:
    files, size = {}, 0
    for count, (path, file) in enumerate(found, 1):
        files[path], size = file, size + file.size
        if size > MAX_SKILL_BYTES or count > MAX_SKILL_FILES:
            raise _too_large()
    tops = {path.partition("/")[0] for path in files}
    if len(tops) == 1 and f"{min(tops)}/SKILL.md" in files:  # packed with its folder
        files = {path.partition("/")[2]: file for path, file in files.items()}
    if not any(path.lower() == "skill.md" for path in files):
        raise Problem(tr("It has no SKILL.md."))
    return files


def _archive_files(data: bytes) -> Iterator[tuple[str, PackFile]]:
    try:
        yield from (_zip_files if data.startswith(b"PK") else _tar_files)(io.BytesIO(data))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError) as error:
        raise Problem(tr("The archive can't be unpacked: {cause}.", cause=str(error).partition("\n")[0])) from None


def _zip_files(data: IO[bytes]) -> Iterator[tuple[str, PackFile]]:
    with zipfile.ZipFile(data, metadata_encoding="utf-8") as archive:
        for entry in (one for one in archive.infolist() if not (one.is_dir() or one.filename.startswith("__MACOSX/"))):
            mode = entry.external_attr >> 16
            _check_entry(entry.filename, entry.file_size, is_plain=stat.S_IFMT(mode) in (0, stat.S_IFREG))
            with archive.open(entry) as file:
                yield _inside(entry.filename), PackFile(file.read(entry.file_size), bool(mode & 0o100))


def _tar_files(data: IO[bytes]) -> Iterator[tuple[str, PackFile]]:
    with tarfile.open(fileobj=data, encoding="utf-8") as archive:
        for count, entry in enumerate(archive):
            if count > 10 * MAX_SKILL_FILES:  # folders count here too
                raise _too_large()
            _check_entry(entry.name, entry.size, is_plain=entry.isfile() or entry.isdir())
            if file := archive.extractfile(entry):
                yield _inside(entry.name), PackFile(file.read(), bool(entry.mode & 0o100))


def _check_entry(name: str, size: int, *, is_plain: bool) -> None:
    if not is_plain:
        raise Problem(tr("It is refused, since {name} is a link or a special file.", name=ascii(name)))
    if size > MAX_SKILL_BYTES:
        raise _too_large()


def _inside(named: object) -> str:
    if not (isinstance(named, str) and git.is_safe_path(path := named.removeprefix("./"))):
        raise Problem(tr("It names a path outside itself: {name}.", name=ascii(named)[:200]))
    return path


def _bad_entry() -> Problem:
    return Problem(tr("Its entry in the index can't be used."))


def _too_large() -> Problem:
    return Problem(tr("It is over the limit of 50 MiB or 1,000 files."))
