import pytest

from world import write


@pytest.mark.parametrize("damage", [lambda data: data[:-5], lambda data: b"", lambda data: bytes(len(data))])
def test_a_damaged_record_of_the_last_look_is_named_once(world, damage):
    world.pack()
    world.run("enable", "alpha", "--user")
    world.run("health")
    (record,) = (world.root / "state/looks").iterdir()
    write(record, damage(record.read_bytes()))
    assert record.name in world.run("health").output
    assert record.name not in world.run("health").output
