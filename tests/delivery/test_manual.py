"""Skills and commands go out as they came in: lean, under their typed names, and manual where they were."""

import shutil
import tomllib

import pytest
import yaml

from world import FIVE, change, files, read, split_skill, write

FLAGGED = "---\nname: release\ndescription: Cuts a release.\ndisable-model-invocation: true\n---\nRelease $ARGUMENTS.\n"
COMMAND_TOOLS = ("claude-code", "codex", "gemini-cli", "opencode", "cline")


def bring(world, sources):
    """Imports these files, and returns the ids of the library's packs with their `load`."""
    for path, text in sources.items():
        write(world.base / "from" / path, text)
    world.run("import", world.base / "from")
    return {pack["id"]: pack["load"] for pack in world.json("list")}


def notes(report):
    return [note["message"] for note in report["notes"]]


def test_a_skill_gets_no_command_block_and_a_written_pack_does(world):
    bring(world, {"pdf/SKILL.md": "---\nname: pdf\ndescription: Reads PDFs.\n---\nRead it.\n"})
    write(world.skills / "custom/dropped/SKILL.md", "---\ndescription: Dropped in.\n---\nText.\n")
    world.pack("written")
    world.deliver()
    rules = [name for name in files(world.project) if "/skills/" not in name]
    assert rules == [
        ".clinerules/written.md",
        ".cursorrules",
        ".github/instructions/written.instructions.md",
        "AGENTS.md",
    ]
    assert "pdf" not in read(world.project / "AGENTS.md")
    assert "dropped" not in read(world.project / "AGENTS.md")


def test_what_only_the_user_starts_is_read_as_manual(world):
    assert bring(
        world,
        {
            "flag/SKILL.md": FLAGGED.replace("release", "flag"),
            "policy/SKILL.md": "---\nname: policy\ndescription: D.\n---\nPolicy.\n",
            "policy/agents/openai.yaml": "\ufeffpolicy:\r\n  allow_implicit_invocation: False\r\n",
            ".claude/commands/open.md": "Open to the model.\n",
            ".claude/rules/empty.md": "---\npaths: []\n---\nAlways in Claude Code.\n",
            ".clinerules/off.md": "---\npaths: []\n---\nOff in Cline.\n",
            ".clinerules/star.md": '---\nglobs: ["*"]\n---\nAlways in Cline.\n',
            ".clinerules/workflows/flow.md": "A workflow.\n",
            ".cline/workflows/flow2.md": "Another workflow.\n",
            ".cursor/rules/hand.mdc": "---\nalwaysApply: false\n---\nBy hand.\n",
            ".cursor/rules/asked.mdc": "---\ndescription: When asked.\n---\nOn request.\n",
            ".gemini/commands/git/ship.toml": '\ufeffprompt = """\r\nShip {{args}}.\r\n"""\r\n',
            ".github/prompts/ask.prompt.md": "---\nagent: agent\n---\nA prompt file.\n",
            ".kiro/steering/steer.md": "---\ninclusion: manual\n---\nSteer.\n",
            ".opencode/commands/oc.md": "OpenCode's.\n",
            ".windsurf/rules/wind.md": "---\ntrigger: manual\n---\nWind.\n",
            ".windsurf/workflows/surf.md": "Surf.\n",
        },
    ) == {"open": None, "asked": None, "empty": "always", "star": "always"} | dict.fromkeys(
        ("flag", "policy", "off", "flow", "flow2", "hand", "git-ship", "ask", "steer", "oc", "wind", "surf"), "manual"
    )
    assert "globs" not in read(world.skills / "custom/star/skill.yaml")


def test_each_tool_gets_its_own_form_and_no_folder_is_where_the_mark_is_ignored(world):
    bring(world, {"release/SKILL.md": FLAGGED})
    report = world.deliver(tools=(*FIVE, "gemini-cli", "opencode", "aider"))
    assert files(world.project) == [
        ".claude/commands/release.md",
        ".cline/workflows/release.md",
        ".codex/skills/release/SKILL.md",
        ".codex/skills/release/agents/openai.yaml",
        ".gemini/commands/release.toml",
        ".github/skills/release/SKILL.md",
        ".opencode/commands/release.md",
    ]
    assert split_skill(world.project / ".claude/commands/release.md")[0]["disable-model-invocation"] is True
    policy = yaml.safe_load(read(world.project / ".codex/skills/release/agents/openai.yaml"))
    assert policy == {"policy": {"allow_implicit_invocation": False}}
    toml = tomllib.loads(read(world.project / ".gemini/commands/release.toml"))
    assert toml == {"description": "Cuts a release.", "prompt": "Release {{args}}.\n"}
    assert sum("Aider has no way" in note for note in notes(report)) == 1
    world.assert_settled()


