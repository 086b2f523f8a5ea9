import contextlib
import json
import shutil
import sqlite3
import time
import tracemalloc

import pytest

from skills_manager.health import log_lines, usage
from skills_manager.hub.routing import prompt_hook
from tool_homes import DAY, call, claude_log, claude_skill, line, plugin, skill
from world import tree, write


@pytest.fixture(autouse=True)
def installed(world):
    claude_skill(world, "alpha")
    claude_skill(world, "beta")


def uses(world, *arguments):
    return {one["name"]: one["uses"] for one in world.json("health", "usage", *arguments)["skills"]}


def typed(name):
    return f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>\n<command-args>private words</command-args>"


def append(path, text):
    with open(path, "ab") as file:
        file.write(text.encode())


def test_with_no_logs_use_is_unknown(world):
    found = world.json("health", "usage")
    assert (found["period"], found["never_used_share"], uses(world)) == (None, None, {"alpha": None, "beta": None})
    assert "never" not in world.run("health", "usage").stdout and not world.root.exists()


def test_calls_by_the_model_the_user_and_subagents_count(world):
    claude_log(
        world,
        line("user", "hello", 1),
        call("alpha", 1, 2),
        line("user", typed("alpha"), 3, uuid="a"),
        line("user", typed("alpha"), 3, uuid="b", isMeta=True),
        line("user", [{"type": "text", "text": typed("alpha")}], 4, uuid="c"),
        line("user", typed("clear"), 4),
        line("assistant", "bye", 9),
    )
    claude_log(world, call("alpha", 2, 5), name="one/subagents/agent-1")
    found = world.json("health", "usage")
    assert [(one["name"], one["uses"], one["last_used"][:10]) for one in found["skills"]] == [
        ("alpha", 4, "2026-03-05"),
        ("beta", 0, ""),
    ]
    assert (found["period"], found["never_used_share"]) == (["2026-03-01T10:00:00Z", "2026-03-09T10:00:00Z"], 0.5)


def test_talk_of_a_call_is_no_call(world):
    result = [{"type": "tool_result", "content": call("alpha", 1) + typed("alpha")}]
    claude_log(
        world, line("user", result), line("user", f"What is {typed('alpha')}?"), line("assistant", typed("alpha"))
    )
    assert uses(world)["alpha"] == 0


def test_a_plugins_skill_is_kept_apart_from_its_namesake(world):
    root = plugin(world, "kit")
    skill(root, "alpha")
    skill(root, "lint")
    claude_log(world, call("kit:alpha", 1), call("alpha", 2), call("alpha", 3), call("lint", 4))
    assert uses(world) == {"alpha": 2, "kit:alpha": 1, "kit:lint": 1, "beta": 0}


def test_codex_uses_count_once_however_the_file_is_read(world):
    def item(day, **payload):
        return json.dumps({"timestamp": DAY(day), "type": "response_item", "payload": payload}) + "\n"

    def shell(mark, command):
        return item(
            2,
            type="function_call",
            name="shell",
            call_id=mark,
            arguments=json.dumps({"command": ["bash", "-lc", command]}),
        )

    for name in ("named", "read", "edited"):
        skill(world.home / ".agents/skills", name)
    lines = [
        item(
            1,
            type="message",
            role="developer",
            content=[{"text": "- edited: (file: /h/.agents/skills/edited/SKILL.md)"}],
        ),
        item(1, type="message", role="user", content=[{"text": "<skill>\n<name>named</name>\n<path>x</path>"}]),
        shell("a", "cat .agents/skills/named/SKILL.md"),
        shell("b", "sed -n '1,200p' .agents/skills/read/SKILL.md"),
        shell("c", "sed -n '200,400p' .agents/skills/read/SKILL.md"),
        shell("d", "cat draft > .agents/skills/edited/SKILL.md; git add .agents/skills/edited/SKILL.md"),
    ]
    for name in ("first", "resumed"):
        write(world.home / f".codex/sessions/2026/03/01/rollout-{name}.jsonl", "".join(lines))
    assert uses(world) == {"named": 1, "read": 1, "edited": 0, "alpha": None, "beta": None}


def test_the_prompt_hook_counts(world):
    world.pack("routed", load="routed", triggers=["frobnicate"])
    world.deliver(tools=["claude-code"])
    assert uses(world, "--project", world.project)["routed"] is None
    assert prompt_hook.answer("please frobnicate this", str(world.project), "claude-code", "one")
    assert world.json("health", "usage", "--project", world.project)["skills"][0]["sources"] == {"hook": 1}


