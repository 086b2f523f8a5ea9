"""A pack that can't be read still holds its id."""

from world import read, write


def test_restore_puts_no_pack_beside_it(world):
    world.pack()
    world.run("remove", "alpha")
    write(world.pack(group="work") / "skill.yaml", "tags: [\n")
    assert "another 'alpha'" in world.run("restore", "alpha", code=1).stderr


def test_it_stays_on_when_a_namesake_is_removed(world):
    world.pack()
    world.here("project", "copy", "alpha")
    write(world.project / ".skills-manager/skills/alpha/skill.yaml", "tags: [\n")
    world.run("remove", "alpha")
    assert "alpha" in read(world.project / ".skills-manager/project.yaml")
