"""What the core refuses or puts off, shown with tests/faulty_plugin.c."""
import pytest

from arena import actor, batch, command, enqueue, op, order, pick, session, typed

NO_SUCH_SESSION, DUE, DEFERRED = range(3)


def restless(session="s"):
    """Its start asks for a replan and notes the answer; its cancel notes the execution."""
    return typed("restless", session=session)


def noted(world, attribute):
    return world.actor("a")["attributes"].get(attribute)


def test_wrong_picks_are_refused_and_recorded_while_right_ones_stand(play):
    """E7"""
    world = play("abxy", session(["a", "b"], ["x", "y"], batch(allocator=typed("grab"))))
    assert world.rows("commits", "unit", "target", "outcome", "reason") == [
        ("a", "x", "started", None), ("b", "y", "started", None),
        ("a", "y", "rejected", "duplicate_unit"), ("b", "x", "rejected", "over_capacity"),
        (None, None, "rejected", "not_a_candidate")]
    assert world.state("reservations", "target", "units") == [("x", ["a"]), ("y", ["b"])]
    assert world.pairs("selected") == [True, False, False, True]


def test_an_allocator_is_offered_only_candidates_and_cannot_take_what_others_hold(play):
    world = play(["a", "b", "x", "y"], session(["b"], ["x"], name="t"),
                 session(["a"], ["a", "x"], batch(allocator=typed("grab"))))
    assert world.rows("commits", "target", "reason", session="s") == [
        ("x", "over_capacity"), (None, "not_a_candidate")]
    assert (world.batches("result"), world.assigned()) == (["no_capacity"], {"b": "x"})


def test_an_allocator_may_pick_nothing(play):
    world = play("ax", session(["a"], ["x"], batch(allocator=typed("grab", picks=False))))
    assert world.batches("candidates", "selected", "result") == [(1, 0, "not_selected")]


def test_invalid_items_are_dropped_and_recorded_while_the_rest_count(play):
    """E1"""
    sources = [typed("junk", at=[10, 0], source_tag="Ping"), typed("actors", ids=["x"])]
    world = play([actor("a", act="go"), "x"], session(["a"], target_sources=sources))
    seen = world.evaluation()
    assert pick(seen["targets"], "source", "target", "location", "source_tag", "tags") == [
        (0, None, [10, 0, 0], "Ping", ["Place.Rally"]), (1, "x", None, None, [])]
    assert pick(seen["dropped"], "source", "actor", "reason") == [
        (0, None, "duplicate"), (0, "nobody", "unknown_actor"), *[(0, None, "invalid")] * 3]
    assert pick(seen["sources"], "type", "emitted", "kept")[1:] == [
        ("junk", 6, 1), ("actors", 1, 1)]
    assert world.state("assignments", "location", "score") == [([10, 0, 0], 1.15)]


def test_a_unit_source_of_junk_leaves_the_other_sources_units(play):
    sources = [typed("junk", at=[10, 0]), typed("actors", ids=["a"])]
    world = play("ax", session(["a"], ["x"], unit_sources=sources))
    assert (world.evaluation()["units"], world.assigned()) == (["a"], {"a": "x"})


@pytest.mark.parametrize("asked", ["early", "s", "late"])
def test_a_replan_from_inside_a_commit_is_deferred_to_the_next_tick(play, asked):
    """S5"""
    world = play("abx", session(["b"], name="early"), session(["a"], ["x"]),
                 session(["b"], name="late"), commands={"hit": command("actor", restless(asked))})
    world.wait(3)
    assert noted(world, "replan") == DEFERRED
    assert world.rows("events", "tick", "session", type="deferred") == [(0, asked)]
    assert world.rows("evaluations", "tick", "session", result="completed") == [
        (0, "early"), (0, "s"), (0, "late"), (1, asked)]
    assert world.rows("assignments", "start_tick", "end_tick") == [(0, None)]


@pytest.mark.parametrize("asked, answer, ticks", [("s", DUE, [0, 1]), ("t", NO_SUCH_SESSION, [0])])
def test_a_replan_from_outside_an_evaluation_is_due_at_once(play, asked, answer, ticks):
    world = play("ab", session(["b"]), commands={"rest": command("none", restless(asked))})
    world.tick(order("rest"))
    world.wait(2)
    assert (noted(world, "replan"), world.rows("evaluations", "tick")) == (answer, ticks)
    assert world.rows("events", type="deferred") == []


@pytest.mark.parametrize("executor", [restless("t"), typed("sequence", steps=[restless("t")])],
                         ids=["alone", "in a sequence"])
@pytest.mark.parametrize("ops", [
    [order("hit", "y")], [order("hit", "y", how="insert_before")],
    [enqueue("hit", "y"), op("cancel", unit="a")], [enqueue("hit", "y"), op("despawn", id="x")],
    [enqueue("hit", "y"), op("stop_session", session="s")],
    [enqueue("hit", "y"), op("complete", unit="a", execution=1, result="succeeded")],
], ids=["replaced", "preempted", "requested", "target lost", "session ended", "completed"])
def test_the_cancel_hook_gets_the_ended_execution_and_never_its_replacement(play, executor, ops):
    world = play("axy", session(["a"], ["x"]), commands={"hit": command("actor", executor)})
    assert noted(world, "canceled") is None
    world.tick(*ops)
    world.tick()
    assert (noted(world, "canceled"), world.actor("a")["current"]["execution"]) == (1, 2)


def test_a_sequence_cancels_no_step_that_has_not_started(play):
    later = typed("sequence", steps=[typed("wait"), restless()])
    world = play("a", commands={"rest": command("none", later)})
    world.tick(order("rest"), op("cancel", unit="a"))
    assert (world.endings(), world.actor("a")["attributes"]) == (
        [("a", "canceled", "requested")], {})
