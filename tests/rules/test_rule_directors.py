"""X2: directors. Unless a test says otherwise, `d` has `a` as context and goes from A to B."""
import signal

import pytest

from arena import World, actor, batch, op, retarget, scenario, session, tag, typed
from harness import Daemon

ENEMY_NEAR = typed("nearby", radius=10, match={"all": ["Enemy"]})


def owned(units=("a",), targets=("x",), *batches, **fields):
    """A session that takes its director's context."""
    return session(units, targets, *batches, **{"context": None} | fields)


def to(name, **when):
    return {"to": name, "when": when}


def state(name, *transitions, sessions=()):
    return {"name": name, "transitions": transitions, "sessions": sessions}


def director(*states, name="d", **context):
    return {"name": name, "states": states, **(context or {"context": "a"})}


def leaving(*sessions, **when):
    return [director(state("A", to("B", **when), sessions=sessions), state("B"))]


def shout(name="go"):
    return op("signal", name=name)


def changes(world, *fields):
    """The transitions taken, without the first state's entry on tick 0."""
    return world.rows("events", *fields or ("tick", "reason"), type="director_changed",
                      **{"from": 1})


def test_the_first_state_is_entered_on_tick_zero_and_its_sessions_evaluate_at_once(play):
    world = play("abx", session(["b"], ["x"], name="first"), capacity={"default": 2},
                 directors=leaving(owned()))
    assert world.events("director_changed", "name", "state", "reason") == [("d", "A", "start")]
    assert world.state("directors") == [{"name": "d", "state": "A", "entered_tick": 0}]
    assert world.state("sessions", "name", "context", "replan_count", "assignment_count") == [
        ("first", "b", 1, 1), ("s", "a", 1, 1)]


def test_leaving_frees_commands_and_reservations_for_the_next_states_sessions(play):
    world = play("abcxy", session(["c"], ["y"], name="other"), directors=[director(
        state("A", to("B", signal="go"), sessions=[owned()]),
        state("B", sessions=[owned(["b"], name="t")]))])
    world.tick(shout())
    assert world.events("director_changed", "previous", "state") == [("A", "B")]
    assert world.endings() == [("a", "canceled", "session_ended")]
    assert world.rows("sessions", "name", "status", "start_tick", "end_tick") == [
        ("other", "running", 0, None), ("s", "stopped", 0, 1), ("t", "running", 1, None)]
    assert world.state("reservations", "target", "units") == [("y", ["c"]), ("x", ["b"])]


def test_leaving_lets_an_uncancelable_command_run_on_without_its_reservation(play):
    world = play([actor("a", act="charge"), "x"], directors=leaving(owned()))
    world.tick()
    assert (world.orders(), world.state("reservations")) == (["charge"], [])


def test_a_transition_to_its_own_state_starts_its_sessions_and_its_clock_afresh(play):
    world = play("ax", directors=[director(state("A", to("A", after=0.2), sessions=[owned()]))])
    world.wait(5)
    assert world.rows("sessions", "start_tick", "end_tick") == [(0, 2), (2, 4), (4, None)]
    assert world.state("directors", "entered_tick") == [4]


def test_leaving_spares_another_session_that_has_taken_the_name(play):
    world = play("ax", directors=leaving(owned(), signal="go"))
    world.tick(op("stop_session", session="s"), op("start_session", **session(["a"], ["x"])))
    world.tick(shout())
    assert changes(world) == [(2, "signal")]
    assert world.rows("sessions", "status") == ["stopped", "running"]


@pytest.mark.parametrize("context, expected", [
    ({"context": "a"}, "a"), ({"controller": "brain"}, "b"), ({"squad": "band"}, "c")])
def test_sessions_and_conditions_take_the_directors_context(play, context, expected):
    first = state("A", to("B", context={"all": ["Hurt"]}),
                  sessions=[owned(), owned(name="t", context="x")])
    world = play(["a", "b", actor("c", squad="band"), "brain", "x"],
                 script=[{"tick": 0, "ops": [op("possess", controller="brain", pawn="b")]}],
                 directors=[director(first, state("B"), **context)])
    assert world.rows("evaluations", "context") == [expected, "x"]
    world.tick(*(tag(id, "Hurt") for id in ["a", "b", "c", "brain"] if id != expected))
    world.tick(tag(expected, "Hurt"))
    assert changes(world) == [(2, "context")]


