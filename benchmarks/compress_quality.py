"""What `skm compress --all` saves on published skills, and what it costs `skm match`. Exits 1 on a miss.

python benchmarks/compress_quality.py [--data FOLDER] [--model [NAME]]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from routing_quality import Library, lines, slug

MOST_LOST = 3
LIMIT = 250


def shares(library, tasks):
    """How often the right pack is first, among the first three, and among the up to five that are offered."""
    offered = [100 * (slug(task["skill"]) in ids) for task, ids in zip(tasks, library.match(tasks), strict=True)]
    columns = [*library.among_the_first(tasks, (1, 3)), offered]
    return [sum(column) / len(column) for column in columns]


def measure(title, library, tasks, model, *, binding):
    library.use(model)
    before = shares(library, tasks)
    result = json.loads(library.skm("compress", "--all", "--yes", "--json", "--user"))
    after = shares(library, tasks)
    proposals = result["proposals"]
    longest = max(len(one["description"]) for one in proposals)
    tokens = [sum(one[when] for one in proposals) for when in ("before", "after")]
    print(f"\n{title}: {len(proposals)} descriptions, {tokens[0]:,} -> {tokens[1]:,} tokens, the longest {longest}")
    for name, old, new in zip(("top-1", "top-3", "offered"), before, after, strict=True):
        print(f"  {name:20}{old:5.1f} -> {new:5.1f}  {new - old:+.1f}")
    met = longest <= LIMIT and before[1] - after[1] <= MOST_LOST
    if binding:
        print(f"  {'met' if met else 'MISSED'}: at most {LIMIT} characters and {MOST_LOST} points of top-3")
    return met or not binding


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared/routing")
    parser.add_argument("--model", nargs="?", const="", help="match by meaning too, with this model or the usual one")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} isn't there; name the routing data with --data")
    skills, tasks = lines(options.data / "real/skills.jsonl"), lines(options.data / "real/queries.jsonl")
    # `skm match` also reads a pack's body, which would hide a poor description. A tool's own list has no bodies.
    bare = [{key: skill[key] for key in ("id", "description")} for skill in skills]
    with tempfile.TemporaryDirectory() as scratch:
        met = measure("Whole packs", Library(Path(scratch, "whole"), skills), tasks, options.model, binding=True)
        measure("Descriptions alone", Library(Path(scratch, "bare"), bare), tasks, options.model, binding=False)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
