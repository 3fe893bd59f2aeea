"""Position queries: generators, tests, presets, and the places that one can stand."""
from math import acos, atan2, degrees, dist, hypot, sqrt

import pytest

from arena import actor, batch, op, order, pick, session, typed
from battlefield import (YARD, about, ask, cover, enemy, floor, found, generated, kill, move, only,
                         outcomes, place, plain, rectangle, run, scores, soldier, steps, turret,
                         wall)

ALL = {"candidates": 256, "results": 256}
ISLANDS = {"polygons": [rectangle(-2, 0, 4, 2), rectangle(4, 0, 6, 2), rectangle(4, 2, 6, 8),
                        rectangle(-2, -9, 2, -6)]}


@pytest.fixture
def judge(play):
    """Gives the score of each place, or None if it is removed. `a` asks, from the origin."""
    def scored(places, *tests, level=None, **fields):
        places = [(each, 0) if not isinstance(each, tuple) else each for each in places]
        world = play([soldier("a"), enemy(10)], **{"level": level} if level else {},
                     smart_objects=[turret(str(i), *each) for i, each in enumerate(places)])
        given = scores(world, generated("smart_objects", *tests, **ALL, **fields))
        return [given.get(each) for each in places]
    return scored


def expect(*values):
    return [None if each is None else about(each) for each in values]


def test_by_default_24_candidates_from_2_to_12_give_8_results(play):
    world = play(["a"])
    radii = sorted(hypot(*each) for each in found(world, generated("ring", results=256)))
    assert radii == about([2] * 8 + [7] * 8 + [12] * 8)
    assert list(scores(world, generated("ring")).values()) == [1] * 8


@pytest.mark.parametrize("fields, centre", [
    ({}, (1, 2)), ({"around": "threat"}, (10, 0)), ({"around": "point", "point": [5, 5]}, (5, 5))])
def test_a_ring_is_even_round_its_context(play, fields, centre):
    world = play([soldier("a", 1, 2), enemy(10)])
    x, y = centre
    ring = generated(typed("ring", rings=1), candidates=4, max_radius=3, **fields)
    assert found(world, ring) == [(x + 3, y), (x, y + 3), (x - 3, y), (x, y - 3)]


@pytest.mark.parametrize("fields, radius", [
    ({"min_radius": 15}, 15), ({"max_radius": 1}, 1), ({"preset": "wide"}, 20),
    ({"preset": "wide", "max_radius": 5}, 5), ({"preset": "tight", "min_radius": 6}, 6)])
def test_an_inherited_radius_gives_way_to_one_that_is_asked_for(play, fields, radius):
    world = play(["a"], queries={"wide": generated("ring", min_radius=20),
                                 "tight": generated("ring", max_radius=4)})
    ring = found(world, generated("ring", results=24, **fields))
    assert [hypot(*each) for each in ring] == about([radius] * 24)


def test_a_grid_fills_the_space_between_the_radii_nearest_first(play):
    world = play(["a"])
    grid = generated(typed("grid", spacing=2), max_radius=4, **ALL)
    assert set(found(world, grid)) == {(x, y) for x in range(-4, 5, 2) for y in range(-4, 5, 2)
                                       if 2 <= hypot(x, y) <= 4}
    assert set(found(world, grid | {"candidates": 4})) == {(2, 0), (0, 2), (-2, 0), (0, -2)}


def test_random_points_follow_the_seed_and_spread_evenly(play):
    query = generated("random", **ALL)
    first, again, other = (found(play(["a"], seed=seed), query) for seed in (1, 1, 2))
    assert first == again != other
    assert all(1.999 <= hypot(*each) <= 12.001 for each in first)
    # Half of the area is within this radius.
    assert 100 < sum(hypot(*each) < sqrt(74) for each in first) < 156


@pytest.mark.parametrize("type", ["ring", "grid", "random"])
def test_free_points_are_on_the_navmesh(play, type):
    points = found(play(["a"], level={"polygons": [rectangle(0, 0, 9, 9)]}), generated(type, **ALL))
    assert points and all(0 <= x <= 9 and 0 <= y <= 9 for x, y in points)


def test_the_actors_generator_gives_the_nearest_others_that_fit(play):
    world = play([soldier("a"), enemy(12), enemy(12.001, id="far"), soldier("b", 1),
                  enemy(-3, id="y", tags=["Boss"]), enemy(3, id="z")])

    def actors(**fields):
        return pick(ask(world, generated(typed("actors", **fields)))["points"], "actor")
    assert actors() == ["b", "y", "z", "x"]
    assert actors(attitude=["hostile"], match={"none": ["Boss"]}) == ["z", "x"]


