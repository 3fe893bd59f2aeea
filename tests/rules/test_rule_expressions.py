"""F1 to F4: the language, its inputs, `where` and `terms`."""
import json

import pytest

from arena import actor, batch, command, op, order, plan, retarget, scenario, session, spot, typed
from harness import muster, sqlite

WALLED = {"grid": {"rows": ["...#...."] * 3 + ["........", "########", "........"]}}


def terms(**named):
    return batch(terms=named)


def term(world, name="t", **filters):
    return [each and each[name] for each in world.pairs("terms", **filters)]


def at(id, x, y, **fields):
    return actor(id, **fields) | {"position": [x, y]}


def refused(host, **fields):
    reply = host.post("/worlds", scenario(["a"], session(["a"], [], batch(**fields))), 400)
    return reply["pointer"].removeprefix("/sessions/0/inline_plan/batches/0"), reply["detail"]


VALUES = {
    "1 + 2 * 3": 7, "(1 + 2) * 3": 9, "8 - 2 - 1": 5, "8 / 4 / 2": 1, "-2 * -3": 6, "2 - -1": 3,
    "1 / 3": 0.3333, "2 / 3": 0.6667, "-2 / 3": -0.6667, "0.00005": 0.0001, "-0.00005": -0.0001,
    "1 / 0": 0, "0 / 0": 0, "1e9": 10000, "-1e9": -10000, ".5 + 1.": 1.5, "25e-2": 0.25,
    "1 < 2": 1, "2 <= 2": 1, "2 > 2": 0, "2 >= 3": 0, "2 == 2": 1, "2 != 2": 0, "true + true": 2,
    "2 and 3": 1, "2 and 0": 0, "0 or -1": 1, "not 3": 0, "not 1 > 2": 1, "1 or 0 and 0": 1,
    "not 0 and 0": 0, "if(0, 1, 2)": 2, "if(-1, 1, 2)": 1, "min(3, 1, 2)": 1, "max(3, 4)": 4,
    "abs(-2.5)": 2.5, "clamp(7, 0, 5)": 5, "clamp(-7, 0, 5)": 0, " 1 +\n\t2 ": 3,
    "curve(-1, [0, 1], [10, 0])": 1, "curve(4, [0, 1], [10, 0])": 0.6,
    "curve(15, [0, 1], [10, 0], [20, 4])": 2, "curve(99, [0, 1], [10, 0], [20, 4])": 4,
    "curve(distance, [0, 1], [2 * unit.range, 0])": 0.5, "distance <= unit.range": 1,
    "unit.missing": 0, "target['max health']": 80, "target.Stat.Armor": 3, "context.mood": -2,
    "target.huge / 1e9": 10, "has_tag(target, 'armor')": 1, "has_tag(target, \"Armor.Light\")": 0,
    "has_tag(target, 'Marked')": 1, "has_tag(unit, 'Armor')": 0, "has_role(unit, 'Role')": 1,
    "has_role(target, 'Role')": 0, "has_source_tag(target, 'Seen')": 1,
    "distance(target, unit)": 4.1, "distance(context, target)": 14.1,
    "distance(post, target)": 3.1, "distance(unit, post)": 1, "height(target)": 0,
    "path_length": 4.1, "reachable": 1, "sees(unit, target)": 1, "waited": 0, "load": 0,
    "*".join(["1e21"] * 20) + "-" + "*".join(["1e21"] * 20): 0,
}


@pytest.mark.parametrize("text, value", VALUES.items())
def test_an_expressions_value(play, text, value):
    world = play([actor("chief", -10, attributes={"mood": -2}),
                  actor("a", attributes={"range": 4.1}, role="Role.Medic", desired_location=[1, 0]),
                  actor("x", 4.1, tags=["Armor.Heavy"],
                        attributes={"max health": 80, "Stat.Armor": 3, "huge": 1e10})],
                 session(["a"], [{"actor": "x", "tags": ["Marked"], "source_tag": "Seen.Near"}],
                         terms(t=text), context="chief"))
    assert term(world) == [value]


