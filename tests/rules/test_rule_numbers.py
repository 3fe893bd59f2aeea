"""N1 to N4: numbers, distances, names and tags."""
import pytest

from arena import actor, batch, command, op, order, session, spot, typed


@pytest.mark.parametrize("given, held", [
    ([1, 2], [1, 2, 0]),
    ([1.2344, -1.2346, 0.0004], [1.234, -1.235, 0]),
    ([0.0625, -0.0625, 0.1875], [0.063, -0.063, 0.188]),
    ([1e6, -1e6, 1e6], [1e6, -1e6, 1e6]),
])
def test_a_point_is_three_lengths_in_thousandths_with_halves_away_from_zero(play, given, held):
    """N1"""
    assert play([actor("a", position=given)]).actor("a")["position"] == held


def test_attributes_and_scores_are_rounded_to_ten_thousandths(play):
    """N1"""
    world = play([actor("a", attributes={"up": 0.03125, "down": -0.03125, "tiny": 0.00004}), "x"],
                 session(["a"], [{"actor": "x", "score": 0.03125}]))
    assert world.actor("a")["attributes"] == {"up": 0.0313, "down": -0.0313, "tiny": 0}
    assert world.pairs("score") == [1.0313]


def test_time_is_kept_in_whole_microseconds_and_never_drifts(play):
    """N1"""
    world = play([])
    world.wait(30)
    assert world.reply["time"] == 3
    world.tick(dt=0.0000014)
    assert world.reply["time"] == 3.000001


@pytest.mark.parametrize("fields, pointer", [
    ({"position": [1000000.001, 0]}, "/actors/0/position"),
    ({"position": [1]}, "/actors/0/position"),
    ({"position": [1, 2, 3, 4]}, "/actors/0/position"),
    ({"attributes": {"health": -10000000001}}, "/actors/0/attributes/health"),
    ({"id": ""}, "/actors/0/id"),
    ({"id": "é" * 64 + "e"}, "/actors/0/id"),
    ({"id": 1.5}, "/actors/0/id"),
])
def test_a_value_outside_its_range_is_refused(refusal, fields, pointer):
    """N1, N3"""
    assert refusal([actor("a") | fields]).startswith(pointer)


@pytest.mark.parametrize("large", [2000000, 1e9, 2**32, 9999999999.9999, 1e10])
def test_large_attributes_are_kept_exactly(play, large):
    """N1"""
    both = {"health": large, "debt": -large}
    world = play([actor("a", attributes=both)])
    assert world.tick(op("spawn", id="b", attributes=both),
                      op("update", id="a", attributes={"health": -large})) == ["ok", "ok"]
    assert world.state("actors", "attributes") == [{"health": -large, "debt": -large}, both]
    assert world.actor("a", tick=0)["attributes"] == both
    tracks = world.daemon.get(f"/worlds/{world.id}/frames", **{"from": 0, "to": 1})["tracks"]
    assert tracks[0]["health"] == [round(large * 10000), round(large * -20000)]


def test_a_match_tells_large_attributes_apart(play):
    """N1"""
    bosses = [actor(id, attributes={"health": 1e9 + more})
              for id, more in (("x", -0.0001), ("y", 0), ("z", 0.0001))]
    exactly = typed("match", match={"attributes": {"health": {"min": 1e9, "max": 1e9}}})
    world = play(["a", *bosses], session(["a"], list("xyz"), batch(target_filters=[exactly])))
    assert world.pairs("target") == ["y"]


@pytest.mark.parametrize("value, weights, term", [
    (2000000, [0.0001], 200), (-1234.5678, [0.0003], -0.3703), (1e10, [10000] * 256, 10000),
    (-1e10, [10000] * 256, -10000), (1e10, [10000] * 128 + [-10000] * 128, 0),
    (30000, [10000] * 127 + [0.0001] + [-10000] * 127, 3)])
def test_weights_on_large_attributes_add_up_exactly_before_clamping(play, value, weights, term):
    """N1"""
    rules = [{"attribute": "gold", "weight": weight} for weight in weights]
    world = play(["a", actor("x", attributes={"gold": value})],
                 session(["a"], ["x"], batch(score_adjustment={"target": rules})))
    assert world.pairs("terms")[0]["target"] == term


