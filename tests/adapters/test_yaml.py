import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from skills_manager.adapters import yaml_read, yaml_write
from skills_manager.base.problem import Problem


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("description: Use when: x", "Use when: x"),
        ("description: Use when: x\n  And on two lines", "Use when: x And on two lines"),
        ("description: Fixes issue #12", "Fixes issue #12"),
        ("description: Fixes it   # a comment", "Fixes it"),
        ('description: "Quoted" and more', '"Quoted" and more'),
        ("description: @team's `x`", "@team's `x`"),
        ("description:tight", "tight"),
        ("description：全角冒号", "全角冒号"),
        ("description:\xa0pasted", "pasted"),
        ("```yaml\ndescription: pasted\n```\n", "pasted"),
        ("globs: *.json", "*.json"),
        ("globs: **/*.{ts,tsx}", "**/*.{ts,tsx}"),
        ("globs:\n\t- *.py\n\t- *rc", ["*.py", "*rc"]),
        ("argument-hint: [a] [b]", "[a] [b]"),
        ("argument-hint: [file]", "[file]"),
        ("output_dir: {project}/AGENTS.md  # here", "{project}/AGENTS.md"),
        ("output_dir: D:\\skills", "D:\\skills"),
        ("version: 1.10", "1.10"),
        ("name: no", "no"),
        ("other: |\n  description: [kept] as: it is\n", "description: [kept] as: it is\n"),
    ],
)
def test_a_value_is_read_as_the_text_it_is(typed, value):
    assert list(yaml_read.load(typed, "f").values()) == [value]


@pytest.mark.parametrize(
    ("typed", "line", "cause"),
    [
        ("a: 1\nb: 2\na: 3\n", 3, "twice"),
        ("a: 1\ntriggers: [x, y\nb: 2\n", 2, "not valid YAML"),
        ('a: 1\nb: "open\nc: 2\n', 2, "not valid YAML"),
        ("description: x\n  version: 1\n", 2, "not valid YAML"),
        ("a: 1\n<<<<<<< HEAD\nb: 2\n=======\n", 2, "conflict markers"),
        ("just words", 1, "key: value"),
        ("a: " + "[" * 100 + "]" * 100, 1, "32 levels"),
    ],
)
def test_a_mistake_names_its_line_and_a_fix(typed, line, cause):
    with pytest.raises(Problem, match=cause) as caught:
        yaml_read.load(typed, "f")
    assert (caught.value.path, caught.value.line, bool(caught.value.fix)) == ("f", line, True)


texts = st.text(st.characters(codec="utf-8"), max_size=20) | st.sampled_from(
    ["no", "1.10", "---", "a: b", "*", "~", "a #b"]
)
values = st.recursive(
    texts, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3), max_leaves=8
)
documents = st.dictionaries(st.sampled_from(["a", "b", "c", "description"]), values, min_size=1).filter(
    lambda document: isinstance(document.get("description", ""), str)
)


@given(documents)
def test_what_we_write_is_read_back_by_strict_yaml_and_by_us(document):
    text = yaml_write.dump(document)
    assert yaml.safe_load(text) == document == yaml_read.load(text, "f")
    assert "---" not in text


@given(documents, documents)
@example({"a": [{"x": "1"}]}, {"a": [{"y": "1"}]})
def test_any_edit_gives_the_new_values_and_keeps_the_comments(old, new):
    edited = yaml_write.edit(f"# top\n{yaml_write.dump(old)}# bottom\n", new, "f")
    assert yaml.safe_load(edited) == new
    assert edited.startswith("# top\n")
    assert edited.endswith("# bottom\n")


def test_a_key_cannot_pass_for_a_version_header():
    assert yaml_write.dump(yaml_read.load("<!-- skills-manager/1 id=b -->k: v", "f")).startswith('"')


def test_an_empty_key_is_written_so_that_it_reads_back():
    values = yaml_read.load("k:\n  ?", "f")
    assert yaml_read.load(yaml_write.dump(values), "f") == values == {"k": {"": ""}}


def test_an_edit_keeps_comments_order_bom_and_line_endings():
    old = "\ufeffz: 1.10  # why\r\npacks:\r\n  - a  # first\r\n  # between\r\n  - b\r\ntools: [x, w]  # mine\r\n"
    new = yaml_read.load(old[1:].replace("\r", ""), "f") | {"packs": ["a", "c"], "tools": ["w"]}
    expected = "\ufeffz: 1.10  # why\r\npacks:\r\n  - a  # first\r\n  # between\r\n  - c\r\ntools: [w]  # mine\r\n"
    assert yaml_write.edit(old, new, "f") == expected


@pytest.mark.parametrize("dashes", range(3, 12))
def test_no_run_of_dashes_can_end_the_frontmatter(dashes):
    text = yaml_write.dump({"description": (value := f"a {'-' * dashes} b")})
    assert "---" not in text and yaml.safe_load(text) == {"description": value}