def test_named_terms_stand_beside_the_seven_and_add_to_the_score(play):
    world = play([actor("a", attributes={"rage": 2}), actor("x", 50, attributes={"health": 20})],
                 session(["a"], ["x"], terms(weak="1 - target.health / 100", rage="unit.rage",
                                             flat=0.25, yes=True)))
    [(named, score)] = world.pairs("terms", "score")
    assert list(named.items())[7:] == [("flat", 0.25), ("rage", 2), ("weak", 0.8), ("yes", 1)]
    assert score == 4.55


def test_numbers_are_in_the_scenarios_own_units(play):
    world = play(["a", actor("x", 2500)], session(["a"], ["x"], terms(t="distance / 1000")),
                 settings={"units_per_metre": 100})
    assert term(world) == [2.5]


def test_a_unit_with_no_post_stands_at_it(play):
    world = play([actor("a", 3), actor("x", 10)],
                 session(["a"], ["x"], terms(t="distance(post, target)")))
    assert term(world) == [7]


def test_paths_and_sight_are_from_each_unit(play):
    world = play([at("a", 1.5, 0.5), at("b", 6.5, 0.5), at("x", 4.5, 0.5), at("y", 1.5, 5.5)],
                 session(["a", "b"], ["x", "y"], terms(
                     sees="sees(unit, target)", reach="reachable", walk="path_length")),
                 level=WALLED)
    assert term(world, "sees") == [0, 0, 1, 0]
    assert term(world, "reach") == [1, 0, 1, 0]
    round_wall, none, straight, _ = term(world, "walk")
    assert (6 < round_wall < 9, none, straight) == (True, 10000, pytest.approx(2, abs=0.01))


def test_an_actor_aims_at_its_commands_target_or_else_where_the_game_says(play):
    world = play(["a", "b", actor("x", 5, aims_at="b"), actor("y", 6)],
                 session(["a", "b"], ["x", "y"], batch(terms={"t": "aims_at(target, unit)"},
                                                       min_score=99)))
    assert term(world) == [0, 0, 1, 0]
    world.replan(op("update", id="y", aims_at="a"), order("hit", "a", unit="x"))
    assert term(world) == [1, 1, 0, 0]
    world.replan(op("update", id="y", aims_at=None), op("cancel", unit="x"))
    assert term(world) == [0, 0, 1, 0]
    world.replan(op("update", id="x", add_tags=["State.Dead"]))
    assert term(world) == [0, 0, 0, 0]


def test_a_wait_runs_from_passing_the_filters_until_a_success(play):
    hurt = typed("match", match={"all": ["Hurt"]})
    world = play(["a", actor("x", 5, tags=["Hurt"]), actor("y", 90)],
                 session(["a"], ["x", "y"], batch(terms={"t": "waited"}, target_filters=[hurt])))
    world.replan(op("update", id="y", add_tags=["Hurt"]), dt=10)
    world.replan(dt=5)
    assert (term(world), world.assigned()) == ([15, 5], {"a": "x"})
    world.tick(op("complete", unit="a", execution=1, result="succeeded"), dt=1)
    world.replan(dt=2)
    assert (term(world), world.assigned()) == ([2, 8], {"a": "y"})
    world.replan(op("despawn", id="x"), op("spawn", **actor("x", tags=["Hurt"])), dt=1)
    assert term(world) == [0, 9]


def test_another_sessions_success_ends_a_wait(play):
    world = play(["a", "b", "x"], session(["a"], ["x"]),
                 session(["b"], ["x"], terms(t="waited"), name="other"))
    world.tick(op("complete", unit="a", execution=1, result="succeeded"), dt=7)
    world.replan(session="other", dt=2)
    assert term(world) == [2]


def test_load_counts_the_other_holders_in_every_session(play):
    world = play(["a", "b", "c", actor("x", 5)], session(["c"], ["x"], name="other"),
                 session(["a", "b"], ["x"], terms(t="load")), capacity={"default": "unlimited"})
    assert term(world, session="s") == [1, 1]
    world.replan()
    assert term(world) == [2, 2]