def test_the_slots_generator_takes_a_type(play):
    world = play(["a"], smart_objects=[turret("t", 5), turret("u", 1, type="Bed")])
    assert found(world, generated("smart_objects")) == [(1, 0), (5, 0)]
    assert found(world, generated(typed("smart_objects", object_type="Turret"))) == [(5, 0)]


@pytest.mark.parametrize("fields, places, expected", [
    ({"min": 4, "max": 8}, [3.999, 4, 8, 8.001], [None, 1, 1, None]),
    ({"min": 2, "max": 10, "use": "score"}, [0.5, 1, 6, 11.5, 12], [0.25, 0.5, 1, 0.25, 0]),
    ({"min": 4, "max": 5, "use": "score"}, [3.5, 3.75, 5.4], [0, 0.5, 0.2]),
    ({"prefer": "near"}, [0, 3, 12], [1, 0.75, 0]),
    ({"prefer": "far", "min": 2, "max": 6}, [1, 3, 6], [None, 0.25, 1]),
    ({"prefer": "near", "max": 6, "use": "filter"}, [3, 7], [1, None]),
    ({"from": "threat", "max": 3}, [6, 7, 12], [None, 1, 1]),
    ({"from": "point", "max": 1}, [2, -2], [None, 1]),
    ({"prefer": "far", "curve": [[0.25, 0.2], [0.5, 1], [0.75, 0.5]]},
     [1, 4.5, 6, 7.5, 11], [0.2, 0.6, 1, 0.75, 0.5]),
])
def test_distance(judge, fields, places, expected):
    assert judge(places, typed("distance", **fields), point=[-3, 0]) == expect(*expected)


def test_the_score_is_the_weighted_mean_of_the_tests_that_score(judge):
    assert judge([3], typed("distance", prefer="near", weight=3), typed("distance", prefer="far"),
                 typed("reachable", use="filter", weight=9), typed("reachable", weight=0)) == [
        (3 * 0.75 + 0.25) / 4]


def test_farther(judge):
    assert judge([1, 0, -0.01], typed("farther")) == [None, None, 1]
    assert judge([-1, -3, -7], typed("farther", min=2, max=6)) == [None, 1, None]


def test_direction(judge):
    """From the threat, these are 0, 45, 90, 135 and 180 degrees round from the querier."""
    places = [5, (7, 3), (10, -3), (11, 1), 11]
    assert judge(places, typed("direction")) == expect(None, None, 0.9, 0.65, None)
    assert judge(places, typed("direction", use="score")) == expect(0, 0.45, 0.9, 0.65, 0.2)
    behind = typed("direction", angle=180, tolerance=90, **{"from": "self"})
    assert judge([5, (0, 5), -5], behind) == expect(None, 0.5, 1)


def test_cover_quality(play):
    world = play(["a"], level=plain(), cover=[
        cover(each, x, quality=each) for x, each in enumerate(["none", "low", "high"])])
    assert [scores(world, generated("cover", typed("cover_quality", **fields)))
            for fields in ({}, {"min": "high"}, {"use": "score"})] == [
        {(1, 0): 0.5, (2, 0): 1}, {(2, 0): 1}, {(0, 0): 0, (1, 0): 0.5, (2, 0): 1}]


def test_cover_facing_needs_a_dot_of_a_fifth(play):
    world = play([soldier("a"), enemy(10)], level=plain(), cover=[
        cover(str(x), x, facing=[100 * dot, 100 * sqrt(1 - dot * dot)])
        for x, dot in enumerate([1, 0.201, 0.199, -1])])
    assert found(world, generated("cover", typed("cover_facing"))) == [(0, 0), (1, 0)]
    assert len(found(world, generated("cover", typed("cover_facing", min=-1)))) == 4


@pytest.mark.parametrize("height, fields, seen", [
    (1.5, {}, True), (1.6, {}, False), (1.6, {"eye_height": 1.7}, True)])
def test_line_of_sight_is_between_eyes(judge, height, fields, seen):
    level = plain(wall(5, -1, 6, 1, height))
    assert judge([4], typed("line_of_sight", use="score"), level=level, **fields) == [seen]
    assert judge([4], typed("line_of_sight", visible=False), level=level, **fields) == [
        None if seen else 1]