def test_a_folder_that_has_to_lie_where_the_mark_is_ignored_is_named(world):
    world.pack("alpha", load="manual")
    world.pack("beta", load="manual")
    (note,) = notes(world.deliver(tools=("codex", "warp")))
    assert note.startswith("Warp may start these manual packs by itself")
    assert note.endswith("alpha, beta.")


def test_codex_policy_joins_the_packs_own_file(world):
    world.pack(load="manual", extra={"agents/openai.yaml": "# mine\ninterface:\n  display_name: A\n"})
    world.deliver(tools=("codex",))
    delivered = read(world.project / ".agents/skills/alpha/agents/openai.yaml")
    assert delivered == "# mine\ninterface:\n  display_name: A\npolicy:\n  allow_implicit_invocation: false\n"


def test_arguments_are_translated_and_the_rest_is_named(world):
    text = "Fix $0 for $ARGUMENTS, at $5.\nSee @src/app.py and @types/node.\n- !`git status`\n- !`git show $0`\n"
    world.pack(instructions=text, load="manual", frontmatter={"model": "sonnet"})
    report = world.deliver(tools=COMMAND_TOOLS)
    assert tomllib.loads(read(world.project / ".gemini/commands/alpha.toml"))["prompt"] == (
        "Fix $0 for {{args}}, at $5.\nSee @{src/app.py} and @types/node.\n- !{git status}\n- !`git show $0`\n"
    )
    keys, body = split_skill(world.project / ".opencode/commands/alpha.md")
    assert (list(keys), body) == (["description"], text.replace("$0", "$1"))
    assert split_skill(world.project / ".claude/commands/alpha.md")[1] == text
    assert "Cline / Gemini CLI has nothing that works like $0, !`…`, used in: alpha." in notes(report)
    assert not any(note.startswith("Claude Code") for note in notes(report))


@pytest.mark.parametrize(
    "prompt", ["Do {{args}} with @{docs/a.md}.\n!{git diff | awk '{print}'}\n", "!{\nls\npwd\n}\nC:\\x ''' \"\"\"\n"]
)
def test_a_gemini_command_goes_back_as_it_came(world, prompt):
    escaped = prompt.replace("\\", "\\\\").replace('"', '\\"')
    bring(world, {".gemini/commands/git/do.toml": f'description = "D."\nprompt = """\n{escaped}"""\n'})
    world.deliver(tools=("gemini-cli",))
    assert tomllib.loads(read(world.project / ".gemini/commands/git/do.toml")) == {
        "description": "D.",
        "prompt": prompt,
    }


def test_one_tools_keys_reach_that_tool_alone(world):
    bring(world, {".opencode/commands/plan.md": "---\ndescription: D.\nagent: build\nmodel: a/b\n---\nPlan $1.\n"})
    report = world.deliver(tools=("claude-code", "opencode"))
    own = {"description": "D.", "agent": "build", "model": "a/b"}
    assert split_skill(world.project / ".opencode/commands/plan.md") == (own, "Plan $1.\n")
    flagged = {"description": "D.", "disable-model-invocation": True}
    assert split_skill(world.project / ".claude/commands/plan.md") == (flagged, "Plan $0.\n")
    assert notes(report) == ["Claude Code has nothing that works like agent:, model:, used in: plan."]


def test_a_commands_files_lie_where_no_tool_lists_them(world):
    world.pack(instructions="Run ${CLAUDE_SKILL_DIR}/go.txt\n", load="manual", extra={"go.txt": "x"})
    world.deliver(tools=("gemini-cli",))
    assert read(world.project / ".agents/command-files/alpha/go.txt") == "x"
    assert "Run .agents/command-files/alpha/go.txt" in read(world.project / ".gemini/commands/alpha.toml")


TYPED = {
    ".claude/commands/backend/new.md": "New endpoint.\n",
    ".claude/commands/frontend/new.md": "New page.\n",
    ".claude/commands/fix_issue.md": "Fix it.\n",
    ".gemini/commands/git/Ship_it.toml": 'prompt = "Ship."\n',
    "pdf_tools/SKILL.md": "---\nname: pdf-processing\ndescription: PDFs.\n---\nText.\n",
}


