"""E9 to E11: committing selections, and the life of an assignment."""
import pytest

from arena import actor, batch, enqueue, op, order, pick, plan, retarget, session, spot, tag, typed


@pytest.fixture
def duel(play):
    """`a` is assigned to `x`, as execution 1."""
    return play([actor("a", act="slay"), actor("x", 10), actor("y", 20)], session(["a"], ["x"]))


def outcomes(world):
    return world.latest("commits", "unit", "outcome")


def test_a_selection_is_issued_and_announced_in_the_sessions_name(duel):
    """E9"""
    request = {"unit": "a", "execution": 1, "command": "slay", "variant": 0, "target": "x",
               "location": None, "session": "s"}
    assert duel.reply["events"][1:3] == [
        {"type": "command_started", **request},
        {"type": "assignment_started", "assignment": 1, "batch": "b", **request}]
    assert outcomes(duel) == [("a", "started")]
    assert duel.rows("requests", "origin", "session", "result") == [("session", "s", "started")]


def test_keeping_leaves_the_command_queue_and_first_score_alone(duel):
    """E9, E10"""
    duel.tick(enqueue("rest"))
    duel.replan(op("move", positions={"x": [50, 0]}))
    assert (outcomes(duel), duel.reply["events"]) == ([("a", "kept")], [])
    assert duel.orders() == ["slay", "rest"]
    assert duel.state("assignments", "execution", "score") == [(1, 0.9)]


def test_a_location_that_drifts_within_its_cell_is_kept_as_first_requested(play):
    """E9"""
    world = play([actor("a", act="go")], session(["a"], [spot(5.1)]))
    world.replan(retarget(spot(5.9)))
    world.replan(retarget(spot(6)))
    assert world.rows("commits", "outcome", "location") == [
        ("started", [5.1, 0, 0]), ("kept", [5.1, 0, 0]), ("started", [6, 0, 0])]


def test_an_alike_manual_command_is_adopted_with_its_queue(play):
    """E9"""
    world = play([actor("a", act="go")], session(["a"], [spot(5.1)]), script=[
        {"tick": 0, "ops": [order("go", location=[5.9, 0]), enqueue("rest")]}])
    assert world.rows("commits", "outcome", "location") == [("adopted", [5.9, 0, 0])]
    assert (world.orders(), world.state("assignments", "execution")) == (["go", "rest"], [1])
    world.do("stop_session", session="s")
    assert world.endings() == [("a", "canceled", "session_ended")]


def test_any_other_manual_command_is_replaced_with_its_queue(duel):
    """E9"""
    duel.tick(order("rest"), enqueue("aura"))
    duel.replan()
    assert duel.endings() == [("a", "canceled", "replaced")]
    assert (duel.orders(), duel.dropped()) == (["slay"], [("aura", "replaced")])


@pytest.mark.parametrize("change", [retarget("y"), op("update", id="a", intents={"Act": "hit"})],
                         ids=["target", "command"])
def test_another_selection_ends_the_assignment_as_reassigned(duel, change):
    """E9"""
    duel.replan(change)
    assert [(each["type"], each.get("reason")) for each in duel.reply["events"]] == [
        ("assignment_ended", "reassigned"), ("command_ended", "replaced"),
        ("command_started", None), ("assignment_started", None)]
    assert outcomes(duel) == [("a", "started")]
    assert duel.state("reservations", "target") == [duel.assigned()["a"]]


def test_moving_to_another_batch_keeps_the_execution(duel):
    """E9"""
    duel.replan(op("update_session", session="s", inline_plan=plan(batch("other"))))
    assert outcomes(duel) == [("a", "adopted")]
    assert duel.rows("assignments", "batch", "execution", "end_reason") == [
        ("b", 1, "reassigned"), ("other", 1, None)]


