"""C3 to C7 and C10: the four requests, cancelling, and what becomes of a queue."""
import pytest

from arena import actor, command, enqueue, op, order, pick, session, tag

CANCEL = op("cancel", unit="a")


def busy(play, current):
    """`a` runs `current`, with `hit` waiting."""
    world = play(["a", "x"])
    world.tick(order(current), enqueue("hit", "x"))
    return world


@pytest.mark.parametrize("how", ["issue", "enqueue", "insert_after", "insert_before"])
def test_every_request_starts_at_once_on_an_idle_unit(play, how):
    """C3"""
    world = play(["a"])
    assert world.tick(order("dance", how=how), order("rest", how=how)) == [
        "unknown_command", "started"]
    assert pick(world.reply["events"], "type") == ["command_started"]


@pytest.mark.parametrize("current, how, result, orders, ended_as", [
    ("rest", "issue", "started", ["aura"], ["replaced"]),
    ("ritual", "issue", "queued", ["ritual", "aura"], []),
    ("rest", "enqueue", "queued", ["rest", "hit", "aura"], []),
    ("rest", "insert_after", "queued", ["rest", "aura", "hit"], []),
    ("rest", "insert_before", "started", ["aura", "hit"], ["preempted"]),
    ("ritual", "insert_before", "uncancelable", ["ritual", "hit"], []),
])
def test_each_request_has_its_place_on_a_busy_unit(play, current, how, result, orders, ended_as):
    """C4, C5, C6"""
    world = busy(play, current)
    assert world.tick(order("aura", how=how)) == [result]
    assert world.orders() == orders
    assert world.endings() == [("a", "canceled", reason) for reason in ended_as]
    assert world.dropped() == ([("hit", "replaced")] if how == "issue" else [])


def test_a_rejected_issue_leaves_the_command_and_queue_alone(play):
    """C4"""
    world = busy(play, "rest")
    assert world.tick(order("hit", "ghost")) == ["invalid_target"]
    assert world.orders() == ["rest", "hit"]


@pytest.mark.parametrize("change, result", [
    ({}, "no_change"), ({"location": [1.001, 0]}, "started"), ({"location": None}, "started"),
    ({"target": "y"}, "started"), ({"command": "slay"}, "started"),
], ids=str)
def test_only_an_identical_issue_changes_nothing(play, change, result):
    """C2, C4"""
    first = order("hit", "x", location=[1, 0])
    assert play(["a", "x", "y"]).tick(first, first | change) == ["started", result]


def test_an_identical_issue_restarts_a_command_with_something_waiting(play):
    """C4"""
    world = busy(play, "rest")
    assert (world.tick(order("rest")), world.orders()) == (["started"], ["rest"])


def test_an_identical_issue_takes_a_command_away_from_its_session(play):
    """C4"""
    world = play(["a", "x"], session(["a"], ["x"]))
    assert world.tick(order("hit", "x")) == ["started"]
    assert world.rows("executions", "session", "reason") == [("s", "replaced"), (None, None)]
    assert world.assigned() == {}


def test_only_the_latest_replacement_waits(play):
    """C4"""
    world = play(["a"])
    world.tick(order("ritual"), order("rest"), order("aura"))
    assert (world.orders(), world.dropped()) == (["ritual", "aura"], [("rest", "replaced")])


def test_sixty_four_requests_may_wait(play):
    """C5"""
    world = play(["a"])
    assert world.tick(*[enqueue("rest")] * 65) == ["started"] + ["queued"] * 64
    assert world.tick(enqueue("aura"), order("aura", how="insert_after"), order("aura")) == [
        "queue_full", "queue_full", "started"]


def test_a_preempted_command_is_not_resumed(play):
    """C6"""
    world = busy(play, "rest")
    world.tick(order("aura", how="insert_before"))
    world.complete("succeeded")
    assert world.orders() == ["hit"]


@pytest.mark.parametrize("name, current, result, orders", [
    ("cancel", "rest", "ok", ["hit"]),
    ("cancel", "ritual", "uncancelable", ["ritual", "hit"]),
    ("clear_queue", "rest", "ok", ["rest"]),
    ("clear_commands", "rest", "ok", [None]),
    ("clear_commands", "ritual", "ok", ["ritual"]),
])
def test_cancelling_and_clearing_spare_an_uncancelable_command(play, name, current, result, orders):
    """C7"""
    world = busy(play, current)
    assert (world.do(name, unit="a"), world.orders()) == (result, orders)
    assert world.endings() == ([] if current in orders else [("a", "canceled", "requested")])
    assert world.dropped() == ([] if name == "cancel" else [("hit", "cleared")])


