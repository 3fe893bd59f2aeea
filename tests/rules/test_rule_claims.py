"""Claims, and the buckets that sessions share with them."""
import pytest

from arena import actor, command, op, order, session, spot, typed
from battlefield import (YARD, ask, cover, enemy, floor, generated, kill, move, only, outcomes,
                         place, plain, rectangle, run, soldier, steps, turret, wall)

TURRETS = [turret("t", 10), turret("u", 11)]
SLOTS = typed("query", query=generated("smart_objects"))
COMMANDS = {"post": command("location", "hold"), "walk": command("location", "move"),
            "fetch": steps("navigate")}


@pytest.fixture
def camp(play):
    def make(actors=("a", "b"), *sessions, smart_objects=TURRETS, **rest):
        return play(actors, *sessions, commands=COMMANDS, smart_objects=smart_objects, **rest)
    return make


def claim(unit="a", object="t", **fields):
    return op("claim", unit=unit, object=object, **fields)


def ended(world):
    return world.events("claim_ended", "unit", "reason")


def manning(units, source=SLOTS, **fields):
    return session(units, target_sources=[source], **fields)


def goers(*ids, act="go"):
    return [soldier(id, act=act) for id in ids]


def handle(result):
    return {key: result["claim"][key] for key in ("cover", "generation")}


def test_a_new_claim_drops_the_old_only_if_it_succeeds(camp):
    world = camp()
    assert world.tick(claim("a", "t"), claim("b", "u")) == ["ok", "ok"]
    assert world.events("claim_started", "unit", "claim", "object", "slot", "location") == [
        ("a", 1, "t", 0, [10, 0, 0]), ("b", 2, "u", 0, [11, 0, 0])]
    assert world.tick(claim("a", "u"), claim("a", "v"), claim("a", "t", slot=1), claim("z"),
                      op("claim", unit="a", cover=0, generation=1), claim("b", "t")) == [
        "claimed", "unknown_slot", "unknown_slot", "unknown_actor", "stale_handle", "claimed"]
    assert world.reply["events"] == []
    assert world.tick(*[op("release_claim", unit="b")] * 2, claim("a", "u"), claim("b", "t")) == [
        "ok", "no_change", "ok", "ok"]
    assert ended(world) == [("b", "released"), ("a", "replaced")]
    assert place(world) == [0, 0]


@pytest.mark.parametrize("cause, reason", [
    (kill("a"), "died"), (op("despawn", id="a"), "despawned"),
    (op("remove_smart_object", id="t"), "removed")])
def test_a_claim_ends_with_its_holder_or_its_object(camp, cause, reason):
    world = camp()
    world.tick(claim())
    world.tick(cause)
    assert ended(world) == [("a", reason)]
    assert world.tick(claim("b")) == ["unknown_slot" if reason == "removed" else "ok"]


def test_the_dead_claim_nothing(camp):
    assert camp().tick(kill("a"), claim())[1] == "unit_dead"


@pytest.mark.parametrize("x, settings, lapses", [
    (0, {}, [21]), (8.499, {}, [21]), (8.5, {}, []), (0, {"claim_timeout": 5}, [6]),
    (7, {"claim_range": 3}, []), (-140, {"units_per_metre": 100}, [])])
def test_a_claim_lapses_after_20_seconds_unless_its_holder_is_near(camp, x, settings, lapses):
    world = camp([actor("a", x)], settings=settings)
    world.tick(claim())
    assert only(run(world, 25, dt=1), "claim_ended", "tick", "reason") == [
        (tick, "lapsed") for tick in lapses]


@pytest.mark.parametrize("ops, lapse", [
    ([claim()], 22), ([move(a=[1, 0])], 22), ([move(a=[-1, 0])], 12),
    ([order("go", location=[10, 0])], 12),
    ([order("go", location=[10, 0]), move(a=[-1, 0])], 22)])
def test_what_renews_a_claim(camp, ops, lapse):
    world = camp()
    world.tick(claim())
    world.tick(*ops, dt=10)
    assert only(run(world, 21, dt=1), "claim_ended", "tick") == [lapse]


def test_a_claim_renews_on_a_path_that_leads_away_from_it(camp):
    world = camp([soldier("a", 8, 1)], level=YARD, smart_objects=[turret("t", 12, 1)],
                 settings={"claim_timeout": 0.3})
    world.tick(claim(), order("fetch"))
    assert only(run(world, 25), "claim_ended", "tick") == []
    assert place(world) == [12, 1]