def test_reachable_and_path_length(judge):
    """The walk to (4, 6) turns at (4, 2). The last place is on another island."""
    places, length = [3, (4, 6), (0, -7)], hypot(4, 2) + 4
    assert judge(places, typed("reachable"), level=ISLANDS) == [1, 1, None]
    assert judge(places, typed("path_length", max=8), level=ISLANDS) == [1, None, None]
    assert judge(places, typed("path_length", max=10, prefer="near", use="score"),
                 level=ISLANDS) == expect(0.7, 1 - length / 10, 0)


def test_no_curve_gives_a_score_to_a_point_with_no_path(judge):
    test = typed("path_length", max=10, prefer="near", use="score", curve=[[0, 1], [1, 0]])
    assert judge([3, (0, -7)], test, level=ISLANDS) == expect(0.3, 0)


def test_without_a_level_all_is_seen_and_reached_and_there_is_no_cover(judge, play):
    assert judge([3], typed("line_of_sight"), typed("reachable"),
                 typed("path_length", min=3, max=3)) == [1]
    assert ask(play([soldier("a"), enemy(9)]), "hide")["reason"] == "no_candidates"


def test_take_cover_and_hide(play):
    """The wall is too low to hide anyone who stands, or who crouches far behind it."""
    world = play([soldier("a"), soldier("b"), enemy(20)], level=plain(wall(7, -2, 8, 2, 1)), cover=[
        cover("good", 6), cover("nearer", 3), cover("backward", 4.5, facing=[-1, 0]),
        cover("open", 0, 9), cover("beyond", -12.5)])
    assert scores(world, "take_cover") == {(3, 0): 0.75, (6, 0): 0.5}
    assert found(world, "hide", claim_best=True) == [(3, 0), (4.5, 0), (6, 0)]
    assert found(world, "take_cover") == [(3, 0), (6, 0)]
    assert found(world, "take_cover", unit="b") == [(6, 0)]
    assert ask(world, "hide", threat={"location": [0, 1]})["reason"] == "all_removed"


@pytest.mark.parametrize("height, quality", [(0.5, None), (1, 0.5), (2, 1)])
def test_generated_cover_is_as_good_as_its_wall_is_high(play, height, quality):
    world = play([soldier("a", 7, 10)],
                 level=floor(wall(9, 0, 11, 20, height), navmeshes=[{"name": "n", "step": 0.2}]))
    given = scores(world, generated("cover", typed("cover_quality"), max_radius=2))
    assert set(given.values()) == ({quality} if quality else set())
    along = sorted(y for _, y in given)
    assert all(1 <= b - a < 1.1 for a, b in zip(along, along[1:]))


def test_an_authored_strip_runs_along_its_wall(play):
    world = play(["a"], level=plain(), cover=[cover("c", 3, width=2.4)])
    assert sorted(found(world, generated("cover"))) == [(3, -1.2), (3, 0), (3, 1.2)]
    world.tick(op("remove_cover", id="c"), op("add_cover", **cover("c", 3, width=100)))
    assert len(found(world, generated("cover", max_radius=60, **ALL))) == 64


@pytest.mark.parametrize("height, quality", [(0.5, 0), (1, 0.5), (2, 1)])
def test_auto_probe_snaps_to_the_ground_and_overrides_quality(play, height, quality):
    world = play(["a"], level=plain(wall(4, -1, 5, 1, height)), cover=[
        cover("c", 3, quality="high", auto_probe=True) | {"position": [3, 0, 1]}])
    points = ask(world, generated("cover", typed("cover_quality", use="score")))["points"]
    assert pick(points, "location", "score") == [([3, 0, 0], quality)]


def test_claimed_points_do_not_crowd_out_free_ones(play):
    ids = [f"u{i}" for i in range(25)]
    world = play(ids, smart_objects=[turret(slots=[{"position": [i / 4, 0]} for i in range(25)])])
    world.tick(*(op("claim", unit=id, object="t", slot=i) for i, id in enumerate(ids[:24])))
    assert found(world, generated("smart_objects", typed("unclaimed")), unit="u24") == [(6, 0)]
    assert set(scores(world, generated("smart_objects", typed("unclaimed", use="score")),
                      unit="u24").values()) == {0}


def test_flank(play):
    """A wall hides all that is south of the threat."""
    world = play([soldier("a"), enemy(20)], level=plain(wall(-50, -1.1, 50, -0.1)))
    given = scores(world, {"preset": "flank", "results": 24})
    assert len(given) >= 12 and all(y > -0.1 for _, y in given)
    for (x, y), score in given.items():
        radius = dist((x, y), (20, 0))
        angle = degrees(acos((20 - x) / radius))
        assert round(radius, 2) in (2, 7, 12)
        assert score == about((1 - abs(angle - 100) / 100 + 1 - hypot(x, y) / 32) / 2)


