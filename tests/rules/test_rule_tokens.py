"""Attack tokens. A tick is one step, nothing is shared, and the game gives each confidence."""
import pytest

from arena import batch, command, op, order, session, typed
from battlefield import (ask, confide, cover, enemy, generated, kill, members, move, only, plain,
                         run, soldier, squad_fields, wall)


@pytest.fixture
def squad(play):
    def make(actors, *sessions, x=10, defaults={}, **fields):
        return play([*actors, enemy(x)], *sessions,
                    **squad_fields({"mute_sharing": True} | defaults, **fields))
    return make


def sure(**confidences):
    return [confide(unit, each) for unit, each in confidences.items()]


def changes(events):
    return [(each["tick"], each["unit"], each.get("reason") or "granted")
            for each in events if each["type"].startswith("token_")]


@pytest.mark.parametrize("quality, at, exposed, rank", [
    ("none", 0, True, 0.6), ("low", 0, True, 0.85), ("high", 0, True, 1.1),
    ("high", 0, False, 1.35), ("high", 2, True, 0.6)])
def test_rank(squad, quality, at, exposed, rank):
    """Confidence is 0.8, and the target 10 away. Cover counts only once the member is at it."""
    world = squad(members(1), level=plain(), cover=[cover("c", 0, at, quality=quality)])
    world.tick(op("query", unit="a", query=generated("cover"), claim_best=True),
               confide("a", 0.8, exposed=exposed))
    assert world.events("token_granted", "squad", "unit", "rank") == [("s", "a", rank)]


def test_rank_counts_metres(squad):
    world = squad(members(1), x=1000, settings={"units_per_metre": 100})
    assert only(run(world, 1), "token_granted", "rank") == [0.8]


def test_a_member_crouched_at_low_cover_sees_and_is_not_exposed(squad):
    world = squad(members(2), level=plain(wall(1, -1, 2, 1, 1)), cover=[cover("c", 0)])
    ask(world, generated("cover"), "b", claim_best=True)
    assert world.events("token_granted", "unit", "rank") == [("b", 1.3), ("a", 0.8)]


@pytest.mark.parametrize("defaults, holders", [
    ({}, ["c", "a"]), ({"attack_tokens": 0}, []), ({"attack_tokens": 9}, ["c", "a", "b", "d"]),
    ({"token_confidence": 0.8}, ["c"])])
def test_tokens_go_to_the_best_ranks_with_confidence(squad, defaults, holders):
    world = squad(members(5), defaults=defaults)
    world.tick(*sure(a=0.7, b=0.7, c=0.9, d=0.6, e=0.5999))
    assert world.events("token_granted", "unit") == holders


def test_a_token_is_lost_at_three_tenths_and_passed_on_at_once(squad):
    world = squad(members(3))
    world.tick(*sure(a=1, b=1, c=0.6))
    world.tick(*sure(a=0.3001, b=0.3))
    assert world.events("token_lost", "unit", "reason") == [("b", "unconfident")]
    assert world.events("token_granted", "unit") == ["c"]


@pytest.mark.parametrize("rival, defaults, swap", [
    (0.85, {}, 9), (0.8499, {}, None), (0.85, {"token_hold": 1}, 5),
    (0.7, {"token_margin": 0.1}, 9), (0.6, {"token_margin": 0}, None)])
def test_a_holder_of_two_seconds_yields_to_a_rank_better_by_a_quarter(squad, rival, defaults, swap):
    world = squad(members(2), defaults={"attack_tokens": 1} | defaults)
    world.tick(*sure(a=0.6, b=0))
    world.tick(*sure(b=rival))
    assert changes(run(world, 20)) == (
        [(swap, "a", "outranked"), (swap, "b", "granted")] if swap else [])


def test_there_is_one_swap_a_step_and_the_worst_yields_to_the_best(squad):
    world = squad(members(4))
    world.tick(*sure(a=0.65, b=0.6, c=0, d=0))
    world.tick(*sure(c=0.95, d=1))
    assert changes(run(world, 20)) == [(9, "b", "outranked"), (9, "d", "granted"),
                                       (10, "a", "outranked"), (10, "c", "granted")]


@pytest.mark.parametrize("cause, reason", [
    (kill("a"), "died"), (op("despawn", id="a"), "despawned"),
    (op("update", id="a", squad=None), "left_squad")])
def test_a_token_goes_back_when_its_holder_leaves(squad, cause, reason):
    world = squad(members(3))
    world.tick()
    world.tick(cause)
    assert world.events("token_lost", "unit", "reason") == [("a", reason)]
    assert world.events("token_granted", "unit") == ["c"]


def test_lowering_the_limit_takes_the_worst_token_between_steps(squad):
    world = squad(members(2))
    world.tick(*sure(a=0.7, b=0.9))
    world.tick(op("define", squads={"s": {"attack_tokens": 1}}), dt=0.01)
    assert world.events("token_lost", "unit", "reason") == [("a", "over_limit")]


@pytest.mark.parametrize("value, units", [(True, {"a", "b"}), (False, {"c", "loner"})])
def test_the_filter(squad, value, units):
    gate = batch(unit_filters=[typed("has_attack_token", value=value)])
    world = squad([*members(3), soldier("loner")], session(["a", "b", "c", "loner"], ["x"], gate),
                  capacity={"default": "unlimited"})
    world.replan()
    assert set(world.assigned()) == units


@pytest.mark.parametrize("needs_token, strokes", [(True, 2), (False, 3)])
def test_a_token_gates_only_an_attack_that_asks(squad, needs_token, strokes):
    fire = command("actor", typed("attack", period=0.25, needs_token=needs_token),
                   required_range=12)
    world = squad(members(3), commands={"fire": fire})
    world.tick(move(c=[-1, 0]))
    world.tick(*(order("fire", "x", id) for id in "abc"))
    assert world.actor("x")["attributes"]["health"] == 100 - 10 * strokes
    assert world.endings() == []
