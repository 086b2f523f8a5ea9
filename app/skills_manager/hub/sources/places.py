"""The sources that search looks in: listing, adding, removing and fetching them."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime

from msgspec import structs

from skills_manager.base import locking, progress, remedies
from skills_manager.base.language import tr
from skills_manager.base.paths import Paths, real
from skills_manager.base.problem import Problem, UsageProblem, closest
from skills_manager.hub.sources import fetched_sources, searching, source_entries
from skills_manager.hub.sources.fetched_sources import Entry, FetchedSource
from skills_manager.hub.sources.results import Place
from skills_manager.hub.workspace import Workspace
from skills_manager.library import origin
from skills_manager.library.network import git
from skills_manager.library.offers.fetching import Fetcher, kept_name
from skills_manager.routing.words import storable
from skills_manager.settings import sources
from skills_manager.settings.sources import Sources
from skills_manager.sync import writer

_MOST_NOTES = 50


def listing() -> list[Place]:
    """The user's sources, and then the well-known ones that are not among them."""
    added, shipped = _addresses(), sources.well_known()
    places = []
    for address in dict.fromkeys([*added, *shipped]):
        place = _last_known(address) if address in added else Place(address, _label(address))
        topic, licence = shipped.get(address, ("", place.licence))
        places.append(structs.replace(place, topic=topic and tr(topic), licence=licence, is_added=address in added))
    return places


def add(typed: str) -> Place:
    """Fetches a source and lists it. One that can't be fetched, or offers nothing, is not listed."""
    address = _address_of(typed)
    address = next((known for known in _addresses() if _key(known) == _key(address)), address)
    with _fetch_lock():
        [place] = [_fetch(address, typed) for address in progress.track([address], _fetching)]
        if not place.packs:
            raise Problem(" ".join([tr("It holds no skill or plugin."), *place.notes[:3]]), path=address)
        _save("source add", add=[address])
    searching.prepare()
    return _listed([address])[0]


def remove(name: str) -> Place:
    """Packs that came from it stay. What was fetched stays too, for an undo, until the next fetch of any source."""
    address = _named(name)
    _save("source remove", remove=[address])
    return structs.replace(_last_known(address), is_added=False)


def refresh(names: Collection[str] = (), well_known: bool = False) -> list[Place]:
    """Fetches the named sources, or else all. `well_known` first adds the shipped ones to the user's.

    A source that fails stops no other: its `problem` says why.
    """
    addresses = list(map(_named, names))
    if well_known:
        have = {_key(address): address for address in _addresses()}
        addresses += [have.get(_key(address), address) for address in sources.well_known()]
        _save("source add", add=addresses)
    addresses = list(dict.fromkeys(addresses)) or _addresses()
    with _fetch_lock():
        for address in progress.track(addresses, _fetching):
            try:
                _fetch(address, address)
            except Problem as problem:
                failed = structs.replace(_last_known(address), problem=storable(problem.in_app()))
                FetchedSource(Paths.current(), address).save(failed)
    searching.prepare()
    return _listed(addresses)


def _addresses() -> list[str]:
    return Sources(Paths.current().root).addresses


def _listed(addresses: Collection[str]) -> list[Place]:
    shown = set(map(git.without_credentials, addresses))  # the user may have written one into the file
    return [place for place in listing() if place.address in shown]


def _last_known(address: str) -> Place:
    fetched = FetchedSource(Paths.current(), address)
    place = fetched.place() or Place(git.without_credentials(address), _label(address))
    return place if fetched.version else structs.replace(place, fetched_at="", packs=0)


def _address_of(typed: str) -> str:
    """One spelling of what the user typed, with no credential in it."""
    where = origin.parse(typed)
    if where.path:
        return git.without_credentials(typed.strip())
    return "#".join(filter(None, [git.without_credentials(where.source).rstrip("/"), where.ref]))


def _key(address: str) -> str:
    """The same for two addresses of one source."""
    with contextlib.suppress(Problem):
        address = _address_of(address)
    address = address.replace(".git#", "#").removesuffix(".git")
    return address.lower() if address.startswith("https://github.com/") else address


def _label(address: str) -> str:
    try:
        return origin.parse(git.without_credentials(address)).label
    except Problem:
        return git.without_credentials(address)


def _named(name: str) -> str:
    """The user's source that has this address or label."""
    addresses = _addresses()
    fitting = [address for address in addresses if _key(address) == _key(name) or address == real(name)]
    fitting = fitting or [address for address in addresses if _label(address).lower() == name.lower()]
    if len(fitting) > 1:
        message = tr("Several sources are called '{name}'. Give the address: {all}.", name=name, all=", ".join(fitting))
        raise UsageProblem(git.without_credentials(message))
    if not fitting:
        hint = closest(name, map(_label, addresses))
        message = tr("There is no source '{name}'.{hint}", name=git.without_credentials(name), hint=hint)
        raise UsageProblem(message, fix=remedies.LIST_SOURCES)
    return fitting[0]


def _save(action: str, add: Iterable[str] = (), remove: Collection[str] = ()) -> None:
    with Workspace.writing(action) as (workspace, run):
        file = Sources(workspace.paths.root)
        wanted = [address for address in dict.fromkeys([*file.addresses, *add]) if address not in remove]
        if wanted != file.addresses:
            run.must(writer.edit(file.path, file.text, file.with_addresses(wanted)))


@contextlib.contextmanager
def _fetch_lock() -> Iterator[None]:
    """One fetch at a time tidies and writes the cache. Unlike the library's lock, this one holds up no sync."""
    top = fetched_sources.top(Paths.current())
    try:
        os.makedirs(top, 0o700, exist_ok=True)
        with locking.exclusive(f"{top}/lock"):
            _drop_unlisted()
            yield
    except OSError as error:
        raise Problem.from_os(error) from None


def _fetching(address: str) -> str:
    return tr("Fetching {source}", source=_label(address))


def _fetch(address: str, typed: str) -> Place:
    paths, label = Paths.current(), _label(address)
    where, kept = origin.parse(typed), fetched_sources.repositories(paths)

    def read() -> tuple[list[Entry], str, list[Problem]]:
        with tempfile.TemporaryDirectory() as scratch:
            return source_entries.read(Fetcher(scratch, kept, keep=True), where)

    try:
        try:
            entries, licence, problems = read()
        except git.Damaged:
            git.remove(f"{kept}/{kept_name(where.source)}")
            entries, licence, problems = read()
    except OSError as error:
        raise Problem.from_os(error) from None
    now = datetime.now(UTC).isoformat(timespec="seconds")
    notes = [storable(problem.in_app()) for problem in problems[:_MOST_NOTES]]
    place = Place(git.without_credentials(address), label, "", licence, True, now, len(entries), notes=notes)
    FetchedSource(paths, address).save(place, entries)
    return place


def _drop_unlisted() -> None:
    """Deletes what the cache holds of sources that were removed."""
    paths, addresses = Paths.current(), _addresses()
    wanted = {FetchedSource(paths, address).folder for address in addresses}
    for address in addresses:
        with contextlib.suppress(Problem):
            wanted.add(f"{fetched_sources.repositories(paths)}/{kept_name(origin.parse(address).source)}")
    for parent in filter(os.path.isdir, (fetched_sources.offers(paths), fetched_sources.repositories(paths))):
        for folder in {f"{parent}/{name}" for name in os.listdir(parent)} - wanted:
            git.remove(folder)
