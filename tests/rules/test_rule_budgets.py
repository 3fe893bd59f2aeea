"""F5: budgets, and a batch's own limit."""
import random
from collections import Counter, defaultdict

import pytest

from arena import actor, batch, op, scenario, session, spot, typed

OPEN = {"default": "unlimited"}
BUDGET = {"need": "target.health", "share": "unit.damage"}
ALLOCATORS = [typed("greedy"), typed("spread"),
              typed("quota", roles=[{"role": "Gun", "ratio": 1}])]


def gun(id, damage, x=0):
    return actor(id, x, attributes={"damage": damage}, role="Gun")


def foe(id, health, x):
    return actor(id, x, attributes={"health": health})


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_a_target_takes_units_until_its_need_is_met(play, allocator):
    world = play([*(gun(id, 10) for id in "abcdef"), foe("x", 20, 5), foe("y", 21, 9)],
                 session(list("abcdef"), ["x", "y"], batch(budget=BUDGET, allocator=allocator)),
                 capacity=OPEN)
    assert Counter(world.assigned().values()) == {"x": 2, "y": 3}


def test_optimal_refuses_a_budget_by_name(host):
    reply = host.post("/worlds", scenario(["a"], session(
        ["a"], [], batch(budget=BUDGET, allocator=typed("optimal")))), 400)
    assert reply["pointer"] == "/sessions/0/inline_plan/batches/0/budget"
    assert "the optimal allocator can't honour a budget" in reply["detail"]


def test_the_limit_by_heads_still_applies(play):
    world = play([*(gun(id, 1) for id in "abc"), foe("x", 99, 5)],
                 session(list("abc"), ["x"], batch(budget=BUDGET)), capacity={"default": 2})
    assert world.assigned() == {"a": "x", "b": "x"}


def test_a_target_that_needs_nothing_takes_nobody(play):
    world = play([gun("a", 1), foe("x", 0, 5), foe("y", -3, 5)],
                 session(["a"], ["x", "y"], batch(budget=BUDGET)))
    assert (world.assigned(), world.batches("result")) == ({}, ["no_capacity"])


@pytest.mark.parametrize("theirs, taken", [
    ({"budget": {"need": 99, "share": 25}}, 1), ({"budget": {"need": 99, "share": 30}}, 0),
    ({}, 2)])
def test_a_holder_counts_for_its_own_share_or_else_for_this_batchs(play, theirs, taken):
    world = play([*(gun(id, 10) for id in "abcd"), foe("x", 30, 5)],
                 session(["d"], ["x"], batch(**theirs), name="other"),
                 session(list("abc"), ["x"], batch(budget=BUDGET)), capacity=OPEN)
    assert len(world.assigned()) - 1 == taken


def test_a_kept_holders_share_follows_its_attributes(play):
    world = play([gun("a", 10), gun("b", 30), foe("x", 30, 5)],
                 session(["b"], ["x"], batch(budget=BUDGET), name="other"),
                 session(["a"], ["x"], batch(budget=BUDGET)), capacity=OPEN)
    assert world.assigned() == {"b": "x"}
    world.replan(op("update", id="b", attributes={"damage": 5}), op("replan", session="other"))
    assert world.assigned() == {"a": "x", "b": "x"}


def test_one_actor_under_two_source_tags_has_one_need(play):
    twice = [{"actor": "x", "source_tag": tag} for tag in ("Seen", "Heard")]
    world = play([gun("a", 10), gun("b", 10), foe("x", 10, 5)],
                 session(["a", "b"], twice, batch(budget=BUDGET)), capacity=OPEN)
    assert world.assigned() == {"a": "x"}


def test_a_place_can_have_a_budget_across_sessions(play):
    crew = batch(budget={"need": 3, "share": "unit.damage"})
    world = play([gun(id, 2) | {"intents": {"Act": "go"}} for id in "abc"],
                 session(["c"], [spot(5)], name="other"), session(["a", "b"], [spot(5)], crew),
                 capacity=OPEN)
    assert set(world.assigned()) == {"a", "c"}


def test_a_last_batch_can_pile_on_but_not_on_what_is_blocked(play):
    world = play([*(gun(id, 50) for id in "abc"), foe("x", 20, 5), actor("y", 1, tags=["Safe"])],
                 session(list("abc"), ["x", "y"], batch(budget=BUDGET),
                         batch("pile on", limit="unlimited")),
                 capacity={"rules": [{"match": {"all": ["Safe"]}, "limit": "blocked"}]})
    assert world.state("assignments", "unit", "target", "batch") == [
        ("a", "x", "b"), ("b", "x", "pile on"), ("c", "x", "pile on")]
    world.replan()
    assert set(world.latest("commits", "outcome")) == {"kept"}


@pytest.mark.parametrize("allocator", [*ALLOCATORS, typed("optimal")])
def test_a_batchs_limit_counts_every_holder(play, allocator):
    world = play([*"abcd", "x"], session(["d"], ["x"], name="other"),
                 session(list("abc"), ["x"], batch(limit=3, allocator=allocator)))
    assert len(world.assigned()) == 3


@pytest.mark.parametrize("seed", range(25))
def test_budgets_are_filled_and_never_exceeded_by_more_than_one_share(play, seed):
    """After each evaluation, whatever the other sessions hold. Eighths are exact."""
    dice = random.Random(seed)
    damage = {f"u{i}": dice.randint(1, 400) / 8 for i in range(dice.randint(3, 24))}
    health = {f"t{i}": dice.randint(0, 900) / 8 for i in range(dice.randint(1, 7))}
    squads = {name: list(damage)[i::3] for i, name in enumerate("pqr")}
    heads = dice.choice([2, 5, "unlimited"])
    world = play([*(gun(id, each, dice.uniform(-40, 40)) for id, each in damage.items()),
                  *(foe(id, each, dice.uniform(-40, 40)) for id, each in health.items())],
                 *(session(units, list(health), *(
                     batch(f"b{i}", budget=BUDGET, allocator=dice.choice(ALLOCATORS),
                           where={"half": f"unit.damage > {20 * i}"})
                     for i in dice.choice([[0], [1, 0]])), name=name)
                   for name, units in squads.items()), capacity={"default": heads})
    for _ in range(8):
        name, hurt = dice.choice("pqr"), dice.choice(list(health))
        health[hurt] = dice.randint(0, 900) / 8
        world.replan(op("update", id=hurt, attributes={"health": health[hurt]}), session=name)
        assigned, holders = world.assigned(), defaultdict(list)
        for unit, target in assigned.items():
            holders[target].append(unit)
        for target, need in health.items():
            given = sum(damage[unit] for unit in holders[target])
            own = [damage[unit] for unit in holders[target] if unit in squads[name]]
            assert not own or given - max(own) < need
            assert not own or heads == "unlimited" or len(holders[target]) <= heads
            if set(squads[name]) - set(assigned):
                assert given >= need or len(holders[target]) == heads
    assert world.daemon.post(f"/worlds/{world.id}/replay")["verdict"] == "identical"
