"""E4: each pair's verdict."""
import pytest

from arena import actor, batch, command, op, order, plan, retarget, session, spot, tag


@pytest.mark.parametrize("act", [[], "undefined", [{"command": "skill", "variant": 1}]], ids=str)
def test_nothing_resolved_or_nothing_defined_is_no_command(play, act):
    world = play(["a", "x"], session(["a"], ["x"]),
                 commands={"skill": {"variants": [command("actor")]}})
    world.replan(op("update", id="a", intents={"Act": act}))
    assert world.pairs("verdict", "score", "terms") == [("no_command", None, None)]


def test_the_first_fault_is_the_verdict_and_only_the_last_two_have_a_score(play):
    """Starts with every fault at once, and mends them one by one."""
    world = play([actor("a", act="slay"), "x"], session(["a"], ["x"]))
    world.complete("failed")
    world.replan(order("ritual"), tag("a", "Stunned"), tag("x", "Dead"), retarget(spot(0)),
                 op("update_session", session="s", inline_plan=plan(batch(min_score=2))))
    world.replan(op("update", id="a", tags=[]))
    world.replan(op("complete", unit="a", execution=2, result="succeeded"))
    world.replan(retarget("x"))
    world.replan(op("update", id="x", tags=[]))
    world.replan(dt=2)
    world.replan(op("set_pairs", unit="a", targets={"x": 1}))
    assert world.rows("candidates", "verdict", "score", "selected")[1:] == [
        ("cannot_obey", None, False), ("uncancelable", None, False),
        ("wrong_target_type", None, False), ("invalid_target", None, False),
        ("cooling_down", None, False), ("below_min_score", 1, False), ("ok", 2, True)]


def test_an_invalid_target_says_which_requirement_failed(play):
    snipe = command("actor", requires={"target": {"none": ["Dead"]}, "attitude": ["hostile"],
                                       "max_distance": 10})
    cast = [actor("a", team="red"), actor("dead", team="blue", tags=["Dead"]),
            actor("friend", team="red"), actor("far", 11, team="blue"),
            actor("hidden", team="blue"), actor("fair", 10, team="blue")]
    world = play(cast, session(["a"], [each["id"] for each in cast]), commands={"hit": snipe})
    world.replan(op("set_pairs", unit="a", targets={"hidden": "behind a wall"}))
    assert world.pairs("reason", verdict="invalid_target") == [
        "requires.allow_self", "requires.target", "requires.attitude", "requires.max_distance",
        "behind a wall"]
    assert world.batches("pairs", "candidates", "selected") == [(6, 1, 1)]


def test_requirements_ignore_a_targets_own_tags_and_location(play):
    """C1"""
    near = command("actor", requires={"target": {"none": ["Dead"]}, "max_distance": 10})
    targets = [spot(50, actor="x", tags=["Dead"]), spot(0, actor="y")]
    world = play(["a", "x", actor("y", 50)], session(["a"], targets), commands={"hit": near})
    assert world.pairs("verdict") == ["ok", "invalid_target"]


def test_an_uncancelable_command_leaves_only_its_own_pair(play):
    world = play([actor("a", act="charge"), actor("x", 90), "y"], session(["a"], ["x"]))
    world.replan(retarget("x", "y"))
    assert world.pairs("verdict") == ["ok", "uncancelable"]
    assert world.latest("commits", "outcome") == ["kept"]


@pytest.mark.parametrize("fields, seconds", [({}, 2), ({"retry_after": 0.5}, 0.5)])
def test_a_failed_assignment_cools_down_for_exactly_retry_after(play, fields, seconds):
    world = play(["a", "x"], session(["a"], ["x"], batch(**fields)))
    world.complete("failed")
    world.replan(dt=seconds - 0.000001)
    world.replan(dt=0.000001)
    assert world.rows("candidates", "verdict") == ["ok", "cooling_down", "ok"]


@pytest.mark.parametrize("result, fields", [
    ("succeeded", {}), ("canceled", {}), ("failed", {"retry_after": 0}),
])
def test_other_endings_may_be_retried_at_once(play, result, fields):
    world = play(["a", "x"], session(["a"], ["x"], batch(**fields)))
    world.replan(op("complete", unit="a", execution=1, result=result))
    assert world.latest("commits", "outcome") == ["started"]


def test_cooling_down_covers_every_alike_failure_of_that_unit_only(play):
    posts = [spot(1.1), spot(1.9), spot(2), spot(3)]
    world = play([actor("a", act="go"), actor("b", -50, act="go")], session(["a", "b"], posts),
                 capacity={"default": "unlimited"})
    world.complete("failed")
    world.replan()
    world.complete("failed")
    world.replan()
    assert world.pairs("verdict", unit="a") == ["cooling_down"] * 3 + ["ok"]
    assert world.pairs("verdict", unit="b") == ["ok"] * 4


def test_cooling_down_keeps_the_time_that_the_assignment_began_with(play):
    world = play(["a", "x"], session(["a"], ["x"], batch(retry_after=10)))
    world.replan(op("update_session", session="s", inline_plan=plan(batch(retry_after=0))))
    world.complete("failed")
    world.replan(dt=9)
    assert world.pairs("verdict") == ["cooling_down"]


def test_a_failure_binds_neither_another_session_nor_the_ids_next_bearer(play):
    world = play(["chief", "a", "x"], session(["a"], ["x"], context="chief"))
    world.complete("failed")
    world.replan(op("start_session", **session(["a"], ["x"], name="t")))
    assert world.pairs("session", "verdict") == [("s", "cooling_down"), ("t", "ok")]
    world.replan(op("despawn", id="a"), op("spawn", **actor("a")))
    assert world.pairs("session", "verdict") == [("s", "ok")]


def test_min_score_is_inclusive(play):
    world = play(["a", actor("x", 50), actor("y", 50.01)],
                 session(["a"], ["x", "y"], batch(min_score=0.5)))
    assert world.pairs("verdict", "score") == [("ok", 0.5), ("below_min_score", 0.4999)]


@pytest.mark.parametrize("asked, verdict, reason", [
    (None, "cannot_obey", "unit_dead"),
    ({"none": ["State.Dead"]}, "cannot_obey", "unit_dead"),
    ({"all": ["State"]}, "cannot_obey", "unit_dead"),
    ({"all": ["State.Dead"]}, "ok", None),
    ({"any": ["Asleep", "state.dead.burnt"]}, "ok", None),
    ({"all": ["State.Dead.Drowned"]}, "cannot_obey", "requires.unit")], ids=str)
def test_a_dead_unit_gets_only_a_command_that_asks_for_the_dead(play, asked, verdict, reason):
    world = play([actor("a", tags=["State.Dead.Burnt"]), "x"], session(["a"], ["x"]),
                 commands={"hit": command("actor", requires={"unit": asked})})
    assert world.pairs("verdict", "reason") == [(verdict, reason)]
