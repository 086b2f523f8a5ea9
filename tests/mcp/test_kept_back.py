from world import git, write


def test_a_projects_skill_is_served_without_what_may_not_leave_it(world, connect, skill):
    git(world.project, "init")
    rules = write(world.project / ".gitignore", ".claude/\n")
    folder = skill("notes", "Take notes.")
    skill("notes (conflicted copy 2026-12-31)", "An older text.")
    for name in ("guide.txt", "data/cookies.txt", ".env - Copy"):
        write(folder / name, "x")
    server = connect()

    def served():
        return " ".join(str(resource.uri) for resource in server.do("list_resources").resources) + server.call("notes")

    assert "cookies" in served()
    write(rules, ".claude/\ncookies.txt\n")
    assert "guide.txt" in served() and "cookies" not in served() and ".env" not in served()
    assert not any("conflict" in name for name in server.tools()) and "conflict copy" in server.stderr
