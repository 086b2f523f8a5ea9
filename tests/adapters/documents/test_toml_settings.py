import itertools
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_manager.adapters.documents.addresses import EACH, Element, Key
from skills_manager.adapters.documents.toml_settings import TomlDocument, load
from skills_manager.base.problem import Problem

PATH = "config.toml"
SERVER = Key(PATH, ("servers", "ours"))
HOOK = Element(PATH, ("hooks", "Stop", EACH, "hooks"), "skm")


def put(text, address, value):
    document = TomlDocument(text, PATH)
    document.put(address, value)
    return document.text()


def remove(text, address, keep=()):
    document = TomlDocument(text, PATH)
    document.remove(address, keep)
    return document.text()


SCALARS = ["1.10", "'中文 # ]'", r'"\u00e9 \" #"', '"""\n[servers.ours]\n# text""""', "'''a''''", "1979-05-27 07:32:00"]
# The ways to write each container: lines at the top of the file, and tables. `@` stands for any scalar.
SERVERS = [
    ([], []),
    (["servers = {}"], []),
    (["servers = { }"], []),
    (["servers = {theirs.a = @, b=@ }"], []),
    (["servers . 'theirs'.a = @"], []),
    ([], [["[servers]"]]),
    ([], [["[servers]", "theirs = { a = @ }"]]),
    ([], [['[ "servers".theirs ]', "a = @"], ["[servers.theirs.tools.y]"]]),
]
HOOKS = [
    ([], []),
    (["hooks = { Stop = [], Flat = [ ] }"], []),
    (["hooks.Flat = [\n]", "hooks.Stop = [ # note%\n]"], []),
    ([], [["[hooks]"]]),
    ([], [["[hooks]", "Flat = [\n\t@, # note%\n\t@ # note%\n]", "Stop = [{hooks = [@,]},]"]]),
    ([], [["[[hooks.Stop]]", "matcher = @"], ["[[hooks.Stop]]", "[[hooks.Stop.hooks]]", "a = @"]]),
]


@st.composite
def files(draw):
    """Settings with their tables in any order, and a numbered comment on or after any line."""
    parts = [draw(st.sampled_from(ways)) for ways in (SERVERS, HOOKS, [([], []), (["a = @"], [["[other]", "b = @"]])])]
    tables = draw(st.permutations([table for _, tables in parts for table in tables]))
    lines = [line for top, _ in parts for line in top] + [line for table in tables for line in table]
    text = draw(st.sampled_from(["", "", "\n", " ", "# note%\n", "# note%\n\n"]))
    for line in lines:
        text += draw(st.sampled_from(["", "", "\t"])) + line
        text += draw(st.sampled_from(["\n", "\n\n", " \n \n", " # note%\n", "\n# note%\n", "\n# note%\n\n# note%\n"]))
    if draw(st.booleans()):
        text = text.removesuffix("\n")
    numbers, endings = itertools.count(), draw(st.sampled_from([["\n"], ["\r\n"], ["\n", "\r\n"]]))
    text = re.sub("@", lambda _: draw(st.sampled_from(SCALARS)), text)
    text = re.sub("%", lambda _: str(next(numbers)), text)
    text = re.sub("\n", lambda _: draw(st.sampled_from(endings)), text)
    return draw(st.sampled_from(["", "\ufeff"])) + text


ENTRIES = [
    (SERVER, {"command": "skm", "args": ["mcp"], "env": {"A": "1\n"}}),
    (Key(PATH, ("servers", 'sec."ond')), {"url": "网址"}),
    (Key(PATH, ("servers", "flag")), True),
    (Key(PATH, ("version",)), 1),
    (Element(PATH, ("hooks", "Flat"), "^one"), {"command": "one"}),
    (Element(PATH, ("hooks", "Flat"), "^two"), {"command": "two"}),
    (HOOK, {"command": "skm hook"}),
    (Element(PATH, HOOK.pointer, "^three"), {"command": "three"}),
]
LEAVES = st.sampled_from([1, "a", [], ["a"], ["b", "a"], [{"a": 1}], [{"b": 2}, {"a": 1}]])
TABLES = st.recursive(LEAVES, lambda inner: st.dictionaries(st.sampled_from("abc"), inner), max_leaves=8)


def with_entry(values, address, value):
    *parents, last = address.pointer[:2]
    container = values
    for key in parents:
        container = container.setdefault(key, {})
    if isinstance(address, Key):
        container[last] = value
    else:
        container.setdefault(last, []).append({"hooks": [value]} if EACH in address.pointer else value)
    return values


def notes(text):
    return re.findall(r"note\d+", text)


def commented_lines(text):
    """Without the lines that close an inline container, since those may get the entry."""
    lines = text.removeprefix("\ufeff").splitlines()
    return [line.replace(",", "").lstrip() for line in lines if "note" in line and not re.search(r"}|= \[.*]", line)]


