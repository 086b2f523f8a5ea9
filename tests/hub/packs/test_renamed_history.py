from world import change, read


def test_a_pack_with_an_id_key_keeps_its_history_and_its_new_id(world):
    folder = world.pack(id="alpha")
    world.deliver()
    change(folder / "instructions.md", "First", "Second")
    world.run("rename", "alpha", "beta")
    assert len(world.json("history", "beta")) == 3

    world.run("history", "beta", "--restore", 1)
    assert [pack["id"] for pack in world.json("list")] == ["beta"]
    assert "First of alpha." in read(world.skills / "custom/beta/instructions.md")
