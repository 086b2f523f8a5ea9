import hashlib
import io
import json
import shutil
import tarfile
import zipfile

import pytest

from web_site import serving
from world import read, write

NEW, OLD = "/.well-known/agent-skills", "/.well-known/skills"


def skill(name, body="First."):
    return f"---\nname: {name}\ndescription: Use when {name}.\n---\n{body}\n".encode()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.type = (len(content), tarfile.REGTYPE) if content else (0, tarfile.SYMTYPE)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def publish(site, base="", files_at="", **skills):
    entries = []
    for name, data in skills.items():
        site.pages[f"{base}{NEW}/{name}"] = data
        kind, digest = "skill-md" if data.startswith(b"---") else "archive", hashlib.sha256(data).hexdigest()
        entries.append({"name": name, "type": kind, "url": files_at + name, "digest": f"sha256:{digest}"})
    schema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
    site.pages[f"{base}{NEW}/index.json"] = json.dumps({"$schema": schema, "skills": entries})


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.mark.parametrize(("base", "typed"), [("", ""), ("/docs", "/docs"), ("", f"{NEW}/index.json")])
def test_the_new_form_is_searched_and_added(world, site, base, typed):
    two, three = {"SKILL.md": skill("two"), "a/b.txt": b"b"}, {"./three/SKILL.md": skill("three")}
    publish(site, base, one=skill("one"), two=zipped(two), three=tarred(three))
    assert world.json("source", "add", site.url + typed)[0]["packs"] == 3
    assert world.json("add", site.url + typed, "--all")["added"] == ["one", "three", "two"]
    assert read(world.skills / "custom/two/a/b.txt") == "b" and world.json("search", "two")[0]["installed"]


def test_the_old_form(world, site):
    entries = [{"name": "one", "files": ["SKILL.md", "a b.txt"]}, {"name": "two", "files": ["SKILL.md", "../x"]}]
    site.pages = {f"{OLD}/index.json": json.dumps({"skills": entries}), f"{OLD}/one/SKILL.md": skill("one")}
    site.pages |= {f"{OLD}/one/a%20b.txt": "text", f"{NEW}/index.json": "<html>"}
    assert "outside itself" in world.run("add", site.url, "--all", code=1).stderr
    assert read(world.skills / "custom/one/a b.txt") == "text"


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: zipped({"SKILL.md": skill("bad"), "../out": b"x"}), "outside itself"),
        (lambda: tarred({"SKILL.md": skill("bad"), "/out": b"x"}), "outside itself"),
        (lambda: tarred({"SKILL.md": skill("bad"), "link": b""}), "is a link"),
        (lambda: zipped({"SKILL.md": skill("bad"), "big": bytes(51 << 20)}), "over the limit"),
        (lambda: zipped({str(number): b"x" for number in range(1001)}), "over the limit"),
        (lambda: b"no archive", "can't be unpacked"),
    ],
)
def test_a_bad_archive_is_refused_alone(world, site, make, said):
    publish(site, good=skill("good"), bad=make())
    (place,) = world.json("source", "add", site.url)
    assert place["packs"] == 1 and said in place["notes"][0]


def test_update_install_and_a_wrong_digest(world, site, become):
    publish(site, one=skill("one"), two=skill("two"))
    world.run("add", site.url, "--skill", "one")
    publish(site, one=skill("one", "Second."), two=skill("two"))
    site.pages[f"{NEW}/one"] = skill("one", "Forged.")
    assert "does not match the digest" in world.run("update", code=1).stderr
    publish(site, one=skill("one", "Second."), two=skill("two"))
    world.run("update")
    world.deliver("one")
    publish(site, one=skill("one", "Second."), two=skill("two", "Changed."))
    mate = become("mate")
    shutil.copytree(world.project / ".skills-manager", mate.project / ".skills-manager")
    mate.here("install")
    assert "Second." in read(mate.skill("one"))


def test_a_token_goes_only_to_its_site_and_is_not_stored(world, site):
    with serving() as other:
        publish(other, one=skill("one"), two=skill("two"))
        publish(site, one=skill("one"), two=skill("two"))
        index = site.pages[f"{NEW}/index.json"].replace('"url": "one"', f'"url": "{other.url}{NEW}/one"')
        site.pages[f"{NEW}/two"] = lambda _: (302, {"Location": f"{other.url}{NEW}/two"}, "")
        site.pages[f"{NEW}/index.json"] = lambda request: (
            (200, {}, index) if request.headers["Authorization"] == "Bearer hunter2" else (401, {}, "")
        )
        write(world.home / ".netrc", "default password hunter2\n")
        assert ".netrc" in world.run("source", "add", site.url, code=1).stderr
        write(world.home / ".netrc", "machine 127.0.0.1 password hunter2\n")
        assert world.json("source", "add", site.url)[0]["packs"] == 2
    assert [login for _, login in other.asked] == [None, None]
    kept = [path for path in world.home.rglob("*") if path.is_file() and path.name != ".netrc"]
    assert not [path for path in kept if b"hunter2" in path.read_bytes()]
