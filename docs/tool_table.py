"""Writes `tool-table.md` from `tools.yaml`: python docs/tool_table.py"""

from pathlib import Path

import yaml

from skills_manager.adapters.tools import TABLE

PAGE = Path(__file__).with_name("tool-table.md")
HEAD = """\
# The tools

Generated from `tools.yaml` by `docs/tool_table.py`. Each cell shows the tool's own place; [tools](tools.md) says how
sync chooses among the others that it reads. A blank cell is unknown or absent, and nothing is written there.
*Unverified* rows come from other managers' tables, not from the vendor.

| Id | Name | Project skills | User skills | Project rules | User rules | Manual packs as | Moved by |
|---|---|---|---|---|---|---|---|
"""
KINDS = ("subagents", "mcp", "pack_hooks")
KINDS_HEAD = """
## Subagents, MCP servers and hooks

✓ marks a place from which the tool's real command-line client loaded what we wrote, in the
[conformance suite](conformance.md). The others come from the vendor's docs. A tool that is not here gets none of these.

| Name | Project subagents | User subagents | Project servers | User servers | Project hooks | User hooks |
|---|---|---|---|---|---|---|
"""


def manual_form(tool):
    project = tool.get("project", {})
    if tool.get("loading", {}).get("manual"):
        return "A skill"
    return f"`{project['commands'][0]}`" if project.get("command_format") else ""


def kind_cell(tool, kind, level):
    if not (place := tool.get(level, {}).get(kind)):
        return ""
    path = place[0] if kind == "subagents" else place["path"]
    return f"`{path}`" + " ✓" * (kind in tool.get("confirmed", ()))


def kind_rows(tools):
    for tool in tools:
        cells = [kind_cell(tool, kind, level) for kind in KINDS for level in ("project", "user")]
        if any(cells):
            yield f"| {' | '.join([tool['name'], *cells])} |\n"


def page():
    tools, rows = dict(sorted(yaml.safe_load(TABLE.read_bytes()).items())), []
    for key, tool in tools.items():
        levels = [tool.get(level, {}) for level in ("project", "user")]
        skills = [places.get("skills", [])[:1] for places in levels]
        rules = [[rule["path"] for rule in places.get("rules", [])] for places in levels]
        cells = [", ".join(f"`{item}`" for item in items) for items in ([key], *skills, *rules, tool.get("env", {}))]
        cells.insert(-1, manual_form(tool))
        cells.insert(1, tool["name"] + ("" if tool.get("verified") else " (*unverified*)"))
        rows.append(f"| {' | '.join(cells)} |\n")
    return HEAD + "".join(rows) + KINDS_HEAD + "".join(kind_rows(tools.values()))


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
