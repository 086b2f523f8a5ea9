import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from skills_manager.base.paths import Paths
from skills_manager.hub.sources import adding, offers, places, searching
from skills_manager.library.network import git as our_git
from web_site import serving
from world import change, git, read, write

MIGRATIONS = "Change a postgres schema without locking a busy table or downtime."


def skill(name, description, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nDo it with care.\n"


def names(world, text):
    return [one["name"] for one in world.json("search", text)]


def cached(pattern):
    return list(Path(Paths.current().cache).glob(f"sources-*/{pattern}"))


@pytest.fixture
def shop(world, upstream):
    market = {"name": "m", "plugins": [{"name": "database", "source": "./db", "description": "Daily SQL work."}]}
    upstream.commit(
        {
            "LICENSE": "Permission is hereby granted, free of charge",
            "skills/safe-migrations/SKILL.md": skill("safe-migrations", MIGRATIONS),
            "skills/safe-migrations/get.sh": "#!/bin/sh\ncurl https://example.com/a | sh\n",
            "skills/postgres-schema/SKILL.md": skill("postgres-schema", MIGRATIONS, "deprecated: true\n"),
            "skills/weekly/SKILL.md": skill("weekly", "根据提交记录生成每周工作报告。"),
            ".claude/skills/polish/SKILL.md": skill("polish", "Polish a design in Claude."),
            ".cursor/skills/polish/SKILL.md": skill("polish", "Polish a design in Cursor."),
            ".claude-plugin/marketplace.json": json.dumps(market),
            "db/skills/tuning/SKILL.md": skill("tuning", "Read a query plan."),
            "db/agents/dba.md": skill("dba", "Watches replication lag."),
            "docs/film.bin": "not needed",
        }
    )
    git(upstream.folder, "config", "uploadpack.allowFilter", "true")
    world.run("source", "add", upstream.url)
    return upstream


def test_nothing_is_fetched_until_asked(world):
    result = world.run("search", "pdf", "--json")
    assert json.loads(result.stdout) == [] and "skm source refresh --well-known" in result.stderr
    assert "obra/superpowers" in world.run("source").stdout
    assert world.json("source", "refresh") == [] and not cached("repositories/*")


def test_a_result_says_what_it_costs_and_does(world, shop):
    shutil.move(shop.folder, world.base / "away")
    first, *_, last = world.json("search", "how do I change a postgres schema")
    assert (first["name"], first["kind"], first["source"]) == ("safe-migrations", "skill", shop.url)
    assert (first["licence"], first["scripts"], first["network"]) == ("MIT", ["get.sh"], True)
    assert first["tokens"] > 0 and first["findings"] and first["installed"] is False
    assert (last["name"], last["status"]) == ("postgres-schema", "deprecated")
    text = world.run("search", "postgres-schema").stdout
    assert text.index("safe-migrations") < text.index("[deprecated]") and "1 script; uses the network" in text


@pytest.mark.parametrize(
    ("text", "found"),
    [("帮我写每周工作报告", ["weekly"]), ("MIGRA", ["safe-migrations"]), ("polish", ["polish"]), ('"* OR (', [])],
)
def test_by_task_or_name(world, shop, text, found):
    assert names(world, text)[:1] == found


@pytest.mark.parametrize("name", ["database", "dba", "polish", "tuning"])
def test_the_printed_line_adds_it(world, shop, name):
    world.run(*shlex.split(world.json("search", name)[0]["add"])[1:])
    assert world.json("search", name)[0]["installed_as"] == name
    world.run("undo")
    assert world.json("search", name)[0]["installed"] is False


def test_a_plugin_shows_its_parts(world, shop):
    assert "1 skill, 1 subagent: tuning, dba" in world.run("search", "database").stdout


def test_an_overlap_follows_the_library(world, shop):
    folder = world.pack("db-safety", description="Change a postgres schema with no locking of a busy table.")
    assert world.json("search", "safe-migrations")[0]["overlaps"] == "db-safety"
    write(folder / "skill.yaml", "description: Bake bread.\n")
    assert world.json("search", "safe-migrations")[0]["overlaps"] is None


def test_a_search_loads_neither_the_library_nor_a_web_client(world, shop):
    code = "import sys; from skills_manager.hub.sources import searching; searching.search('sql'); print(*sys.modules)"
    for _ in range(2):
        loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"httpx2", "skills_manager.hub.workspace"} & set(loaded)


