"""S1 to S5: starting, timing, changing, deferring and ending sessions."""
import pytest

from arena import actor, batch, op, order, pick, plan, retarget, session, typed

POSSESS = [{"tick": 0, "ops": [op("possess", controller="mind", pawn="a")]}]


def evaluated(world):
    return world.rows("evaluations", "tick", result="completed")


@pytest.mark.parametrize("bad, pointer", [
    (session(["a"], context=None), ""),
    (session(["a"], context="a", squad="band"), ""),
    (session(["a"], context="a", controller="a"), ""),
    (session(["a"], inline_plan=None), ""),
    (session(["a"], plan="shared", inline_plan=plan()), ""),
    (session(["a"], plan="missing"), "/plan"),
    (session(["a"], inline_plan={"batches": []}), "/inline_plan/batches"),
    (session(["a"], [], batch(), batch()), "/inline_plan/batches"),
    (session(["a"], [], {"name": "b"}), "/inline_plan/batches/0"),
    (session(["a"], [], batch(intent="")), "/inline_plan/batches/0/intent"),
    (session(["a"], interval=0.0009), "/inline_plan/interval"),
    (session(["a"], unit_sources=[None]), "/unit_sources/0"),
    (session(["a"], unit_sources=[typed("squad")]), "/unit_sources/0"),
    (session(["a"], unit_sources=[typed("squad_role")]), "/unit_sources/0"),
    (session(["a"], unit_sources=[typed("targets", items=["a"])]), "/unit_sources/0"),
])
def test_a_session_of_the_wrong_shape_is_refused(refusal, bad, pointer):
    """S1"""
    assert refusal(["a"], bad, plans={"shared": plan()}).startswith("/sessions/0" + pointer)


def test_a_named_plan_serves_several_sessions_as_an_inline_one_would(play):
    """S1"""
    world = play(["a", "b", "c", "x", "y", "z"], session(["a"], ["x"], plan="shared"),
                 session(["b"], ["y"], plan="shared", name="t"), session(["c"], ["z"], name="u"),
                 plans={"shared": plan()})
    assert world.assigned() == {"a": "x", "b": "y", "c": "z"}
    assert world.events("session_started", "session") == ["s", "t", "u"]


def test_a_controllers_session_has_its_pawn_as_context(play):
    """S1"""
    world = play(["mind", "a"], session(["a"], controller="mind"), script=POSSESS)
    assert world.rows("sessions", "context", "status") == [("a", "running")]


def test_a_squad_session_outlives_its_members_and_gathers_nothing_without_one(play):
    """S1"""
    world = play([actor("first", squad="band"), actor("second", squad="band"), "a", "x"],
                 session(["a"], ["x"], squad="band"))
    world.replan(op("despawn", id="first"))
    world.replan(op("despawn", id="second"))
    assert world.state("sessions", "context", "status") == [(None, "running")]
    world.replan(op("update", id="x", squad="band"))
    assert world.rows("evaluations", "context", "unit_count", "target_count") == [
        ("first", 1, 1), ("second", 1, 1), (None, 0, 0), ("x", 1, 1)]


@pytest.mark.parametrize("fields, reason", [
    ({"context": "ghost", "plan": "missing"}, "unknown_plan"),
    ({"context": "ghost"}, "unknown_actor"),
    ({"controller": "ghost"}, "unknown_actor"),
    ({"controller": "a"}, "no_pawn"),
    ({"context": "a"}, "no_authority"),
    ({"controller": "mind"}, "no_authority"),
], ids=str)
def test_a_session_that_cannot_start_is_recorded_as_failed(play, fields, reason):
    """S2"""
    world = play(["mind", actor("a", authority=False)], script=POSSESS)
    assert world.do("start_session", **session(["a"], **fields)) == reason
    assert world.rows("sessions", "status", "reason", "start_tick", "end_tick", "replan_count") == [
        ("failed", reason, 1, 1, 0)]
    assert pick(world.reply["events"], "type", "reason") == [("session_ended", reason)]


