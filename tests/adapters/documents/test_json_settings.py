import itertools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_manager.adapters.documents.addresses import EACH, Element, Key
from skills_manager.adapters.documents.json_settings import JsonDocument, load
from skills_manager.base.problem import Problem

PATH = "settings.json"
SERVER = Key(PATH, ("servers", "ours"))
HOOK = Element(PATH, ("hooks", "Stop", EACH, "hooks"), "skm")


def put(text, address, value):
    document = JsonDocument(text, PATH)
    document.put(address, value)
    return document.text()


def remove(text, address, keep=()):
    document = JsonDocument(text, PATH)
    document.remove(address, keep)
    return document.text()


GAPS = ["", "", " ", "\n", "\n  ", "\r\n\t", "\n\n", " \n", ' // note# ",}\n', "/* note# */", "\n /* note#\r\n ] */ "]
SCALARS = ["1.10", "true", "null", '"中文"', r'"\u00e9 \" // ,]"', "1e3", "[]", '{"deep": [1, {}]}']


@st.composite
def files(draw):
    """Settings with any of our containers there or not, and a numbered comment in any gap."""
    numbers = itertools.count()
    gaps = draw(st.sampled_from([GAPS, GAPS[:8], GAPS[:3]]))

    def gap():
        return draw(st.sampled_from(gaps)).replace("#", str(next(numbers)))

    def container(brackets, members):
        chosen = draw(st.permutations([member for member in members if draw(st.booleans())]))
        inside = ",".join(gap() + member + gap() for member in chosen)
        return brackets[0] + inside + ("," if chosen and draw(st.booleans()) else "") + gap() + brackets[1]

    def scalar():
        return draw(st.sampled_from(SCALARS))

    def pair(key, value):
        return f'"{key}"{gap()}:{gap()}{value}'

    group = container("{}", [pair("matcher", '"*"'), pair("hooks", container("[]", [scalar()]))])
    hooks = container("{}", [pair("Stop", container("[]", [group])), pair("Flat", container("[]", [scalar(), "2"]))])
    servers = container("{}", [pair("theirs", scalar()), pair("theirs", scalar())])
    top = container("{}", [pair("servers", servers), pair("hooks", hooks), pair("other", scalar())])
    top = draw(st.sampled_from([top] * 5 + [""]))
    return draw(st.sampled_from(["", "\ufeff"])) + gap() + top + gap() + draw(st.sampled_from(["", "", "// end"]))


ENTRIES = [
    (SERVER, {"command": "skm", "args": ["mcp"], "env": {}}),
    (Key(PATH, ("servers", 'sec"ond')), {"url": "网址"}),
    (Key(PATH, ("version",)), 1),
    (Element(PATH, ("hooks", "Flat"), "^one"), {"command": "one"}),
    (Element(PATH, ("hooks", "Flat"), "^two"), "two"),
    (HOOK, {"command": "skm hook"}),
    (Element(PATH, HOOK.pointer, "^three"), {"command": "three"}),
]
VALUES = st.recursive(
    st.sampled_from([1, True, "a", None]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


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


@given(files(), st.lists(st.sampled_from(ENTRIES), min_size=1, max_size=3, unique_by=id), st.data())
def test_entries_put_and_removed_in_any_order_give_back_the_bytes(original, entries, data):
    text, keep = original, []
    for address, value in entries:
        keep += JsonDocument(text, PATH).empty_above(address)
        expected = with_entry(load(text, PATH), address, value)
        text = put(text, address, value)
        assert load(text, PATH) == expected
        assert notes(text) == notes(original)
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
def test_a_line_comment_stays_beside_its_member(original, entry):
    def commented_lines(text):
        return [line.replace(",", "").rstrip() for line in text.split("\n") if "// note" in line]

    for before, after in zip(commented_lines(original), commented_lines(put(original, *entry)), strict=True):
        # A line that closes a container may be the one that gets the entry.
        if not re.search(r"[]}].*// note", before):
            assert before == after


@given(files(), st.sampled_from(ENTRIES))
def test_comments_outlive_the_containers_that_go(original, entry):
    text = remove(put(original, *entry), entry[0])
    assert JsonDocument(text, PATH).get(entry[0]) is None
    assert notes(text) == notes(original)


@given(files(), VALUES, VALUES)
def test_any_value_can_become_any_other_and_comments_stay(original, first, second):
    text = put(original, SERVER, first)
    assert put(text, SERVER, first) == text
    for key in "servers", "hooks":
        changed = put(text, Key(PATH, (key,)), second)
        assert json.dumps(load(changed, PATH)[key], sort_keys=True) == json.dumps(second, sort_keys=True)
        assert notes(changed) == notes(original)
    assert load(put(text, SERVER, second), PATH) == with_entry(load(original, PATH), SERVER, second)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n  "servers": {\n    "ours": 1\n  }\n}\n'),
        ("{}\n", '{\n  "servers": {\n    "ours": 1\n  }\n}\n'),
        ('{"servers": {}}', '{"servers": {"ours": 1}}'),
        ('{"a": 1 /* why */}', '{"a": 1 /* why */, "servers": {"ours": 1}}'),
        ('{\r\n\t"a": 1 // why\r\n}', '{\r\n\t"a": 1, // why\r\n\t"servers": {\r\n\t\t"ours": 1\r\n\t}\r\n}'),
        ('{\n "servers": {\n  "a": 1, // why\n },\n}', '{\n "servers": {\n  "a": 1, // why\n  "ours": 1,\n },\n}'),
    ],
)
def test_new_text_follows_the_file(before, after):
    assert put(before, SERVER, 1) == after