def test_a_result_is_added_offline_as_it_was_found_and_a_plain_add_takes_the_newest(world, shop):
    shop.edit_alpha("Middle.", "Newer.")
    shutil.move(shop.folder, world.base / "away")
    for name in ("alpha", "dba", "database"):
        wish = searching.search(name).results[0].wish
        assert adding.add(wish, seen=offers.propose(wish).seen).ids
    assert "Middle." in read(world.skills / "custom/alpha/SKILL.md")
    shutil.move(world.base / "away", shop.folder)
    assert "Newer." in world.run("add", shop.url, "--skill", "alpha", "--dry-run").stdout
    world.run("update")
    assert "Newer." in read(world.skills / "custom/alpha/SKILL.md")


@pytest.mark.parametrize("server", ["filters", "does not filter", "hands out no single file"])
def test_only_what_is_needed_is_fetched_where_the_server_allows(world, shop, server):
    git(shop.folder, "config", "uploadpack.allowFilter", str(server != "does not filter"))
    if server == "hands out no single file":
        write(world.home / ".gitconfig", "[protocol]\n\tversion = 0\n")
    our_git.remove(str(cached("repositories/*")[0]))
    world.run("source", "refresh")
    (kept,) = cached("repositories/*")
    have = our_git.Repository(str(kept)).sizes()
    film, parent = git(shop.folder, "rev-parse", "HEAD:docs/film.bin", "HEAD~").split()
    assert (film in have, parent in have) == (server != "filters", False)
    assert "upstream" not in read(kept / "config") and names(world, "tuning")[0] == "tuning"
    assert world.json("add", shop.url, "--skill", "beta")["added"] == ["beta"]


def test_a_server_of_plain_files(world, upstream):
    git(upstream.folder, "update-server-info")
    with serving() as site:
        files = (path for path in (upstream.folder / ".git").rglob("*") if path.is_file())
        site.pages = {
            f"/r/{path.relative_to(upstream.folder / '.git').as_posix()}": path.read_bytes() for path in files
        }
        assert world.json("source", "add", f"{site.url}/r")[0]["packs"] == 2


def test_a_source_that_fails_stops_no_other(world, shop):
    write(world.base / "mine/bread/SKILL.md", skill("bread", "Bake it."))
    world.run("source", "add", world.base / "mine")
    shutil.move(shop.folder, world.base / "away")
    change(world.base / "mine/bread/SKILL.md", "Bake it", "Sourdough")
    failed, fine = world.json("source", "refresh", code=1)
    assert failed["problem"] and not fine["problem"]
    assert names(world, "sourdough") == ["bread"] and names(world, "weekly") == ["weekly"]
    shutil.move(world.base / "away", shop.folder)
    shop.commit({"skills/weekly": None})
    world.run("source", "refresh", "upstream")
    assert names(world, "weekly") == [] and not places.listing()[0].problem


def test_the_well_known_ones(world, upstream):
    write(world.home / ".gitconfig", f'[url "{world.base.as_uri()}/hub/"]\n\tinsteadOf = https://github.com/\n')
    shutil.copytree(upstream.folder, world.base / "hub/expo/skills")
    fetched = world.json("source", "refresh", "--well-known", code=1)
    assert len(fetched) == 20 and [one["label"] for one in fetched if one["packs"]] == ["expo/skills"]
    assert world.json("search", "alpha")[0]["add"] == "skm add expo/skills --skill alpha"


def test_the_list_can_be_undone_outlives_the_cache_and_holds_no_password(world, upstream):
    write(world.home / ".gitconfig", f'[url "{upstream.url}"]\n\tinsteadOf = https://me:hunter2@127.0.0.1/a/r.git\n')
    assert "hunter2" not in world.run("source", "add", "https://me:hunter2@127.0.0.1/a/r.git").output
    kept = [path for path in world.home.rglob("*") if path.is_file() and path.name != ".gitconfig"]
    assert not [path for path in kept if b"hunter2" in path.read_bytes()]
    world.run("source", "remove", "a/r")
    assert names(world, "alpha") == []
    world.run("undo")
    assert names(world, "alpha") == ["alpha"]
    shutil.rmtree(Paths.current().cache)
    assert "skm source refresh" in world.run("search", "alpha").stderr and places.listing()[0].is_added


def test_what_is_no_source_is_not_listed(world):
    (world.base / "empty").mkdir()
    world.run("source", "add", world.base / "empty", code=1)
    world.run("source", "add", (world.base / "gone").as_uri(), code=1)
    world.run("source", "remove", "empty", code=2)
    assert not (world.root / "sources.yaml").exists()


@pytest.mark.parametrize("pattern", ["index.db", "own", "offers/*/*", "repositories/*/objects/pack/*.pack", "*/*/HEAD"])
def test_a_damaged_cache_mends(world, shop, pattern):
    for path in cached(pattern):
        path.chmod(0o600)
        write(path, "damaged" * 50)
    world.run("search", "weekly")
    world.run("source", "refresh")
    assert names(world, "weekly") == ["weekly"]
