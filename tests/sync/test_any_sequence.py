"""Any mix of pack edits, toggles, users' edits, syncs, resolves and undos keeps the four promises."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from skills_manager.hub.sync import syncing
from world import FIVE, World, files, git, isolate, read, timeless, tree, write

PACKS = ("alpha", "beta")
packs, picks = st.sampled_from(PACKS), st.integers(0, 99)
NEW_FILES = (
    "AGENTS.md",
    ".cursorrules",
    "CLAUDE.md",
    ".claude/skills/alpha/SKILL.md",
    ".claude/skills/beta/own.txt",
    ".agents/skills/alpha/a/two.txt",
    ".clinerules/beta.md",
)
CONNECTIONS = [("hook", "gemini-cli"), ("mcp", "gemini-cli"), ("mcp", "codex")]
SETTINGS_FILES = (".gemini/settings.json", ".codex/config.toml")


def marks(folder):
    """The pieces of text that the user typed, wherever they are below `folder`."""
    paths = (
        Path(base, name) for base, _, names in os.walk(folder) for name in names if not name.endswith((".db", ".jsonl"))
    )
    return {mark for path in paths for mark in re.findall(rb"USER\d+;", path.read_bytes())}


class Story(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.patch, self.world = pytest.MonkeyPatch(), World(Path(tempfile.mkdtemp()).resolve())
        isolate(self.patch, self.world.home)
        self.typed, self.given_up, self.count = set(), set(), 0
        self.meddled = self.deleted = False
        for name in PACKS:
            self.world.pack(name, extra={"one.txt": "one\n"})
        self.world.deliver()

    def teardown(self):
        self.patch.undo()
        shutil.rmtree(self.world.base)

    def mark(self):
        self.count += 1
        self.meddled = True
        self.typed.add(b"USER%d;" % self.count)
        return f"USER{self.count};"

    def target(self, pick):
        found = [name for name in files(self.world.project) if name not in SETTINGS_FILES]
        return self.world.project / found[pick % len(found)] if found else None

    def report(self, command):
        return self.world.json(command, "--project", self.world.project, code=None)["scopes"][0]

    @rule(pack=packs, what=st.sampled_from(["instructions.md", "constraints.md", "one.txt", "a/two.txt"]))
    def edit_a_pack(self, pack, what):
        file = self.world.skills / "custom" / pack / what
        self.count += 1
        write(file, (read(file) if file.exists() else "") + f"line {self.count}\n")

    @rule(
        pack=packs,
        load=st.sampled_from(["always", "listed", "routed"]),
        priority=st.integers(0, 2),
        globs=st.sampled_from(["", "*.py"]),
    )
    def change_its_settings(self, pack, load, priority, globs):
        write(
            self.world.skills / "custom" / pack / "skill.yaml",
            f"description: About {pack}.\nload: {load}\npriority: {priority}\nglobs: {globs}\n",
        )

    @rule(pack=packs)
    def drop_a_file_from_a_pack(self, pack):
        self.delete(self.world.skills / "custom" / pack / "one.txt")

    @rule(pack=packs, verb=st.sampled_from(["enable", "disable"]))
    def toggle_a_pack(self, pack, verb):
        self.world.here(verb, pack)

    @rule(tool=st.sampled_from(FIVE), verb=st.sampled_from(["enable", "disable"]))
    def toggle_a_tool(self, tool, verb):
        self.world.here("tools", verb, tool)

    @rule(pick=picks, line=picks)
    def type_into_a_target(self, pick, line):
        if file := self.target(pick):
            lines = read(file).split("\n")
            lines.insert(line % (len(lines) + 1), self.mark())
            write(file, "\n".join(lines))

    @rule(name=st.sampled_from(NEW_FILES))
    def write_a_file_of_ones_own(self, name):
        if not (self.world.project / name).exists():
            write(self.world.project / name, self.mark())

    @rule(pick=picks)
    def delete_a_target(self, pick):
        if file := self.target(pick):
            self.delete(file)
            self.deleted = True

    def delete(self, file):
        if file.exists():
            self.typed -= set(re.findall(rb"USER\d+;", file.read_bytes()))
            file.unlink()

    @rule(connection=st.sampled_from(CONNECTIONS), verb=st.sampled_from(["install", "uninstall"]))
    def switch_an_entry_of_ours(self, connection, verb):
        self.meddled = True  # a sync from scratch has no such entries
        self.world.here(connection[0], verb, connection[1], code=None)

    @rule(name=st.sampled_from(SETTINGS_FILES), how=st.sampled_from(["comment", "setting", "our entry"]))
    def type_into_a_settings_file(self, name, how):
        file, is_json = self.world.project / name, name.endswith("json")
        text = read(file) if file.exists() else "{}" * is_json
        if how == "comment":
            write(file, f"{'//' if is_json else '#'} {self.mark()}\n{text}")
        elif how == "setting" and is_json and "{" in text:
            write(file, text.replace("{", f'{{"{self.mark()}": 1,', 1))
        elif how == "setting" and not is_json:
            write(file, f'"{self.mark()}" = 1\n{text}')
        elif '"skm' in text:
            write(file, text.replace('"skm', f'"{self.mark()} skm', 1))

    @rule()
    def lose_the_ledger(self):
        (self.world.root / "state/ledger.db").unlink(missing_ok=True)
        self.meddled |= self.deleted  # a folder with a file missing can't prove itself by its header

    @rule(undo=st.booleans())
    def sync(self, undo):
        world, before = self.world, tree(self.world.project)
        changed = self.report("sync")["changes"]
        after = tree(world.project, times=True)
        report = self.report("sync")
        assert (report["changes"], report["problems"], tree(world.project, times=True)) == ([], [], after)
        if not marks(world.project) - marks(world.skills) and not report["conflicts"] and not report["kept"]:
            self.compare_with_a_sync_from_scratch()
        if undo and changed:
            world.run("undo")
            assert contents(tree(world.project)) == contents(before)

    def compare_with_a_sync_from_scratch(self):
        fresh = self.world.base / "fresh"
        write(fresh / "project/.skills-manager/project.yaml", read(self.world.project / ".skills-manager/project.yaml"))
        shutil.copytree(self.world.skills, fresh / "root/skills")
        with self.patch.context() as patch:
            patch.setenv("SKILLS_MANAGER_ROOT", str(fresh / "root"))
            self.world.run("sync", "--project", fresh / "project")
        wanted, got = contents(timeless(fresh / "project")), contents(timeless(self.world.project))
        shutil.rmtree(fresh)
        assert {name: got.get(name) for name in wanted} == wanted
        # Once the user has had a hand in the project, what was kept or typed around our text may be left over.
        assert got == wanted or self.meddled

    @rule(pick=picks, way=st.sampled_from(["keep", "adopt", "overwrite"]))
    def resolve(self, pick, way):
        if conflicts := self.report("status")["conflicts"]:
            before = marks(self.world.project)
            self.world.run("resolve", conflicts[pick % len(conflicts)]["path"], f"--{way}", code=None)
            if way == "overwrite":
                self.given_up |= before - marks(self.world.project)

    @rule()
    def undo_whatever_was_last(self):
        if len([run for run in self.world.json("log") if not (run["undone"] or run["undoes"])]) > 2:
            self.world.run("undo", code=None)

    @invariant()
    def no_byte_that_the_user_wrote_is_lost(self):
        in_use = marks(self.world.project) | marks(self.world.skills)
        assert self.typed - self.given_up <= in_use
        assert self.typed <= in_use | marks(self.world.root / "state/backups")


def contents(found):
    """Files only: a folder that the user's own deletion left empty is neither ours nor theirs."""
    return {name: value for name, value in found.items() if value[0] is not None}


