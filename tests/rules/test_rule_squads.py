"""What a squad knows, and whom it takes in. Unless a test says otherwise, a tick is one step.

Confidence shows in the events of sharing and of tokens."""
import pytest

from arena import op, session, typed
from battlefield import (ask, confide, enemy, found, generated, kill, members, move, only, plain,
                         run, soldier, squad_fields, wall)

# `a` sees the enemy, and a wall hides it from the others.
LOOKOUT = [soldier("a", squad="s"), soldier("b", 0, 9, squad="s"), enemy(10)]
SCREEN = plain(wall(1, 5, 2, 30))
AT_THREAT = generated("ring", around="threat", candidates=1, max_radius=0)


@pytest.fixture
def squad(play):
    return lambda actors, *sessions, **fields: play(actors, *sessions, **squad_fields(**fields))


def granted(events):
    return only(events, "token_granted", "tick", "unit", "confidence")


def lost(events):
    return only(events, "token_lost", "tick", "unit", "confidence")


@pytest.mark.parametrize("defaults, dt, first", [
    ({}, 0.25, (1, "a", 1)), ({}, 0.05, (5, "a", 1)), ({}, 0.1, (3, "a", 1)),
    ({"interval": 0.1}, 0.1, (2, "a", 0.8)), ({"confidence_gain": 1}, 0.25, (3, "a", 0.75))])
def test_confidence_gains_4_a_second_on_steps_a_quarter_second_apart(squad, defaults, dt, first):
    assert granted(run(squad([*members(1), enemy(10)], defaults=defaults), 6, dt=dt)) == [first]


@pytest.mark.parametrize("defaults, loss", [({}, (7, "a", 0.25)),
                                            ({"confidence_loss": 2}, (3, "a", 0))])
def test_confidence_loses_a_half_a_second_out_of_sight(squad, defaults, loss):
    world = squad([*members(1), enemy(10)], defaults=defaults)
    world.tick()
    world.tick(move(x=[99, 0]))
    assert lost(run(world, 9)) == [loss]


@pytest.mark.parametrize("other, fields, seen", [
    (enemy(40), {}, True), (enemy(40.001), {}, False),
    (enemy(6), {"defaults": {"sight_range": 5}}, False),
    (enemy(0), {"defaults": {"sight_range": 0}}, False),
    (enemy(4000), {"settings": {"units_per_metre": 100}}, True),
    (enemy(9), {"level": plain(wall(4, -1, 5, 1))}, False),
    (enemy(9), {"level": plain(wall(4, -1, 5, 1, 1))}, True),
    (enemy(9, tags=["State.Dead"]), {}, False), (soldier("x", 9), {}, False),
    (enemy(9), {"relations": [{"teams": ["red", "blue"], "attitude": "neutral"}]}, False)])
def test_whom_a_member_sees(squad, other, fields, seen):
    assert bool(granted(run(squad([*members(1), other], **fields), 2))) == seen


@pytest.mark.parametrize("defaults, told", [({}, [(1, "b", 0.6)]), ({"mute_sharing": True}, []),
                                            ({"share_strength": 0.8}, [(1, "b", 0.8)])])
def test_a_member_shares_what_it_sees(squad, defaults, told):
    events = run(squad(LOOKOUT, level=SCREEN, defaults=defaults), 12)
    assert granted(events) == [(1, "a", 1), *told] and lost(events) == []
    assert only(events, "target_shared", "squad", "unit", "target", "confidence") == [
        ("s", "a", "x", 1)] * len(told)


@pytest.mark.parametrize("confidence, defaults, shared", [
    (0.6, {}, ["a"]), (0.5999, {}, []), (0.8, {"share_confidence": 0.9}, [])])
def test_sharing_needs_a_confidence_of_six_tenths(squad, confidence, defaults, shared):
    world = squad([*members(2), enemy(99)], defaults=defaults)
    world.tick(confide("a", confidence))
    assert world.events("target_shared", "unit") == shared


def test_the_most_confident_shares_and_lowers_nobody(squad):
    world = squad([*members(3), enemy(99), enemy(98, id="y")], defaults={"attack_tokens": 3})
    world.tick(confide("a", 0.7, "y"), confide("b", 0.9), confide("c", 0.8))
    assert world.events("target_shared", "unit", "target") == [("b", "x")]
    assert sorted(world.events("token_granted", "unit", "confidence")) == [
        ("a", 0.7), ("b", 0.9), ("c", 0.8)]
    assert [found(world, AT_THREAT, unit=id) for id in "ab"] == [[(98, 0)], [(99, 0)]]


def test_shares_are_an_interval_apart(squad):
    world = squad([*members(2), enemy(99), enemy(98, id="y")], defaults={"share_interval": 1})
    world.tick(confide("a", 0.7))
    world.tick(confide("a", 0.9, "y"))
    assert only(run(world, 5), "target_shared", "tick", "target") == [(5, "y")]


def test_members_cannot_keep_each_other_sure_of_an_enemy_that_has_gone(squad):
    """`a` shares until it is at 0.625, on tick 4. Then `b` falls from 0.6, as `a` does."""
    world = squad(LOOKOUT, level=SCREEN)
    world.tick()
    world.tick(move(x=[59, 59]))
    assert lost(run(world, 12)) == [(7, "a", 0.25), (7, "b", 0.225)]
    assert ask(world, AT_THREAT)["reason"] == "no_threat"


