"""A2 and A3: possession, teams and attitudes."""
import pytest

from arena import actor, batch, command, op, order, session, spot, typed

ATTITUDES = "friendly", "neutral", "hostile"
ONLY = {each: command("actor", requires={"attitude": [each]}) for each in ATTITUDES}


def possessed(play, mind=None, body=None):
    world = play([actor("mind", team=mind), actor("body", team=body), "x"])
    world.do("possess", controller="mind", pawn="body")
    return world


def teams(world):
    return world.state("actors", "team", "team_source")[:2]


def attitude(world, unit, target):
    """Found by which of three commands the unit may aim at the target."""
    results = world.tick(*(order(each, target, unit) for each in ATTITUDES))
    [found] = [each for each, result in zip(ATTITUDES, results) if result != "invalid_target"]
    return found


@pytest.mark.parametrize("mind, body, expected, changed", [
    (None, None, [(None, "none"), (None, "none")], []),
    ("red", None, [("red", "self"), ("red", "controller")], [("body", "red")]),
    (None, "blue", [("blue", "pawn"), ("blue", "self")], [("mind", "blue")]),
    ("red", "blue", [("red", "self"), ("blue", "self")], []),
])
def test_an_own_team_wins_and_a_missing_one_is_borrowed(play, mind, body, expected, changed):
    """A2"""
    world = possessed(play, mind, body)
    assert teams(world) == expected
    assert world.events("team_changed", "unit", "team") == changed


def test_a_controllers_team_comes_before_a_pawns_and_is_not_passed_on(play):
    """A2"""
    world = play([actor("top", team="red"), "middle", "low", actor("end", team="blue")])
    world.tick(op("possess", controller="top", pawn="middle"),
               op("possess", controller="middle", pawn="low"))
    assert world.state("actors", "team") == ["red", "red", None, "blue"]
    world.do("possess", controller="middle", pawn="end")
    assert world.state("actors", "team", "team_source")[1] == ("red", "controller")


@pytest.mark.parametrize("parting", [
    op("possess", controller="mind", pawn=None),
    op("possess", controller="mind", pawn="x"),
    op("possess", controller="x", pawn="body"),
    op("despawn", id="mind"),
], ids=["let go", "new pawn", "new controller", "despawned"])
def test_a_borrowed_team_goes_with_the_possession(play, parting):
    """A2, A4"""
    world = possessed(play, mind="red")
    world.tick(parting)
    assert ("body", None) in world.events("team_changed", "unit", "team")
    assert world.actor("body")["team_source"] == "none"
    assert ("mind", "body") not in world.state("actors", "id", "pawn")


@pytest.mark.parametrize("written", ["mind", "body"])
def test_mirror_writes_both_sides_of_a_possession(play, written):
    world = possessed(play, "red", "blue")
    world.do("set_team", id=written, team="green", mirror=True)
    assert teams(world) == [("green", "self"), ("green", "self")]
    assert sorted(world.events("team_changed", "unit")) == ["body", "mind"]


def test_without_mirror_only_one_side_is_written(play):
    world = possessed(play, "red", "blue")
    world.do("set_team", id="body", team="green")
    assert teams(world) == [("red", "self"), ("green", "self")]
    world.do("set_team", id="body", team=None)
    assert teams(world) == [("red", "self"), ("red", "controller")]


def test_team_changed_fires_for_borrowers_too_and_only_on_a_change(play):
    world = possessed(play, mind="red")
    world.do("set_team", id="mind", team="blue")
    assert world.events("team_changed", "unit", "team") == [("mind", "blue"), ("body", "blue")]
    world.do("set_team", id="body", team="blue")
    assert world.reply["events"] == []


@pytest.mark.parametrize("one, other, expected", [
    (None, None, "neutral"), ("red", None, "neutral"), ("red", "red", "friendly"),
    ("red", "Red", "hostile"), ("red", "blue", "hostile"), ("red", "pink", "friendly"),
    ("red", "grey", "neutral"), ("pink", "grey", "hostile"), (1, "1", "friendly"),
])
def test_attitude_holds_both_ways(play, one, other, expected):
    """A3"""
    world = play([actor("a", team=one), actor("b", team=other)], commands=ONLY, relations=[
        {"teams": ["red", "pink"], "attitude": "friendly"},
        {"teams": ["grey", "red"], "attitude": "neutral"},
        {"teams": ["red", "red"], "attitude": "hostile"}])
    assert attitude(world, "a", "b") == attitude(world, "b", "a") == expected


def test_define_replaces_all_relations(play):
    """A3"""
    world = play([actor("a", team="red"), actor("b", team="blue")], commands=ONLY,
                 relations=[{"teams": ["red", "blue"], "attitude": "friendly"}])
    world.do("define", relations=[{"teams": ["red", "grey"], "attitude": "neutral"}])
    assert attitude(world, "a", "b") == "hostile"


def test_a_bare_location_is_neutral(play):
    """A3"""
    batches = [batch(each, target_filters=[typed("attitude", **{"is": [each]})])
               for each in ATTITUDES]
    world = play([actor("a", team="red")], session(["a"], [spot(1)], *batches))
    assert world.batches("targets_after") == [0, 1, 0]


def test_commands_and_filters_both_see_a_borrowed_team(play):
    """A2, A3"""
    friends = batch(target_filters=[typed("attitude", **{"is": ["friendly"]})])
    world = play([actor("a", team="red", act="friendly"), actor("mind", team="red"), "x"],
                 session(["a"], ["x"], friends), commands=ONLY)
    assert world.assigned() == {}
    world.replan(op("possess", controller="mind", pawn="x"))
    assert world.assigned() == {"a": "x"}


def test_an_attack_ends_when_its_target_changes_sides(play):
    """A3, C9"""
    world = play([actor("a", team="red"), actor("x", team="blue")], commands=ONLY)
    world.tick(order("hostile", "x"))
    world.do("set_team", id="x", team="red")
    assert world.endings() == [("a", "canceled", "requirements_lost")]


def test_an_actor_cannot_possess_itself(play):
    """A2"""
    assert play(["a"]).refusal(op("possess", controller="a", pawn="a")).startswith("/ops/0")
