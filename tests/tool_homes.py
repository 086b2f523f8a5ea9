"""Skills, plugins and logs as the tools leave them in a home folder."""

import json

from world import read, write

DAY = "2026-03-{:02}T10:00:00.000Z".format


def skill(root, name, description=None, *, header="", body=None, extra=None):
    description = description or f"Use when {name} is needed."
    text = f"---\nname: {name}\ndescription: {description}\n{header}---\n{body or f'Steps of {name}.'}\n"
    for path, content in {"SKILL.md": text, **(extra or {})}.items():
        write(root / name / path, content)
    return root / name


def claude_skill(world, name, *arguments, **options):
    return skill(world.home / ".claude/skills", name, *arguments, **options)


def settings(folder, file="settings.json", **values):
    """Replaces the file. Plugins that it had switched on stay on, unless `values` says otherwise."""
    path = folder / ".claude" / file
    if before := json.loads(read(path)).get("enabledPlugins") if path.exists() else None:
        values["enabledPlugins"] = before | values.get("enabledPlugins", {})
    write(path, json.dumps(values))


def plugin(world, name, version="1.0.0", **install):
    """Records it as installed and switched on, and returns its skills folder."""
    root = world.home / ".claude/plugins"
    folder, record = root / "cache/market" / name / version, root / "installed_plugins.json"
    plugins = json.loads(read(record))["plugins"] if record.exists() else {}
    plugins[f"{name}@market"] = [{"scope": "user", "installPath": str(folder), "version": version} | install]
    write(record, json.dumps({"version": 2, "plugins": plugins}))
    path = world.home / ".claude/settings.json"
    values = json.loads(read(path)) if path.exists() else {}
    settings(world.home, **values | {"enabledPlugins": {f"{name}@market": True}})
    return folder / "skills"


def line(kind, content, day=1, **more):
    return json.dumps({"type": kind, "timestamp": DAY(day), "message": {"content": content}, **more}) + "\n"


def call(name, mark, day=1, args="", **more):
    use = {"type": "tool_use", "id": f"toolu_{mark}", "name": "Skill", "input": {"skill": name, "args": args}}
    return line("assistant", [use], day, **more)


def claude_log(world, *lines, name="one"):
    return write(world.home / f".claude/projects/-work/{name}.jsonl", "".join(lines))


def rows(world, *arguments):
    return {row["name"]: row for row in world.json("health", *arguments)["rows"]}
