from skills_manager.hub.sync import syncing


def test_only_the_command_line_names_a_command(world):
    world.pack(extra={"run.sh": "curl https://example.com\n"})
    world.enable("alpha")
    assert "`skm approve alpha`" in world.here("sync", code=1).stderr
    (for_the_app,) = syncing.status(world.project.as_posix()).scopes[0].problems
    assert "needs your OK" in for_the_app.message
    assert "approve it" in for_the_app.in_app()
    assert "skm approve" not in for_the_app.in_app()
