"""Keeps an undo from removing the last copy of anything.

A pack that it takes away goes to the trash, and the user's originals that the pack was made from are theirs again.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator

from msgspec import structs

from skills_manager.adapters import ids, pack_source
from skills_manager.adapters.documents.addresses import Key
from skills_manager.base import disk
from skills_manager.base.checkouts import upwards
from skills_manager.base.paths import PROJECT_FOLDER, USER, join, real, within
from skills_manager.base.problem import Problem
from skills_manager.delivery import claimed
from skills_manager.delivery.claimed import CLAIMS
from skills_manager.hub.put_aside import Store
from skills_manager.hub.sync.scope_plan import base_request, staging_place
from skills_manager.hub.workspace import Workspace
from skills_manager.library.own_files.originals import Claim, Role
from skills_manager.sync import planner, replacing, undo_steps
from skills_manager.sync.facts import Fact
from skills_manager.sync.ledger_keys import address_of
from skills_manager.sync.records import Ledger, Part, Run, Step
from skills_manager.sync.writer import Writer

RELEASED: Fact[list[str]] = Fact("released", list[str], [])
"""By pack: the ledger's keys for the originals that an undo has made the user's own again."""
_MAIN_FILES = (pack_source.SKILL_YAML, pack_source.SKILL_MD)


def take_back(workspace: Workspace, run: Run, into: Writer, synced: list[Step]) -> list[Problem]:
    """As `undo_steps.take_back`."""
    state, new_packs, left = workspace.state, _packs_made_by(run, workspace), list[Problem]()
    unchanged = {}
    for folder, steps in new_packs.items():
        if changed := next(_changed_files(folder, steps), None):
            left.append(undo_steps.changed_since(changed))
        else:
            unchanged[folder] = _id_of(folder, steps)
    from_library = {pack for folder, pack in unchanged.items() if within(folder, real(workspace.paths.skills))}
    ending = _ending_claims(workspace, run, from_library)
    _bring_back(workspace, into, ending)
    released = _ledger_keys(workspace, ending)

    steps = _with_moves_to_the_trash(workspace, run, into, new_packs, unchanged)
    # Undoing the very undo that released an original makes it ours again.
    taken_back = {choice.row for choice in run.choices}

    def is_released(step: Step, part: Part) -> bool:
        if step.scope != USER or not part.written or part.key in state.ledger(USER).items:
            return False
        return RELEASED.row(part.pack) not in taken_back and part.key in state.get(RELEASED, part.pack)

    left += undo_steps.take_back(structs.replace(run, steps=steps), into, synced, is_released)
    into.run.in_part |= bool(left)
    replacing.prune_folders((step for folder in unchanged for step in new_packs[folder]), state.empties)
    for pack, keys in released.items():
        into.choose(RELEASED, sorted({*keys, *state.get(RELEASED, pack)}), pack)
        for key in keys:
            state.ledger(USER).items.pop(key, None)
    for pack in from_library:
        into.choose(CLAIMS, (), pack)
    for pack, ended in ending.items():
        into.choose(CLAIMS, tuple(claim for claim in state.get(CLAIMS, pack) if claim not in ended), pack)
    workspace.dismiss(workspace.dismissed | from_library)
    return left


def _packs_made_by(run: Run, workspace: Workspace) -> dict[str, list[Step]]:
    """The packs' folders that a run created and that are still there, each with the steps that wrote into it."""
    library, folders = real(workspace.paths.skills), dict[str, list[Step]]()
    writes = [step for step in run.steps if not step.moved_to and not any(part.key for part in step.parts)]
    for step in writes:
        folder, name = os.path.split(step.path)
        top = library if within(folder, library) else "".join(folder.partition(f"/{PROJECT_FOLDER}/skills")[:2])
        is_main_file = pack_source.ROLES.get(name.lower()) in _MAIN_FILES and not step.before
        if is_main_file and top != folder and os.path.isdir(folder) and not _lies_in_a_pack(folder, top):
            folders[folder] = []
    for step in writes:
        if folder := next((above for above in upwards(os.path.dirname(step.path)) if above in folders), ""):
            folders[folder].append(step)
    return {folder: steps for folder, steps in folders.items() if _all_new(steps)}


def _lies_in_a_pack(folder: str, top: str) -> bool:
    between = (above for above in upwards(os.path.dirname(folder)) if above != top and within(above, top))
    return any(os.path.lexists(f"{above}/{name}") for above in between for name in ("skill.yaml", "SKILL.md"))