def test_a_name_is_taken_only_while_its_session_runs(play):
    """S2"""
    world = play(["a"], session(["a"]))
    assert world.do("start_session", **session(["a"], plan="missing")) == "name_in_use"
    assert world.tick(op("stop_session", session="s"),
                      op("start_session", **session(["a"]))) == ["ok", "ok"]
    assert world.rows("sessions", "name", "status") == [("s", "stopped"), ("s", "running")]


@pytest.mark.parametrize("blow, reason", [
    (op("despawn", id="a"), "context_lost"),
    (op("despawn", id="mind"), "context_lost"),
    (op("update", id="a", authority=False), "no_authority"),
    (op("possess", controller="mind", pawn=None), "possession_changed"),
    (op("possess", controller="mind", pawn="b"), "possession_changed"),
    (op("possess", controller="b", pawn="a"), "possession_changed"),
])
def test_a_running_session_fails_at_once(play, blow, reason):
    """S2, S4"""
    world = play(["mind", "a", "b", "x"], session(["b"], ["x"], controller="mind"), script=POSSESS)
    assert world.tick(blow, op("replan", session="s")) == ["ok", "unknown_session"]
    assert world.rows("sessions", "status", "reason", "end_tick") == [("failed", reason, 1)]
    assert world.endings() == [("b", "canceled", "session_ended")]


def test_possession_matters_only_when_it_changes_under_a_controllers_session(play):
    """S2"""
    world = play(["mind", "a", "b"], session(["a"], controller="mind"), session(["b"], name="t"),
                 script=POSSESS)
    world.tick(op("possess", controller="mind", pawn="a"), op("possess", controller="a", pawn="b"))
    assert world.rows("sessions", "status") == ["running", "running"]


@pytest.mark.parametrize("name", ["stop_session", "replan", "update_session"])
def test_session_ops_need_a_running_session(play, name):
    world = play(["a"], session(["a"]))
    assert world.tick(op(name, session="other"), op("stop_session", session="s"),
                      op(name, session="s")) == ["unknown_session", "ok", "unknown_session"]


@pytest.mark.parametrize("interval, ticks", [
    ({}, [0, 5, 10]), ({"interval": 0.25}, [0, 3, 6, 9]), ({"interval": 0.001}, list(range(11))),
], ids=str)
def test_a_session_evaluates_once_its_interval_has_passed(play, interval, ticks):
    """S3"""
    world = play(["a"], session(["a"], inline_plan={"batches": [batch()], **interval}))
    world.wait(10)
    assert evaluated(world) == ticks
    assert world.rows("sessions", "replan_count") == [len(ticks)]


def test_replans_evaluate_once_a_tick_and_restart_the_interval(play):
    """S3"""
    world = play(["a"], session(["a"], interval=0.5))
    world.tick()
    world.replan(op("replan", session="s"))
    world.wait(6)
    assert evaluated(world) == [0, 2, 7]


@pytest.mark.parametrize("change", [
    op("define", plans={"slow": plan(interval=0.3)}),
    op("update_session", session="s", plan="quick"),
    op("update_session", session="s", inline_plan=plan(interval=0.3)),
])
def test_a_changed_plan_applies_at_once_but_forces_no_evaluation(play, change):
    """S3"""
    world = play(["a", "x"], session(["a"], ["x"], plan="slow"),
                 plans={"slow": plan(), "quick": plan(interval=0.3)})
    world.tick(change)
    world.wait(5)
    assert evaluated(world) == [0, 3, 6]
    assert world.rows("assignments", "start_tick", "end_tick") == [(0, None)]


def test_an_update_with_an_unknown_plan_changes_no_source(play):
    world = play(["a", "x", "y"], session(["a"], ["x"]))
    assert world.tick(retarget("y") | {"plan": "missing"}) == ["unknown_plan"]
    world.replan()
    assert world.assigned() == {"a": "x"}


