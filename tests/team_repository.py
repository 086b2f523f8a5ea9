"""A repository whose packs and output are committed."""

from world import git, write

LONG = "".join(f"Line {number}.\n\n" for number in range(12))


def commit(folder, message="x"):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", message)


def status(folder):
    return git(folder, "status", "--porcelain")


def with_two_packs(world):
    """A repository with a pack of its own and one from the library, all committed. Returns the own pack's text."""
    git(world.project, "init", "-b", "main")
    write(world.project / "AGENTS.md", "Ours.\n")
    commit(world.project, "before")
    git(world.project, "branch", "before")
    world.pack(load="always")
    write(world.project / ".skills-manager/skills/team/skill.yaml", "description: Use when.\nload: always\n")
    write(world.project / ".skills-manager/skills/team/notes.txt", LONG)
    text = write(world.project / ".skills-manager/skills/team/instructions.md", LONG)
    world.deliver()
    commit(world.project)
    return text
