"""A checkout with no symbolic links, as Git for Windows makes: each link is a small file that holds its target."""

import shutil

import pytest

from world import files, git, posix_only, read, write

TOOLS = "claude-code,codex,gemini-cli,copilot,cline"
SKILL = "---\nname: {0}\ndescription: Use for {0}.\n---\nDo {0}.\n"
LAYOUTS = {
    "a main file": ({"CLAUDE.md": "Be brief.\n"}, {"AGENTS.md": "CLAUDE.md"}),
    "a chain": ({"docs/rules.md": "Be brief.\n"}, {"AGENTS.md": "docs/rules.md", "CLAUDE.md": "AGENTS.md"}),
    "a nested file": ({"AGENTS.md": "Top.\n", "api/CLAUDE.md": "Api.\n"}, {"api/AGENTS.md": "CLAUDE.md"}),
    "the skills folder": ({"ai/skills/pdf/SKILL.md": SKILL.format("pdf")}, {".claude/skills": "../ai/skills"}),
    "a shared folder": ({".agents/skills/pdf/SKILL.md": SKILL.format("pdf")}, {".claude/skills": "../.agents/skills"}),
    "one skill": ({"ai/pdf/SKILL.md": SKILL.format("pdf"), "ai/pdf/a.txt": "a\n"}, {".claude/skills/pdf": "../../ai/pdf"}),
    "a tool's folder": ({"ai/commands/ship.md": "Ship it.\n"}, {".claude": "ai"}),
    "a file in a skill": (
        {".claude/skills/pdf/SKILL.md": SKILL.format("pdf"), "docs/forms.md": "Forms.\n"},
        {".claude/skills/pdf/forms.md": "../../../docs/forms.md"},
    ),
    "a link to nothing in a skill": (
        {".claude/skills/pdf/SKILL.md": SKILL.format("pdf")}, {".claude/skills/pdf/notes.md": "../../../my-notes.md"},
    ),
    "a subagent": (
        {"ai/helper.md": "---\nname: helper\ndescription: Use to help.\n---\nHelp.\n"},
        {".claude/agents/helper.md": "../../ai/helper.md"},
    ),
    "servers": ({".mcp.json": '{"mcpServers": {"docs": {"command": "docs"}}}\n'}, {".cursor/mcp.json": "../.mcp.json"}),
}  # fmt: skip


def author_with_links(folder, texts, links):
    git(folder, "init", "-q")
    for path, text in texts.items():
        write(folder / path, text)
    for path, target in links.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).symlink_to(target)
    rule = folder / ".skills-manager/skills/style"
    write(rule / "skill.yaml", "description: Use for style.\nload: always\n")
    write(rule / "instructions.md", "Use tabs.\n")


def clone_of_a_set_up_project(world, layout):
    author_with_links(world.project, *LAYOUTS[layout])
    world.here("setup", "--tools", TOOLS, "--yes")
    world.here("enable", "style")
    world.sync()
    git(world.project, "add", "-A")
    git(world.project, "commit", "-qm", "Set up")
    git(world.base, "clone", "-q", "-c", "core.symlinks=false", world.project, "clone")
    return world.base / "clone"


@posix_only
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_teammates_sync_changes_nothing_and_the_check_passes(world, layout):
    clone = clone_of_a_set_up_project(world, layout)
    shutil.rmtree(world.root)
    world.run("sync", "--check", "--project", clone)
    world.run("sync", "--project", clone)
    assert git(clone, "status", "--porcelain") == ""


def stand_in_project(world, texts, links):
    """Made through the index alone, so that it needs no symbolic link."""
    git(world.project, "init", "-q")
    git(world.project, "config", "core.symlinks", "false")
    for path, text in (texts | links).items():
        write(world.project / path, text)
    git(world.project, "add", "-A")
    for path in links:
        blob = git(world.project, "hash-object", path).strip()
        git(world.project, "update-index", "--cacheinfo", f"120000,{blob},{path}")
    git(world.project, "commit", "-qm", "Start")


def test_a_block_goes_into_the_file_that_the_link_names(world):
    stand_in_project(world, *LAYOUTS["a main file"])
    world.pack(load="always")
    report = world.deliver("alpha", tools=["codex"])
    assert read(world.project / "AGENTS.md") == "CLAUDE.md"
    assert "First of alpha." in read(world.project / "CLAUDE.md")
    assert any("can't follow: AGENTS.md" in note["message"] for note in report["notes"])
    world.run("uninstall", "--yes")
    assert git(world.project, "status", "--porcelain", "--untracked-files=no") == ""


def test_a_stand_in_is_not_written_when_git_fails(world):
    stand_in_project(world, *LAYOUTS["a main file"])
    write(world.project / ".git/index", "damaged")
    world.pack(load="always")
    world.deliver("alpha", tools=["codex"])
    assert read(world.project / "AGENTS.md") == "CLAUDE.md"


def test_a_stand_in_that_leads_out_of_the_project_is_refused_as_a_link_is(world):
    outside = write(world.base / "outside/notes.md", "Mine.\n")
    stand_in_project(world, {}, {"AGENTS.md": "../outside/notes.md", ".agents": "../outside"})
    world.pack(load="always")
    world.deliver("alpha", tools=["codex"], code=1)
    assert files(outside.parent) == ["notes.md"]
    assert read(outside) == "Mine.\n"
    assert read(world.project / "AGENTS.md") == "../outside/notes.md"


@posix_only
@pytest.mark.parametrize("layout", ["a main file", "the skills folder", "one skill"])
def test_an_edit_gives_the_same_files_on_either_checkout(world, layout):
    clone = clone_of_a_set_up_project(world, layout)
    for folder in (world.project, clone):
        source = folder / next(iter(LAYOUTS[layout][0]))
        write(source, read(source).replace(".\n", ", really.\n", 1))
        write(folder / ".skills-manager/skills/style/instructions.md", "Use spaces.\n")
        world.run("sync", "--project", folder)
    assert git(clone, "status", "--porcelain") == git(world.project, "status", "--porcelain")