def test_a_pointer_is_no_use_and_a_read_is_one(world):
    folder = world.pack("routed", load="routed", description="Use for a postgres schema migration rollback.")
    world.deliver(tools=["claude-code"])
    claude_log(world, line("user", "hello"))
    reply = prompt_hook.answer("write a postgres schema migration rollback", str(world.project), "claude-code", "one")
    copy = reply.splitlines()[-1].strip()
    assert uses(world, "--project", world.project)["routed"] == 0

    def used(mark, tool, **given):
        return line("assistant", [{"type": "tool_use", "id": mark, "name": tool, "input": given}])

    claude_log(world, used("a", "Read", file_path=copy), used("b", "Read", file_path=copy))
    claude_log(world, used("c", "Bash", command=f"cat {folder}/instructions.md"), name="two")
    claude_log(world, used("d", "Write", file_path=copy), name="three")
    gemini = {"type": "gemini", "toolCalls": [{"id": "e", "name": "read_file", "args": {"file_path": copy}}]}
    write(world.home / ".gemini/tmp/project/chats/session.jsonl", json.dumps(gemini) + "\n")
    shell = {"name": "exec_command", "call_id": "f", "arguments": json.dumps({"cmd": f"cat {copy}"})}
    write(world.home / ".codex/sessions/one.jsonl", json.dumps({"type": "response_item", "payload": shell}) + "\n")
    found = world.json("health", "usage", "--project", world.project)["skills"][0]
    assert found["sources"] == {"claude-code": 2, "codex": 1, "gemini-cli": 1}


def test_half_a_line_counts_once_it_is_whole(world):
    second = call("alpha", 2)
    log = claude_log(world, call("alpha", 1), second[:-30])
    assert uses(world)["alpha"] == 1
    for rest in (second[-30:-1], "\n"):
        append(log, rest)
        assert uses(world)["alpha"] == 2


def test_rewritten_resumed_and_deleted_logs_change_no_count(world):
    calls = [call("alpha", 1), line("user", typed("alpha"), uuid="a")]
    claude_log(world, line("user", "padding " * 20), *calls)
    assert uses(world)["alpha"] == 2
    claude_log(world, call("beta", 2), *calls, line("user", "padding " * 99))
    claude_log(world, call("alpha", 1, sessionId="other"), calls[1], name="resumed")
    assert uses(world) == {"alpha": 2, "beta": 1}
    shutil.rmtree(world.home / ".claude/projects")
    assert uses(world) == {"alpha": 2, "beta": 1}


def test_only_what_is_new_is_read(world, monkeypatch):
    log = claude_log(world, call("alpha", 1))
    time.sleep(0.05)
    uses(world)
    starts, lines = [], log_lines.lines
    monkeypatch.setattr(log_lines, "lines", lambda file: starts.append(file.tell()) or lines(file))
    uses(world)
    append(log, call("beta", 2))
    assert (uses(world), starts) == ({"alpha": 1, "beta": 1}, [len(call("alpha", 1))])


def test_lines_of_any_shape_do_no_harm(world):
    odd = [
        '"Skill"',
        '["Skill"]',
        '{"type":"assistant","message":"Skill"}',
        "[" * 9000 + '"Skill"',
        '{"timestamp":7,"type":"assistant","message":{"content":["Skill",{"type":"tool_use","name":"Skill","input":{"skill":[]}}]}}',
    ]
    log = claude_log(world, *(f"{text}\n" for text in odd), call("alpha", 1, timestamp="9999-12-31T23:59:59-23:00"))
    write(log, b"\xff\0command-name\n" + log.read_bytes())
    assert uses(world) == {"alpha": 1, "beta": 0}


@pytest.mark.parametrize("shift", range(7))
def test_a_huge_line_counts_and_takes_little_memory(world, shift):
    claude_log(world, call("alpha", 1, args="x" * shift + '中"\\\n' * 1_200_000 + "x" * shift), call("beta", 2))
    tracemalloc.start()
    found = usage.gather(str(world.root / "state"), {"claude-code": str(world.home / ".claude")})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(found.tallies) == {"alpha", "beta"} and peak < 6 << 20


def test_no_prompt_text_or_project_name_is_stored(world):
    claude_log(
        world,
        line("user", "private words"),
        call("alpha", 1, args="private words"),
        line("user", typed("beta")),
        name="private",
    )
    world.run("health")
    assert uses(world) == {"alpha": 1, "beta": 1}
    ours = [content for name, (content, *_) in tree(world.home).items() if content and not name.startswith(".claude/")]
    assert not any(
        b"private words" in data for data in [*ours, *(path.read_bytes() for path in world.root.rglob("*.*"))]
    )
    assert b"private" not in (world.root / "state/usage.db").read_bytes()


def test_a_damaged_record_is_rebuilt_and_a_newer_one_left_alone(world):
    claude_log(world, call("alpha", 1))
    record = write(world.root / "state/usage.db", b"garbage" * 999)
    assert uses(world)["alpha"] == 1
    with contextlib.closing(sqlite3.connect(record)) as db:
        db.execute("PRAGMA user_version = 99")
    before = record.read_bytes()
    assert "newer Skills Manager" in world.json("health")["notes"][0] and record.read_bytes() == before
