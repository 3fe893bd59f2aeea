"""A cause that has lapsed since the evaluation isn't given as the present one."""
import pytest

from arena import (World, actor, batch, command, enqueue, op, order, plan, retarget, session, tag,
                   typed)
from questions import said, why
from siege import cover_session, soldier, yard


def since(change, unit="b", tick=0):
    return (f"Since the evaluation on tick {tick}, {change}. "
            f"{unit} is waiting for the next evaluation.")


def waiting(*change, **more):
    return "waiting", since(*change, **more), "plan/interval"


def queue(play, *more):
    """`a` takes the orc, and `b` gets nothing."""
    return play([actor("a", 1), actor("b"), actor("c"), actor("orc", 5)],
                session(["a", "b"], ["orc"]), *more)


def test_the_holder_lets_go(play):
    world = queue(play)
    world.wait(2)
    world.complete("failed")
    world.wait(2)
    for target in "orc", None:
        assert why(world, "b", target, tick=2)["summary"] == "orc is full: held by a of session s."
        answer = why(world, "b", target)
        assert said(answer) == waiting("a let go of orc on tick 3")
        assert answer["evaluated"]["summary"] == "orc was full: held by a of session s."


def test_the_target_changes_hands(play):
    world = queue(play, session(["c"], ["orc"], name="other"))
    world.complete("succeeded")
    world.replan(session="other")
    assert said(why(world, "b", "orc"))[:2] == (
        "no_capacity", "orc was full: held by a of session s. "
        + since("a let go of orc, which is still held by c of session other"))


def test_another_sessions_hold_ends_while_its_command_runs_on(play):
    world = play([actor("b", act="charge"), actor("orc", 5), actor("imp", 9)],
                 session(["b"], ["orc"], name="first"), session(["b"], ["imp"]))
    world.wait(1)
    assert why(world, "b", "imp")["code"] == "claimed"
    world.do("stop_session", session="first")
    assert said(why(world, "b", "imp")) == waiting("b's assignment ended")


def test_an_uncancelable_command_gives_way_to_the_next(play):
    world = play([actor("a"), actor("orc", 5)])
    world.tick(order("ritual"), enqueue("rest"), op("start_session", **session(["a"], ["orc"])))
    world.complete("succeeded")
    answer = why(world, "a", "orc")
    assert (answer["code"], answer["evaluated"]["code"]) == ("manual_order", "uncancelable")


def test_a_claim_ends(daemon):
    slots = cover_session("s", ["b"]) | {"target_sources": [typed("query", query={
        "generator": typed("smart_objects")})]}
    slots["inline_plan"]["interval"] = 3600
    world = World(daemon, yard(soldier("a", 6, 13), soldier("b", 7, 13)))
    assert world.do("claim", unit="a", object="gun", slot=1) == "ok"
    world.tick(op("start_session", **slots))
    world.wait(1)
    assert why(world, "b", object="gun", slot=1)["claimed_by"]["unit"] == "a"
    world.do("release_claim", unit="a")
    assert said(why(world, "b", object="gun", slot=1)) == waiting(
        "a's claim on slot 1 of gun at (5, 13, 0) from query run 1 ended on tick 4", tick=2)


@pytest.mark.parametrize("fields, ticks", [({}, 20), ({"retry_after": 0.5}, 5)])
def test_a_cooldown_passes(play, fields, ticks):
    world = play([actor("b"), actor("orc", 5)], session(["b"], ["orc"], batch(**fields)))
    world.complete("failed", unit="b")
    world.replan()
    world.wait(ticks - 1)
    assert why(world, "b", tick=ticks)["code"] == "cooling_down"
    assert said(why(world, "b")) == waiting("b's wait to try again ran out", tick=2)
    world.replan()
    assert why(world, "b")["code"] == "assigned"


def test_the_capacity_is_redefined(play):
    world = queue(play)
    world.do("define", commands={"other": command("none")})
    assert why(world, "b")["summary"] == "orc is full: held by a of session s."
    world.do("define", capacity={"default": 2})
    assert said(why(world, "b")) == waiting("the capacity was redefined")


def test_a_command_is_redefined(play):
    world = play([actor("b", act="slay", tags=["Stunned"]), actor("orc", 5)],
                 session(["b"], ["orc"]))
    world.do("define", commands={"slay": command("actor")})
    assert said(why(world, "b")) == waiting("the command slay was redefined")


def test_a_plan_or_a_source_is_replaced(play):
    world = play([actor("b"), actor("orc", 5), actor("imp", 9)], session(["b"], ["orc"], plan="p"),
                 plans={"p": plan(batch(min_score=5))})
    world.tick(retarget("orc", "imp"))
    assert said(why(world, "b", "imp")) == waiting("the session's target_sources changed")
    assert why(world, "b", "orc")["code"] == "below_min_score"
    world.do("define", plans={"p": plan()})
    assert said(why(world, "b", "orc")) == waiting("the session's plan changed")


def test_a_unit_is_revived(play):
    world = play([actor("b", tags=["State.Dead"]), actor("orc", 5)], session(["b"], ["orc"]))
    world.do("update", id="b", tags=[])
    assert said(why(world, "b")) == waiting("b was revived")


def test_what_may_have_lifted_a_cause_is_told_beside_it(play):
    worth = batch(min_score=5, score_adjustment={"target": [{"attribute": "worth", "weight": 1}]},
                  target_filters=[typed("distance", max=10)])
    world = play([actor("b"), actor("orc", 5), actor("imp", 50)],
                 session(["b"], ["orc", "imp"], worth))
    world.tick(op("update", id="orc", attributes={"worth": 9, "health": 1}),
               op("move", positions={"imp": [6, 0]}))
    assert why(world, "b", "orc")["summary"].endswith(since("orc's worth changed"))
    assert said(why(world, "b", "imp"))[:2] == (
        "target_filtered", "The distance filter of batch b dropped imp. " + since("imp moved"))


def test_a_tag_may_have_changed_a_limit(play):
    world = queue(play)
    world.tick(tag("orc", "Big"))
    assert why(world, "b")["summary"] == (
        "orc was full: held by a of session s. " + since("orc's tags changed"))
