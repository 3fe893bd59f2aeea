"""E7: the built-in allocators."""
import pytest

from arena import actor, batch, command, op, session, typed
from harness import SHARED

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


def test_optimal_gives_up_the_best_pair_for_the_best_total(play):
    """0.9 + 0.91, where greedy reaches 0.99 + 0.8."""
    world = play(["a", actor("b", 11), actor("x", 10), actor("y", 20)],
                 session(["a", "b"], ["x", "y"], using("optimal")))
    assert world.state("assignments", "unit", "target", "score") == [
        ("a", "x", 0.9), ("b", "y", 0.91)]


@pytest.mark.parametrize("allocator, assigned", [
    ("greedy", {"a": "x"}), ("optimal", {"a": "y", "b": "x"})])
def test_optimal_puts_more_units_before_a_higher_total(play, allocator, assigned):
    judged = [op("set_pairs", unit="a", targets={"x": 9000, "y": -9000}),
              op("set_pairs", unit="b", targets={"x": -9000, "y": "unseen"})]
    world = play(["a", "b", "x", "y"], session(["a", "b"], ["x", "y"], using(allocator)),
                 script=[{"tick": 0, "ops": judged}])
    assert world.assigned() == assigned


def test_optimal_has_only_the_room_that_other_sessions_leave(play):
    """`x` has room for two more, and `b` loses least by going to `y`."""
    world = play([actor("a", 0), actor("b", 14), actor("c", 11), "d", actor("x", 10),
                  actor("y", 20)],
                 session(["d"], ["x"], name="t"),
                 session(["a", "b", "c"], ["x", "y"], using("optimal")), capacity={"default": 3})
    assert world.assigned() == dict(zip(UNITS, "xyxx"))


def test_optimal_leaves_out_the_worst_unit_and_admits_pairs_without_a_target(play):
    world = play([actor("a", 1), actor("b", 2), actor("c", act="rest"), actor("x", 10)],
                 session(["a", "b", "c"], ["x"], using("optimal")))
    assert world.assigned() == {"b": "x", "c": None}


def test_optimal_breaks_ties_the_same_way_each_time(play):
    level = using("optimal", score_adjustment={"keep_current": 0})
    world = play([*UNITS, "x", "y"], session(UNITS, ["x", "y"], level, interval=0.1),
                 capacity={"default": 2})
    world.wait(3)
    assert world.rows("commits", "outcome") == ["started"] * 4 + ["kept"] * 12


@pytest.mark.parametrize("allocator, total", [("optimal", 305), ("greedy", 522)])
def test_the_or_library_problem_has_its_known_cost(play, allocator, total):
    """J. E. Beasley's `assign100`: 100, and then 100 rows of 100 costs."""
    path = SHARED / "data" / "orlib-assign" / "assign100.txt"
    if not path.exists():
        pytest.skip(f"OR-Library's data isn't at {path}")
    size, *costs = map(int, path.read_text().split())
    units, targets = ([f"{side}{i}" for i in range(size)] for side in "ut")
    cost = dict(zip(((unit, target) for unit in units for target in targets), costs))
    judged = [op("set_pairs", unit=unit, targets={each: -cost[unit, each] for each in targets})
              for unit in units]
    world = play(units + targets, session(units, targets, using(allocator)),
                 commands={"hit": command("actor", acquisition_radius=0)},
                 script=[{"tick": 0, "ops": judged}])
    assigned = world.assigned()
    assert len(set(assigned.values())) == size == 100
    assert sum(cost[pair] for pair in assigned.items()) == total
    assert sum(world.state("assignments", "score")) == -total


def quota(*roles):
    return batch(allocator=typed("quota", roles=roles))


@pytest.mark.parametrize("roles, chosen", [
    ([], "abcdef"),
    ([{"role": "Melee", "max": 2}], "abef"),
    ([{"role": "Melee", "max": 0}, {"role": "Ranged", "max": 0}], "f"),
    ([{"role": "Melee.Heavy", "max": 1}, {"role": "Melee", "max": 1}], "acef"),
    ([{"role": "Melee", "max": 1}, {"role": "Melee.Heavy", "max": 0}], "aef"),
    ([{"role": "Melee", "ratio": 1}], "abcdef"),
    ([{"role": "Melee", "ratio": 0.5}], "abcef"),  # half of 5, rounded up; half of 6 is too few
    ([{"role": "Melee", "ratio": 0.25}], "aef"),
    ([{"role": "Melee", "ratio": 0}], "ef"),
    ([{"role": "Melee", "ratio": 0.5, "max": 2}], "abef"),
    ([{"role": "Melee", "ratio": 0.25, "max": 2}], "aef"),
])
def test_quota_takes_the_best_of_each_role_up_to_its_cap_or_share(play, roles, chosen):
    """The units score in alphabetical order, and the pool has them the other way round."""
    kinds = ["Melee.Heavy", "Melee.Heavy", "Melee", "Melee", "Ranged", None]
    units = [actor(id, x, role=role) for x, (id, role) in enumerate(zip("abcdef", kinds))]
    world = play([*units, "x"], session(list("fedcba"), ["x"], quota(*roles)),
                 capacity={"default": "unlimited"})
    assert world.assigned() == dict.fromkeys(chosen, "x")


def test_quota_leaves_a_capped_roles_room_to_others(play):
    world = play([actor("a", role="Melee"), actor("b", 1, role="Melee"), actor("c", 2),
                  actor("d", 3), "x"],
                 session(UNITS, ["x"], quota({"role": "Melee", "max": 1})), capacity={"default": 2})
    assert world.assigned() == {"a": "x", "c": "x"}


def test_a_batch_whose_allocator_takes_nothing_is_not_selected_and_claims_nobody(play):
    """E8"""
    world = play([actor("a", role="Melee"), "x"],
                 session(["a"], ["x"], quota({"role": "Melee", "max": 0}), batch("rest")))
    assert world.batches("allocator", "candidates", "selected", "result") == [
        ("quota", 1, 0, "not_selected"), ("greedy", 1, 1, "assigned")]


@pytest.mark.parametrize("allocator, pointer", [
    (typed("optimum"), "/type"),
    (typed("optimal", roles=[]), "/roles"),
    (typed("quota"), "/roles"),
    (typed("quota", roles=[{"role": "A"}]), "/roles/0"),
    (typed("quota", roles=[{"max": 1}]), "/roles/0/role"),
    (typed("quota", roles=[{"role": "A", "max": -1}]), "/roles/0/max"),
    (typed("quota", roles=[{"role": "A", "ratio": 1.01}]), "/roles/0/ratio"),
])
def test_an_allocator_of_the_wrong_shape_is_refused(refusal, allocator, pointer):
    assert refusal(["a"], session(["a"], [], batch(allocator=allocator))) == (
        "/sessions/0/inline_plan/batches/0/allocator" + pointer)