@given(files(), st.lists(st.sampled_from(ENTRIES), min_size=1, max_size=3, unique_by=id), st.data())
def test_entries_put_and_removed_in_any_order_give_back_the_bytes(original, entries, data):
    text, keep = original, []
    for address, value in entries:
        keep += TomlDocument(text, PATH).empty_above(address)
        expected = with_entry(load(text, PATH), address, value)
        text = put(text, address, value)
        assert load(text, PATH) == expected
        assert notes(text) == notes(original)
        assert commented_lines(text) == commented_lines(original)
    remaining = data.draw(st.permutations(entries))
    while remaining:
        text = remove(text, remaining.pop()[0], keep)
        expected = load(original, PATH)
        for entry in entries:
            if entry in remaining:
                with_entry(expected, *entry)
        assert load(text, PATH) == expected
    assert text == original


@given(files(), st.sampled_from(ENTRIES))
def test_comments_outlive_the_containers_that_go(original, entry):
    text = remove(put(original, *entry), entry[0])
    assert TomlDocument(text, PATH).get(entry[0]) is None
    assert notes(text) == notes(original)


@given(files(), TABLES, TABLES)
def test_any_value_can_become_any_other_and_comments_stay(original, first, second):
    text = put(original, SERVER, {"value": first})
    assert put(text, SERVER, {"value": first}) == text
    changed = put(text, SERVER, {"value": second})
    assert load(changed, PATH) == with_entry(load(original, PATH), SERVER, {"value": second})
    assert notes(changed) == notes(original)


CODEX = """\
[servers.ours] # head
# why
command = 'old' # beside
timeout = 1.10

# about other
[other]
a = 1

[servers.ours.tools.y]
approve = true

# about last
[last]
"""


def test_only_the_leaves_that_differ_change():
    value = TomlDocument(CODEX, PATH).get(SERVER) | {"command": "new", "args": ["mcp"]}
    assert put(CODEX, SERVER, value) == CODEX.replace("'old'", '"new"').replace("1.10\n", '1.10\nargs = ["mcp"]\n')


def test_a_table_goes_with_its_sub_tables_and_leaves_the_next_comment():
    assert remove(CODEX, SERVER) == "# about other\n[other]\na = 1\n\n# about last\n[last]\n"


def test_a_new_table_follows_its_siblings_and_their_layout():
    text = "[servers.a]\r\n\tx = 1\r\n\r\n# next\r\n[other]\r\n"
    assert put(text, SERVER, {"y": 2}) == text.replace("# next", "[servers.ours]\r\n\ty = 2\r\n\r\n# next")
    assert put("", SERVER, {"y": 2}) == "[servers.ours]\ny = 2\n"


@pytest.mark.parametrize(
    ("before", "changed", "removed"),
    [
        (
            "servers.ours.a = 1 # why\nz = 1\n",
            "servers.ours.a = 1 # why\nservers.ours.b = 2\nz = 1\n",
            "# why\nz = 1\n",
        ),
        ("[servers]\n'ours' = { a = 1 }\n", "[servers]\n'ours' = { a = 1, b = 2 }\n", ""),
        ("servers = {ours.a = 1, z = 1}", "servers = {ours.a = 1, z = 1, ours.b = 2}", "servers = {z = 1}"),
    ],
)
def test_dotted_keys_and_inline_tables_keep_their_form(before, changed, removed):
    assert put(before, SERVER, {"a": 1, "b": 2}) == changed
    assert remove(changed, SERVER) == removed


def test_a_kept_parent_is_written_out_if_it_had_no_header():
    assert remove("[servers.ours]\na = 1\n", SERVER, keep=[("servers",)]) == "[servers]\n"


@pytest.mark.parametrize(
    ("text", "address", "value"),
    [
        ("[[list]]\na = 1\n", Element(PATH, ("list",), "x"), "x"),
        ("[servers.ours.t]\n[servers]\n", SERVER, {"t": {}, "a": 1}),
    ],
)
def test_an_unsafe_layout_is_left_as_it_was(text, address, value):
    document = TomlDocument(text, PATH)
    with pytest.raises(Problem, match="can't be changed safely"):
        document.put(address, value)
    assert document.text() == text


@pytest.mark.parametrize(
    ("text", "address", "words"),
    [
        ("servers = []", SERVER, "`servers` should be a table"),
        ("hooks.Stop = 5", HOOK, "`hooks.Stop` should be a list"),
        ("a = 1\na = 2", SERVER, "not valid TOML"),
    ],
)
def test_a_problem_names_the_file_and_the_cause(text, address, words):
    with pytest.raises(Problem, match=f"^{PATH}(:2)?: .*{words}"):
        TomlDocument(text, PATH).get(address)


def test_a_nan_does_not_stop_a_change():
    assert put("a = nan\n", Key(PATH, ("b",)), 1) == "a = nan\nb = 1\n"


def test_reading_does_not_load_tomlkit():
    script = (
        "import sys; from skills_manager.adapters.documents import addresses, toml_settings;"
        "document, key = toml_settings.TomlDocument('a = 1', 'f'), addresses.Key('f', ('a',));"
        "document.get(key); document.empty_above(key); document.put(key, 1); print('tomlkit' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
