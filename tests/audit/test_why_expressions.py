"""What why and findings say of named terms, conditions and budgets."""
import json
import random

import pytest

from arena import World, actor, batch, command, op, plan, scenario, session, typed
from harness import Daemon, muster_json
from questions import random_scenario, said, shuffle, why

WOUNDED = "1 - target.health / target.max_health"
BUDGET = {"need": "target.health", "share": "unit.damage"}
OPEN = {"default": "unlimited"}
WALLED = {"grid": {"rows": ["...#....", "...#....", "...#....", "........"]}}


def foe(id, x, health):
    return actor(id, x, attributes={"health": health, "max_health": 100})


def gun(id, damage=15, x=0):
    return actor(id, x, attributes={"damage": damage, "range": 6})


def test_the_deciding_term_is_quoted_with_its_inputs(play):
    world = play(["a", foe("orc", 20, 20), foe("wolf", 10, 61)],
                 session(["a"], ["orc", "wolf"], batch(terms={"wounded": WOUNDED})))
    world.tick(op("update", id="orc", attributes={"health": 5}))
    answer = why(world, "a", "wolf", tick=0)
    assert said(answer) == (
        "outscored", "wolf scored 1.29 and orc scored 1.6, a lead of 0.31: wounded +0.41, distance "
        "-0.1. Without wounded, a would have got wolf. orc led by 0.41 on wounded (health 20 of "
        f"100) over wolf (health 61 of 100). The term is {WOUNDED}.",
        "plan/batches/0/terms/wounded")
    assert answer["chosen"]["expressions"] == [{
        "name": "wounded", "expression": WOUNDED, "setting": "plan/batches/0/terms/wounded",
        "inputs": {"target.health": 20, "target.max_health": 100}, "missing": []}]
    assert "(health 20 of 100)" in why(world, "a", "wolf")["summary"]


def test_a_commands_term_is_quoted_as_it_stood(play):
    def skill(text):
        return {"hit": {"variants": [command("actor", terms={"reach": text})]}}

    world = play([gun("a"), actor("x", 5), actor("y", 7, aims_at="a")], session(["a"], ["x", "y"]),
                 commands=skill("distance > unit.range and aims_at(target, unit)"))
    world.tick(op("define", commands=skill(0)))
    answer = why(world, "a", "x", tick=0)
    assert answer["setting"] == "commands/hit/variants/0/terms/reach"
    assert ("y led by 1 on reach (distance 7, a's range 6, aims_at(target, unit) true) over x "
            "(distance 5, aims_at(target, unit) false).") in answer["summary"]


def test_a_failed_condition_is_quoted_and_a_ray_that_was_not_needed_is_not(play):
    text = "distance < 5 and sees(unit, target)"
    world = play([actor("a") | {"position": [1.5, 0.5]}, actor("x") | {"position": [4.5, 0.5]},
                  actor("y") | {"position": [7.5, 0.5]}],
                 session(["a"], ["x", "y"], batch(where={"clear": text})), level=WALLED)
    assert said(why(world, "a", "x")) == (
        "ruled_out", f"The condition clear of batch b ruled x out for a: {text} was false "
        "(distance 3, sees(unit, target) false).", "plan/batches/0/where/clear")
    assert why(world, "a", "y")["pair"]["expressions"][0]["inputs"] == {
        "distance": 6, "sees(unit, target)": None}


def test_a_commands_condition_is_told_from_the_batchs_of_the_same_name(play):
    world = play(["a", actor("x", 5), actor("y", 50)],
                 session(["a"], ["x", "y"], batch(where={"near": "distance < 9"})),
                 commands={"hit": command("actor", where={"near": "distance < 2"})})
    assert [why(world, "a", id)["setting"] for id in "xy"] == [
        "commands/hit/where/near", "plan/batches/0/where/near"]


@pytest.mark.parametrize("change, code, words", [
    (op("move", positions={"x": [1, 0]}), "ruled_out", "x moved"),
    (op("update", id="a", attributes={"range": 99}), "ruled_out", "a's range changed"),
    (op("update_session", session="s", inline_plan=plan()), "waiting", "plan changed")])
def test_a_change_to_what_a_condition_read_is_told(play, change, code, words):
    world = play([gun("a"), actor("x", 9)],
                 session(["a"], ["x"], batch(where={"near": "distance < unit.range"})))
    world.tick(op("update", id="a", attributes={"damage": 1}))
    assert "Since" not in why(world, "a", "x")["summary"]
    world.tick(change)
    answer = why(world, "a", "x")
    assert (answer["code"], words in answer["summary"]) == (code, True)


def test_a_low_score_names_the_term_that_cost_most(play):
    world = play(["a", foe("x", 0, 70)],
                 session(["a"], ["x"], batch(terms={"tough": "-target.health / 10"}, min_score=0)))
    assert why(world, "a", "x")["summary"].endswith("It lost 7 on tough (health 70).")


