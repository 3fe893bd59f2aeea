"""E2 and E8: filters, the order of batches, and each batch's result."""
import pytest

from arena import actor, batch, enqueue, op, order, pick, session, spot, typed

CAST = [actor("a", team="red", role="Role.Melee", desired_location=[10, 0]),
        actor("b", 4, team="red", role="Role.Healer", tags=["Hurt"]),
        actor("x", 8, team="blue", tags=["Hurt"]), actor("n", 12)]
IDS = ["a", "b", "x", "n"]
NOTHING = typed("match", match={"all": ["Unheard.Of"]})


def attitude(*passing):
    return typed("attitude", **{"is": passing})


def survivors(world, kind, pool):
    [filters] = world.batches("filters")
    dropped = [at for each in filters if each["kind"] == kind for at in each["dropped"]]
    return [member for at, member in enumerate(pool) if at not in dropped]


@pytest.mark.parametrize("filter, passing", [
    (typed("match", match={"all": ["Hurt"]}), ["b", "x"]),
    (attitude("friendly"), ["a", "b"]),
    (attitude("hostile", "neutral"), ["x", "n"]),
    (attitude(), []),
    (typed("distance"), IDS),
    (typed("distance", min=4, max=8), ["b", "x"]),
    (typed("distance", min=4.001, max=11.999), ["x"]),
    (typed("distance", max=2, **{"from": "desired_location"}), ["x", "n"]),
], ids=str)
def test_shared_filters_judge_units_and_targets_from_the_context(play, filter, passing):
    world = play(CAST, session(IDS, IDS, batch(unit_filters=[filter], target_filters=[filter])))
    assert survivors(world, "unit", IDS) == survivors(world, "target", IDS) == passing


def test_nothing_is_near_a_desired_location_that_is_not_set(play):
    near = typed("distance", **{"from": "desired_location"})
    world = play(CAST, session(IDS, IDS, batch(target_filters=[near]), context="b"))
    assert world.batches("targets_after") == [0]


@pytest.mark.parametrize("roles, passing", [
    (["Role"], ["a", "b"]), (["Role.Tank", "Role.Healer"], ["b"]), ([], []),
], ids=str)
def test_the_role_filter_passes_any_listed_role(play, roles, passing):
    world = play(CAST, session(IDS, [], batch(unit_filters=[typed("role", any=roles)])))
    assert survivors(world, "unit", IDS) == passing


@pytest.mark.parametrize("filter, passing", [
    (typed("source_tag"), ["seen", "both", "bare"]),
    (typed("source_tag", allow=["Seen", "Heard"]), ["seen", "both"]),
    (typed("source_tag", block=["Seen.Far"]), ["seen", "bare"]),
    (typed("source_tag", allow=["Seen.Far"], block=["Seen"]), []),
    (typed("has_actor"), ["seen", "both"]),
    (typed("has_actor", value=False), ["bare"]),
    (typed("distance", max=8), ["seen", "bare"]),
], ids=str)
def test_target_filters_see_origin_shape_and_place(play, filter, passing):
    pool = {"seen": {"actor": "x", "source_tag": "Seen.Near"},
            "both": spot(50, actor="x", source_tag="Seen.Far"), "bare": spot(1)}
    world = play(CAST, session(["a"], pool.values(), batch(target_filters=[filter])))
    assert survivors(world, "target", pool) == passing


@pytest.mark.parametrize("side, filter", [
    ("target_filters", typed("role", any=["Role"])), ("target_filters", typed("not_manual")),
    ("unit_filters", typed("has_actor")), ("unit_filters", typed("source_tag")),
])
def test_a_filter_on_the_wrong_side_is_refused(refusal, side, filter):
    assert f"/batches/0/{side}/0" in refusal(CAST, session(IDS, [], batch(**{side: [filter]})))


@pytest.mark.parametrize("ops, passes", [
    ([], True), ([op("cancel", unit="a")], True), ([order("rest")], False),
    ([enqueue("rest")], False),
], ids=["assigned", "idle", "manual", "assigned with a queue"])
def test_not_manual_leaves_a_players_orders_alone(play, ops, passes):
    world = play(CAST, session(["a"], ["x"], batch(unit_filters=[typed("not_manual")])))
    world.replan(*ops)
    assert world.batches("units_after") == [passes]
    assert world.orders() == ["hit" if passes else "rest"]


def test_the_first_filter_that_fails_is_the_reason_and_only_survivors_pair(play):
    hurt = typed("match", match={"all": ["Hurt"]})
    world = play(CAST, session(IDS, IDS, batch(unit_filters=[attitude("friendly"), hurt],
                                               target_filters=[hurt, attitude("hostile")])))
    [filters] = world.batches("filters")
    assert pick(filters, "kind", "number", "type", "before", "after", "dropped") == [
        ("unit", 0, "attitude", 4, 2, [2, 3]), ("unit", 1, "match", 2, 1, [0]),
        ("target", 0, "match", 4, 2, [0, 3]), ("target", 1, "attitude", 2, 1, [1])]
    assert world.pairs("unit", "target") == [("b", "x")]


def test_a_batch_claims_only_the_units_that_it_selects(play):
    world = play(CAST, session(["a", "b"], ["x", "n"],
                               batch("first", target_filters=[attitude("hostile")]), batch("rest")))
    assert world.batches("units_before", "targets_before") == [(2, 2), (1, 2)]
    assert world.state("assignments", "batch", "unit", "target") == [
        ("first", "b", "x"), ("rest", "a", "n")]


def test_a_unit_belongs_to_one_session_until_that_lets_it_go(play):
    """E2, E10"""
    world = play(CAST, session(["a"], ["x"], name="first"), session(["a"], ["n"]))
    assert world.batches("units_before", "result") == [(0, "all_claimed")]
    world.replan(op("stop_session", session="first"))
    assert world.state("assignments", "session", "target") == [("s", "n")]


@pytest.mark.parametrize("units, targets, fields, result", [
    (["a"], ["x"], {}, "assigned"),
    (["ghost"], [], {}, "no_units"),
    (["b"], [], {"unit_filters": [NOTHING]}, "all_claimed"),
    (["a"], [], {"unit_filters": [NOTHING]}, "units_filtered"),
    (["a"], [], {"target_filters": [NOTHING]}, "no_targets"),
    (["a"], ["x"], {"target_filters": [NOTHING], "intent": "Dance"}, "targets_filtered"),
    (["a"], ["x"], {"intent": "Dance"}, "no_command"),
    (["a", "mute"], [spot(1)], {}, "no_valid_candidate"),
    (["a"], ["x"], {"min_score": 5}, "no_valid_candidate"),
    (["a"], ["n"], {}, "no_capacity"),
])
def test_a_batchs_result_names_the_first_stage_that_came_up_empty(play, units, targets, fields,
                                                                  result):
    """E8: another session holds `b` and fills `n`."""
    world = play([*CAST, {"id": "mute"}], session(["b"], ["n"], name="other"),
                 session(units, targets, batch(**fields), context="a"))
    assert world.batches("result") == [result]
