"""Why, evaluations and findings, where units go for cover and smart objects."""
import pytest

import siege
from arena import World, batch, command, op, pick, typed
from harness import Daemon
from siege import cover_session, soldier, steps, yard

SPOT = ("cover", "generation", "object", "slot")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("tactics") / "tactics.db") as daemon:
        yield daemon


def why(world, unit, **more):
    return world.daemon.get(f"/worlds/{world.id}/why", unit=unit, **more)


def turret_session(name, units, **query):
    """Its query has no `unclaimed` test, so it offers slots that others hold."""
    source = typed("query", query={"generator": typed("smart_objects"), **query})
    return cover_session(name, units) | {"target_sources": [source]}


def test_an_evaluation_names_each_targets_spot(host):
    world = World(host, yard(soldier("a", 6, 10), sessions=[cover_session("s", ["a"])]))
    [row] = world.rows("query_runs")
    results = sorted((it for it in host.get(f"/worlds/{world.id}/query_runs/{row['id']}")["points"]
                      if it["outcome"] == "result"), key=lambda it: it["rank"])
    targets = world.evaluation()["targets"]
    assert pick(targets, "location", *SPOT) == pick(results, "location", *SPOT)
    assert set(pick(world.batches("capacity")[0], "limit")) == {1}
    assert pick([why(world, "a")["pair"]], *SPOT) == world.rows("claims", *SPOT)


def test_slots_in_one_grid_cell_are_buckets_of_their_own(host):
    units = [soldier(id, 6 + i, 13) for i, id in enumerate("abc")]
    world = World(host, yard(*units, settings={"location_grid": 100},
                             sessions=[turret_session("s", ["a", "b", "c"])]))
    assert world.state("reservations", "object", "slot", "target", "units") == [
        ("gun", 1, None, ["a"]), ("gun", 0, None, ["b"])]
    told = why(world, "c")
    assert (told["code"], told["limit"], pick(told["holders"], "unit")) == ("no_capacity", 1, ["a"])


def test_another_sessions_hold_on_a_slot(host):
    units = soldier("a", 6, 13), soldier("b", 7, 13), soldier("c", 1, 13)
    world = World(host, yard(*units, sessions=[
        turret_session("first", ["a", "c"]), turret_session("second", ["b"])]))
    told = why(world, "b")
    assert (told["code"], told["pair"]["slot"]) == ("no_capacity", 1)
    assert pick(told["holders"], "unit", "session") == [("a", "first")]


def test_a_spot_that_was_claimed_outside_any_assignment(host):
    world = World(host, yard(soldier("a", 6, 13), soldier("b", 5, 13)))
    world.tick(op("claim", unit="b", object="gun", slot=1),
               op("start_session", **turret_session("s", ["a"], results=1)))
    world.do("release_claim", unit="b")
    assert why(world, "a")["code"] == "waiting"
    told = why(world, "a", tick=1)
    assert (told["code"], told["pair"]["reason"]) == ("invalid_target", "claimed")
    assert told["claimed_by"] == {"unit": "b", "claim": 1, "origin": "op"}
    assert told["summary"] == (
        "slot 1 of gun at (5, 13, 0) from query run 1 was claimed by b, so a couldn't have it.")


def test_an_assignment_whose_cover_went_stale(host):
    world = World(host, yard(soldier("a", 6, 10), sessions=[cover_session("s", ["a"], 3600)]))
    world.tick(siege.crate("crate", 4, 2))
    told = why(world, "a")
    assert (told["code"], told["ended"]["end_tick"], told["ended"]["end_reason"]) == (
        "assigned", 1, "stale")
    assert world.rows("commits", "tick") == [0] and world.state("reservations") == []


def test_a_session_that_lost_a_unit_to_a_rebake_is_not_its_holder(host):
    sessions = [cover_session(name, ["a"], 3600) for name in ("first", "second", "third")]
    sessions[0]["inline_plan"]["batches"] = sessions[1]["inline_plan"]["batches"] = [
        batch(unit_filters=[typed("role", any=["ready"])])]
    world = World(host, yard(soldier("a", 6, 10), sessions=sessions))
    world.tick(siege.crate("crate", 4, 2), op("update", id="a", role="ready"),
               op("replan", session="first"), op("replan", session="second"))
    world.tick(op("stop_session", session="first"), op("stop_session", session="third"))
    assert world.rows("assignments", "session", "end_reason") == [
        ("third", "stale"), ("first", "session_ended")]
    told = why(world, "a")
    assert (told["code"], told["evaluated"]["code"], told["claimed_by"]["session"]) == (
        "waiting", "claimed", "first")


def plain(host, *actors, **fields):
    """A world with a turret and no level, whose ticks are seconds."""
    made = yard(*actors, settings={"tick_seconds": 1}) | fields
    del made["level"]
    return World(host, made)