def test_the_cheapest_condition_to_fail_is_the_reason(play):
    world = play([at("a", 1.5, 0.5), at("x", 4.5, 0.5), at("y", 7.5, 0.5), at("z", 1.5, 2.5)],
                 session(["a"], ["x", "y", "z"], batch(
                     where={"in sight": "sees(unit, target)", "near": "distance < 5"})),
                 level=WALLED)
    assert world.pairs("verdict", "reason") == [
        ("ruled_out", "in sight"), ("ruled_out", "near"), ("ok", None)]


def test_what_reads_the_target_leaves_the_pair_with_none_alone(play):
    world = play([actor("a", act="rest"), actor("b", act="rest", attributes={"tired": 1}), "x"],
                 session(["a", "b"], ["x"], batch(
                     where={"far": "distance > 5", "tired": "unit.tired"},
                     terms={"t": "1 - target.health", "u": "3 + distance", "v": "unit.tired"})))
    assert world.pairs("reason") == ["tired", None]
    assert [term(world, name)[1] for name in "tuv"] == [0, 0, 1]


def test_a_commands_terms_are_its_pairs_alone(play):
    world = play([actor("a", act="stab"), actor("b", act="shoot"), "c", actor("x", 5)],
                 session(["a", "b", "c"], ["x"], terms(zeal=1)),
                 commands={"stab": command("actor", terms={"reach": "distance < 2", "zeal": 2}),
                           "shoot": command("actor", terms={"reach": "distance < 20"})})
    assert [term(world, name) for name in ("zeal", "reach", "command.zeal")] == [
        [1, 1, 1], [0, 1, 0], [2, 0, 0]]


def test_manual_orders_pass_a_commands_where(play):
    commands = {"hit": command("actor", where={"in_reach": "distance <= unit.range"}),
                "go": command("location", where={"leash": "distance(post, target) < 9"}),
                "rest": command("none", where={"near": "distance < 0", "tired": "unit.tired"})}
    world = play([actor("a", attributes={"range": 6}), actor("x", 5), actor("y", 7)],
                 session(["a"], ["x", "y"]), commands=commands)
    assert world.pairs("reason") == [None, "in_reach"]
    assert world.tick(order("hit", "y"), order("go", location=[9, 0]), order("rest"),
                      order("go", location=[8, 0]), order("hit", "x", how="enqueue")) == [
        "in_reach", "leash", "tired", "started", "queued"]
    assert world.do("dispatch", units=["a", "x"], command="hit", target="y") == "in_reach"
    world.tick(op("move", positions={"x": [50, 0]}))
    world.complete("succeeded")
    assert world.dropped() == [("hit", "in_reach")]


def test_where_does_not_end_a_running_command(play):
    world = play(["a", actor("x", 5)],
                 commands={"hit": command("actor", where={"n": "distance < 9"})})
    world.tick(order("hit", "x"))
    world.tick(op("move", positions={"x": [50, 0]}))
    assert world.orders() == ["hit"]


def test_a_new_plan_or_command_takes_effect_at_the_next_evaluation(play):
    world = play(["a", "x"], session(["a"], ["x"], terms(t=1)))
    world.replan(op("update_session", session="s", inline_plan=plan(terms(t="2 + distance"))),
                 op("define", commands={"hit": command("actor", terms={"own": "waited + 3"})}))
    assert (term(world), term(world, "own")) == ([2], [3])
    world.replan(retarget(spot(4)))
    assert world.daemon.post(f"/worlds/{world.id}/replay")["verdict"] == "identical"


def test_too_many_terms_from_commands_fail_the_session(play):
    commands = {name: command("actor", terms={f"{name}{i}": i for i in range(30)}) for name in "pq"}
    world = play([actor("a", act="p"), actor("b", act="q"), "x"], session(["a", "b"], ["x"]),
                 commands=commands)
    assert world.rows("sessions", "status", "reason") == [("failed", "too_many_terms")]


