"""Why's sentences and evidence. tests/unit/why_test.c holds its codes against random worlds."""
import pytest

from arena import actor, batch, op, session, spot, typed
from harness import FIXTURES, muster, muster_json
from questions import said, why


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


def test_a_full_target_names_its_holders(play):
    world = play([actor("a"), actor("b"), actor("c"), actor("boss", 5)],
                 session(["a", "b"], ["boss"], name="first"), session(["c"], ["boss"]),
                 capacity={"default": 2})
    for target in ("boss", None):
        answer = why(world, "c", target)
        assert said(answer) == ("no_capacity", "boss is full: held by a and b of session first.",
                                "capacity")
        assert (answer["limit"], [each["unit"] for each in answer["holders"]]) == (2, ["a", "b"])


@pytest.mark.parametrize("of_batch, of_world", [
    ({}, {"capacity": {"default": "blocked"}}),
    ({"limit": "blocked"}, {}),
    ({"budget": {"need": "0", "share": "1"}}, {})])
def test_a_target_that_takes_nobody_is_told_of_unasked(play, of_batch, of_world):
    world = play([actor("a"), actor("orc", 5)], session(["a"], ["orc"], batch(**of_batch)),
                 **of_world)
    assert said(why(world, "a")) == said(why(world, "a", "orc"))
    assert (why(world, "a")["code"], why(world, "a")["pair"]["target"]) == ("no_capacity", "orc")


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


def test_a_name_that_the_world_never_has_is_refused(play, db):
    world = play([actor("archer"), actor("orc", 5)], session(["archer", "ghost"], ["orc", "imp"]))
    for unit, target, nearest in [("archer", "ork", "orc"), ("archer", "imp", "orc"),
                                  ("arcer", None, "archer"), ("ghost", None, "orc")]:
        refusal = why(world, unit, target, status=404)
        assert refusal["code"] == "unknown_actor"
        assert refusal["detail"].endswith(f'; the nearest known is "{nearest}"')
    assert '"orc"' in muster("why", "--db", db, "--world", 1, "--unit", "archer", "--target", "ork",
                             status=2).stderr
    world.tick(op("spawn", **actor("late")), op("spawn", **actor("imp")))
    assert why(world, "late", status=404, tick=0)["detail"].endswith("isn't spawned until tick 1")
    assert said(why(world, "archer", "imp", tick=0))[:2] == (
        "target_absent", "imp isn't spawned until tick 1.")


def test_a_fallback_says_what_was_denied(play):
    medic = actor("medic", intents={"Act": "hit", "Rest": "rest"})
    world = play([medic, actor("orc"), actor("ada", 5)], session(["orc"], ["ada"], name="foes"),
                 session(["medic"], ["ada"], batch("heal"), batch("idle", intent="Rest")))
    answer = why(world, "medic")
    assert (answer["code"], answer["denied"]["target"]) == ("assigned", "ada")
    assert answer["summary"].endswith("In batch heal before it, other sessions held all the room "
                                      "on ada.")


@pytest.mark.parametrize("name, unit, target, tick, expected", [
    ("keep-current", "u", "sniper", 200, (
        "outscored", "sniper scored 0.76 and wall scored 1.1, a lead of 0.34: keep_current +0.2, "
        "distance +0.14. No one term decided it: wall leads without any one of them.",
        "plan/batches/0/score_adjustment")),
    ("manual-order", "u", "far", 13, (
        "manual_order", "u is on a manual order to hit far, from tick 12.", "issue")),
    ("negative-term", "medic", "p1", 15, (
        "outscored", "p1 scored 0.66 and p2 scored 0.73, a lead of 0.07: target +0.05, "
        "keep_current +0.02. No one term decided it, but without target and keep_current together, "
        "medic would have got p1.", "plan/batches/0/score_adjustment")),
    ("query-removed", "u", "hidden", 50, (
        "target_not_in_pool",
        "The line_of_sight test of query run 11 removed hidden: the querier can't see it.",
        "target_sources/0/query/tests/0")),
    ("wrong-cause", "d", "ore", 200, (
        "no_capacity", "ore is full: held by a and b of session army. Even with no limit on it, "
        "the quota allocator would have given d nothing.", "capacity")),
])
def test_a_scenario_and_its_clip_give_the_true_cause(db, tmp_path, name, unit, target, tick,
                                                     expected):
    clip, imported = tmp_path / "cut.clip", tmp_path / "imported.db"
    muster("run", FIXTURES / "why" / f"{name}.json", "--db", db)
    muster("clip", "--db", db, "--world", 1, "--from", tick - 8, "--to", tick, "-o", clip)
    muster("import", clip, "--db", imported)
    for store in db, imported:
        assert said(muster_json("why", "--db", store, "--world", 1, "--unit", unit,
                                "--target", target, "--tick", tick)) == expected