def test_the_first_transition_that_holds_is_taken_and_recorded(play):
    world = play("a", directors=[director(
        state("A", to("B", signal="no"), to("C", signal="go", after=0.1), to("B")),
        state("B"), state("C"))])
    world.tick(shout())
    assert changes(world, "name", "previous", "state", "transition", "reason") == [
        ("d", "A", "C", 1, "signal, after")]


def test_there_is_one_transition_a_tick_and_history_has_each_state(play):
    world = play("a", directors=[
        director(state("A", {"to": "B"}), state("B", to("C")), state("C")),
        director(state("Z"), name="calm")])
    world.wait(3)
    assert changes(world) == [(1, "always"), (2, "always")]
    assert [world.state("directors", "state", "entered_tick", tick=tick) for tick in range(4)] == [
        [each, ("Z", 0)] for each in [("A", 0), ("B", 1), ("C", 2), ("C", 2)]]


def test_every_director_sees_a_signal_on_its_tick_only(play):
    states = state("A", to("B", signal="go")), state("B", to("A", signal="go"))
    world = play("a", directors=[director(*states, name="e"), director(*states)])
    world.tick(shout("Go"))
    world.tick(shout(), shout())
    assert world.events("signal", "name") == ["go", "go"]
    world.wait(2)
    assert changes(world, "tick", "name") == [(2, "e"), (2, "d")]


def test_every_test_of_a_condition_must_hold_on_the_same_tick(play):
    world = play("a", directors=leaving(signal="go", after=0.2))
    for ops in [shout()], [], [], [shout()]:
        world.tick(*ops)
    assert changes(world) == [(4, "signal, after")]


def test_after_counts_time_in_the_state_inclusively(play):
    world = play("a", directors=[director(state("A", to("B")), state("B", to("A", after=1)))])
    for dt in 5, 0.999999, 0.000001:
        world.tick(dt=dt)
    assert changes(world) == [(1, "always"), (3, "after")]


def test_even_an_empty_match_needs_a_context(play):
    world = play([], directors=leaving(context={}))
    world.tick()
    world.do("spawn", id="a")
    assert changes(world) == [(2, "context")]


def test_a_source_is_run_from_the_context_to_see_whether_it_is_empty(play):
    world = play([actor("a", 100), actor("x", tags=["Enemy"])], directors=[director(
        state("A", to("B", source=ENEMY_NEAR)),
        state("B", to("A", source=ENEMY_NEAR, empty=True)))])
    for x in 89.999, 90, 110, 110.001:
        world.do("move", positions={"x": [x, 0]})
    assert changes(world) == [(2, "source"), (4, "source empty")]


def test_a_source_of_unknown_actors_is_empty(play):
    world = play("a", directors=leaving(source=typed("actors", ids=["x"])))
    world.tick()
    world.do("spawn", id="x")
    assert changes(world) == [(2, "source")]


def test_directors_see_what_executors_did_on_the_same_tick(play):
    """T2"""
    world = play([actor("a", attributes={"speed": 10}), actor("x", 13, tags=["Enemy"])],
                 commands={"go": {"target": "location", "execution": typed("move")}},
                 directors=leaving(source=ENEMY_NEAR))
    world.do("issue", unit="a", command="go", location=[9, 0])
    world.wait(3)
    assert changes(world) == [(3, "source")]


def test_min_assignments_sees_an_evaluation_on_the_next_tick(play):
    world = play("abxy", directors=leaving(owned(["a", "b"]), min_assignments=2))
    world.tick()
    world.replan(retarget("x", "y"))
    world.wait(2)
    assert changes(world) == [(3, "min_assignments")]


@pytest.mark.parametrize("loss", [op("cancel", unit="a"), op("stop_session", session="s")])
def test_max_assignments_sees_a_loss_at_once(play, loss):
    world = play("abxy", directors=leaving(owned(["a", "b"], ["x", "y"]), max_assignments=1))
    world.tick()
    world.tick(loss)
    assert changes(world) == [(2, "max_assignments")]


@pytest.mark.parametrize("which, expected", [
    ({}, []), ({"session": "t"}, [(1, "min_assignments")])])
def test_a_condition_looks_at_the_first_session_unless_it_names_one(play, which, expected):
    world = play("abx", directors=leaving(owned(["a"], []), owned(["b"], name="t"),
                                          min_assignments=1, **which))
    world.wait(2)
    assert changes(world) == expected


def test_assignments_available_holds_on_the_tick_after_the_event(play):
    world = play("ax", directors=leaving(owned(["a"], []), assignments_available=True))
    world.tick()
    world.replan(retarget("x"))
    world.wait(2)
    assert changes(world) == [(3, "assignments_available")]


