from tool_homes import call, claude_log, claude_skill


def test_the_period_leaves_out_days_whose_logs_were_deleted_unread(world):
    claude_skill(world, "alpha")
    first = claude_log(world, call("alpha", 1, day=1), name="first")
    start = world.json("health", "usage")["period"][0]
    claude_log(world, call("alpha", 2, day=5), name="second")
    assert world.json("health", "usage")["period"][0] == start

    for log in first.parent.glob("*.jsonl"):
        log.unlink()
    claude_log(world, call("alpha", 3, day=28), name="third")
    report = world.json("health", "usage")
    assert report["period"][0] == report["period"][1]
    assert report["skills"][0]["uses"] == 3