def test_typed_names_stay(world):
    assert list(bring(world, TYPED)) == ["backend-new", "fix-issue", "frontend-new", "git-ship-it", "pdf-processing"]
    assert "format: 2" in read(world.skills / "custom/backend-new/skill.yaml")
    world.deliver(tools=("claude-code",))
    assert files(world.project) == [
        ".claude/commands/backend/new.md",
        ".claude/commands/frontend/new.md",
        ".claude/commands/git/Ship_it.md",
        ".claude/skills/fix_issue/SKILL.md",
        ".claude/skills/pdf_tools/SKILL.md",
    ]
    assert split_skill(world.skill("pdf_tools"))[0]["name"] == "pdf-processing"
    assert "disable-model-invocation" not in read(world.project / ".claude/commands/backend/new.md")
    assert any("Cursor may refuse" in note for note in notes(world.deliver(tools=("cursor",))))


@pytest.mark.parametrize("typed", ["../x", "a/b", "a\\b", "a:..", "C:", ".git", "nul", "a::b"])
def test_a_typed_name_cannot_leave_its_folder(world, typed):
    world.pack(typed=typed)
    assert "can't be a typed name" in world.run("lint", code=1).output


def test_the_first_pack_keeps_a_typed_name(world):
    world.pack("a-release", typed="Release")
    world.pack("release")
    (note,) = world.deliver(tools=("claude-code", "codex"))["notes"]
    assert "so this one is `/a-release`" in note["message"]
    assert "First of release" in read(world.skill("release"))
    assert "First of a-release" in read(world.skill("a-release"))
    world.here("disable", "release")
    world.sync()
    assert "First of a-release" in read(world.skill("Release"))
    world.assert_settled()


def test_without_a_ledger_they_are_found_by_their_headers(world):
    bring(world, TYPED)
    world.deliver(tools=COMMAND_TOOLS)
    shutil.copytree(world.skill("fix_issue").parent, world.project / ".claude/skills/my_copy")
    shutil.rmtree(world.root / "state")
    world.here("sync", "--check")
    world.here("disable", "--all")
    world.sync()
    assert files(world.project) == [".claude/skills/my_copy/SKILL.md"]


@pytest.mark.parametrize(
    ("path", "written", "edited", "in_pack"),
    [
        (".gemini/commands/git/do.toml", "Last.", "Last, {{args}}.", "Last, $ARGUMENTS."),
        (".opencode/commands/git/do.md", "Last.", "Last, $2.", "Last, $1."),
        (".cline/workflows/git-do.md", "Last.", "Later.", "Later."),
        (".claude/commands/git/do.md", "Last.", "Later.", "Later."),
        (".codex/skills/git-do/SKILL.md", "Last.", "Later.", "Later."),
    ],
)
def test_an_edit_of_any_form_is_adopted(world, path, written, edited, in_pack):
    text = "First $0 of $ARGUMENTS[4], \\$1.\n\nLast.\n"
    pack = world.pack(instructions=text, load="manual", typed="git:do", constraints="Never.\n", extra={"a.txt": "a"})
    world.deliver(tools=COMMAND_TOOLS)
    change(world.project / path, written, edited)
    change(world.project / path, "is needed", "is wanted")
    world.resolve(path, "adopt")
    assert read(pack / "instructions.md") == text.replace("Last.", in_pack)
    values = yaml.safe_load(read(pack / "skill.yaml"))
    assert values == {
        "description": "Use when alpha is wanted. Produces a result.",
        "load": "manual",
        "typed": "git:do",
    }
    world.sync()
    world.assert_settled()


@pytest.mark.parametrize("command", [["stop"], ["uninstall", "--yes"]])
def test_the_stop_and_uninstall_find_them_without_a_ledger(world, command):
    bring(world, TYPED)
    world.deliver(tools=COMMAND_TOOLS)
    (world.root / "state/ledger.db").unlink()
    world.run(*command)
    assert files(world.project) == []


def test_our_output_under_a_typed_name_is_not_imported(world):
    bring(world, TYPED)
    world.deliver(tools=COMMAND_TOOLS)
    assert world.json("import", "--project", world.project)["imported"] == []