def test_sharing_can_be_muted_for_one_squad_as_it_plays(squad):
    world = squad(LOOKOUT, level=SCREEN, squads={"other": {"mute_sharing": True}})
    world.tick()
    world.do("define", squads={"s": {"mute_sharing": True}})
    assert lost(run(world, 9)) == [(4, "b", 0.225)]


def test_set_confidence_replaces_sight_until_it_is_null(squad):
    world = squad([*members(1), enemy(10)])
    world.tick(confide("a", 0.2))
    assert granted(run(world, 9)) == []
    world.tick(confide("a", None))
    assert world.events("token_granted", "confidence") == [1]


def test_what_the_game_said_fades_once_it_lets_go(squad):
    world = squad([*members(1), enemy(99)])
    world.tick(confide("a", 0.7))
    assert lost(run(world, 9)) == []
    world.tick(confide("a", None))
    assert lost(run(world, 9)) == [(14, "a", 0.2)]


def test_what_the_game_said_is_not_hearsay(squad):
    world = squad([*members(2), enemy(99), enemy(98, id="y")])
    world.tick(confide("a", 0.7))
    world.tick(confide("a", 1, "y"), confide("b", 1))
    world.tick(confide("a", 0.7, "y"), confide("b", None))
    assert world.events("target_shared", "unit", "target", "confidence") == [("b", "x", 0.875)]


def test_set_confidence_is_for_a_member_about_another_who_is_no_friend(squad):
    world = squad([*members(2), soldier("c"), enemy(9), "stranger"])
    assert world.tick(confide("z", 1), confide("a", 1, "z"), confide("c", 1), confide("a", 1, "a"),
                      confide("a", 1, "b"), confide("a", 1, "stranger")) == [
        "unknown_actor", "unknown_actor", "no_squad", "invalid_target", "invalid_target", "ok"]
    assert world.refusal(confide("a", 1.1)) == "/ops/0/confidence"


@pytest.mark.parametrize("told", [[], [confide("a", 1)]])
@pytest.mark.parametrize("ops", [
    [kill("x")], [op("despawn", id="x")], [op("set_team", id="x", team="blue")],
    [op("despawn", id="x"), op("spawn", **enemy(99))]])
def test_a_target_that_is_no_longer_one_is_forgotten(squad, told, ops):
    world = squad([*members(1), enemy(10)])
    world.tick(*told)
    world.tick(*ops)
    assert world.events("token_lost", "reason", "confidence") == [("unconfident", 0)]


def test_squad_targets_gives_each_members_nearest_once(squad):
    world = squad([*members(2), soldier("c", 20, squad="s"), enemy(5), enemy(10, id="y"),
                   enemy(21, id="z")], session(["a"], target_sources=[typed("squad_targets")]))
    assert world.pairs() == []
    world.replan()
    assert sorted(world.pairs("target")) == ["x", "z"]


def test_squads_know_nothing_of_each_other(squad):
    world = squad([*members(1), soldier("b", -50, squad="t"), enemy(10)])
    assert granted(run(world, 4)) == [(1, "a", 1)]


CROWD = [soldier("far", 9), soldier("medic", 3, tags=["Medic"]), soldier("near", 2), enemy(1),
         soldier("dead", tags=["State.Dead"]), soldier("taken", squad="t"),
         soldier("crate", commandable=False)]


@pytest.mark.parametrize("recruit, taken", [
    (None, []), ({"size": 3}, ["near", "medic"]), ({"size": 9}, ["near", "medic", "far"]),
    ({"size": 9, "radius": 3}, ["near", "medic"]),
    ({"size": 9, "match": {"all": ["Medic"]}}, ["medic"]),
    ({"size": 9, "attitude": ["hostile"]}, ["x"])])
def test_recruitment(squad, recruit, taken):
    world = squad([*members(1), *CROWD], squads={"s": {"recruit": recruit}})
    assert only(run(world, 2), "recruited", "unit") == taken
    assert {id for id, name in world.state("actors", "id", "squad") if name == "s"} == {"a", *taken}


def test_a_squad_regroups_after_losses_unless_it_is_wiped_out(squad):
    world = squad([*members(2), soldier("c", 1), soldier("d", 2)],
                  defaults={"recruit": {"size": 2}})
    assert run(world, 2) == []
    world.tick(kill("a"))
    assert world.events("recruited", "squad", "unit") == [("s", "c")]
    world.tick(kill("b"), kill("c"))
    assert (run(world, 2), world.actor("d")["squad"]) == ([], None)


@pytest.mark.parametrize("settings, pointer", [
    ({"interval": 0}, "interval"), ({"share_strength": 1.5}, "share_strength"),
    ({"attack_tokens": -1}, "attack_tokens"), ({"recruit": {"size": 1.5}}, "recruit/size")])
def test_bad_settings_are_refused(refusal, settings, pointer):
    assert refusal([], squads={"s": settings}) == "/squads/s/" + pointer


def test_squad_targets_can_give_every_known_hostile_once(squad):
    world = squad([*members(2), enemy(5), enemy(10, id="y"), enemy(50, id="far")],
                  session(["a"], target_sources=[typed("squad_targets", all=True)]))
    world.replan()
    assert world.pairs("target") == ["x", "y"]
    assert world.evaluation()["dropped"] == []