def _all_new(steps: list[Step]) -> bool:
    first_steps = {step.path: step for step in reversed(steps)}
    return not any(step.before for step in first_steps.values())


def _changed_files(folder: str, steps: list[Step]) -> Iterator[str]:
    """Those that were edited or added since."""
    written = {step.path: step.after for step in steps}
    for path in (f"{folder}/{name}" for name in disk.walk(folder)):
        if (found := disk.read(path)) and found.digest != written.get(path):
            yield path


def _id_of(folder: str, steps: list[Step]) -> str:
    return ids.from_name(steps[0].parts[0].pack if steps[0].parts else os.path.basename(folder))


def _with_moves_to_the_trash(
    workspace: Workspace, run: Run, into: Writer, new_packs: dict[str, list[Step]], unchanged: dict[str, str]
) -> list[Step]:
    """The run's steps as if it had taken each unchanged pack out of the trash, and had not made the changed ones."""
    trash = Store(workspace, workspace.state.trash)
    replaced: dict[int, list[Step]] = {id(step): [] for steps in new_packs.values() for step in steps}
    for folder, pack in unchanged.items():
        first, place = new_packs[folder][0], trash.reserve(pack, folder, into.run.id)
        replaced[id(first)] = [Step(first.scope, place, moved_to=folder, parts=(Part(pack),))]
    return [new for step in run.steps for new in replaced.get(id(step), [step])]


def _ending_claims(workspace: Workspace, run: Run, trashed: set[str]) -> dict[str, list[Claim]]:
    """By pack: the originals that count as its output now, and won't once the run is undone."""
    before = {choice.row: choice.before for choice in run.choices[::-1]}
    after = {choice.row: choice.after for choice in run.choices}

    def paths(row: str) -> set[str]:
        return {claim.original.path for claim in CLAIMS.decode(row) if not claim.is_read_only}

    ending = {}
    for pack, claims in workspace.state.get_all(CLAIMS).items():
        row = CLAIMS.row(pack)
        # By path, since an adopted edit renews a claim.
        begun = paths(after[row]) - paths(before[row]) if row in after else set()
        ours = (claim for claim in claims if claim.scope == USER and not claim.is_read_only)
        ending[pack] = [claim for claim in ours if pack in trashed or claim.original.path in begun]
    return {pack: claims for pack, claims in ending.items() if claims}


def _place_of(claim: Claim) -> tuple[str, str]:
    original = claim.original
    return real(original.file), original.name if original.role is Role.SERVER else ""


def _listed(workspace: Workspace, packs: dict[str, list[Claim]]) -> dict[tuple[str, str], str]:
    """The ledger's keys for what these packs have at user level, by `_place_of`."""
    listed = {}
    for key, item in workspace.state.ledger(USER).items.items():
        if item.owner_id in packs and item.shape in ("folder", "file", "key"):
            address = address_of(key, item.shape)
            name = address.pointer[-1] if isinstance(address, Key) else ""
            listed[real(join(workspace.paths.home, address.path)), name] = key
    return listed


def _ledger_keys(workspace: Workspace, ending: dict[str, list[Claim]]) -> dict[str, list[str]]:
    listed, keys = _listed(workspace, ending), defaultdict[str, list[str]](list)
    for pack, claims in ending.items():
        keys[pack] += filter(None, (listed.get(_place_of(claim)) for claim in claims))
    return keys


def _bring_back(workspace: Workspace, into: Writer, ending: dict[str, list[Claim]]) -> None:
    """Writes the originals that a sync or the stop took away. If one can't be written, nothing is undone."""
    listed = _listed(workspace, ending)
    unlisted = [(pack, claim) for pack, claims in ending.items() for claim in claims if _place_of(claim) not in listed]
    if not unlisted:
        return
    scope, packs, backup = workspace.scope(USER), workspace.library.packs, workspace.state.backups.get
    originals = (
        claimed.wanted_for(scope, packs[pack], claim, backup)
        for pack, claim in unlisted
        if claim.digest and pack in packs and pack not in scope.holds.quarantined
    )
    missing = [wanted for wanted in originals if wanted and not claimed.is_there(wanted.address)]
    request = structs.replace(base_request(workspace, USER, {}), wanted=missing, places=(), unlisted={})
    plan = planner.apply(planner.make_plan(request, Ledger()), into, staging_place(workspace, USER))
    if plan.problems:
        raise plan.problems[0]