def test_a_rebake_makes_only_its_own_sectors_generated_cover_stale(camp):
    level = floor(wall(4, 4, 6, 6), wall(24, 4, 26, 6), size=30, sector_size=15)
    world = camp([soldier("a", 3, 5), soldier("b", 23, 5), soldier("c", 3, 12)], level=level,
                 cover=[cover("mine", 3, 12)])
    old, *_ = [handle(ask(world, generated("cover"), id, claim_best=True)) for id in "abc"]
    assert world.tick(op("claim", unit="a", **old), op("add_obstacle", id="o", **wall(9, 9, 10, 10))
                      ) == ["stale_handle", "ok"]
    assert ended(world) == [("a", "stale")]
    new = handle(ask(world, generated("cover"), claim_best=True))
    assert new["generation"] > old["generation"]
    assert world.tick(op("claim", unit="b", **new), op("remove_cover", id="mine")) == [
        "claimed", "ok"]
    assert ended(world) == [("c", "removed")]


def test_cover_that_is_added_again_has_a_new_handle(camp):
    world = camp(level=plain(), cover=[cover("c", 3)])
    old = handle(ask(world, generated("cover"), claim_best=True))
    results = world.tick(*[op("remove_cover", id="c")] * 2, *[op("add_cover", **cover("c", 3))] * 2)
    assert results == ["ok", "unknown_cover", "ok", "id_in_use"]
    assert world.do("claim", unit="a", **old) == "stale_handle"


def test_a_walk_to_cover_fails_when_its_sector_is_posted_again(play):
    sector = {"polygons": [rectangle(0, 0, 9, 9)], "boxes": [wall(9, 0, 10, 9)]}
    world = play([soldier("a", 1, 4), enemy(20, 4)], level=sector, commands={
        "duck": steps(typed("pick_position", query="take_cover"), "navigate")})
    world.tick(order("duck"))
    world.do("set_sectors", sectors=[sector])
    assert (ended(world), outcomes(world)) == ([("a", "stale")], [("failed", "stale")])


@pytest.mark.parametrize("default", ["unlimited", "blocked"])
def test_a_spot_takes_one_unit_whatever_capacity_says(camp, default):
    world = camp(goers("a", "b", "c"), manning(["a", "b", "c"]), capacity={"default": default},
                 settings={"location_grid": 100})
    assert world.assigned() == {"a": [10, 0, 0], "b": [11, 0, 0]}
    assert world.events("claim_started", "unit", "object") == [("a", "t"), ("b", "u")]
    assert world.tick(claim("c", "t"), op("pick_smart_object", unit="c", object_type="Turret")) == [
        "claimed", "unavailable"]


def test_slots_at_one_position_each_take_a_unit(camp):
    world = camp(goers("a", "b"), manning(["a", "b"]), smart_objects=[turret(slots=[{}, {}])])
    assert world.events("claim_started", "unit", "slot") == [("a", 0), ("b", 1)]
    world.replan()
    assert world.reply["events"] == []


def test_a_spot_that_two_sources_find_is_one_target(camp):
    world = camp(goers("a"), session(["a"], target_sources=[SLOTS, SLOTS]))
    assert len(world.pairs()) == 2


def test_sessions_share_spots(camp):
    world = camp(goers("a", "b", "c"), *(manning([id], name=id) for id in "abc"))
    assert world.assigned() == {"a": [10, 0, 0], "b": [11, 0, 0]}
    assert world.batches("result", session="c") == ["no_capacity"]
    world.replan(op("stop_session", session="a"), session="c")
    assert ended(world) == [("a", "unassigned")]
    assert world.assigned() == {"b": [11, 0, 0], "c": [10, 0, 0]}


def test_a_spot_claimed_by_an_op_is_only_for_its_holder(camp):
    world = camp(goers("a", "b"), manning(["a", "b"]), script=[{"tick": 0, "ops": [claim("b")]}])
    assert world.pairs("unit", "reason", verdict="invalid_target") == [("a", "claimed")]
    assert world.assigned() == {"a": [11, 0, 0], "b": [10, 0, 0]}


