"""Why, about locations, cover points and slots, and about what a query source left out."""
import pytest

from arena import World, actor, op, session, spot, typed
from harness import muster, muster_json
from questions import said, why
from siege import cover_session, soldier, yard


def points(world, run=1):
    return world.daemon.get(f"/worlds/{world.id}/query_runs/{run}")["points"]


def turrets(units, **query):
    return cover_session("s", units) | {"target_sources": [
        typed("query", query={"generator": typed("smart_objects"), **query})]}


def test_a_location(play):
    world = play([actor("a", act="go")], session(["a"], [spot(5), {"location": [-9.25, 0, 2]}]))
    assert why(world, "a", location="5,0,0")["code"] == "assigned"
    for written in "-9.25,0,2", "(-9.25, 0, 2)", "[-9.25, 0]":
        assert why(world, "a", location=written)["summary"].startswith("(-9.25, 0, 2) scored 0.9")
    answer = why(world, "a", location="5.1,0")
    assert said(answer)[:2] == (
        "target_not_in_pool", "Session s has no source that gave (5.1, 0) as a target. The nearest "
        "place that it considered is (5, 0, 0).")
    assert (answer["location"], answer["nearest"]["location"]) == ([5.1, 0], [5, 0, 0])


def test_every_cover_point_that_a_query_tested(daemon):
    world = World(daemon, yard(soldier("a", 13, 6), sessions=[cover_session(
        "s", ["a"], results=2, tests=[typed("distance", max=6, use="filter")])]))
    settings = set()
    for point in points(world):
        answer = why(world, "a", cover=point["cover"], generation=point["generation"])
        assert f"cover {point['cover']} at (" in answer["summary"]
        assert "query run 1" in answer["summary"].lower()
        assert answer["location"] == point["location"]
        assert said(why(world, "a", location=str(point["location"]))) == said(answer)
        if point["outcome"] == "result":
            assert (answer["pair"]["cover"], answer["pair"]["run"]) == (point["cover"], 1)
            assert answer["code"] == ("outscored" if point["rank"] else "assigned")
        else:
            assert (answer["code"], answer["query"]["point"]) == ("target_not_in_pool", point)
            assert (answer["query"]["test"] or {}).get("type") == point["removed_by_type"]
            settings.add(answer["setting"].removeprefix("target_sources/0/query/"))
    assert settings == {"preset", "tests/0", "results"}


def test_a_slot(daemon, db):
    world = World(daemon, yard(soldier("a", 6, 13), soldier("b", 7, 13),
                               sessions=[turrets(["a", "b"])]))
    answer = why(world, "b", object="gun", slot=1)
    assert said(answer) == (
        "no_capacity", "slot 1 of gun at (5, 13, 0) from query run 1 is full: held by a of "
        "session s.", "target_sources")
    assert muster_json("why", "--db", db, "--world", 1, "--unit", "b", "--object", "gun",
                       "--slot", 1) == answer
    assert why(world, "b", object="gun")["pair"]["slot"] == 0
    assert muster("why", "--db", db, "--world", 1, "--unit", "b", "--location", "3,13",
                  ).stdout.startswith("assigned: ")


def test_cover_that_a_units_own_command_picked(daemon):
    world = World(daemon, yard(soldier("a", 16, 2)))
    world.tick(op("issue", unit="a", command="duck"))
    world.wait(1)
    lost = next(point for point in points(world) if point["outcome"] == "removed")
    answer = why(world, "a", cover=lost["cover"])
    assert (answer["query"]["run"], answer["query"]["point"]) == (1, lost)
    assert f"test of query run 1 removed cover {lost['cover']} at (" in answer["summary"]


def test_a_query_as_a_unit_source_and_one_that_gives_nothing(play):
    def near(tag):
        return [typed("query", query={"generator": typed("actors", match={"all": [tag]}),
                                      "tests": [typed("distance", max=3, use="filter")]})]

    world = play([actor("lead"), actor("a", 1, tags=["Pal"]), actor("b", 8, tags=["Pal"]),
                  actor("orc", 9, tags=["Foe"]), actor("imp", 50, tags=["Foe"])],
                 session(["lead"], unit_sources=near("Pal"), target_sources=near("Foe")))
    assert said(why(world, "b")) == (
        "not_in_pool", "The distance test of query run 1 removed b: it is too far from the querier:"
        " 8, over 3.", "unit_sources/0/query/tests/0")
    assert why(world, "a")["summary"].endswith(
        "Query run 2 gave nothing (all_removed): its distance test removed 1.")
    assert why(world, "a", "imp")["summary"].endswith(
        "The actors generator of query run 2 didn't give it.")


@pytest.mark.parametrize("asked, status, code, detail", [
    ({"object": "gum"}, 404, "unknown_object", 'the nearest known is "gun"'),
    ({"object": "gun", "slot": 2}, 404, "unknown_slot", "its slots are 0 to 1"),
    ({"cover": 999999}, 404, "unknown_cover", "no cover point 999999"),
    ({"cover": 0, "generation": 77}, 404, "unknown_cover", "of generation 77"),
    ({"slot": 0}, 400, "missing_parameter", '"slot" needs "object"'),
    ({"generation": 1}, 400, "missing_parameter", '"generation" needs "cover"'),
    ({"cover": 0, "location": "1,2"}, 400, "bad_parameter", "at most one"),
    ({"cover": "x"}, 400, "bad_parameter", '"cover"'),
    *(({"location": text}, 400, "bad_parameter", "X,Y or X,Y,Z")
      for text in ("1", "1,2,3,4", "a,b", "(", "()", "1e99,0", b"\xff,1"))])
def test_bad_places(daemon, asked, status, code, detail):
    refusal = why(World(daemon, yard(soldier("a", 6, 13))), "a", status=status, **asked)
    assert refusal["code"] == code and detail in refusal["detail"]