def test_stopping_ends_assignments_in_start_order_and_cancels_what_it_can(play):
    """S4"""
    world = play(["a", actor("b", act="charge"), "c", "x", "y", "z"],
                 session(["c"], ["x", "y", "z"]))
    world.replan(op("update_session", session="s", unit_sources=[typed("actors", ids=list("abc"))]))
    world.do("stop_session", session="s")
    assert world.events("assignment_ended", "unit", "reason") == [
        (unit, "session_ended") for unit in "cab"]
    assert world.endings() == [(unit, "canceled", "session_ended") for unit in "ca"]
    assert (world.orders("b"), world.state("reservations")) == (["charge"], [])
    assert world.events("session_ended", "session", "result", "reason") == [("s", "stopped", None)]
    assert world.rows("sessions", "status", "reason", "assignment_count") == [("stopped", None, 0)]


def test_stopping_spares_a_manual_command_that_replaced_the_sessions(play):
    """S4"""
    world = play(["a", "x"], session(["a"], ["x"]))
    world.tick(order("rest"), op("stop_session", session="s"))
    assert world.orders() == ["rest"]


def test_a_new_session_uses_freed_capacity_while_the_old_command_runs_on(play):
    """S4"""
    world = play([actor("a", act="charge"), "b", "x"], session(["a"], ["x"]))
    world.tick(op("stop_session", session="s"), op("start_session", **session(["b"], ["x"])))
    assert (world.orders(), world.assigned()) == (["charge"], {"b": "x"})


def test_a_world_update_defers_evaluations_and_the_session_stays_due(play):
    """S5"""
    world = play(["a", "x", "y"], session(["a"], ["x"]))
    world.replan(op("begin_world_update"), retarget("y"))
    assert pick(world.reply["events"], "type", "session") == [("deferred", "s")]
    assert pick([world.evaluation()], "units", "targets", "batches", "commits") == [([],) * 4]
    assert world.state("sessions", "last_update", "replan_count") == [("deferred", 1)]
    assert (world.assigned(), world.state("reservations", "target")) == ({"a": "x"}, ["x"])
    world.tick()
    world.do("end_world_update")
    assert world.rows("evaluations", "result") == ["completed", "deferred", "deferred", "completed"]
    assert world.state("sessions", "last_update", "replan_count") == [("completed", 2)]
    assert world.assigned() == {"a": "y"}


def test_a_world_update_is_a_flag_and_defers_only_what_is_due(play):
    """S5"""
    world = play(["a"], session(["a"]))
    world.tick(op("begin_world_update"), op("begin_world_update"))
    world.replan(op("end_world_update"))
    assert world.rows("evaluations", "tick", "result") == [(0, "completed"), (2, "completed")]


def test_a_session_started_during_a_world_update_waits_for_its_end(play):
    """S5"""
    world = play(["a", "x"])
    world.tick(op("begin_world_update"), op("start_session", **session(["a"], ["x"])))
    assert pick(world.reply["events"], "type") == ["session_started", "deferred"]
    world.do("end_world_update")
    assert world.assigned() == {"a": "x"}


def test_a_squad_session_does_not_fail_with_its_leaders_authority(play):
    """S1"""
    world = play([actor("first", squad="band"), "a", "x"], session(["a"], ["x"], squad="band"))
    world.replan(op("update", id="first", authority=False))
    assert world.latest("commits", "unit", "outcome") == [("a", "kept")]


def test_one_tick_can_swap_an_idle_session_for_a_combat_one(play):
    """S3, S4"""
    world = play([actor("a", intents={"Idle": "rest", "Act": "hit"}), "x"],
                 session(["a"], [], batch(intent="Idle"), name="idle", target_sources=None))
    world.tick(op("stop_session", session="idle"), op("start_session", **session(["a"], ["x"])))
    assert world.rows("executions", "session", "command", "start_tick", "reason") == [
        ("idle", "rest", 0, "session_ended"), ("s", "hit", 1, None)]
