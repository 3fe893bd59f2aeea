"""Why's sentences and evidence. tests/unit/why_test.c holds its codes against random worlds."""
from arena import actor, batch, op, session, spot, typed
from harness import muster, muster_json


def why(world, unit, target=None, status=200, **when):
    asked = {"unit": unit, **({"target": target} if target else {}), **when}
    return world.daemon.get(f"/worlds/{world.id}/why", status, **asked)


def said(answer):
    return answer["code"], answer["summary"], answer["setting"]


def only(*ids):
    return [typed("match", match={"any": list(ids)})]


def test_an_earlier_batch_claims_the_healer(play):
    world = play([actor("medic"), actor("orc", 9, tags=["Foe"]), actor("ada", 1, tags=["Pal"])],
                 session(["medic"], ["orc", "ada"], batch("attack", target_filters=only("Foe")),
                         batch("heal", target_filters=only("Pal"))))
    assert said(why(world, "medic", "ada")) == (
        "claimed", "Batch attack claimed medic for orc, so heal never saw it.",
        "plan/batches/0/unit_filters")
    assert why(world, "medic", "ada")["claimed_by"] == {
        "session": "s", "batch": "attack", "target": "orc"}
    assert said(why(world, "medic"))[:2] == (
        "assigned", "Batch attack of session s assigned medic to hit orc, with a score of 0.91.")


def test_keep_current_holds_off_a_nearer_target(play):
    world = play([actor("a"), actor("orc", 49), actor("wolf", 60)], session(["a"], ["orc", "wolf"]))
    world.replan(op("move", positions={"wolf": [38, 0]}))
    answer = why(world, "a", "wolf")
    assert said(answer) == (
        "outscored", "wolf scored 0.62, and orc 0.71, of which 0.2 is keep_current.",
        "plan/batches/0/score_adjustment/keep_current")
    assert (answer["pair"]["score"], answer["chosen"]["terms"]["keep_current"]) == (0.62, 0.2)
    assert why(world, "a", "wolf", tick=0)["summary"] == \
        "wolf scored 0.4, and orc 0.51, of which 0.51 is distance."


def test_a_full_target_names_its_holders(play):
    world = play([actor("a"), actor("b"), actor("c"), actor("boss", 5)],
                 session(["a", "b"], ["boss"], name="first"), session(["c"], ["boss"]),
                 capacity={"default": 2})
    for target in ("boss", None):
        answer = why(world, "c", target)
        assert said(answer) == ("no_capacity", "boss is full: held by a and b of session first.",
                                "capacity")
        assert (answer["limit"], [each["unit"] for each in answer["holders"]]) == (2, ["a", "b"])


def test_a_rival_in_the_same_batch_fills_a_cell(play):
    world = play([actor("a", 1, "go"), actor("b", 0, "go")], session(["a", "b"], [spot(5.5)]))
    assert why(world, "b")["summary"] == "(5.5, 0, 0) is full: held by a of session s."


def test_filters_pools_and_the_games_own_reason(play):
    world = play([actor("a", tags=["Keen"]), actor("b"), actor("c", authority=False), actor("d"),
                  actor("orc", 5, tags=["Foe"]), actor("imp", 6)],
                 session(["a", "b", "c"], ["orc", "imp"],
                         batch(unit_filters=only("Keen"), target_filters=only("Foe"))))
    world.replan(op("set_pairs", unit="a", targets={"orc": "no path"}))
    assert [said(why(world, *asked)) for asked in [
        ("a",), ("a", "imp"), ("a", "d"), ("b",), ("c",), ("d",)]] == [
        ("invalid_target", "orc wasn't a valid target of hit for a (no path).",
         "set_pairs, or commands/hit/requires/checks"),
        ("target_filtered", "The match filter of batch b dropped imp.",
         "plan/batches/0/target_filters/0"),
        ("target_not_in_pool", "Session s has no source that gave d as a target.",
         "target_sources"),
        ("unit_filtered", "The match filter of batch b dropped b.",
         "plan/batches/0/unit_filters/0"),
        ("not_in_pool", "Session s dropped c from its unit pool, as no_authority.", "unit_sources"),
        ("not_in_pool", "No running session's sources gave d as a unit.", "unit_sources")]
    assert why(world, "b")["filter"] == only("Keen")[0]


def test_no_targets_deferred_and_no_session(play):
    world = play([actor("lead"), actor("a"), actor("orc", 5)],
                 session(["a"], ["orc"], context="lead"))
    world.replan(op("despawn", id="orc"))
    assert why(world, "a")["code"] == "no_targets"
    world.replan(op("begin_world_update"))
    assert (why(world, "a")["code"], why(world, "a")["last_completed_tick"]) == ("deferred", 1)
    world.do("despawn", id="lead")
    assert said(why(world, "a")) == (
        "no_session",
        "No session was running to assign a; its last, s, failed on tick 3 with context_lost.",
        "context")


def test_the_command_gives_the_routes_answer(play, db):
    world = play([actor("a"), actor("orc", 5)], session(["a"], ["orc"]))
    answer = why(world, "a", "orc", at=world.daemon.get("/worlds/1")["last_tick_at"])
    words = "why", "--db", db, "--world", 1, "--unit", "a", "--target", "orc"
    assert muster_json(*words) == answer
    assert muster(*words).stdout.startswith(f"assigned: {answer['summary']}\n")
    assert "no actor" in muster("why", "--db", db, "--world", 1, "--unit", "z", status=2).stderr


def test_bad_questions(play):
    world = play([actor("a")])
    assert world.daemon.get("/worlds/1/why", 400)["code"] == "missing_parameter"
    assert why(world, "nobody", status=404)["code"] == "unknown_actor"
    assert why(world, "a", status=404, tick=1)["code"] == "unknown_tick"
    assert why(world, "a", status=400, tick=0, at="2999-01-01T00:00:00Z")["code"] == "bad_parameter"


def test_an_assignment_that_is_over_says_how_it_ended(play):
    world = play([actor("a"), actor("orc", 5)], session(["a"], ["orc"]))
    world.do("issue", unit="a", command="rest")
    assert why(world, "a", tick=0)["ended"] is None
    assert why(world, "a")["summary"] == ("Batch b of session s assigned a to hit orc, with a score"
                                          " of 0.95, but that ended on tick 1: canceled, replaced.")