def test_retreat(play):
    """It prefers 6 to 48 farther, a band that falls over 10.5. A wall hides what is past x -5."""
    world = play([soldier("a"), enemy(10)], level=plain(wall(-5.1, -50, -5, 50)))
    ring = found(world, generated("ring", results=24))
    gains = {each: dist(each, (10, 0)) - 10 for each in ring}
    assert scores(world, {"preset": "retreat", "results": 24}) == about({
        each: (min(1, 1 - (6 - gain) / 10.5) + (each[0] < -5)) / 2
        for each, gain in gains.items() if gain > 0})


def test_random_near_is_reachable_and_needs_no_threat(play):
    points = found(play(["a"], level=ISLANDS), {"preset": "random_near", **ALL})
    assert points and all(y >= 0 for _, y in points)
    assert len({round(degrees(atan2(y, x))) for x, y in points}) > 10


def test_the_threat_is_the_one_given_or_else_the_nearest_living_hostile(play):
    world = play([soldier("a"), soldier("b", 1), enemy(9), enemy(5, id="y")])
    at_threat = generated("ring", around="threat", candidates=1, max_radius=0)
    assert [found(world, at_threat, **fields) for fields in (
        {}, {"threat": "x"}, {"threat": {"location": [3, 3]}})] == [[(5, 0)], [(9, 0)], [(3, 3)]]
    world.tick(kill("y"))
    assert found(world, at_threat) == [(9, 0)]
    assert ask(world, at_threat, threat="nobody")["reason"] == "no_threat"
    world.tick(kill("x"))
    assert ask(world, "flank")["reason"] == "no_threat"


def test_a_query_builds_on_a_defined_one_which_may_stand_in_for_a_preset(play):
    world = play(["a"], smart_objects=[turret(str(x), x) for x in range(1, 6)], queries={
        "hide": generated("smart_objects", typed("distance", min=2), results=2)})
    assert found(world, "hide") == [(2, 0), (3, 0)]
    assert found(world, {"preset": "hide", "results": 8, "tests": [typed("distance", max=4)]}) == [
        (2, 0), (3, 0), (4, 0)]
    assert world.do("query", unit="a", query="mine") == "unknown_query"
    assert world.do("query", unit="z", query="hide") == "unknown_actor"
    world.do("define", queries={"mine": generated("smart_objects", results=1)})
    assert found(world, "mine") == [(1, 0)]


def test_default_lengths_follow_units_per_metre(play):
    world = play(["a"], settings={"units_per_metre": 100}, smart_objects=[turret(x=525)])
    assert {round(hypot(*each)) for each in found(world, generated("ring", results=24))} == {
        200, 700, 1200}
    band = typed("distance", min=400, max=500, use="score")
    assert scores(world, generated("smart_objects", band)) == {(525, 0): 0.5}


def test_a_probe_repeats_every_half_second_until_it_is_stopped(play):
    probe = {"name": "p", "unit": "a", "query": generated("smart_objects"), "claim_best": True}
    world = play(["a"], smart_objects=[turret("t", 1), turret("u", 9)], probes=[probe])
    assert world.events("claim_started", "object") == ["t"]
    assert world.tick(move(a=[8, 0]), op("start_probe", **probe)) == ["ok", "name_in_use"]
    assert only(run(world, 9), "claim_started", "tick", "object") == [(5, "u")]
    assert world.tick(move(a=[0, 0]), *[op("stop_probe", name="p")] * 2)[1:] == [
        "ok", "unknown_probe"]
    assert run(world, 9) == []


def test_two_probes_claim_different_points(play):
    world = play([soldier("a", 7, 5), soldier("b", 7, 5), enemy(18, 5)], level=YARD, probes=[
        {"name": id, "unit": id, "query": "take_cover", "claim_best": True} for id in "ab"])
    first, second = world.events("claim_started", "location")
    assert dist(first, second) == pytest.approx(1, abs=0.1)
    assert run(world, 10) == []


@pytest.mark.parametrize("claim, claims", [(True, 1), (False, 0)])
def test_a_step_picks_a_position_against_the_target_of_its_command(play, claim, claims):
    duck = steps(typed("pick_position", query="take_cover", claim=claim), "navigate",
                 target="actor")
    world = play([soldier("a", 3, 3), enemy(20), enemy(0, 3, "y")], commands={"duck": duck},
                 level=plain(wall(7, -2, 8, 2)), cover=[cover("c", 6)])
    world.tick(order("duck", "x"))
    assert len(world.events("claim_started", "unit")) == claims
    run(world, 5)
    world.tick(order("duck", "y"))
    assert place(world) == [6, 0]
    assert outcomes(world) == [("succeeded", None), ("failed", "all_removed")]