TestStory = Story.TestCase
TestStory.settings = settings(max_examples=min(300, settings().max_examples // 4), stateful_step_count=25)


class GitStory(RuleBasedStateMachine):
    """Whatever git does, the watcher leaves `git status` as git left it; and an edit still reaches the tools."""

    def __init__(self):
        super().__init__()
        self.patch, self.world = pytest.MonkeyPatch(), World(Path(tempfile.mkdtemp()).resolve())
        isolate(self.patch, self.world.home)
        self.count, self.checkouts = 0, [self.world.project]
        git(self.world.project, "init", "-b", "main")
        git(self.world.project, "commit", "--allow-empty", "-m", "before")
        git(self.world.project, "branch", "before")
        for name in PACKS:
            self.world.pack(name, load="always")
        self.world.pack("mine")
        self.world.here("project", "copy", "beta")
        self.world.here("enable", "mine", "--personal")
        self.world.deliver("alpha", tools=["claude-code", "codex"])
        self.commit(0)
        git(self.world.project, "branch", "side")

    teardown = Story.teardown

    def folder(self, pick):
        return self.checkouts[pick % len(self.checkouts)]

    def working_trees(self):
        return [(git(one, "status", "--porcelain", "-uall"), git(one, "diff")) for one in self.checkouts]

    def git_moves(self, pick, *arguments):
        with contextlib.suppress(subprocess.CalledProcessError):  # a conflict, or a refusal
            git(self.folder(pick), *arguments)
        left = self.working_trees()
        syncing.follow()
        assert self.working_trees() == left

    @rule(pick=picks)
    def commit(self, pick):
        git(self.folder(pick), "add", "-A")
        self.git_moves(pick, "commit", "-m", "x")

    @rule(pick=picks, branch=st.sampled_from(["main", "side", "before", "HEAD~1"]), force=st.booleans())
    def check_out(self, pick, branch, force):
        self.git_moves(pick, "checkout", *["-f"] * force, branch)

    @rule(pick=picks, what=st.sampled_from(["push", "push -u", "pop", "apply"]))
    def stash(self, pick, what):
        self.git_moves(pick, "stash", *what.split())

    @rule(pick=picks, how=st.sampled_from(["merge", "rebase"]), branch=st.sampled_from(["main", "side"]))
    def merge_and_give_up_on_conflicts(self, pick, how, branch):
        self.git_moves(pick, how, branch)
        self.git_moves(pick, how, "--abort")

    @rule()
    def add_or_remove_a_worktree(self):
        if self.checkouts[1:]:
            self.git_moves(0, "worktree", "remove", "--force", self.checkouts.pop())
        else:
            self.git_moves(0, "worktree", "add", "--detach", self.world.base / "worktree", "side")
            self.checkouts.append(self.world.base / "worktree")

    @rule(pick=picks, own=st.booleans())
    def edit_a_pack(self, pick, own):
        folder, pack = self.folder(pick), "beta" if own else "alpha"
        file = (folder / ".skills-manager/skills" if own else self.world.skills / "custom") / pack / "instructions.md"
        before = self.world.json("status", "--project", folder, code=None)["scopes"][0]
        if not file.exists():
            return
        self.count += 1
        write(file, f"{read(file)}Edit {self.count}.\n")
        syncing.follow()
        output, settings = folder / f".claude/skills/{pack}/SKILL.md", folder / ".skills-manager/project.yaml"
        if before["synced"] and not (before["problems"] or before["conflicts"]) and pack in read(settings):
            assert f"Edit {self.count}." in read(output)

    @rule(pick=picks, verb=st.sampled_from(["enable", "disable"]))
    def toggle_a_pack(self, pick, verb):
        self.world.run(verb, "alpha", "--project", self.folder(pick), code=None)
        syncing.follow()

    @rule()
    def sync(self):
        self.world.run("sync", code=None)


TestGitStory = GitStory.TestCase
TestGitStory.settings = TestStory.settings