@pytest.mark.parametrize("execution, dt, health, left", [
    (typed("attack", damage=1.5e9), 1, 2e9, 5e8), (typed("heal", amount=1.5e9), 1, 2e9, 3.5e9),
    (typed("attack", damage=1e10, spread=1e9, period=0.001), 86400, 1e10, 0),
    (typed("heal", amount=1e10, period=0.001), 86400, -1e10, 1e10)])
def test_large_strokes_do_not_overflow(play, execution, dt, health, left):
    """N1"""
    world = play(["a", actor("x", attributes={"health": health, "max_health": 1e10})],
                 commands={"hit": command("actor", execution)})
    world.tick(order("hit", "x"), dt=0)
    world.tick(dt=dt)
    assert world.actor("x")["attributes"]["health"] == left


def test_the_greatest_speed_arrives_and_stops(play):
    """N1"""
    world = play([actor("a", -1e6, attributes={"speed": 1e10})],
                 commands={"walk": command("location", "move", required_range=0)})
    world.tick(order("walk", location=[1e6, 0]), dt=0)
    world.tick(dt=86400)
    assert world.actor("a")["position"] == [1e6, 0, 0]


def test_a_score_past_ten_thousand_is_refused(refusal):
    """N1"""
    assert refusal(["a"], session(["a"], [], batch(min_score=10000.1))).endswith("/min_score")


def test_default_lengths_scale_with_units_per_metre(play):
    """N1: the radius becomes 5,000 and the grid 100."""
    world = play([actor("a", act="go")], session(["a"], [spot(1250)]),
                 commands={"go": {"target": "location", "execution": typed("external")}},
                 settings={"units_per_metre": 100})
    assert world.pairs("score") == [0.75]
    assert world.state("reservations", "cell") == [[12, 0, 0]]


def test_given_lengths_do_not_scale(play):
    """N1"""
    world = play([actor("a", act="go")], session(["a"], [spot(25)]),
                 settings={"units_per_metre": 100, "location_grid": 2})
    assert world.pairs("score") == [0.75]
    assert world.state("reservations", "cell") == [[12, 0, 0]]


@pytest.mark.parametrize("reach, result", [(7, "started"), (6.999, "invalid_target")])
def test_distance_counts_height_and_bounds_are_inclusive(play, reach, result):
    """N2"""
    world = play(["a", actor("x", position=[2, 3, 6])],
                 commands={"hit": command("actor", requires={"max_distance": reach})})
    assert world.tick(order("hit", "x")) == [result]


def test_distance_across_the_whole_world_does_not_overflow(play):
    """N2"""
    world = play([actor("a", -1e6), actor("x", 1e6)], session(["a"], ["x"]),
                 commands={"hit": command("actor", acquisition_radius=1e6)})
    assert world.pairs("score") == [-1]


def test_ids_are_case_sensitive_utf8_of_up_to_128_bytes(play):
    """N3"""
    ids = ["orc", "Orc", "é" * 64]
    assert play(ids).state("actors", "id") == ids


def test_an_integer_id_or_team_means_its_decimal_text(play):
    """N3"""
    world = play([actor(7, team=-2)])
    assert world.state("actors", "id", "team") == [("7", "-2")]
    assert world.tick(op("spawn", id="7"), op("despawn", id=7)) == ["id_in_use", "ok"]


@pytest.mark.parametrize("has, asked, satisfies", [
    ("A.B", "A.B", True), ("A.B", "A", True), ("A.B.C", "a.b", True), ("a", "A", True),
    ("A", "A.B", False), ("AB", "A", False), ("A.BC", "A.B", False), ("A.B", "B", False),
    ("É", "é", False),
])
def test_a_tag_satisfies_itself_and_its_parents_in_any_ascii_case(play, has, asked, satisfies):
    """N4, alike for tags, roles and source tags."""
    world = play([actor("a", tags=[has], role=has)], session(
        ["a"], [spot(0, source_tag=has)],
        batch("tags", unit_filters=[typed("match", match={"all": [asked]})], intent="Nothing"),
        batch("role", unit_filters=[typed("role", any=[asked])], intent="Nothing",
              target_filters=[typed("source_tag", allow=[asked])])))
    assert world.batches("units_after") == [satisfies, satisfies]
    assert world.batches("targets_after")[1] == satisfies