def test_a_met_need_is_told_with_its_shares(play):
    world = play([gun("a"), gun("b"), gun("c", x=-9), foe("x", 5, 20), foe("y", 5, 0)],
                 session(["a"], ["x"], name="other"),
                 session(["b", "c"], ["x", "y"], batch(budget=BUDGET)), capacity=OPEN)
    answer = why(world, "c")
    assert said(answer) == (
        "no_capacity", "x's need of 20 (health 20) is met by shares of 30, from a of session other "
        "and b of session s.", "plan/batches/0/budget")
    assert (answer["budget"], answer["limit"], answer["without"]["limit"]["target"]) == (
        {"need": 20, "given": 30}, "unlimited", "x")
    assert why(world, "c", "y")["summary"].startswith("y needs nothing (health 0).")
    assert [(each["need"], each["given"]) for each in world.batches("capacity")[0]] == [
        (20, 15), (0, 0)]
    world.tick(op("cancel", unit="a"))
    assert "a let go of x, which is still held by b" in why(world, "c", "x")["summary"]
    world.tick(op("cancel", unit="b"))
    assert why(world, "c", "x")["code"] == "waiting"


def test_a_batchs_own_limit_is_the_setting(play):
    world = play(["a", actor("b", -1), "x"], session(["a", "b"], ["x"], batch(limit=1)),
                 capacity=OPEN)
    assert why(world, "b", "x")["setting"] == "plan/batches/0/limit"


@pytest.mark.parametrize("seed", range(12))
def test_without_a_named_term_is_what_a_fork_that_lacks_it_does(play, seed):
    dice = random.Random(seed)
    given = random_scenario(dice)
    del given["sessions"][1:]
    own = given["sessions"][0]
    own["unit_sources"] = [typed("actors", ids=["u0", "u1", "u2", "u3"])]
    del own["inline_plan"]["batches"][1:]
    terms = {"rank": "0.2 * target.rank", "match": "0.3 * (unit.rank > target.rank)"}
    first = own["inline_plan"]["batches"][0]
    first |= {"terms": terms, "allocator": typed(dice.choice(["greedy", "spread"])),
              "budget": {"need": "1 + target.rank", "share": "1 + unit.rank / 2"}}
    given["script"][0]["ops"].append(shuffle(dice, given))
    daemon = play(["a"]).daemon
    world, lacking = World(daemon, given), {}
    for name in terms:
        first["terms"] = {key: text for key, text in terms.items() if key != name}
        lacking[name] = World(daemon, given).assigned()
    for unit, target in set(world.pairs("unit", "target", verdict="ok", selected="false")):
        answer = why(world, unit, target) if target else {"code": None}
        for name in terms if answer["code"] == "outscored" else ():
            got = answer["without"].get(name, answer["chosen"])
            assert (got and got["target"]) == lacking[name].get(unit), answer


def test_a_fork_tunes_a_term_and_keeps_waits_aims_and_shares(db):
    def aged(weight):
        return plan(batch(terms={"age": f"{weight} * waited", "aim": "aims_at(target, unit)"},
                          budget={"need": 2, "share": 2}), interval=1)

    given = scenario(["a", "b", actor("x", 5, aims_at="a"), actor("y", 6)],
                     session(["b"], ["y"], batch(budget={"need": 2, "share": 7}), name="other"),
                     session(["a"], ["x", "y"], plan="p"), plans={"p": aged(1)}, capacity=OPEN)
    with Daemon(db) as daemon:
        world = World(daemon, given)
        world.wait(700)
    with Daemon(db) as daemon:
        world.daemon = daemon
        world.wait(10)
        assert daemon.post("/worlds/1/replay")["verdict"] == "identical"
        fork = daemon.post("/worlds/1/fork", {"tick": 705, "ops": [
            op("define", plans={"p": aged(2)})]}, 201)["id"]
        terms = daemon.rows("candidates", world_id=fork, tick=710, target="x")[0]["terms"]
        assert (terms["age"], terms["aim"]) == (142, 1)
        assert daemon.get(f"/worlds/{fork}/why", unit="a", target="y")["budget"]["given"] == 7


def findings(db, given):
    muster_json("run", "-", "--db", db, input=json.dumps(given | {"ticks": 400}))
    return [(row["kind"], row["reason"], row["setting"], row["severity"])
            for row in muster_json("findings", "--db", db)["items"]
            if row["kind"] != "stuck_command"]


def test_each_unknown_attribute_is_a_finding_and_a_warning(db):
    given = scenario([gun("a"), foe("x", 1, 9)], session(["a"], ["x"], batch(
        where={"w": "not target.Health"}, budget={"need": 1, "share": "unit.dmg"})),
        commands={"hit": command("actor", terms={"t": "unit.rnage + unit.range"})})
    assert sorted(findings(db, given)) == [
        ("unknown_attribute", "Health", "plan/batches/0/where/w", "medium"),
        ("unknown_attribute", "dmg", "plan/batches/0/budget/share", "medium"),
        ("unknown_attribute", "rnage", "commands/hit/terms/t", "medium")]
    [report] = muster_json("check", "-", input=json.dumps(given))
    details = [each["detail"] for each in report["warnings"] if each["code"] == "unknown_attribute"]
    assert len(details) == 3 and 'the nearest known is "range"' in " ".join(details)


