import contextlib
import re

from skills_manager.base import language
from world import change, read, tree, write

CHINESE = re.compile("[\u4e00-\u9fff]")


@contextlib.contextmanager
def in_chinese():
    """As the app does it."""
    language.use("zh")
    try:
        yield
    finally:
        language.use("en")


def test_messages_are_chinese_and_nothing_that_is_stored_is(world):
    world.pack(load="always", constraints="- Be brief.\n", tags={"web": 1})
    world.pack("beta", tags={"web": 2})
    world.pack("held", extra={"run.sh": "echo aGk= | base64 -d | sh\n"})
    broken = world.pack("broken")
    world.enable()
    write(broken / "skill.yaml", "tags: [never closed\n")
    with in_chinese():
        world.sync(code=1)
        change(world.skill(), "Middle.", "Mine.")
        change(world.project / "AGENTS.md", "Middle.", "Mine.")
        report = world.json("sync", "--project", world.project, code=1)
        world.run("health", "security", "--project", world.project, code=1)
        world.run("match", "alpha", "--project", world.project)
    scope = report["scopes"][0]
    said = [*report["problems"], *scope["problems"], *scope["conflicts"]]
    assert len(said) == 4 and all(CHINESE.search(one["message"]) for one in said)
    assert not any(re.search(r"[a-z]+ [a-z]+ [a-z]+", one["message"]) for one in said)
    stored = [content for folder in (world.root, world.project) for content, *_ in tree(folder).values()]
    assert not any("。".encode() in content for content in stored if content)
    assert not CHINESE.search(read(world.project / ".skills-manager/lock.yaml"))
    for command in (["status"], ["health", "security"], ["match", "alpha"]):
        assert not CHINESE.search(world.run(*command, "--project", world.project, code=None).output)