def test_only_the_leaves_that_differ_change():
    text = '{"servers": {"ours": {\n  // mine\n  "n": 1.10,\n  "on": 1, // why\n  "args": [\n    "b" // bee\n  ]\n}}}'
    changed = put(text, SERVER, {"args": ["a", "b"], "on": True, "n": 1.1})
    assert changed == text.replace("1, //", "true, //").replace('"b"', '"a",\n    "b"')


def test_comments_around_a_removed_member_keep_their_lines():
    text = '{"servers": {\n  "a": 1, // why\n  "ours": {/* inside */}, // after\n  // next\n  "b": 2\n}}'
    assert remove(text, SERVER) == '{"servers": {\n  "a": 1, // why\n  // after\n  // next\n  "b": 2\n}}'


def test_of_duplicate_keys_the_last_counts_and_none_comes_back():
    text = '{"servers": {"ours": 1, "a": 0, "ours": 2}}'
    assert JsonDocument(text, PATH).get(SERVER) == 2
    assert remove(text, SERVER) == '{"servers": {"a": 0}}'
    assert remove('{"servers": {"a": 0}, "servers": {"ours": 2}}', SERVER) == '{"servers": {"a": 0}, "servers": {}}'


@pytest.mark.parametrize(
    ("group", "left"),
    [
        ({"matcher": "*", "hooks": [{"run": ["a", "skm"]}]}, []),
        ({"hooks": ["skm", "theirs"]}, [{"hooks": ["theirs"]}]),
        ({"hooks": ["skm"], "more": ["theirs"]}, [{"hooks": [], "more": ["theirs"]}]),
    ],
)
def test_a_group_goes_with_its_last_hook(group, left):
    others = [5, {"matcher": "skm"}, {"hooks": [{"skm": "only a key"}]}]
    text = json.dumps({"hooks": {"Stop": [*others, group]}})
    assert load(remove(text, HOOK), PATH) == {"hooks": {"Stop": others + left}}


def test_changing_what_get_returned_does_not_change_the_document():
    document = JsonDocument('{"servers": {"ours": {"a": 1}}}', PATH)
    value = document.get(SERVER)
    value["a"] = 2
    document.put(SERVER, value)
    assert document.text() == '{"servers": {"ours": {"a": 2}}}'


@pytest.mark.parametrize(
    ("text", "address", "line", "words"),
    [
        ('{\n"servers": []}', SERVER, 2, "`servers` should be an object"),
        ('{"hooks": {\n// why\n"Stop": 5}}', HOOK, 3, "`hooks.Stop` should be a list"),
        ('{"hooks": {"Stop": [{"hooks": {}}]}}', HOOK, 1, "`hooks.Stop[0].hooks` should be a list"),
        ("[]", SERVER, 1, "JSON object"),
        ("{\n,}", SERVER, 2, "not valid JSON"),
        ("[" * 100_000, SERVER, 0, "nests too deeply"),
    ],
    ids=range(6),
)
def test_a_problem_says_where(text, address, line, words):
    with pytest.raises(Problem, match=re.escape(words)) as raised:
        JsonDocument(text, PATH).get(address)
    assert (raised.value.path, raised.value.line) == (PATH, line)
