"""E7: the greedy and spread allocators."""
import pytest

from arena import actor, batch, op, session, typed

LINE = [actor("a", 3), actor("b", 2), actor("c", 1), actor("d", 0), actor("x", 10), actor("y", 20)]
UNITS = ["a", "b", "c", "d"]


def using(allocator, name="b", **fields):
    return batch(name, allocator=typed(allocator), **fields)


def test_greedy_is_the_default_and_takes_the_best_pair_first_at_any_cost(play):
    """`b` on `x` scores 0.99, and leaves `a` 0.8. The other way round would total 1.81."""
    world = play(["a", actor("b", 11), actor("x", 10), actor("y", 20)],
                 session(["a", "b"], ["x", "y"]))
    assert world.state("assignments", "unit", "target", "score") == [
        ("a", "y", 0.8), ("b", "x", 0.99)]


@pytest.mark.parametrize("allocator", ["greedy", "spread"])
def test_ties_fall_by_unit_and_then_target_in_pool_order(play, allocator):
    world = play(["a", "b", "c", "x", "y"], session(["c", "a", "b"], ["y", "x"], using(allocator)))
    assert world.assigned() == {"c": "y", "a": "x"}


@pytest.mark.parametrize("allocator, limit, targets", [
    ("greedy", 1, "xy"), ("greedy", 3, "xxxy"), ("greedy", "unlimited", "xxxx"),
    ("spread", 1, "xy"), ("spread", 3, "xyxy"), ("spread", "unlimited", "xyxy"),
])
def test_greedy_fills_the_best_target_and_spread_deals_in_rounds(play, allocator, limit, targets):
    world = play(LINE, session(UNITS, ["x", "y"], using(allocator)), capacity={"default": limit})
    assert world.assigned() == dict(zip(UNITS, targets))


def test_spread_goes_on_past_a_full_target(play):
    world = play(LINE, session(UNITS, [{"actor": "x", "tags": ["Small"]}, "y"], using("spread")),
                 capacity={"default": 9, "rules": [{"match": {"all": ["Small"]}, "limit": 1}]})
    assert world.assigned() == dict(zip(UNITS, "xyyy"))


def test_spread_counts_other_sessions_reservations(play):
    world = play(LINE, session(["c", "d"], ["x"], name="t"),
                 session(["a", "b"], ["x", "y"], using("spread")), capacity={"default": 9})
    assert world.assigned() == dict(zip(UNITS, "yyxx"))


def test_spread_counts_earlier_batches_selections(play):
    near = using("greedy", "near", unit_filters=[typed("distance", max=1)])
    world = play(LINE, session(UNITS, ["x", "y"], near, using("spread")), capacity={"default": 9})
    assert world.assigned() == dict(zip(UNITS, "xxyy"))


def test_spread_waits_out_rounds_in_which_nothing_is_admitted(play):
    world = play(LINE, session(["b", "c", "d"], ["x"], name="t"),
                 session(["a"], ["x"], using("spread")), capacity={"default": 4})
    assert world.assigned() == dict(zip(UNITS, "xxxx"))


def test_spread_does_not_count_the_assignments_that_it_is_remaking(play):
    world = play(LINE, session(["a"], ["x", "y"], using("spread")), capacity={"default": 9})
    world.replan(op("move", positions={"y": [11, 0]}))
    assert world.latest("commits", "target", "outcome") == [("x", "kept")]


def test_spread_admits_every_pair_without_a_target(play):
    world = play([actor("a", act="rest"), actor("b", act="rest")],
                 session(["a", "b"], [], using("spread")))
    assert world.assigned() == {"a": None, "b": None}