def test_unclaimed_keeps_the_spots_of_a_sessions_own_units(camp):
    free = typed("query", query=generated("smart_objects", typed("unclaimed")))
    world = camp(goers("a", "b", "c"), manning(["a", "b"], free), manning(["c"], free, name="late"))
    assert world.batches("result", session="late") == ["no_targets"]
    world.replan()
    assert world.latest("commits", "outcome") == ["kept", "kept"]


def test_units_may_swap_spots(camp):
    world = camp(goers("a", "b"), manning(["a", "b"]),
                 smart_objects=[turret("t", 10), turret("u", -11)])
    world.replan(move(a=[-11, 0], b=[30, 0]), op("update_session", session="s", target_sources=[
        typed("query", query=generated("smart_objects", max_radius=99))]))
    assert world.events("claim_started", "unit", "object") == [("a", "u"), ("b", "t")]


def test_a_unit_sent_to_another_spot_in_the_same_cell_goes_there(camp):
    """Were its command adopted, it would stand on the spot that `b` is given."""
    def only_type(type):
        return typed("query", query=generated(typed("smart_objects", object_type=type)))
    world = camp(goers("a", "b", act="post"), manning(["a"], only_type("Turret")),
                 manning(["b"], only_type("Turret"), name="late"),
                 smart_objects=[turret("t", 2.1), turret("u", 2.9, type="Bed")])
    world.replan(op("update_session", session="s", target_sources=[only_type("Bed")]),
                 op("replan", session="late"))
    run(world, 3)
    assert (place(world, "a"), place(world, "b")) == ([2.9, 0], [2.1, 0])


def test_keep_current_holds_a_unit_to_its_own_spot_of_a_cell(camp):
    world = camp(goers("a"), manning(["a"]), smart_objects=[turret("t", 2.1), turret("u", 2.9)])
    world.replan(move(a=[5, 0]))
    assert world.latest("commits", "outcome") == ["kept"]


def test_failing_at_one_spot_does_not_cool_its_neighbour(camp):
    world = camp(goers("a"), manning(["a"]), smart_objects=[turret("t", 2.1), turret("u", 2.9)])
    world.complete("failed")
    assert ended(world) == [("a", "unassigned")]
    world.replan()
    assert world.assigned() == {"a": [2.9, 0, 0]}


def test_plain_locations_in_one_cell_are_still_alike(camp):
    world = camp(goers("a"), session(["a"], [spot(2.1)]))
    world.replan(op("update_session", session="s",
                    target_sources=[typed("targets", items=[spot(2.9)])]))
    assert world.latest("commits", "outcome") == ["kept"]


def test_a_unit_that_arrives_keeps_its_spot(camp):
    world = camp(goers("a", "b", act="walk"), manning(["a"]))
    events = run(world, 10)
    assert only(events, "assignment_ended", "reason") == ["succeeded"]
    assert world.tick(claim("b")) == ["claimed"]


@pytest.mark.parametrize("ops, dt, reason", [
    ([op("remove_smart_object", id="t")], 0.1, "removed"),
    ([op("remove_smart_object", id="t"), op("add_smart_object", **turret("t", 10))], 0.1,
     "removed"),
    ([], 20, "lapsed"), ([kill("a")], 0.1, "died")])
def test_an_assignment_ends_with_its_claim(camp, ops, dt, reason):
    world = camp(goers("a"), manning(["a"]))
    world.tick(*ops, dt=dt)
    assert ended(world) == [("a", reason)]
    assert world.events("assignment_ended", "reason") == ["stale"]
    assert world.endings() == [("a", "canceled", "stale")]


def test_a_death_that_fails_the_command_is_still_why_the_claim_ends(camp):
    world = camp(goers("a", act="post"), manning(["a"]))
    world.tick(kill("a"))
    assert (ended(world), outcomes(world)) == ([("a", "died")], [("failed", "unit_dead")])


def test_a_session_gives_no_spot_to_the_dead(camp):
    world = camp([soldier("a", act="go", tags=["State.Dead"]), *goers("b")], manning(["a", "b"]))
    assert world.assigned() == {"b": [10, 0, 0]}
    assert world.pairs("verdict", "reason", unit="a") == [("cannot_obey", "unit_dead")] * 2


@pytest.mark.parametrize("fields", [{}, {"cover": 1}, {"slot": 0}, {"object": "t", "cover": 0},
                                    {"cover": 0, "generation": 1, "slot": 0}])
def test_a_claim_names_one_whole_spot(camp, fields):
    assert camp().refusal(op("claim", unit="a", **fields)) == "/ops/0"
