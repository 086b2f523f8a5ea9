"""Coverage-guided fuzzing of the frontmatter and block parsers. Needs `pip install atheris`.

python benchmarks/fuzz_parsers.py frontmatter|blocks [-max_total_time=SECONDS]
"""

import sys

import atheris

with atheris.instrument_imports(include=["skills_manager"]):
    from skills_manager.adapters import headers, pack_source, yaml_read, yaml_write
    from skills_manager.adapters.documents.marked_text import MarkedText
    from skills_manager.adapters.formats import agents_md, skill_md
    from skills_manager.adapters.formats.protocol import Rule
    from skills_manager.base.problem import Problem
    from skills_manager.base.text import clean

# A byte from 128 up stands for one of these, so that the fuzzer soon reaches the syntax that matters.
WORDS = [
    *(
        "\n",
        "\r\n",
        "---\n",
        "description: ",
        "name: ",
        "globs: ",
        "k: ",
        "k:\n  ",
        "\n  - ",
        "\n  ",
        "\t",
        ": ",
        " #",
        "|\n  ",
    ),
    *(
        "&a ",
        "*a",
        "[",
        "]",
        "{",
        "}",
        '"',
        "'",
        "中",
        "\xa0",
        "\u2028",
        "\x85",
        "\ufeff",
        "<<: ",
        "? ",
        "!!str ",
        "\\",
        "🎉",
    ),
    *("```\n", "~~~\n", "<<<<<<< a\n", "<!-- skills-manager/1 begin id=a -->\n", "<!-- skills-manager end a -->\n"),
    *("<!-- skills-manager/1 begin id=b hash=0 -->", "<!-- skills-manager end b -->", "# skills-manager/1 ", "\r"),
]


def text_of(data):
    return "".join(WORDS[byte % len(WORDS)] if byte > 127 else chr(byte) for byte in data if byte)


def frontmatter(data):
    """Whatever we accept, we write in a form that we read back the same, and that strict YAML takes too."""
    import yaml

    try:
        pack = pack_source.from_skill_md("a", clean(f"---\n{text_of(data)}\n---\nBody\n"), "f")
    except Problem:
        return
    text = headers.Draft.of(skill_md.render(Rule(pack, "skill")), pack.id, pack.version).text("now")
    back = pack_source.from_skill_md("a", text, "f")
    assert back.frontmatter == pack.frontmatter and headers.find(text).holds()
    assert back.description == skill_md.full_description(pack) or len(pack.description) > 500
    yaml.load(text.split("\n---\n")[0], yaml.CBaseLoader)
    settings = pack_source.to_files(pack)["skill.yaml"]
    edited = yaml_write.edit(settings, yaml_read.load(settings, "f") | {"priority": 3}, "f")
    assert pack_source.from_yaml("a", edited, "Body", "", "f").frontmatter == pack.frontmatter


def blocks(data):
    """Parsing loses nothing, and a block that comes and goes leaves the file as it was."""
    first, _, body = text_of(data).partition("\x01")
    file = MarkedText(first)
    assert str(file) == first and all(block.stamp for block in file.blocks)
    if not file.damage and not file.blocks:
        file.put("z", headers.Draft.of(agents_md.block("z", clean(body) + "\n"), "z", "1").text("now"))
        file = MarkedText(str(file))
        if not file.damage:
            assert file.get("z").stamp.holds()
            file.remove("z")
            assert str(file) == first


if __name__ == "__main__":
    atheris.Setup(
        [sys.argv[0], "-max_len=120", *sys.argv[2:]], {"frontmatter": frontmatter, "blocks": blocks}[sys.argv[1]]
    )
    atheris.Fuzz()
