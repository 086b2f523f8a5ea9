"""How often the right skill is offered, what that costs, and how often a turn with no task gets anything.

python benchmarks/routing_quality.py [--data FOLDER] [--model NAME | --no-model]

It exits 1 on a missed goal.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from workload import SKM, environment, put

# Per cent, without a model and with one.
LEAST_OFFERED, LEAST_CHINESE, MOST_EVERYDAY = (88, 90), (0, 85), (10, 5)
LEAST_ON_TOOLE = (51, 65), (63, 78)
MOST_CHARACTERS = 2000


def lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def slug(name):
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


class Library:
    def __init__(self, home, skills, distractors=None):
        self.home = home
        # What a download needs to get through. The libraries share one cache, so it happens once.
        passed = re.compile(r"HF_(HUB_|ENDPOINT)|SSL_CERT_|\w+_CA_BUNDLE|\w+_PROXY", re.IGNORECASE)
        self.env = {name: value for name, value in os.environ.items() if passed.match(name)}
        self.env |= environment(home) | {"XDG_CACHE_HOME": str(home.parent / "cache")}
        for skill in skills:
            folder = home / ".skills-manager/skills/custom" / slug(skill["id"])
            fields = {"name": skill["id"], "description": skill["description"]}
            put(folder / "skill.yaml", json.dumps(fields, ensure_ascii=False))
            put(folder / "instructions.md", skill.get("body", f"# {skill['id']}\n"))
        if distractors:
            self.skm("import", str(distractors), check=False)

    def skm(self, *arguments, text="", check=True):
        done = subprocess.run(
            [SKM, *arguments], cwd=self.home, env=self.env, input=text, capture_output=True, encoding="utf-8"
        )
        if check and done.returncode and (arguments[0] != "enable" or done.returncode > 1):
            sys.exit(f"skm {' '.join(arguments)} failed: {done.stderr}")
        return done.stdout

    def use(self, model):
        budget = {"semantic_fallback": model is not None} | ({"semantic_model": model} if model else {})
        put(self.home / ".skills-manager/config.yaml", f"targets: []\ntoken_budget: {json.dumps(budget)}\n")
        self.skm("enable", "--all", "--user")
        # A pack that the security scan holds is never routed.
        self.skm("approve", "--all", check=False)
        if model is not None:
            self.skm("model", "fetch")

    def match(self, tasks, *options):
        text = "".join(" ".join(task["query"].split()) + "\n" for task in tasks)
        answers = self.skm("match", "--stdin", "--json", "--user", *options, text=text).splitlines()
        return [[match["id"] for match in json.loads(answer)] for answer in answers]

    def among_the_first(self, tasks, tops):
        pairs = list(zip(tasks, self.match(tasks, "--all"), strict=True))
        return [[100 * (slug(task["skill"]) in ids[:top]) for task, ids in pairs] for top in tops]

    def replies(self, tasks):
        """What the prompt hook adds to each turn, as the first of a conversation."""
        requests = (json.dumps({"prompt": task["query"], "cwd": str(self.home)}) for task in tasks)
        answers = (self.skm("hook", "run", text=request) for request in requests)
        return [json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else "" for answer in answers]


def report(name, columns, least=(), most=None):
    """A column has one number a task. The constants were chosen on the even tasks."""

    def means(part):
        return [sum(column[part]) / len(column[part]) for column in columns]

    whole = means(slice(None))
    met = all(mean >= limit for mean, limit in zip(whole, least, strict=False)) and (most is None or whole[0] <= most)
    parts = (whole, means(slice(0, None, 2)), means(slice(1, None, 2)))
    goal = " / ".join(f"{limit:.4g}" for limit in least if limit) or (f"at most {most}" if most else "")
    cells = "".join(" / ".join(f"{mean:.1f}" for mean in part).ljust(22) for part in parts)
    print(f"{name:40}{cells}{goal and ('met ' if met else 'MISSED ') + goal}".rstrip(), flush=True)
    return met


def offered(tasks, replies):
    """By the path of the pack's folder in a pointer, or by its name above its whole text."""
    patterns = (rf"""/{slug(task["skill"])}/|name="{slug(task["skill"])}\"""" for task in tasks)
    return [100 * bool(re.search(pattern, reply)) for pattern, reply in zip(patterns, replies, strict=True)]


def table(data, toole, real, semantic, offered_by_words):
    """Returns whether every goal is met, and how often the right pack was offered."""
    print(f"\n{'With a model' if semantic else 'Without a model':40}{'all':22}{'tuned on':22}held out")
    tasks, bilingual = lines(data / "real/queries.jsonl"), lines(data / "real/bilingual_model_labelled.jsonl")
    report("real: top 1 / 3 / 5", real.among_the_first(tasks, (1, 3, 5)))
    replies = real.replies(tasks)
    right = offered(tasks, replies)
    met = [
        report("real: offered", [right], [max(LEAST_OFFERED[semantic], offered_by_words)]),
        report("real: characters in a reply", [list(map(len, replies))], most=MOST_CHARACTERS),
    ]
    everyday = real.replies(lines(data / "real/everyday_model_labelled.jsonl"))
    met.append(
        report("everyday turns: get anything", [[100 * bool(one) for one in everyday]], most=MOST_EVERYDAY[semantic])
    )
    for key, name, least in (("en", "English", 0), ("zh", "Chinese", LEAST_CHINESE[semantic])):
        some = [{"query": row[key], "skill": row["skill"]} for row in bilingual if row["skill"]]
        met.append(report(f"short tasks in {name}: offered", [offered(some, real.replies(some))], [least]))
    unrelated = real.match(lines(data / "negatives.jsonl"))
    report("tasks that need no skill: get anything", [[100 * bool(ids) for ids in unrelated]])
    met.append(
        report(
            "ToolE: top 1 / 3", toole.among_the_first(lines(data / "queries.jsonl"), (1, 3)), LEAST_ON_TOOLE[semantic]
        )
    )
    return all(met), sum(right) / len(right)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared/routing")
    parser.add_argument("--model", default="", help="a known model or an absolute folder path")
    parser.add_argument("--no-model", action="store_true")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} isn't there; name the routing data with --data")
    met, offered_by_words = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        toole = Library(Path(scratch, "toole"), lines(options.data / "skills.jsonl"))
        real = Library(Path(scratch, "real"), lines(options.data / "real/skills.jsonl"), options.data.parent / "corpus")
        for model in [None] if options.no_model else [None, options.model]:
            toole.use(model)
            real.use(model)
            is_met, offered_by_words = table(options.data, toole, real, model is not None, offered_by_words)
            met.append(is_met)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
