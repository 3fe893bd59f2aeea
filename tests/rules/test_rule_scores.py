"""E5: the terms of a score."""
import pytest

from arena import actor, batch, command, op, order, plan, retarget, session, spot, typed


def adjusted(**adjustment):
    return batch(score_adjustment=adjustment)


def term(world, name):
    return [terms[name] for terms in world.pairs("terms")]


@pytest.mark.parametrize("distance, radius, score", [
    (0, 20, 1), (5, 20, 0.75), (20, 20, 0), (50, 20, -1.5), (1, 3, 0.6667), (2, 3, 0.3333),
    (0.001, 20, 0.9999), (5, 0, 0), (1000, 0.001, -10000),
])
def test_the_distance_term_falls_from_one_through_zero_at_the_radius(play, distance, radius, score):
    world = play(["a", actor("x", distance)], session(["a"], ["x"]),
                 commands={"hit": command("actor", acquisition_radius=radius)})
    assert term(world, "distance") == [score]
    assert world.assigned() == {"a": "x"}


def test_distance_runs_from_the_unit_to_the_targets_place_over_fifty_by_default(play):
    world = play([actor("chief", -99), actor("a", 10), actor("x", 20)],
                 session(["a"], ["x", spot(35, actor="x")], context="chief"),
                 commands={"hit": {"target": "actor", "execution": typed("external")}})
    assert world.pairs("score") == [0.8, 0.5]


def test_the_score_is_the_sum_of_seven_terms(play):
    rules = adjusted(
        bias=-3, keep_current=0.05,
        unit=[{"match": {"all": ["Brave"]}, "add": 10}, {"match": {"all": ["Shy"]}, "add": 99},
              {"attribute": "rage", "weight": 0.5}, {"attribute": "missing", "weight": 99}],
        target=[{"match": {"all": ["Marked"]}, "add": 100}, {"match": {}, "add": 200},
                {"attribute": "health", "weight": -0.01}])
    world = play([actor("a", tags=["Brave"], attributes={"rage": 3}),
                  actor("x", 25, attributes={"health": 40})],
                 session(["a"], [{"actor": "x", "score": 2, "tags": ["Marked"]}], rules))
    world.replan(op("set_pairs", unit="a", targets={"x": 0.007}))
    assert world.pairs("terms", "score") == [(
        {"distance": 0.75, "source": 2, "pair": 0.007, "bias": -3, "keep_current": 0.05,
         "unit": 11.5, "target": 299.6}, 310.907)]


@pytest.mark.parametrize("weight, value, product", [
    (0.0003, 0.5, 0.0001), (-0.0003, 0.5, -0.0001), (0.0001, 0.9999, 0),
    (10000, 1e6, 10000), (10000, -1e6, -10000),
])
def test_a_weighted_attribute_is_truncated_toward_zero_and_bounded(play, weight, value, product):
    world = play([actor("a", attributes={"n": value}), "x"],
                 session(["a"], ["x"], adjusted(unit=[{"attribute": "n", "weight": weight}])))
    assert term(world, "unit") == [product]


@pytest.mark.parametrize("bias, total", [(9000, 10000), (-9000, 1001)])
def test_each_term_is_bounded_before_the_total_is(play, bias, total):
    twice = [{"match": {}, "add": 8000}] * 2
    world = play(["a", "x"], session(["a"], ["x"], adjusted(bias=bias, target=twice)))
    assert (term(world, "target"), world.pairs("score")) == ([10000], [total])


def test_a_pair_without_a_target_has_no_distance_or_target_term(play):
    always = [{"match": {}, "add": 2}]
    world = play([actor("a", act="rest")],
                 session(["a"], [], adjusted(bias=1, unit=always, target=always)))
    assert world.pairs("score") == [3]


def test_a_pairs_number_is_kept_until_it_is_changed(play):
    world = play(["a", "b", "x"], session(["a", "b"], ["x"]))
    world.replan(op("set_pairs", unit="b", targets={"x": 4}))
    world.replan()
    assert term(world, "pair") == [0, 4]
    world.replan(op("set_pairs", unit="b", targets={"x": None}))
    assert term(world, "pair") == [0, 0]


@pytest.mark.parametrize("only, rival_at, winner", [
    (batch(), 31, "x"), (batch(), 29, "y"), (adjusted(bias=1), 31, "x"),
    (adjusted(keep_current=0), 49, "y"),
])
def test_a_rival_must_beat_the_current_target_by_keep_current(play, only, rival_at, winner):
    world = play(["a", actor("x", 50), actor("y", rival_at)], session(["a"], ["x"], only))
    world.replan(retarget("x", "y"))
    assert world.assigned() == {"a": winner}


def test_keep_current_goes_to_alike_pairs_in_any_batch(play):
    world = play([actor("a", act="go")], session(["a"], [spot(5)]))
    world.replan(retarget(spot(4.999), spot(5.999), spot(6)),
                 op("update_session", session="s", inline_plan=plan(batch("renamed"))))
    assert term(world, "keep_current") == [0, 0.2, 0]


def test_a_manual_command_earns_no_keep_current(play):
    world = play(["a", "x"], session(["a"], ["x"]))
    world.replan(order("hit", "x"))
    assert term(world, "keep_current") == [0]
