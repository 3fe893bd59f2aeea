"""What why says of orders, deaths and waiting, which the last evaluation may not know."""
from arena import actor, batch, command, enqueue, op, order, session, tag, typed
from questions import said, why

NOT_MANUAL = batch(unit_filters=[typed("not_manual")])


def duel(play, *batches, **fields):
    """Left alone, `a` hits the orc."""
    return play([actor("a"), actor("orc", 5), actor("imp", 9)],
                session(["a"], ["orc", "imp"], *batches), **fields)


def test_a_manual_order(play):
    world = duel(play, NOT_MANUAL)
    world.tick(order("hit", "imp"))
    told = ("manual_order", "a is on a manual order to hit imp, from tick 1.", "issue")
    assert [said(why(world, "a", target)) for target in (None, "orc", "imp")] == [told] * 3
    answer = why(world, "a")
    assert answer["manual"] == {"execution": 2, "command": "hit", "variant": 0, "target": "imp",
                                "location": None, "start_tick": 1}
    assert (answer["evaluated"]["code"], answer["ended"]["reason"]) == ("assigned", "replaced")
    world.replan()
    answer = why(world, "a", "orc")
    assert (said(answer), answer["evaluated"]["code"]) == (told, "unit_filtered")


def test_a_manual_order_is_no_reason_where_the_session_had_its_own(play):
    world = duel(play, batch(min_score=5))
    world.replan(order("rest"))
    answer = why(world, "a", "orc")
    assert answer["code"] == "below_min_score"
    assert answer["summary"].endswith("a is on a manual order to rest, from tick 1.")


def test_an_adopted_order_is_the_sessions(play):
    world = play([actor("a"), actor("orc", 5)])
    world.tick(order("hit", "orc"))
    assert why(world, "a")["code"] == "manual_order"
    world.tick(op("start_session", **session(["a"], ["orc"])))
    answer = why(world, "a")
    assert answer["code"] == "assigned" and "manual" not in answer


def test_a_fork_inherits_a_manual_order(play):
    world = duel(play, NOT_MANUAL)
    world.tick(order("hit", "imp"))
    world.wait(5)
    fork = world.daemon.post(f"/worlds/{world.id}/fork", {"tick": 4}, 201)["id"]
    answer = world.daemon.get(f"/worlds/{fork}/why", unit="a")
    assert (answer["code"], answer["manual"]["start_tick"]) == ("manual_order", 1)
    assert "evaluated" not in answer


def test_queued_orders(play):
    world = duel(play)
    world.tick(enqueue("rest"), enqueue("hit", "imp"))
    answer = why(world, "a", "imp")
    assert said(answer) == (
        "order_queued", "a's order to hit imp is queued, 2 of 2, behind hit orc.", "enqueue")
    assert (answer["queued"]["place"], why(world, "a")["code"]) == (1, "assigned")
    world.tick(order("ritual"), order("go", location=[3, 4]))
    assert said(why(world, "a", location="3,4"))[1:] == (
        "a's order to go (3, 4, 0) is queued, 1 of 1, behind ritual, which can't be canceled. "
        "a is on a manual order to ritual, from tick 2.", "commands/ritual/cancelable")


def test_dropped_and_rejected_orders(play):
    world = play([actor("a"), actor("orc", 5), actor("imp", 9), actor("rat", tags=["Dead"])])
    world.tick(order("hit", "orc"), enqueue("hit", "imp"))
    world.complete("failed", reason="no_path")
    world.tick(order("slay", "rat"))
    assert [said(why(world, "a", target))[:2] for target in ("orc", "imp", "rat")] == [
        ("order_dropped", "a's order to hit orc failed (no_path) on tick 2."),
        ("order_dropped", "a's order to hit imp was dropped (previous_failed) on tick 2."),
        ("order_dropped", "a's order to slay rat was rejected (invalid_target) on tick 3.")]
    world.wait(700)
    assert why(world, "a")["dropped_order"]["reason"] == "previous_failed"
    world.tick(order("hit", "imp"))
    world.complete("succeeded")
    assert [why(world, "a", target)["code"] for target in (None, "imp")] == ["no_session"] * 2


