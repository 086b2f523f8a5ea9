"""Packs with the features that clients are known to trip over."""

from pathlib import Path

import yaml

CONSTRAINT = "绝不提交密钥. Never commit a secret."
ALWAYS_TEXT = "Write the test first. 先写测试。"
NOT_ASCII = "代码审查"
SCOPED_GLOBS = ["**/*.py", "web/**/*.ts", "web/**/*.tsx"]
# The priorities keep these two in the budget beside the corpus.
_FIELDS = {
    "house-rules": {"description": "Use in every task.", "load": "always", "priority": 9},
    "typed-code": {"description": "Use in typed code.", "globs": ["**/*.py", "web/**/*.{ts,tsx}"], "priority": 9},
    "save-page": {"name": "保存网页", "description": "把网页保存为 Markdown。", "triggers": ["存档"]},
    "long-english": {"description": "Use when a description runs on and on. " * 40},
    "long-chinese": {"description": "当描述很长的时候使用。" * 120},
    # Under 1,024 code points, but over 1,024 of the UTF-16 units that JavaScript counts.
    "long-emoji": {"description": "Ship 🚀🎉🔥 " * 100},
    "emoji": {"name": "Release 🚀", "description": "🚀 Use when a release goes out 👩‍💻."},
    "dashes": {"description": "--- Use before --- and after ---"},
    "colon": {"description": 'Use when: a value has "quotes", it\'s #1, or a \\ in it: always'},
    "two-lines": {"description": "Use for the first line.\n---\nname: not-this-one"},
    "1024": {"description": "Use when an id looks like a number."},
}
# Skills as other people write them, with names that Copilot or Codex would refuse.
_FOREIGN_NAMES = {NOT_ASCII: NOT_ASCII, "long-name": "a-very-long-name-" * 5 + "indeed"}
COUNT = len(_FIELDS) + len(_FOREIGN_NAMES)


def write_pack(root: Path, pack_id: str, fields: dict, instructions: str, constraints: str = "") -> None:
    folder = root / "skills/custom" / pack_id
    folder.mkdir(parents=True)
    (folder / "skill.yaml").write_text(yaml.safe_dump(fields, allow_unicode=True), encoding="utf-8")
    (folder / "instructions.md").write_text(f"{instructions}\n", encoding="utf-8")
    if constraints:
        (folder / "constraints.md").write_text(f"{constraints}\n", encoding="utf-8")


def write_library(root: Path) -> None:
    for pack_id, fields in _FIELDS.items():
        if fields.get("load") == "always":
            write_pack(root, pack_id, fields, f"# Habits\n\n{ALWAYS_TEXT}", CONSTRAINT)
        else:
            write_pack(root, pack_id, fields, f"# Steps\n\nDo what {pack_id} is for.")


def write_foreign_skills(folder: Path) -> None:
    for folder_name, name in _FOREIGN_NAMES.items():
        (folder / folder_name).mkdir(parents=True)
        text = f"---\nname: {name}\ndescription: 审查代码时使用 ({folder_name})\n---\nReview the change.\n"
        (folder / folder_name / "SKILL.md").write_text(text, encoding="utf-8")
