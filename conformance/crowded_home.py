"""A home and a project with many skills, and every other kind of file that a conversation starts with."""

import json
import random
import time

from .machine import Machine, put
from .sessions import Sessions

_WORDS = "review deploy the database schema when a user asks for tests, migration or API docs. Use it before".split()  # noqa: SIM905
_CHINESE = "当用户需要审查代码、部署数据库或编写测试文档时使用。"


class Texts:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def words(self, count: int) -> str:
        return "Helps " + " ".join(self.random.choices(_WORDS, k=count))

    def description(self) -> str:
        if self.random.random() < 0.15:
            return _CHINESE * self.random.randint(1, 6)
        return self.words(self.random.choice((5, 15, 30, 45, 70, 120)))

    def name(self, number: int) -> str:
        return (
            "-".join(self.random.sample(("api", "deploy", "review", "schema", "migration"), 1 + number % 4))
            + f"-{number}"
        )

    def file(self, name: str, more: str = "", description: str = "") -> str:
        return f"---\nname: {name}\ndescription: {description or self.description()}\n{more}---\nDo it.\n"


def fill(machine: Machine, skills: int, *, project: bool) -> None:
    texts = Texts(skills)
    names = [texts.name(number) for number in range(skills)]
    put(machine.home, _skills(texts, names) | _odd_skills(texts) | _beside_skills(texts, "home", ".codex/AGENTS.md"))
    put(machine.home, {".claude/CLAUDE.md": f"{texts.words(200)}\n<!-- {texts.words(300)} -->\nSee @~/notes/1.md\n"})
    put(machine.home, {f"notes/{depth}.md": f"{texts.words(250)} @{depth + 1}.md\n" for depth in range(1, 7)})
    uses = {name: (texts.random.randint(1, 30), texts.random.randint(0, 60)) for name in names[::4]}
    usage = {
        name: {"usageCount": n, "lastUsedAt": (time.time() - days * 86400) * 1000} for name, (n, days) in uses.items()
    }
    put(machine.home, {".claude.json": json.dumps({"skillUsage": usage})})
    _install_plugins(machine, texts)
    if project:
        own = [names[0], *(f"team-{texts.name(number)}" for number in range(12))]
        put(machine.project, _skills(texts, own) | _beside_skills(texts, "team", "AGENTS.md"))
        put(machine.project, {"CLAUDE.md": f"@AGENTS.md\n{_CHINESE * 9}", "CLAUDE.local.md": texts.words(90)})


def _skills(texts: Texts, names: list[str]) -> dict[str, str]:
    files = {name: texts.file(name) for name in names}
    return {f"{top}/skills/{name}/SKILL.md": text for name, text in files.items() for top in (".claude", ".agents")}


def _odd_skills(texts: Texts) -> dict[str, str]:
    odd = {
        "folder": texts.file("another-name", "when_to_use: When asked.\n"),
        "wordy": texts.file("wordy", description=texts.words(400)),
        "colon": texts.file("colon", description="Use when: a test fails"),
        "typed": texts.file("typed", "disable-model-invocation: true\n"),
        "python": texts.file("python", "paths: ['*.py']\n"),
        "plain": f"# {texts.words(40)}\n\nDo it.\n",
        "simplify": texts.file("simplify"),
    }
    files = {f"{top}/skills/{name}/SKILL.md": text for name, text in odd.items() for top in (".claude", ".codex")}
    return files | {
        ".claude/skills/kit/.claude-plugin/plugin.json": '{"name": "local-kit"}',
        ".claude/skills/kit/skills/pack/SKILL.md": texts.file("pack"),
    }


def _beside_skills(texts: Texts, owner: str, agents_md: str) -> dict[str, str]:
    return {
        agents_md: texts.words(400),
        ".claude/commands/ship.md": texts.file("ship"),
        f".claude/commands/{owner}/push.md": texts.words(60),
        f".claude/commands/{owner}-typed.md": texts.file("typed", "disable-model-invocation: true\n"),
        ".claude/rules/style.md": texts.words(300),
        ".claude/rules/deep/empty.md": f"---\npaths: []\n---\n{texts.words(200)}",
        ".claude/rules/python.md": f"---\npaths: ['*.py']\n---\n{texts.words(900)}",
        f".claude/agents/{owner}.md": texts.file(owner, "tools: Read, Grep\n"),
    } | (
        {".codex/agents/aide.toml": f'name = "aide"\ndescription = "{texts.words(50)}"\ndeveloper_instructions = "Go."'}
        if owner == "home"
        else {}
    )


def _install_plugins(machine: Machine, texts: Texts) -> None:
    """With Claude Code's own commands. `forgotten` is then taken out of `enabledPlugins`."""
    entries = [{"name": "shared", "source": "./", "strict": False, "skills": ["./skills/named"]}]
    files = {f"skills/{name}/SKILL.md": texts.file(name) for name in ("named", "not-named")}
    for name in ("tools", "forgotten", "extras"):
        entries.append({"name": name, "source": f"./{name}"})
        files[f"{name}/skills/lint/SKILL.md"] = texts.file("lint-all")
        files[f"{name}/commands/git/check.md"] = texts.file("check")
        files[f"{name}/commands/undescribed.md"] = "Do it."
        files[f"{name}/agents/critic.md"] = texts.file("critic")
    entries.append({"name": "single", "source": "./single"})
    files["single/SKILL.md"] = texts.file("alone")
    files[".claude-plugin/marketplace.json"] = json.dumps({"name": "shop", "owner": {"name": "A"}, "plugins": entries})
    put(machine.home / "shop", files)
    sessions = Sessions(machine.offline, machine.home, machine.project)
    sessions.command("claude-code", "plugin", "marketplace", "add", str(machine.home / "shop"))
    for entry in entries:
        sessions.command("claude-code", "plugin", "install", f"{entry['name']}@shop")
    path = machine.home / ".claude/settings.json"
    settings = json.loads(path.read_text(encoding="utf-8"))
    del settings["enabledPlugins"]["forgotten@shop"]
    path.write_text(json.dumps(settings), encoding="utf-8")