def test_assignments_available_holds_for_one_tick_only(play):
    world = play("ax", directors=leaving(owned(), assignments_available=False))
    world.wait(3)
    assert changes(world) == [(2, "assignments_available")]


def test_last_update_sees_a_deferred_evaluation(play):
    world = play("ax", directors=leaving(owned(), last_update="deferred"))
    world.do("begin_world_update")
    world.replan()
    world.wait(2)
    assert changes(world) == [(3, "last_update")]


def test_last_update_waits_for_a_completed_evaluation(play):
    world = play("ax", script=[{"tick": 0, "ops": [op("begin_world_update")]}],
                 directors=leaving(owned(), last_update="completed"))
    world.tick()
    world.do("end_world_update")
    world.wait(2)
    assert changes(world) == [(3, "last_update")]


@pytest.mark.parametrize("end, expected", [
    (op("despawn", id="a"), [(2, "failed")]),
    (op("update", id="a", authority=False), [(2, "failed")]),
    (op("stop_session", session="s"), []),
])
def test_failed_holds_for_a_failure_and_not_for_a_stop(play, end, expected):
    world = play("ax", directors=leaving(owned(), failed=True))
    world.tick()
    world.tick(end)
    world.tick()
    assert changes(world) == expected


@pytest.mark.parametrize("others, context, reason", [
    ([], "nobody", "unknown_actor"), ([session(["a"])], "a", "name_in_use")])
def test_a_session_that_cannot_start_is_recorded_and_has_failed(play, others, context, reason):
    world = play("ax", *others, directors=leaving(owned(context=context), failed=True))
    world.tick()
    assert world.rows("requests", "origin", "op", "session", "reason", result="rejected") == [
        ("director", "start_session", "s", reason)]
    assert changes(world) == [(1, "failed")]
    assert world.rows("sessions", "status") == ["running" if others else "failed"]


def test_a_failure_is_forgotten_on_entering_the_state_again(play):
    world = play("x", directors=[director(state("A", to("A", failed=True), sessions=[owned()]))])
    world.tick()
    world.do("spawn", **actor("a"))
    world.wait(2)
    assert changes(world, "tick") == [1, 2]
    assert world.assigned() == {"a": "x"}


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_a_director_keeps_its_state_clock_and_sessions_across_a_restart(db, how):
    directed = director(
        state("A", to("B")),
        state("B", to("A", session="broken", failed=True, after=0.5),
              sessions=[owned(), owned(name="broken", context="nobody")]))
    with Daemon(db) as daemon:
        world = World(daemon, scenario("ax", directors=[directed]))
        world.wait(3)
        daemon.stop(how)
    with Daemon(db) as world.daemon:
        assert world.state("directors", "state", "entered_tick") == [("B", 1)]
        world.wait(3)
        assert changes(world) == [(1, "always"), (6, "after, failed")]
        assert world.endings() == [("a", "canceled", "session_ended")]
        assert world.daemon.post(f"/worlds/{world.id}/replay", {})["verdict"] == "identical"


@pytest.mark.parametrize("directors, pointer", [
    ([director()], "0/states"),
    ([director(state("A"), context="a", squad="band")], "0"),
    ([{"name": "d", "states": [state("A")]}], "0"),
    ([director(state("A"))] * 2, "1/name"),
    ([director(state("A"), state("A"))], "0/states/1/name"),
    ([director(state("A", to("B")))], "0/states/0/transitions/0/to"),
    (leaving(owned(), owned()), "0/states/0/sessions/1/name"),
    (leaving(owned(plan="none")), "0/states/0/sessions/0/plan"),
    (leaving(owned(context="a", squad="band")), "0/states/0/sessions/0"),
    (leaving(owned(["a"], [], batch(), batch())),
     "0/states/0/sessions/0/inline_plan/batches/1/name"),
    (leaving(empty=True), "0/states/0/transitions/0/when/source"),
    (leaving(after=-1), "0/states/0/transitions/0/when/after"),
    (leaving(failed=True), "0/states/0/transitions/0/when"),
    (leaving(owned(), session="t", failed=True), "0/states/0/transitions/0/when/session"),
    (leaving(owned(), last_update="failed"), "0/states/0/transitions/0/when/last_update"),
])
def test_a_director_of_the_wrong_shape_is_refused(refusal, directors, pointer):
    assert refusal("ax", directors=directors) == f"/directors/{pointer}"