def test_an_order_that_a_session_replaced(play):
    world = duel(play)
    world.tick(order("hit", "imp"))
    world.replan()
    lost = "a's order to hit imp was canceled (replaced) on tick 2."
    assert said(why(world, "a", "imp"))[:2] == ("order_dropped", lost)
    world.replan()
    answer = why(world, "a", "imp")
    assert answer["code"] == "outscored" and answer["summary"].endswith(lost)


def test_the_dead_and_the_despawned(play):
    world = duel(play)
    world.tick(tag("imp", "state.dead.Burnt"))
    assert said(why(world, "a", "imp")) == ("target_dead", "imp is dead.", "actors/imp/tags")
    world.do("despawn", id="imp")
    assert said(why(world, "a", "imp"))[:2] == (
        "target_absent", "imp was dead, and was despawned on tick 2.")
    world.tick(tag("a", "State.Dead"), op("cancel", unit="a"))
    assert said(why(world, "a")) == ("unit_dead", "a is dead.", "actors/a/tags")
    world.do("despawn", id="a")
    assert why(world, "a", status=404)["detail"].endswith("was despawned on tick 4")


def test_death_is_no_reason_where_the_command_is_for_the_dead(play):
    fallen = [actor(id, x, tags=["State.Dead"]) for id, x in (("bo", 5), ("cy", 9))]
    revive = command("actor", requires={"target": {"all": ["State.Dead"]}})
    world = play([actor("a", act="revive"), *fallen], session(["a"], ["bo", "cy"]),
                 commands={"revive": revive})
    answers = [why(world, "a", target) for target in ("bo", "cy")]
    assert [answer["code"] for answer in answers] == ["assigned", "outscored"]
    assert answers[1]["summary"].endswith("cy is dead.")


def test_a_unit_that_is_free_again_waits_for_the_next_evaluation(play):
    world = duel(play)
    world.complete("succeeded")
    assert why(world, "a", tick=0)["ended"] is None
    assert said(why(world, "a"))[:2] == (
        "assigned", "Batch b of session s assigned a to hit orc, with a score of 0.95, but that "
        "ended on tick 1: succeeded. a is waiting for the next evaluation.")
    world.replan()
    answer = why(world, "a", "imp", tick=1)
    assert said(answer) == (
        "waiting", "Since the evaluation on tick 0, a's command to hit orc ended on tick 1, "
        "succeeded. a is waiting for the next evaluation, on tick 2.", "plan/interval")
    assert answer["next_evaluation_tick"] == 2


def test_what_the_evaluation_has_not_seen(play):
    world = play([actor("a", squad="x"), actor("c", act="slay", squad="x", tags=["Stunned"]),
                  actor("orc", 5, tags=["Foe"])],
                 session(["a"], unit_sources=[typed("squad", squad="x")],
                         target_sources=[typed("nearby", match={"all": ["Foe"]})]))
    world.tick(op("spawn", **actor("b", squad="x")), op("spawn", **actor("imp", tags=["Foe"])),
               op("update", id="c", tags=[]))
    assert [said(why(world, *asked))[:2] for asked in [("b",), ("a", "imp"), ("c",)]] == [
        ("waiting", "Since the evaluation on tick 0, b was spawned. "
                    "b is waiting for the next evaluation."),
        ("waiting", "Since the evaluation on tick 0, imp was spawned. "
                    "a is waiting for the next evaluation."),
        ("cannot_obey", "c couldn't obey slay (requires.unit). Since the evaluation on tick 0, c's "
                        "tags changed. c is waiting for the next evaluation.")]


def test_of_two_sessions_that_assigned_a_unit_the_later_is_told_of(play):
    world = play([actor("a"), actor("orc", 5), actor("imp", 9)],
                 session(["a"], ["orc"], name="first"), session(["a"], ["imp"]))
    world.complete("succeeded")
    world.replan()
    answer = why(world, "a")
    assert (answer["session"], answer["pair"]["target"], answer["ended"]) == ("s", "imp", None)
