from hypothesis import given
from hypothesis import strategies as st

from skills_manager.adapters import sections
from skills_manager.adapters.documents.addresses import Block
from skills_manager.adapters.documents.marked_text import MarkedText
from skills_manager.adapters.formats import agents_md
from skills_manager.adapters.headers import Draft

PIECES = ["text", "\n", "\r\n", "\r", "```", "~~~~", " ", "# h", "\ufeff", "中", "    ", "<!-- x -->", "- "]
LOOK_ALIKES = ["<!-- skills-manager end a -->\n", "<!-- skills-manager/1 begin id=b -->\n", "<<<<<<< HEAD\n"]
user_texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
pack_texts = st.lists(st.sampled_from([p for p in PIECES if "\r" not in p] + LOOK_ALIKES), max_size=8).map("".join)


def block(block_id, body):
    return Draft.of(agents_md.block(block_id, body + "\n"), block_id, "1").text("2026-01-01T00:00:00Z")


@given(user_texts, st.lists(pack_texts, min_size=1, max_size=3), st.randoms())
def test_blocks_come_and_go_in_any_order_and_leave_every_byte(original, bodies, random):
    text, ids = original, list("abc"[: len(bodies)])
    for block_id, body in zip(ids, bodies, strict=True):
        file = MarkedText(text)
        file.put(Block("", block_id), block(block_id, body))
        text = file.text()
    file = MarkedText(text)
    assert ([found.id for found in file.blocks], file.damage) == (ids, [])
    assert all(found.stamp.holds() for found in file.blocks)
    for block_id in random.sample(ids, len(ids)):
        file = MarkedText(text)
        file.remove(Block("", block_id))
        text = file.text()
    assert text == original


@given(st.lists(st.sampled_from(PIECES + LOOK_ALIKES), max_size=14).map("".join))
def test_parsing_loses_nothing(text):
    assert MarkedText(text).text() == text


def test_a_lone_carriage_return_is_no_line_ending():
    file = MarkedText("\r\n" + block("a", "x"))
    file.put(Block("", "b"), block("b", "x"))
    assert file.text().count("\r") == 1


def test_text_on_both_sides_of_a_block_is_not_joined():
    file = MarkedText("before\n" + block("a", "x") + "after\n")
    file.remove(Block("", "a"))
    assert file.text() == "before\nafter\n"


def test_headings_move_under_the_title_and_code_stays():
    text = "intro\n\nTitle\n=====\n\n```sh\n# not a heading\n```\n## Part ##\n````\nopen"
    assert sections.rebuild(text, 2) == [
        "intro\n\n",
        "### Title\n\n\n```sh\n# not a heading\n```\n",
        "#### Part\n````\nopen\n````\n",
    ]
