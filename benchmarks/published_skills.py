"""Skills like published ones, made from the texts in `../shared/corpus`: on average 30 KB and 3 files a skill."""

import random
import re
import sys
import sysconfig
from pathlib import Path

from workload import put

CORPUS = Path(__file__).resolve().parents[2] / "shared/corpus"


def _texts(paths):
    return [path.read_text(encoding="utf-8", errors="replace") for path in sorted(paths)]


def write_skills(folder, count, prefix="skill"):
    """No two files are the same, so that no cache of contents flatters the result.

    One skill in 250 has 200 attachments, and the others up to four. The corpus has no scripts, so every fourth
    attachment is the start of a module of Python's own library.
    """
    skills = [text for text in _texts(CORPUS.rglob("SKILL.md")) if re.search(r"(?m)^name:", text)]
    if not skills:
        sys.exit(f"There are no skills in {CORPUS}.")
    pages = [text for text in _texts(CORPUS.rglob("*.md")) if len(text) > 3000]
    scripts = [text[:10_000] for text in _texts(Path(sysconfig.get_path("stdlib"), "email").glob("*.py"))]
    for number in range(count):
        draw, name = random.Random(number), f"{prefix}-{number:05}"
        text = re.sub(r"(?m)^name:.*", f"name: {name}", skills[number % len(skills)], count=1)
        put(folder / name / "SKILL.md", f"{text}\nThis is {name}.\n")
        for part in range(200 if number % 250 == 50 else draw.choice((0, 0, 0, 1, 1, 2, 2, 4))):
            mark = f"# Part {part} of {name}\n"
            if draw.random() < 0.25:
                put(folder / name / f"scripts/part_{part}.py", mark + draw.choice(scripts))
            else:
                put(folder / name / f"references/part-{part}.md", mark + draw.choice(pages))
