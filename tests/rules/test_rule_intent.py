"""A squad's intent and location. A tick is one step, so a new squad may change on tick 12."""
from math import dist

import pytest

from arena import batch, command, op, session, spot, typed
from battlefield import (about, confide, enemy, generated, kill, members, move, only, place,
                         rectangle, run, soldier, squad_fields, steps)


@pytest.fixture
def squad(play):
    """The game says how sure each member is of `x`, and that none is exposed."""
    def make(actors, *sessions, x=30, confidence=1, **fields):
        told = [confide(each["id"], confidence, exposed=False) for each in actors]
        return play([*actors, enemy(x)], *sessions, script=[{"tick": 0, "ops": told}],
                    **squad_fields(**fields))
    return make


def intents(events):
    return only(events, "intent_changed", "tick", "intent")


def movers(units, **fields):
    """Sends those whose turn it is to the squad's location."""
    return session(units, [], batch(unit_filters=[typed("squad_moving")]), interval=0.25,
                   target_sources=[typed("squad_location")], squad="s", **fields)


MARCH = {"commands": {"post": command("location", "hold")}, "capacity": {"default": "unlimited"}}


@pytest.mark.parametrize("fields, intent", [
    ({"confidence": 0.1}, None), ({"confidence": 0.1001}, "engage"),
    ({"confidence": 0.5999}, "engage"), ({"confidence": 0.6}, "advance"),
    ({"x": 18}, "engage"), ({"x": 18.001}, "advance"),
    ({"x": 1800, "settings": {"units_per_metre": 100}}, "engage"),
    ({"x": 6, "defaults": {"advance_distance": 5}}, "advance"),
    ({"confidence": 0.3, "defaults": {"engage_confidence": 0.3}}, None)])
def test_the_first_intent_that_fits(squad, fields, intent):
    assert intents(run(squad(members(2), **fields), 14)) == ([(12, intent)] if intent else [])


def test_distance_is_from_the_squads_centre(squad):
    world = squad([soldier("a", squad="s"), soldier("b", 24, squad="s")])
    assert intents(run(world, 12)) == [(12, "engage")]


def test_a_squad_in_plain_sight_does_not_advance(play):
    world = play([*members(2), enemy(30)], **squad_fields())
    assert intents(run(world, 12)) == [(12, "engage")]


@pytest.mark.parametrize("defaults, ticks", [({}, 12), ({"intent_time": 1}, 4)])
def test_an_intent_lasts_at_least_three_seconds(squad, defaults, ticks):
    world = squad(members(2), defaults=defaults)
    assert only(run(world, ticks), "intent_changed", "squad", "previous", "intent", "target") == [
        ("s", "hold", "advance", "x")]
    world.tick(confide("b", 1, exposed=True))
    assert intents(run(world, ticks - 1)) == [(2 * ticks, "engage")]
    world.tick(kill("x"))
    assert intents(run(world, 20)) == [(3 * ticks, "hold")]


def test_halves_advance_in_turns_of_three_seconds_and_six_metres(squad):
    world = squad(members(4, act="post"), movers(list("abcd")), x=90, **MARCH)
    assert only(run(world, 47), "bound_started", "tick", "unit", "location") == [
        (tick, unit, [x, 0, 0]) for tick, half, x in [(12, "ac", 6), (24, "bd", 6), (36, "ac", 12)]
        for unit in half]
    assert [place(world, id)[0] for id in "abcd"] == [12, 6, 12, 6]


def test_a_lone_member_takes_every_turn_and_moves_only_if_told(squad):
    world = squad(members(1), defaults={"bound_time": 1, "bound_distance": 2})
    assert only(run(world, 20), "bound_started", "tick", "location") == [
        (tick, [2, 0, 0]) for tick in (12, 16, 20)]
    assert (place(world), world.actor("a")["desired_location"]) == ([0, 0], None)


def test_a_bound_follows_the_path(squad):
    """The way to (30, 0) is south to (0, 0), and then east."""
    level = {"polygons": [rectangle(-2, 0, 0, 9), rectangle(-2, -2, 0, 0), rectangle(0, -2, 31, 0)]}
    world = squad([soldier("a", 0, 4, squad="s")], level=level)
    assert only(run(world, 12), "bound_started", "location") == [[2, 0, 0]]


