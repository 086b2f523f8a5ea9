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


def manual_form(tool):
    project = tool.get("project", {})
    if tool.get("loading", {}).get("manual"):
        return "A skill"
    return f"`{project['commands'][0]}`" if project.get("command_format") else ""


def page():
    rows = []
    for key, tool in sorted(yaml.safe_load(TABLE.read_bytes()).items()):
        levels = [tool.get(level, {}) for level in ("project", "user")]
        skills = [places.get("skills", [])[:1] for places in levels]
        rules = [[rule["path"] for rule in places.get("rules", [])] for places in levels]
        cells = [", ".join(f"`{item}`" for item in items) for items in ([key], *skills, *rules, tool.get("env", {}))]
        cells.insert(-1, manual_form(tool))
        cells.insert(1, tool["name"] + ("" if tool.get("verified") else " (*unverified*)"))
        rows.append(f"| {' | '.join(cells)} |\n")
    return HEAD + "".join(rows)


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
