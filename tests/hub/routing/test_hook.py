import json
import subprocess

import pytest

from skills_manager.adapters.documents import json_settings
from skills_manager.base.tokens import estimate
from skills_manager.sync.state import State
from world import SKM, files, read, tree, wait_for, write


def call(world, prompt, session="s1", *, command=(*SKM, "hook", "run"), raw=None, **more):
    request = {
        "session_id": session,
        "cwd": str(world.project),
        "hook_event_name": "UserPromptSubmit",
        "prompt": prompt,
    } | more
    done = subprocess.run(
        command, input=raw or json.dumps(request).encode(), capture_output=True, shell=isinstance(command, str)
    )
    assert done.returncode == 0
    if not done.stdout:
        return ""
    output = json.loads(done.stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == request["hook_event_name"]
    return output["additionalContext"]


@pytest.fixture
def folder(world):
    world.pack("off", triggers=["zap"])
    made = world.pack(triggers=["zap", "闪电"], load="routed", constraints="- Never.\n")
    world.enable("alpha")
    return made


def test_what_matches_is_injected_once_a_conversation(world, folder):
    assert call(world, "what time is it in Lima") == ""
    context = call(world, "please ZAP this")
    assert "First of alpha." in context and "- Never." in context and "First of off" not in context
    assert call(world, "zap again") == ""
    assert call(world, "用闪电", "s2") == context
    assert call(world, "zap", "s3", cwd=str(world.base)) == ""


def test_edits_and_toggles_count_at_once_with_no_sync(world, folder):
    call(world, "warm the index")
    call(world, "and settle it")
    write(folder / "instructions.md", "Edited.\n")
    assert "Edited." in call(world, "zap")
    world.pack("fresh", triggers=["boom"], group="core", load="listed")
    assert "First of fresh." in call(world, "boom")
    world.here("disable", "alpha")
    assert call(world, "zap", "s2") == ""


@pytest.mark.parametrize(("budget", "whole"), [(4000, 1), (100_000, 1), (400, 0)])
def test_a_reply_stays_within_the_budget_and_the_tools_cap(world, budget, whole):
    write(world.root / "config.yaml", f"token_budget: {{max_inject_tokens: {budget}}}\n")
    for name in ("one", "two", "three"):
        world.pack(name, "word " * 1200, triggers=["zap"], constraints="- Never.\n")
    world.enable()
    context = call(world, "zap")
    assert estimate(context) <= budget and len(context) <= 10_000
    assert (context.count("word " * 1200), context.count("- Never.")) == (whole, 3)
    assert estimate(world.here("prompt", "zap").stdout) <= budget


def test_it_never_fails_a_prompt(world, folder):
    for raw in (b"not json", b"[]", b'{"prompt": 5}', b"\xff"):
        assert call(world, "", raw=raw) == ""
    assert call(world, "zap", command=[*SKM, "hook", "run", "--no-such-flag"])
    for cache in world.home.rglob("routing-*.db"):
        cache.write_bytes(b"junk" * 2000)
    write(world.pack("broken") / "skill.yaml", "[")
    assert call(world, "zap", "s2")
    write(world.root / "config.yaml", "[")
    assert call(world, "zap", "s3") == ""


def test_a_running_sync_delays_no_prompt(world, folder):
    for session in ("s1", "s2"):
        call(world, "zap", session)
    with State.locked(str(world.root / "state"), create=False):
        assert call(world, "zap", "s3")


@pytest.mark.parametrize(
    ("tool", "file"),
    [("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json"), ("gemini-cli", ".gemini/settings.json")],
)
@pytest.mark.parametrize(
    "text",
    [
        None,
        "{}",
        '\ufeff{\r\n\t// mine\r\n\t"a": 1.10, /* x */\r\n\t"hooks": {"Stop": [], "UserPromptSubmit": [{"hooks": [{"command": "mine"}]}]}\r\n}\r\n',
    ],
)
def test_install_and_uninstall_disturb_nothing(world, folder, tool, file, text):
    (world.home / file).parent.mkdir()
    if text:
        write(world.home / file, text)
    before = tree((world.home / file).parent)
    for _ in range(2):
        world.run("hook", "install", tool)
    event = "BeforeAgent" if tool == "gemini-cli" else "UserPromptSubmit"
    (ours,) = [
        hook
        for group in json_settings.load(read(world.home / file), "")["hooks"][event]
        for hook in group["hooks"]
        if hook["command"] != "mine"
    ]
    assert "alpha" in call(world, "zap", command=ours["command"], hook_event_name=event)
    world.run("hook", "uninstall", tool)
    assert tree((world.home / file).parent) == before


def test_settings_that_are_not_json_are_left_alone(world):
    settings = write(world.home / ".claude/settings.json", '{\n"a": oops}')
    assert "settings.json:2" in world.run("hook", "install", code=1).stderr and read(settings) == '{\n"a": oops}'


def test_a_projects_committable_settings_get_no_machine_path(world):
    world.here("hook", "install", "codex")
    assert '"skm hook run --tool codex"' in read(world.project / ".codex/hooks.json")


@pytest.mark.parametrize("phrase", ["Stop all skills.", "停止所有技能", "禁用额外能力！"])
def test_a_stop_phrase_alone_is_the_emergency_stop(world, folder, phrase):
    world.pack("beta")
    world.deliver("beta")
    assert call(world, f"what does '{phrase}' do?") == "" and not (world.root / "_disabled.flag").exists()
    assert "stopped" in call(world, phrase)
    assert call(world, "zap", "s2") == ""
    wait_for(lambda: world.json("log", "-n", 1)[0]["action"] == "stop")
    assert files(world.project) == []