@pytest.mark.parametrize("size, losses, defaults, retreats", [
    (4, "a", {}, False), (4, "ab", {}, True), (5, "ab", {}, False), (5, "abc", {}, True),
    (4, "a", {"retreat_losses": 0.25}, True)])
def test_losing_half_is_a_retreat(squad, size, losses, defaults, retreats):
    world = squad(members(size), defaults=defaults)
    world.tick(*map(kill, losses))
    assert intents(run(world, 11)) == [(12, "retreat" if retreats else "advance")]


def test_losses_count_from_the_peak(squad):
    world = squad(members(2))
    world.tick(*(op("spawn", **soldier(id, squad="s")) for id in "cd"))
    world.tick(op("despawn", id="c"), kill("d"))
    assert intents(run(world, 10)) == [(12, "retreat")]


def test_after_ten_seconds_the_survivors_are_full_strength(squad):
    world = squad(members(4), x=10)
    world.tick(kill("a"), kill("b"))
    assert intents(run(world, 70)) == [(12, "retreat"), (52, "engage")]
    world.tick(kill("c"))
    assert world.events("intent_changed", "intent") == ["retreat"]


def test_all_retreat_to_a_place_farther_from_the_threat(squad):
    world = squad(members(4, act="post"), movers(["c", "d"]), x=10, **MARCH)
    world.tick(kill("a"), kill("b"))
    [refuge] = only(run(world, 20), "intent_changed", "location")
    assert 16 <= dist(refuge, [10, 0, 0]) <= 22.001
    assert place(world, "c") == place(world, "d") == refuge[:2]


REFUGE = {"retreat": generated("ring", around="point", point=[-7, 0], max_radius=0)}


def test_a_squad_that_retreats_from_an_unseen_threat_finds_a_place_once_it_knows(squad):
    world = squad(members(2, act="post"), movers(["b"]), confidence=0, queries=REFUGE, **MARCH)
    world.tick(kill("a"))
    assert only(run(world, 14), "intent_changed", "intent", "location") == [("retreat", None)]
    world.tick(confide("b", 1))
    run(world, 4)
    assert place(world, "b") == [-7, 0]


def test_navigate_and_the_distance_filter_take_the_squads_location(squad):
    near = batch(target_filters=[typed("distance", max=1, **{"from": "squad"})])
    world = squad(members(2, act="go"), session(["b"], [spot(0), spot(-6.5)], near), queries=REFUGE,
                  commands={"flee": steps(typed("navigate", to="squad"))})
    world.replan(kill("a"))
    assert world.assigned() == {}
    run(world, 11)
    world.replan()
    assert world.assigned() == {"b": [-6.5, 0, 0]}
    world.do("issue", unit="b", command="flee")
    run(world, 2)
    assert place(world, "b") == about([-7, 0])


def test_the_filter_takes_each_units_own_squad(squad):
    advancing = batch(unit_filters=[typed("squad_intent", **{"is": ["advance"]})])
    world = squad([soldier("a", squad="s", act="rest"), soldier("b", 20, squad="t", act="rest")],
                  session(["a", "b"], [], advancing, interval=0.25))
    assert only(run(world, 14), "assignment_started", "tick", "unit") == [(12, "a")]


@pytest.mark.parametrize("context", [{"squad": "s"}, {"context": "b"}])
def test_a_director_follows_the_intent_on_the_same_tick(squad, context):
    world = squad(members(2), directors=[{"name": "d", **context, "states": [
        {"name": "wait", "transitions": [{"to": "push", "when": {"squad_intent": "advance"}}]},
        {"name": "push", "transitions": [
            {"to": "wait", "when": {"squad_intent": ["hold", "engage"]}}]}]}])
    assert only(run(world, 12), "director_changed", "tick", "state", "reason") == [
        (12, "push", "squad_intent")]
    world.tick(move(x=[5, 0]))
    assert only(run(world, 20), "director_changed", "tick", "state") == [(24, "wait")]