@pytest.mark.parametrize("name", ["cancel", "clear_queue", "clear_commands"])
def test_cancelling_and_clearing_need_a_unit_with_something_to_lose(play, name):
    """C7"""
    world = play([actor("statue", commandable=False), actor("remote", authority=False), "idle"])
    assert world.tick(*(op(name, unit=unit) for unit in ["ghost", "statue", "remote", "idle"])) == [
        "unknown_actor", "not_commandable", "no_authority", "no_change"]


def test_clearing_a_lone_uncancelable_command_changes_nothing(play):
    """C7"""
    assert play(["a"]).tick(order("ritual"), op("clear_commands", unit="a")) == [
        "started", "no_change"]


@pytest.mark.parametrize("result, success, drop", [
    ("succeeded", {"success": {"unit": {"all": ["Hero"]}}}, None),
    ("canceled", {}, None),
    ("canceled", {"success": {}}, None),
    ("canceled", {"success": {"unit": {"all": ["Hero"]}}}, "previous_canceled"),
    ("failed", {}, "previous_failed"),
    ("failed", {"success": {}}, "previous_failed"),
], ids=str)
def test_the_result_and_success_decide_whether_the_queue_goes_on(play, result, success, drop):
    """C10"""
    world = play(["a"], commands={"task": command("none", **success)})
    world.tick(order("task"), enqueue("rest"), enqueue("aura"))
    world.complete(result)
    assert world.orders() == ([None] if drop else ["rest", "aura"])
    assert world.dropped() == ([("rest", drop), ("aura", drop)] if drop else [])


@pytest.mark.parametrize("ending, orders", [
    ([CANCEL], [None]),
    ([tag("a", "Stunned")], [None]),
    ([op("stop_session", session="s")], ["rest"]),
    ([op("update_session", session="s", target_sources=[]), op("replan", session="s")], ["rest"]),
], ids=["requested", "requirements lost", "session ended", "stale"])
def test_short_of_success_only_a_sessions_withdrawal_lets_the_queue_go_on(play, ending, orders):
    """C10"""
    world = play([actor("a", act="slay"), "x"], session(["a"], ["x"]))
    world.tick(enqueue("rest"), *ending)
    assert world.orders() == orders


def test_a_waiting_replacement_alone_survives_a_failure(play):
    """C5, C10"""
    world = play(["a", "x"])
    world.tick(order("ritual"), order("rest"), order("aura", how="insert_after"),
               enqueue("hit", "x"))
    assert world.orders() == ["ritual", "aura", "rest", "hit"]
    world.complete("failed")
    assert world.orders() == ["rest"]
    assert world.dropped() == [("aura", "previous_failed"), ("hit", "previous_failed")]


def test_going_on_drops_and_records_entries_that_no_longer_pass(play):
    """C10"""
    world = play(["a", "x", "y"])
    world.tick(order("rest"), enqueue("slay", "x"), enqueue("hit", "y"), enqueue("hit", "x"),
               enqueue("aura"), tag("a", "Stunned"), op("despawn", id="y"))
    world.complete("succeeded")
    assert world.rows("requests", "command", "target", "result", "reason", "execution",
                      origin="queue") == [
        ("slay", "x", "dropped", "cannot_obey", None),
        ("hit", "y", "dropped", "invalid_target", None), ("hit", "x", "started", None, 2)]
    assert world.orders() == ["hit", "aura"]


def test_queue_changed_reports_each_new_length_and_nothing_else(play):
    world = play(["a"])
    world.tick(order("rest"), enqueue("aura"), enqueue("rest"), enqueue("rest"), enqueue("dance"),
               order("aura", how="insert_before"), CANCEL, *[op("clear_queue", unit="a")] * 2)
    assert world.events("queue_changed", "unit", "waiting") == [
        ("a", 1), ("a", 2), ("a", 3), ("a", 2), ("a", 0)]