@pytest.mark.parametrize("text, message", [
    ("distnace < 5", 'column 1: unknown name "distnace"; the nearest known is "distance"'),
    ("1 + traget.health", 'column 5: unknown name "traget"; the nearest known is "target"'),
    ("stamina / 2", "An attribute is written unit.stamina or target.stamina"),
    ("sqrt(4)", "The arithmetic functions are"), ("self.health", 'write "unit"'),
    ("MIN(1, 2)", 'the nearest known is "min"'),
    ("", "column 1: expected a number, a name or \"(\", but the expression ends"),
    ("(1 + 2", 'column 7: expected ")", but the expression ends'),
    ("1 2", 'column 3: expected an operator, but got "2"'),
    ("0,5 * distance", "with a point for decimals"),
    ("1 < distance < 5", "column 14: comparisons don't chain"),
    ("1 && 2", 'column 3: unexpected "&"; write "and"'),
    ("distance = 2", 'write "=="'),
    ("distance < 25m", 'column 12: "25m" isn\'t a number'),
    ("unit['größe'] − 1", 'column 15: unexpected "−"; write a plain "-"'),
    ("unit.größe", "is written as unit['the name']"),
    ("has_tag(unit, “A”)", "write a straight quote"),
    ("has_tag(unit, A)", "column 15: expected a tag in quotes"),
    ("has_tag(unit, 'A..B')", "no empty part"),
    ("has_tag(unit, 'A", "column 15: this quote is never closed"),
    ("unit.role == 'Medic'", "only for has_tag and has_role"),
    ("aims_at(post, unit)", "column 9: expected unit, target or context"),
    ("sees", "as in sees(unit, target)"),
    ("target", "name an attribute"),
    ("min(1)", 'column 6: expected ",", as in min(a, b)'),
    ("abs(1, 2)", 'column 6: expected ")"'),
    ("curve(1, [2, 0], [1, 1])", "column 19: a curve's points go from left to right"),
    ("1e400", "a number's size must be"),
    ("(" * 33 + "1" + ")" * 33, "the limit is 32 levels of nesting"),
    ("-" * 40 + "1", "the limit is 32 levels of nesting"),
    ("+".join(f"unit.a{i}" for i in range(33)), "the limit is 32 different inputs"),
    ("1+" * 512 + "1", "expected 0 to 1024 bytes of text, got 1025"),
    ([1], "expected an expression, got a list"),
])
def test_a_bad_expression_is_refused_at_its_place(host, text, message):
    pointer, detail = refused(host, terms={"t": text})
    assert (pointer, message in detail) == ("/terms/t", True), detail


def test_names_and_inputs_that_do_not_belong_are_refused(host, refusal):
    assert refused(host, terms={"distance": 1})[0] == "/terms/distance"
    for name in ("command.x", "claimed", "requires.unit"):
        assert refused(host, where={name: 1})[0] == f"/where/{name}"
    assert '{"near": "distance < 5"}' in refused(host, where="distance < 5")[1]
    assert refused(host, terms={f"t{i}": 1 for i in range(33)})[0] == "/terms"
    assert refused(host, budget={"need": "target.health - distance", "share": 1}) == (
        "/budget/need",
        "column 17: distance depends on the unit, but a target has one need for all units")
    for text in ("waited > 1", "load < 2", "context.mood", "sees(context, target)"):
        assert refusal(["a"], commands={"c": command("actor", where={"w": text})}) == (
            "/commands/c/where/w")


def test_conditions_are_charged_for_every_run(play):
    """Each run is one pair, as the command goes by the target."""
    ids, act = [f"u{i}" for i in range(1400)], [
        {"command": "slay", "when": {"target": {"all": ["Odd"]}}}, "hit"]
    world = play([actor(id, act=act, tags=["Odd"][:i % 2]) for i, id in enumerate(ids)],
                 session(ids, ids, batch(where={f"w{i}": True for i in range(32)})))
    assert world.rows("sessions", "reason") == ["over_budget"]


def test_a_still_world_with_a_term_keeps_to_one_chunk(db):
    ids = [f"u{i}" for i in range(500)]
    given = scenario(ids, session(ids, ids, terms(t="target.health"), interval=0.1))
    muster("run", "-", "--db", db, "--ticks", 5, input=json.dumps(given))
    assert sqlite(db, "SELECT count(*) AS chunks FROM pair_chunks") == [{"chunks": 1}]