@pytest.mark.parametrize("change", [
    retarget(),
    op("update_session", session="s", unit_sources=[]),
    op("update_session", session="s",
       inline_plan=plan(batch(target_filters=[typed("distance", max=1)]))),
    op("update", id="a", intents={}),
], ids=["target gone", "unit gone", "filtered", "no command"])
def test_an_assignment_that_is_not_selected_again_goes_stale(duel, change):
    """E9"""
    duel.replan(change)
    assert duel.latest("commits", "target", "outcome") == [("x", "stale")]
    assert duel.events("assignment_ended", "session", "assignment", "unit", "reason") == [
        ("s", 1, "a", "stale")]
    assert (duel.endings(), duel.state("reservations")) == ([("a", "canceled", "stale")], [])


def test_a_stale_uncancelable_command_runs_on_without_a_reservation(play):
    """E9"""
    world = play([actor("a", act="charge"), "x"], session(["a"], ["x"]))
    world.replan(retarget())
    assert (world.orders(), world.assigned(), world.state("reservations")) == (["charge"], {}, [])
    world.replan(retarget("x"))
    assert outcomes(world) == [("a", "adopted")]


def test_stale_ones_commit_first_then_selections_by_batch_and_pool_order(play):
    """E9"""
    leaders = batch("first", unit_filters=[typed("role", any=["Leader"])])
    world = play(["old", "older", actor("a", 9), "b", actor("c", role="Leader"), "x"],
                 session(["older", "old"], ["x"], leaders, batch()), capacity={"default": 3})
    world.replan(op("update_session", session="s", unit_sources=[typed("actors", ids=list("abc"))]))
    assert pick(world.evaluation()["commits"], "unit", "outcome") == [
        ("older", "stale"), ("old", "stale"), ("c", "started"), ("a", "started"), ("b", "started")]


def test_two_units_can_swap_full_targets_in_one_evaluation(play):
    """E9"""
    world = play(["a", actor("b", 90), "x", actor("y", 90)], session(["a", "b"], ["x", "y"]))
    world.replan(op("move", positions={"a": [90, 0], "b": [0, 0]}))
    assert dict(world.state("reservations", "target", "units")) == {"x": ["b"], "y": ["a"]}


@pytest.mark.parametrize("ending, reason", [
    (op("complete", unit="a", execution=1, result="succeeded"), "succeeded"),
    (op("complete", unit="a", execution=1, result="failed"), "failed"),
    (op("cancel", unit="a"), "canceled"),
    (order("rest"), "canceled"),
    (order("rest", how="insert_before"), "canceled"),
    (tag("x", "Dead"), "succeeded"),
    (tag("a", "Stunned"), "canceled"),
])
def test_an_assignment_ends_with_its_execution_between_evaluations(duel, ending, reason):
    """E10"""
    duel.tick(ending)
    assert duel.rows("assignments", "end_tick", "end_reason") == [(1, reason)]
    assert duel.state("reservations") == []
    assert duel.state("sessions", "replan_count", "assignment_count") == [(1, 0)]


def test_assignments_available_fires_only_on_going_from_none_to_some(play):
    """E11"""
    world = play(["a", "x", "y"], session(["a"]))
    for ops in [retarget("x")], [], [retarget("y")], [retarget()], [retarget("x")]:
        world.replan(*ops)
    world.replan(op("cancel", unit="a"))
    assert world.rows("events", "tick", type="assignments_available") == [1, 5, 6]


def test_a_unit_that_loses_authority_goes_stale_and_starts_nothing_from_its_queue(play):
    """E1, E9, C10"""
    world = play(["chief", "a", "x"], session(["a"], ["x"], context="chief"))
    world.replan(enqueue("rest"), op("update", id="a", authority=False))
    assert outcomes(world) == [("a", "stale")]
    assert (world.orders(), world.dropped()) == ([None], [("rest", "no_authority")])


def test_an_assignment_lasts_until_a_waiting_replacement_takes_over(play):
    """C4, E10"""
    world = play([actor("a", act="charge"), "x"], session(["a"], ["x"]))
    world.replan(order("rest"))
    assert (outcomes(world), world.orders()) == ([("a", "kept")], ["charge", "rest"])
    world.complete("failed")
    assert (world.assigned(), world.orders()) == ({}, ["rest"])
