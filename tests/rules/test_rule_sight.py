"""What a squad's members notice in a crowd."""
import pytest

from arena import actor


def hostiles(prefix, count, x, y):
    return [{"id": f"{prefix}{i}", "team": "red", "position": [x, y + i / 1000]}
            for i in range(count)]


def targets(world):
    world.wait(10)
    [squad] = [each for each in world.state("squads") if each["name"] == "s"]
    return {member["unit"]: member["target"] for member in squad["members"]}


@pytest.mark.parametrize("crowd", [255, 256, 700])
def test_hostiles_out_of_range_hide_nobody(play, crowd):
    world = play([actor("west", -100, team="blue", squad="s"),
                  actor("east", 100, team="blue", squad="s"),
                  *hostiles("far", crowd, 0, 0), *hostiles("near", 1, 101, 0)])
    assert targets(world)["east"] == "near0"


def test_hostiles_behind_a_wall_hide_nobody(play):
    world = play([{"id": "a", "team": "blue", "squad": "s", "position": [4.5, 1.5]},
                  *hostiles("hidden", 300, 6.5, 1.5), *hostiles("open", 1, 1.5, 15.5)],
                 level={"grid": {"rows": [".....#...."] * 20}})
    assert targets(world) == {"a": "open0"}


def test_each_member_notices_its_own_nearest_in_a_crowd_that_both_see(play):
    world = play([actor("west", -10, team="blue", squad="s"),
                  actor("east", 10, team="blue", squad="s"), *hostiles("middle", 300, 0, 0),
                  *hostiles("w", 1, -12, 0), *hostiles("e", 1, 12, 0)])
    assert targets(world) == {"west": "w0", "east": "e0"}