def test_a_clone_without_the_packs_checks_commands_against_the_lock(world):
    bring(world, TYPED | {"release/SKILL.md": FLAGGED})
    world.deliver(tools=COMMAND_TOOLS)
    shutil.rmtree(world.root)
    world.here("sync", "--check")
    change(world.project / ".gemini/commands/git/Ship_it.toml", "Ship.", "Sink.")
    assert "was edited" in world.here("sync", "--check", code=1).output


def test_an_added_skill_keeps_its_folder_and_its_name(world):
    write(world.base / "source/skills/pdf_tools/SKILL.md", TYPED["pdf_tools/SKILL.md"])
    world.run("add", world.base / "source", "--all")
    world.deliver(tools=("claude-code", "codex"))
    assert files(world.project) == [".agents/skills/pdf_tools/SKILL.md", ".claude/skills/pdf_tools/SKILL.md"]
    assert split_skill(world.skill("pdf_tools"))[0]["name"] == "pdf-processing"


def test_an_archive_does_not_name_its_skill(world):
    write(world.base / "from/SKILL.md", TYPED["pdf_tools/SKILL.md"])
    world.run("import", shutil.make_archive(world.base / "download-v2", "zip", world.base / "from"))
    world.deliver(tools=("claude-code",))
    assert files(world.project) == [".claude/skills/pdf-processing/SKILL.md"]


def test_a_typed_name_outlasts_a_rename_and_an_export_but_is_not_duplicated(world):
    world.pack(typed="fix_issue", load="manual")
    world.run("rename", "alpha", "beta")
    world.run("duplicate", "beta", "gamma")
    world.run("export", "--to", world.base / "out")
    assert files(world.base / "out") == [
        f"{name}/{file}" for name in ("fix_issue", "gamma") for file in ("SKILL.md", "agents/openai.yaml")
    ]


def test_load_switches_the_mark_on_and_off(world):
    bring(world, {"release/SKILL.md": FLAGGED})
    one_file = write(world.skills / "custom/own/SKILL.md", "---\ndescription: D.\n---\nText.\n")
    world.run("load", "manual", "own")
    assert split_skill(one_file)[0] == {"description": "D.", "disable-model-invocation": True}
    world.run("load", "listed", "own", "release")
    assert {pack["load"] for pack in world.json("list")} == {"listed"}
    world.pack("codex", extra={"agents/openai.yaml": "policy: {allow_implicit_invocation: false}"})
    assert "makes the pack manual" in world.run("load", "routed", "codex", code=2).output


def test_a_manual_pack_is_never_routed_and_costs_no_listing(world):
    world.pack("deploy", load="manual", triggers=["deploy"])
    world.pack("notes", triggers=["deploy"], tools=["aider"])
    report = world.deliver()
    assert set(world.status()["listing"].values()) == set(report["tokens"].values()) == {0}
    prompt = world.here("prompt", "do not deploy yet").stdout
    assert "First of notes" in prompt
    assert "First of deploy" not in prompt


def test_gemini_gets_at_words_as_text_and_an_edit_goes_back_without_the_backticks(world):
    text = "Install @types/node, mail a@b.org.\n\nRun `bun -F @scope/cli`.\n\nLast.\n"
    pack = world.pack(instructions=text, load="always")
    world.deliver(tools=("gemini-cli", "codex"))
    assert text in read(world.project / "AGENTS.md")
    assert text.replace("@types/node", "`@types/node`") in read(world.project / "GEMINI.md")
    change(world.project / "GEMINI.md", "Last.", "Later.")
    world.resolve("GEMINI.md", "adopt")
    assert read(pack / "instructions.md") == text.replace("Last.", "Later.")


def test_an_always_pack_that_steps_down_is_a_problem(world):
    world.pack(instructions="Many words here. " * 3000, load="always")
    (problem,) = world.deliver(code=1)["problems"]
    assert problem["pack"] == "alpha"
    assert "alpha/SKILL.md" in read(world.project / "AGENTS.md")


def test_a_projects_command_with_shell_lines_reaches_a_further_tool_only_once_approved(world):
    world.here("setup", "--tools", "claude-code,gemini-cli", "--yes")
    write(world.project / ".claude/commands/state.md", "Now: !`git status`\n")
    assert "runs shell commands" in world.sync(code=1)["problems"][0]["message"]
    world.here("approve", "state")
    world.sync()
    assert "!{git status}" in read(world.project / ".gemini/commands/state.toml")