def test_an_attribute_that_comes_later_withdraws_the_finding(play):
    world = play(["a", "x"], session(["a"], ["x"], batch(terms={"t": "target.armor"})),
                 archetypes={"boss": {"attributes": {"rage": 1}}},
                 commands={"hit": command("actor", terms={"r": "target.rage"})})
    world.wait(3)
    assert world.rows("findings", "reason") == ["armor"]
    world.tick(op("spawn", id="z", attributes={"armor": 0}))
    world.tick(op("despawn", id="z"))
    assert world.rows("findings") == []


@pytest.mark.parametrize("health, raised", [
    (10, [("capacity_starved", "own_session", "plan/batches/0/budget", "low")]), (0, [])])
def test_a_unit_that_a_budget_leaves_over_is_no_grave_fault(db, health, raised):
    given = scenario([gun("a"), gun("b"), foe("x", 1, health)],
                     session(["a", "b"], ["x"], batch(budget=BUDGET), interval=1), capacity=OPEN)
    assert findings(db, given) == raised


def test_a_missing_attribute_is_told_from_a_zero(play):
    world = play(["a", actor("x", 9, attributes={"health": 100}), foe("y", 5, 50)],
                 session(["a"], ["x", "y"], batch(terms={"wounded": WOUNDED})))
    answer = why(world, "a", "y")
    assert "x led by 0.5 on wounded (health 100, max_health missing)" in answer["summary"]
    assert answer["chosen"]["expressions"][0]["missing"] == ["target.max_health"]


def test_a_term_that_decided_with_another_is_the_setting(play):
    world = play(["a", foe("x", 9, 20), foe("y", 5, 90)], session(["a"], ["x", "y"]),
                 commands={"hit": command("actor", terms={"wounded": WOUNDED})})
    world.replan()
    answer = why(world, "a", "y")
    assert (answer["deciding"], answer["setting"]) == ([], "commands/hit/terms/wounded")


def test_scores_that_stop_at_their_limit_are_told(play):
    world = play(["a", foe("x", 5, 25000), foe("y", 9, 90000)],
                 session(["a"], ["x", "y"], batch(terms={"gold": "target.health"})))
    world.replan()
    assert "Terms and scores stop at +10000" in why(world, "a", "y")["summary"]


def test_a_budget_under_a_limit_of_one_is_told_and_warned_of(play):
    parts = [gun("a"), gun("b", x=-1), foe("x", 5, 100)], session(["a", "b"], ["x"], batch(
        budget=BUDGET, where={"w": "not has_tag(target, 'Enmy')"}, terms={"t": "target.team"}))
    assert why(play(*parts), "b", "x")["summary"].endswith(
        "Its need of 100 had shares of only 15, but its limit by heads is 1.")
    [report] = muster_json("check", "-", input=json.dumps(scenario(*parts)))
    warned = {each["code"]: each for each in report["warnings"] if each["pointer"] == "/sessions/0"}
    assert warned.keys() >= {"budget_of_one", "unknown_tag"}
    assert "use an attitude filter" in warned["unknown_attribute"]["detail"]


def test_a_manual_order_that_a_condition_refused_points_to_it(play):
    world = play(["a", actor("x", 9)],
                 commands={"hit": command("actor", where={"near": "distance < 5"})})
    world.tick(op("issue", unit="a", command="hit", target="x"))
    assert why(world, "a", "x")["setting"] == "commands/hit/where/near"


@pytest.mark.parametrize("others, kind", [([], "restart_loop"), (["y"], "flip_flop")])
@pytest.mark.parametrize("slack", [0, 2])
def test_a_loop_at_a_conditions_edge_blames_the_condition(db, others, kind, slack):
    edge = batch(where={"near": f"distance < 10 + {slack} * aims_at(unit, target)"},
                 terms={"t": "target.health"})
    given = scenario(["a", foe("x", 9, 5), foe("y", 3, 0)],
                     session(["a"], ["x", *others], edge, interval=0.5), script=[
                         {"tick": tick, "every": 10, "ops": [op("move", positions={"x": [x, 0]})]}
                         for tick, x in ((4, 11), (9, 9))])
    assert [(row[0], row[2]) for row in findings(db, given)] == (
        [] if slack else [(kind, "plan/batches/0/where/near")])


def test_a_batch_that_its_conditions_leave_dead_points_to_them(db):
    given = scenario(["a", "x"], session(["a"], ["x"], batch(where={"no": False}), interval=1))
    assert findings(db, given) == [
        ("dead_batch", "no_valid_candidate", "plan/batches/0/where", "low")]
