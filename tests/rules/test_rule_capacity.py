"""E6: buckets, limits and reservations."""
import pytest

from arena import World, actor, batch, op, scenario, session, spot, tag, typed
from harness import Daemon

UNITS = ["a", "b", "c"]
WALKERS = [actor(each, act="go") for each in UNITS]


@pytest.mark.parametrize("capacity, reservations", [
    ({}, [(1, ["a"])]), ({"default": 2}, [(2, ["a", "b"])]),
    ({"default": "unlimited"}, [("unlimited", UNITS)]), ({"default": "blocked"}, []),
], ids=str)
def test_a_target_takes_as_many_units_as_its_limit(play, capacity, reservations):
    world = play([*UNITS, "x"], session(UNITS, ["x"]), capacity=capacity)
    assert world.state("reservations", "limit", "units") == reservations


@pytest.mark.parametrize("limit", [0, -1, 1.5, "many"])
def test_a_limit_is_a_whole_number_from_one(refusal, limit):
    assert refusal([], capacity={"default": limit}) == "/capacity/default"


@pytest.mark.parametrize("tags, taken", [([], 1), (["Boss"], 2), (["Boss", "Locked"], 0)])
def test_the_first_rule_that_holds_gives_the_limit(play, tags, taken):
    rules = [{"match": {"all": ["Locked"]}, "limit": "blocked"},
             {"match": {"all": ["Boss"]}, "limit": 2}]
    world = play([*UNITS, actor("x", tags=tags)], session(UNITS, ["x"]), capacity={"rules": rules})
    assert len(world.assigned()) == taken


def test_an_actor_is_one_bucket_whatever_its_tags_or_location(play):
    world = play([*UNITS, "x"], session(UNITS, [
        "x", {"actor": "x", "source_tag": "Pinged", "tags": ["Big"]}, spot(7, actor="x")]))
    assert world.batches("candidates", "selected") == [(9, 1)]


def test_the_first_pool_target_in_a_bucket_gives_its_limit_even_if_filtered(play):
    pool = [{"actor": "x", "source_tag": "Seen"}, {"actor": "x", "source_tag": "Pinged"}]
    rules = [{"match": {"source_tag": ["Seen"]}, "limit": 2},
             {"match": {"source_tag": ["Pinged"]}, "limit": 3}]
    pinged = batch(target_filters=[typed("source_tag", allow=["Pinged"])])
    world = play([*UNITS, "x"], session(UNITS, pool, pinged), capacity={"rules": rules})
    assert world.state("reservations", "limit", "units") == [(2, ["a", "b"])]


@pytest.mark.parametrize("grid, places, cells", [
    (1, [[0, 0], [0.999, 0.999, 0.999]], [[0, 0, 0]]),
    (1, [[0.999, 0], [1, 0], [0, 0, 1]], [[0, 0, 0], [0, 0, 1], [1, 0, 0]]),
    (1, [[0, 0], [-0.001, 0], [-1, 0]], [[-1, 0, 0], [0, 0, 0]]),
    (10, [[1, 1], [9, 9], [25, -5]], [[0, 0, 0], [2, -1, 0]]),
], ids=str)
def test_locations_in_one_grid_cell_share_a_bucket(play, grid, places, cells):
    world = play(WALKERS, session(UNITS, [{"location": each} for each in places]),
                 settings={"location_grid": grid})
    assert sorted(world.state("reservations", "cell")) == cells
    assert len(world.assigned()) == len(cells)


def test_a_location_does_not_share_with_an_actor_standing_on_it(play):
    world = play(["a", actor("b", act="go"), actor("x", 3)], session(["a", "b"], ["x", spot(3)]))
    assert world.assigned() == {"a": "x", "b": [3, 0, 0]}


def test_a_batch_has_what_other_sessions_and_earlier_batches_left(play):
    leaders = batch("first", unit_filters=[typed("role", any=["Leader"])])
    world = play(["a", actor("b", role="Leader"), "c", "d", "x"], session(["a"], ["x"], name="t"),
                 session(["b", "c", "d"], ["x"], leaders, batch("second")), capacity={"default": 3})
    assert [(seen["limit"], seen["held"], seen["taken"])
            for [seen] in world.batches("capacity")] == [(3, 1, 0), (3, 1, 1)]
    assert world.state("reservations", "units") == [UNITS]


def test_a_sessions_own_reservation_is_open_to_its_better_unit(play):
    world = play([actor("a", 50), actor("b", 90), "x"], session(["a", "b"], ["x"]))
    world.replan(op("move", positions={"b": [1, 0]}))
    assert world.state("reservations", "units") == [["b"]]


