import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from skills_manager.routing.index import Doc, Index

DATA = Path(__file__).resolve().parents[3] / "shared/routing"


def doc(id_, description, *triggers, body="", name=""):
    return Doc(id_, repr((description, triggers, body)), name or id_, description, triggers, (), lambda: body)


PACKS = [
    doc("pdf-tools", "Merge, split and rotate PDF files."),
    doc("commit-style", "Use when writing a git commit message.", body="Keep the subject short and imperative."),
    doc("fetch-page", "Turn a web page into Markdown.", "Save Page", "保存网页", "c++", ".net", "go"),
    doc("weekly", "根据提交记录生成工作周报。"),
    doc("slow-sql", "Find out why a database query is slow, and add an index."),
]


@pytest.fixture
def db():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


def indexed(db, docs=PACKS):
    index = Index(db)
    index.update(docs)
    return index


def ids(index, text, **options):
    return [match.id for match in index.match(text, **options)]


@pytest.mark.parametrize(
    ("text", "trigger"),
    [
        ("please SAVE\n page now", "Save Page"),
        ("请保存网页吧", "保存网页"),
        ("用go写", "go"),
        ("ＧＯ!", "go"),
        ("in C++, please", "c++"),
        ("on .NET", ".net"),
        ("save pages", None),
        ("a good cargo, go_on", None),
        ("in c", None),
    ],
)
def test_triggers_are_whole_words_in_any_case(db, text, trigger):
    reasons = [match.reason for match in indexed(db).match(text) if match.score == 1]
    assert reasons == ([f"trigger: {trigger}"] if trigger else [])


def test_triggers_come_first_and_then_five_more(db):
    index = indexed(db, [*(doc(f"pdf-{letter}", "Merge PDF files.") for letter in "fedcba"), doc("z", "Other.", "now")])
    assert ids(index, "merge pdf files now", weak=True) == ["z", *(f"pdf-{letter}" for letter in "abcde")]


@pytest.mark.parametrize("size", range(1, 6))
def test_a_small_library_tells_related_from_unrelated(db, size):
    index = indexed(db, PACKS[:size])
    assert ids(index, "Could you merge these two PDFs for me?") == ["pdf-tools"]
    assert ids(index, "Why is the sky blue?") == []
    assert ids(index, "Split the restaurant bill between four friends") == []
    assert ids(index, "Split the restaurant bill between four friends", weak=True) == ["pdf-tools"]


def test_chinese_finds_chinese_and_names_are_spelt_out(db):
    index = indexed(db, [*PACKS, doc("jobtool", "Careers.", name="JobTool")])
    assert ids(index, "帮我写一下这周的工作周报")[0] == "weekly"
    assert index.match("jobs")[0][:2] == ("jobtool", "words: jobs")


@given(st.text())
@example('pdf" OR NEAR(a b) name:* ^ -\0\ud800')
def test_any_text_is_only_text(text):
    with closing(sqlite3.connect(":memory:")) as db:
        matches = indexed(db, [*PACKS, doc("odd", text, text, body=text)]).match(text, weak=True)
    scores = [match.score for match in matches]
    assert scores == sorted(scores, reverse=True)


def test_a_huge_prompt_is_quick_and_its_end_counts(db):
    text = " ".join(f"w{number}" for number in range(150_000)) + " save page"
    index, start = indexed(db), time.process_time()
    assert ids(index, text) == ["fetch-page"]
    assert time.process_time() - start < 0.2


def test_history_leaves_no_trace(db):
    draw, index = random.Random(1), Index(db)
    assert index.match("pdf", weak=True) == []
    for _ in range(20):
        index.update(doc(pack.id, draw.choice(PACKS).description, "git", body="slow") for pack in draw.sample(PACKS, 3))
    index.update(reversed(PACKS))
    with closing(sqlite3.connect(":memory:")) as fresh:
        text = "git commit subject for a slow pdf query"
        assert index.match(text, weak=True) == indexed(fresh).match(text, weak=True)


def test_only_changed_bodies_are_read_and_a_failure_changes_nothing(db):
    def gone():
        raise FileNotFoundError

    index = indexed(db)
    index.update(pack._replace(body=gone) for pack in PACKS)
    with pytest.raises(FileNotFoundError):
        index.update([PACKS[1]._replace(digest="new", body=gone)])
    assert ids(index, "merge pdf") == ["pdf-tools"]


def test_importing_it_stays_light():
    code = "import sys, skills_manager.routing.index, skills_manager.routing.embeddings; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"yaml", "msgspec", "click", "dataclasses", "numpy"} & set(loaded)


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the routing data")
def test_published_skills_are_found_and_unrelated_tasks_are_not(db):
    skills, tasks, unrelated = (
        [json.loads(line) for line in (DATA / f"{name}.jsonl").read_bytes().splitlines()]
        for name in ("real/skills", "real/queries", "negatives")
    )
    index = indexed(db, [doc(skill["id"], skill["description"], body=skill["body"]) for skill in skills])
    assert sum(task["skill"] in ids(index, task["query"]) for task in tasks) >= 0.8 * len(tasks)
    assert sum(bool(index.match(task["query"])) for task in unrelated) <= 0.1 * len(unrelated)


def test_a_chinese_task_finds_an_english_pack_by_words_alone(db):
    index = indexed(db, [*PACKS, doc("schema", "Migrate a database schema safely.")])
    assert index.match("怎么安全地迁移数据库")[0][:2] == ("schema", "words: 安全, 迁移, 数据库")


def test_what_a_description_excludes_does_not_draw_a_task(db):
    index = indexed(db, [doc("charts", "Draws charts. DO NOT USE FOR: spreadsheets or invoices. Makes PNG files.")])
    assert (ids(index, "invoices spreadsheets", weak=True), ids(index, "png", weak=True)) == ([], ["charts"])


@pytest.mark.parametrize("turn", ["yes, go ahead", "nope, keep going", "what's left to do", "好的，继续"])
def test_a_turn_with_no_task_gets_nothing(db, turn):
    long = " ".join(f"word{number}" for number in range(500))
    packs = [doc(name, f"Use to {name}.", body=long) for name in ("go-ahead-trading", "keep-a-changelog", "shift-left")]
    assert ids(indexed(db, [*PACKS[:2], *packs]), turn) == []