def held(world, **thresholds):
    given = {f"held_claim.{name}": value for name, value in thresholds.items()}
    return world.rows("findings", "kind", "unit", "reason", "count", "start_tick", "end_tick",
                      **given)


def claiming(tick, every, times):
    return {"tick": tick, "every": every, "times": times,
            "ops": [op("claim", unit="a", object="gun", slot=1)]}


def test_a_claim_that_is_renewed_from_afar(host):
    world = plain(host, soldier("a", 15, 13), script=[claiming(0, 10, 9)])
    world.wait(70)
    assert held(world) == [("held_claim", "a", "away", 1, 0, 70)]
    assert world.rows("findings", "summary") == [
        "a kept a slot of gun at (5, 13, 0) for 70.0 s, and got no nearer than 10.0"]
    assert [len(held(world, metres=value)) for value in (9.9, 10)] == [1, 0]
    assert [len(held(world, seconds=value)) for value in (70, 70.1)] == [1, 0]


def test_a_holder_who_paces_and_never_arrives(host):
    world = plain(host, soldier("a", 15, 13), script=[claiming(0, 1, 1)])
    for tick in range(40):
        world.do("move", positions={"a": [15 + tick % 2 / 2, 13]})
    assert held(world) == [("held_claim", "a", "away", 1, 0, 40)]


@pytest.mark.parametrize("metre", [1, 100])
def test_a_long_walk_and_a_long_stay_are_no_fault(host, metre):
    walker = soldier("a", 5 + 90 * metre, 13, attributes={"speed": metre})
    world = plain(host, walker, script=[claiming(0, 1, 1)],
                  settings={"tick_seconds": 1, "units_per_metre": metre})
    world.do("issue", unit="a", command="go", location=[5 + metre, 13])
    world.wait(200)
    assert world.rows("claims", "end_tick") == [None] and held(world) == []


def test_sitting_in_cover_is_no_fault(host):
    world = World(host, yard(soldier("a", 6, 10), soldier("b", 6, 2), settings={"tick_seconds": 1},
                             sessions=[cover_session("s", ["a"])]))
    world.do("issue", unit="b", command="duck")
    world.wait(200)
    assert world.rows("claims", "end_tick") == [None, None] and held(world) == []


def test_claims_that_lapse_again_and_again(host):
    world = plain(host, soldier("a", 15, 13), script=[claiming(0, 25, 3), claiming(200, 25, 2)])
    world.wait(260)
    assert world.rows("claims", "end_reason") == ["lapsed"] * 5
    assert held(world) == [("held_claim", "a", "lapsed", 3, 0, 70)]
    assert held(world, lapses=4) == []
    assert held(world, lapses=2) == [("held_claim", "a", "lapsed", 5, 0, 245)]


def test_a_slot_that_is_kept_after_its_use(host):
    world = plain(host, soldier("a", 5, 13), script=[claiming(0, 1, 1)])
    for _ in range(4):  # using it now and then is no fault
        world.do("use_smart_object", unit="a")
        world.wait(19)
    assert held(world) == []
    world.wait(600)  # past a checkpoint
    world.do("release_claim", unit="a")
    world.do("claim", unit="a", object="gun", slot=1)  # and the old use isn't this claim's
    world.wait(100)
    assert held(world) == [("held_claim", "a", "after_use", 1, 62, 681)]


@pytest.mark.parametrize("execution, raised", [
    (typed("attack", needs_token=True), []), (typed("attack", stay=True), []),
    (steps(typed("pick_smart_object", object_type="Turret"), "navigate",
           "use_smart_object")["execution"], []),
    (typed("attack", damage=0), ["stuck_command"])], ids=["token", "stay", "use", "neither"])
def test_waiting_on_purpose_is_not_being_stuck(host, execution, raised):
    world = plain(host, soldier("a", 5, 13), smart_objects=[siege.TURRET | {"handled": True}],
                  commands={"go": command("actor", execution, required_range=2)})
    world.do("issue", unit="a", command="go", target="orc")
    world.wait(90)
    assert world.rows("executions", "end_tick") == [None]
    assert world.rows("findings", "kind") == raised


def test_a_pick_that_keeps_failing_points_to_its_query(host):
    session = {"name": "s", "context": "a", "inline_plan": {"batches": [batch()]},
               "unit_sources": [typed("actors", ids=["a"])],
               "target_sources": [typed("actors", ids=["orc"])]}
    world = plain(host, soldier("a", 5, 13, intents={"Act": "duck"}), sessions=[session])
    world.wait(30)
    [row] = world.rows("findings")
    assert (row["kind"], row["reason"]) == ("restart_loop", "no_candidates")
    assert "query" in row["hint"]