@pytest.mark.parametrize("per_team, reservations", [
    (False, {None: ["a"]}), (True, {"red": ["a"], "blue": ["c"], None: ["d"]}),
])
def test_per_team_gives_an_actor_a_bucket_for_each_contexts_team(play, per_team, reservations):
    teams = {"a": "red", "b": "red", "c": "blue", "d": None, "e": None}
    world = play([*(actor(id, team=team) for id, team in teams.items()), "x"],
                 *(session([id], ["x"], name=id) for id in teams), capacity={"per_team": per_team})
    assert dict(world.state("reservations", "team", "units")) == reservations


def test_teams_always_share_a_location(play):
    world = play([actor("a", act="go", team="red"), actor("b", act="go", team="blue")],
                 session(["a"], [spot(1)]), session(["b"], [spot(1)], name="t"),
                 capacity={"per_team": True})
    assert world.assigned() == {"a": [1, 0, 0]}


def test_changing_per_team_moves_no_reservation_until_the_next_evaluation(play):
    """E6, E9"""
    world = play([actor("a", team="red"), "x"], session(["a"], ["x"]))
    world.do("define", capacity={"per_team": True})
    assert world.state("reservations", "team") == [None]
    world.replan()
    assert world.state("reservations", "team") == ["red"]
    assert world.rows("assignments", "execution", "end_reason") == [(1, "reassigned"), (1, None)]


@pytest.mark.parametrize("limit, afterwards", [(3, UNITS), ("blocked", [])])
def test_a_sticky_bucket_keeps_its_limit_until_it_empties(play, limit, afterwards):
    world = play([*UNITS, "x"], session(UNITS, ["x"]), capacity={
        "sticky": True, "rules": [{"match": {"all": ["Changed"]}, "limit": limit}]})
    world.replan(tag("x", "Changed"))
    assert world.state("reservations", "limit", "units") == [(1, ["a"])]
    world.replan(op("cancel", unit="a"))
    assert list(world.assigned()) == afterwards


def test_a_sticky_reservation_is_made_under_the_limit_that_its_evaluation_saw(play):
    world = play([actor("a", 50), actor("b", 90), "x"], session(["a", "b"], ["x"]))
    world.replan(op("define", capacity={"default": 5, "sticky": True}),
                 op("move", positions={"b": [1, 0]}))
    assert world.state("reservations", "limit", "units") == [(1, ["b"])]


@pytest.mark.parametrize("limit, held", [(3, [(3, UNITS)]), ("blocked", [])])
def test_a_held_limit_follows_its_target(play, limit, held):
    world = play([*UNITS, "x"], session(UNITS, ["x"]),
                 capacity={"rules": [{"match": {"all": ["Changed"]}, "limit": limit}]})
    world.replan(tag("x", "Changed"))
    assert world.state("reservations", "limit", "units") == held


@pytest.mark.parametrize("allocator", ["greedy", "spread", "optimal"])
@pytest.mark.parametrize("limit", [1, "blocked"])
def test_a_lower_limit_ends_no_other_sessions_assignment(play, limit, allocator):
    world = play([*UNITS, "x"], session(["a", "b"], ["x"], name="other"),
                 session(["c"], ["x"], batch(allocator=typed(allocator))), capacity={"default": 3})
    world.replan(op("define", capacity={"default": limit}))
    assert world.state("reservations", "limit", "units") == [(limit, ["a", "b"])]
    assert world.batches("result") == ["no_capacity"]
    assert world.state("reservations", "limit", tick=0) == [3]


def test_a_deferred_evaluation_changes_no_limit(play):
    world = play([*UNITS, "x"], session(UNITS, ["x"]))
    world.replan(op("define", capacity={"default": 3}), op("begin_world_update"))
    assert world.state("reservations", "limit") == [1]


def test_a_define_at_once_reaches_a_sticky_limit_once_even_across_a_restart(db):
    with Daemon(db) as daemon:
        world = World(daemon, scenario([*UNITS, "x"], session(UNITS, ["x"])))
        rules = [{"match": {"all": ["Changed"]}, "limit": 3}]
        world.tick(op("define", capacity={"default": 2, "sticky": True, "rules": rules},
                      at_once=True))
    with Daemon(db) as world.daemon:
        world.replan()
        world.replan(tag("x", "Changed"))
        assert world.state("reservations", "limit", "units") == [(2, ["a", "b"])]
        assert world.daemon.post("/worlds/1/replay")["verdict"] == "identical"