@pytest.mark.parametrize("query, reason", [("flank", "no_threat"),
                                           (generated("cover"), "no_candidates")])
def test_a_step_that_finds_nothing_fails(play, query, reason):
    world = play(["a"], commands={"seek": steps(typed("pick_position", query=query))})
    world.tick(order("seek"))
    assert outcomes(world) == [("failed", reason)]


@pytest.mark.parametrize("type, act, targets", [("actors", "hit", ["y", "x"]),
                                                ("smart_objects", "go", [None, None])])
def test_a_source_gives_targets_their_scores(play, type, act, targets):
    source = typed("query", query=generated(type, typed("distance", prefer="far")))
    world = play([actor("a", act=act), enemy(3), enemy(9, id="y")],
                 session(["a"], target_sources=[source]),
                 smart_objects=[turret("t", 3), turret("u", 9)])
    assert sorted(world.pairs("score", "target"), reverse=True) == list(
        zip([about(0.91 + 0.75), about(0.97 + 0.25)], targets))


def test_a_source_gives_units(play):
    near = typed("query", query=generated("actors", results=2))
    world = play([actor(id, x, "rest") for x, id in enumerate("adcb")],
                 session(["a"], [], batch(), unit_sources=[near]))
    assert set(world.assigned()) == {"d", "c"}


def test_a_director_waits_for_a_query_to_find_something(play):
    when = {"source": typed("query", query=generated("actors"))}
    world = play(["a", enemy(13)], directors=[{"name": "d", "context": "a", "states": [
        {"name": "calm", "transitions": [{"to": "alert", "when": when}]}, {"name": "alert"}]}])
    assert run(world, 2) == []
    world.tick(move(x=[12, 0]))
    assert world.events("director_changed", "state") == ["alert"]


@pytest.mark.parametrize("query, pointer, words", [
    ({}, "", '"preset" or "generator"'),
    (generated("rings"), "/generator/type", "ring"),
    (generated("ring", candidates=257), "/candidates", "256"),
    (generated("ring", results=0), "/results", "1"),
    (generated("ring", min_radius=3, max_radius=2), "/min_radius", "max_radius"),
    (generated("ring", around="point"), "/point", "point"),
    (generated("ring", *[typed("reachable")] * 17), "/tests", "16"),
    (generated("ring", typed("distance", min=2, max=1)), "/tests/0/min", "max"),
    (generated("ring", typed("distance", weight=-1)), "/tests/0/weight", "0"),
    (generated("ring", typed("direction", angle=181)), "/tests/0/angle", "180"),
    (generated("ring", typed("distance", curve=[[1, 0], [0, 1]])), "/tests/0/curve/1", "before"),
    (generated("ring", typed("distance", curve=[[0, 2]])), "/tests/0/curve/0", "0 to 1"),
])
def test_a_bad_query_refuses_its_whole_tick(play, query, pointer, words):
    world = play(["a"])
    ops = [op("despawn", id="a"), op("query", unit="a", query=query)]
    problem = world.daemon.post(f"/worlds/{world.id}/ticks", {"ops": ops}, 400)
    assert problem["pointer"] == "/ops/1/query" + pointer and words in problem["detail"]
    assert (ask(world, "random_near")["run"], world.now) == (1, 1)


def test_a_scenario_names_only_queries_that_it_has(refusal):
    assert refusal(["a"], probes=[{"name": "p", "unit": "a", "query": "hid"}]) == "/probes/0/query"
    assert refusal(["a"], queries={"q": {"preset": "q"}}) == "/queries/q/preset"
    assert refusal(["a"], cover=[cover("c", 0)]) == "/cover"


def test_a_tick_has_a_budget_of_query_work(play):
    world = play(["a"])
    heavy = op("query", unit="a", query={
        "generator": typed("ring"), "candidates": 256, "tests": [typed("path_length")] * 10})
    world.tick(*[heavy] * 4, op("query", unit="a", query="random_near"))
    # Each takes 256 * (1 + 10 * 256) of 2 million, and a light one still fits afterwards.
    assert [each.get("reason") for each in world.reply["results"]] == [
        None, None, None, "over_budget", None]
    assert world.latest("query_runs", "result").count("over_budget") == 1
    world.tick(heavy)
    assert len(world.reply["results"][0]["points"]) == 8
