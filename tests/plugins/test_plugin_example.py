"""X4: each of the example plug-in's nine extensions, and their settings."""
import pytest

from harness import ROOT, muster_json
from plugged import EXAMPLE
from arena import actor, batch, command, op, order, pick, scenario, session, spot, tag, typed

RIFLE = {"shoot": command("actor", typed("rifle", aim=0.3), required_range=5)}
COSTLY = {"hit": command("actor", requires={"checks": [
    typed("cost", attribute="mana", amount=5, not_on="Decoy"), typed("cost", attribute="breath")]})}
CHARM = typed("charm", team="blue")


def having(id, x=0, **attributes):
    return actor(id, x, attributes=attributes)


def give(id, **attributes):
    return op("update", id=id, attributes=attributes)


def weapon(command="slay", intent="Act", **fields):
    return typed("weapon", intent=intent, command=command, **fields)


@pytest.mark.parametrize("settings, found", [({}, "zxy"), ({"count": 1}, "z"),
                                             ({"count": 64}, "zxyw")])
def test_the_source_emits_the_nearest_living_enemies_ties_in_spawn_order(play, settings, found):
    enemies = [actor(id, x, team="red") for id, x in zip("wxyz", [9, -5, 5, 2])]
    source = typed("nearest_enemies", source_tag="Sight", **settings)
    world = play([actor("a", team="blue"), actor("friend", team="blue"), "bystander",
                  actor("corpse", team="red", tags=["State.Dead"]), *enemies],
                 session(["a"], target_sources=[source]))
    assert pick(world.evaluation()["targets"], "target", "source_tag") == [
        (id, "Sight") for id in found]


def test_a_director_can_test_a_plug_ins_source(play):
    alert = {"to": "B", "when": {"source": typed("nearest_enemies")}}
    world = play([actor("a", team="blue")], directors=[{"name": "d", "context": "a", "states": [
        {"name": "A", "transitions": [alert]}, {"name": "B"}]}])
    world.tick()
    world.do("spawn", id="x", team="red")
    assert world.state("directors", "state", "entered_tick") == [("B", 2)]


def test_the_filter_passes_units_with_any_listed_attribute(play):
    armed = batch(unit_filters=[typed("armed", any=["ammo", "blade"])])
    world = play([having("a", ammo=0.0001), having("b", ammo=0), having("c", ammo=-1, blade=1),
                  having("d", stick=1), "x"], session(list("abcd"), ["x"], armed))
    assert world.pairs("unit") == ["a", "c"]
    assert pick(world.batches("filters")[0], "type", "dropped") == [("armed", [1, 3])]


@pytest.mark.parametrize("resolvers, act, ammo, commands", [
    ([weapon(beyond=5)], "hit", 1, ["hit", "slay", "slay"]),
    ([weapon(beyond=5)], "hit", 0, ["hit"] * 3),
    ([weapon(intent="Other")], "hit", 1, ["hit"] * 3),
    ([weapon("charge", beyond=10), weapon(beyond=5)], "hit", 1, ["hit", "slay", "charge"]),
    ([weapon(beyond=5), weapon("charge", beyond=10)], "hit", 1, ["hit", "slay", "slay"]),
    ([typed("intents"), weapon()], "hit", 1, ["hit"] * 3),
    ([weapon("charge", beyond=10), typed("intents"), weapon()],
     [{"command": "hit", "when": {"target": {"all": ["Near"]}}}], 1, ["hit", "slay", "charge"]),
    ([weapon(beyond=10)], "rest", 1, ["slay"]),
    ([weapon(beyond=99)], "rest", 1, ["rest"]),
])
def test_the_first_resolver_that_answers_wins_and_intents_are_last_unless_placed(
        play, resolvers, act, ammo, commands):
    world = play([actor("a", act=act, resolvers=resolvers, attributes={"ammo": ammo}),
                  actor("x", 5, tags=["Near"]), actor("y", 5.001), actor("z", 20)],
                 session(["a"], list("xyz")))
    assert world.pairs("command") == commands


def test_a_resolvers_command_is_judged_like_any_other_and_update_replaces_it(play):
    world = play([actor("a", resolvers=[weapon("fly")], attributes={"ammo": 1}),
                  actor("x", 5, tags=["Dead"])], session(["a"], ["x"]))
    world.replan(op("update", id="a", resolvers=[weapon()]))
    world.replan(op("update", id="a", resolvers=[]))
    assert world.rows("candidates", "verdict", "reason") == [
        ("no_command", "unknown_command"), ("invalid_target", "requires.target"), ("ok", None)]


@pytest.mark.parametrize("limit, targets", [(1, "xy"), (2, "xyxy"), (9, "xyxx")])
def test_the_allocator_covers_every_target_and_then_goes_by_score(play, limit, targets):
    line = [actor(id, x) for id, x in zip("abcdxy", [3, 2, 1, 0, 10, 20])]
    world = play(line, session(list("abcd"), ["x", "y"], batch(allocator=typed("cover_all"))),
                 capacity={"default": limit})
    assert world.assigned() == dict(zip("abcd", targets))
    assert world.batches("allocator") == ["cover_all"]


def test_why_blames_no_term_under_an_allocator_that_it_cannot_run(play):
    world = play(["a", "x", actor("y", 50)],
                 session(["a"], ["x", "y"], batch(allocator=typed("cover_all"))))
    answer = world.daemon.get(f"/worlds/{world.id}/why", unit="a", target="y")
    assert (answer["lead"]["score"], answer["deciding"], answer["setting"]) == (
        0.5, None, "plan/batches/0/allocator")


def test_an_allocator_sees_other_sessions_load(play):
    world = play(["a", "b", "x", actor("y", 50)], session(["b"], ["x"], name="t"),
                 session(["a"], ["x", "y"], batch(allocator=typed("cover_all"))),
                 capacity={"default": 9})
    assert world.assigned() == {"b": "x", "a": "y"}


def test_checks_judge_assignments_and_manual_requests_alike(play):
    world = play([having("a", mana=5, breath=1), having("b", mana=4.9999, breath=1),
                  having("c", mana=5, breath=0.9999), "x", actor("y", tags=["Decoy.Straw"])],
                 session(list("abc"), ["x", "y"]), commands=COSTLY)
    assert world.pairs("verdict", "reason") == [
        ("ok", None), ("invalid_target", "not_worth_it"), *[("cannot_obey", "cannot_afford")] * 4]
    assert world.tick(*(order("hit", target, unit) for unit in "abc" for target in "xy")) == [
        "started", "invalid_target", *["cannot_obey"] * 4]


@pytest.mark.parametrize("change", [give("a", mana=4), tag("x", "Decoy")], ids=["unit", "target"])
def test_checks_watch_a_running_command(play, change):
    """C9"""
    world = play([having("a", mana=5, breath=1), "x"], commands=COSTLY)
    world.tick(order("hit", "x"))
    world.tick(change)
    assert world.rows("executions", "end_tick", "result", "reason") == [
        (2, "canceled", "requirements_lost")]


def test_scorers_add_to_the_games_own_pair_term(play):
    """`x` has 0.1 from the game, 0.5 from the first scorer and 0.25 from the second."""
    scored = command("actor", scores=[typed("finisher"), typed("finisher", bonus=0.25)])
    world = play([having("a", damage=25), having("x", 50, health=25), having("y", health=25.0001)],
                 session(["a"], ["x", "y"]), commands={"hit": scored},
                 script=[{"tick": 0, "ops": [op("set_pairs", unit="a", targets={"x": 0.1})]}])
    assert [(terms["pair"], score) for terms, score in world.pairs("terms", "score")] == [
        (0.85, 1.35), (0, 1)]
    assert world.assigned() == {"a": "x"}


def test_the_executor_closes_aims_and_fires_until_the_target_is_dead(play):
    """It is in range from tick 2, which counts toward the first shot."""
    world = play([having("a", speed=10, ammo=5, damage=20), having("x", 7, health=30)],
                 commands=RIFLE)
    world.tick(order("shoot", "x"))
    world.wait(6)
    seen = [world.state("actors", "attributes", "tags", tick=tick) for tick in range(1, 8)]
    assert [(a["ammo"], x["health"]) for (a, _), (x, _) in seen] == [
        *[(5, 30)] * 3, *[(4, 10)] * 3, (3, 0)]
    assert [tags for (_, tags), _ in seen] == [["State.Aiming"]] * 6 + [[]]
    assert (world.actor("a")["position"], world.actor("x")["tags"]) == ([2, 0, 0], ["State.Dead"])
    assert world.endings() == [("a", "succeeded", None)]


@pytest.mark.parametrize("tags, reason", [(["State.Jammed"], "start_failed"), ([], "immobile")])
def test_the_executor_can_fail_to_start_or_fail_later(play, tags, reason):
    world = play([actor("a", tags=tags), actor("x", 9)], commands=RIFLE)
    assert world.tick(order("shoot", "x")) == ["started"]
    assert (world.endings(), world.actor("a")["tags"]) == ([("a", "failed", reason)], tags)


def test_the_last_round_signals_and_makes_the_session_due_on_that_tick(play):
    world = play([actor("a", attributes={"ammo": 1}, resolvers=[weapon("shoot")]),
                  having("x", 1, health=9)], session(["a"], ["x"]), commands=RIFLE,
                 directors=[{"name": "d", "context": "a", "states": [
                     {"name": "A", "transitions": [{"to": "B", "when": {"signal": "out_of_ammo"}}]},
                     {"name": "B"}]}])
    world.wait(5)
    assert world.rows("commits", "tick", "command") == [(0, "shoot"), (3, "hit")]
    assert world.rows("events", "tick", "name", type="signal") == [(3, "out_of_ammo")]
    assert world.state("directors", "state", "entered_tick") == [("B", 3)]
    assert (world.rows("events", type="deferred"), world.actor("a")["tags"]) == ([], [])


def test_the_last_round_of_a_manual_command_replans_nothing(play):
    world = play([having("a", ammo=1), "b", having("x", health=9)], session(["b"]), commands=RIFLE)
    world.tick(order("shoot", "x"), dt=0.3)
    assert world.events("signal", "name") == ["out_of_ammo"]
    assert world.rows("evaluations", "tick") == [0]


def test_cancelling_a_rifle_does_not_lower_its_replacement(play):
    world = play("axy", commands=RIFLE)
    world.tick(order("shoot", "x"), order("shoot", "y"))
    assert world.actor("a")["tags"] == ["State.Aiming"]
    world.do("cancel", unit="a")
    assert world.actor("a")["tags"] == []


@pytest.mark.parametrize("target, limit, taken", [
    ("plain", 2, 2), ("big", 3, 3), ({"actor": "big", "tags": ["State.Locked"]}, "blocked", 0),
    (spot(1), 2, 2), (spot(1, tags=["Place.Rally"]), "unlimited", 4),
])
def test_the_capacity_policy_has_the_last_word(play, target, limit, taken):
    units = [actor(id, act="go" if "location" in target else "hit") for id in "abcd"]
    world = play([*units, "plain", having("big", size=3.9)], session(list("abcd"), [target]),
                 capacity={"default": 2, "policy": typed("by_size", attribute="size")})
    assert pick(world.batches("capacity")[0], "limit") == [limit]
    assert len(world.assigned()) == taken


@pytest.mark.parametrize("state, team", [("State.Charmed", "blue"), ("State.Surrendered", "red")])
def test_the_team_policy_is_heard_by_commands_and_filters(play, state, team):
    hostile = batch(target_filters=[typed("attitude", **{"is": ["hostile"]})])
    world = play([actor("a", team="blue"), actor("x", team="red")], session(["a"], ["x"], hostile),
                 commands={"hit": command("actor", requires={"attitude": ["hostile"]})},
                 team_policy=CHARM)
    world.replan(tag("x", state))
    assert world.actor("x")["team"] == team
    assert world.events("team_changed", "unit") == ["x"] * (team == "blue")
    assert world.endings() == [("a", "canceled", "requirements_lost")]
    assert world.batches("result") == ["targets_filtered"]
    assert world.tick(order("hit", "x"), op("update", id="x", tags=[]), order("hit", "x")) == [
        "invalid_target", "ok", "started"]


def test_define_sets_and_clears_the_team_policy(play):
    world = play([actor("x", team="red", tags=["State.Charmed"])])
    world.do("define", team_policy=CHARM)
    world.do("define", team_policy=None)
    assert [world.actor("x", tick=tick)["team"] for tick in range(3)] == ["red", "blue", "red"]


def filtered(**filters):
    return scenario("a", session(["a"], [], batch(**filters)))


def sourced(side="target_sources", **settings):
    return scenario("a", session(["a"], **{side: [typed("nearest_enemies", **settings)]}))


def defined(target="actor", execution="external", **fields):
    return scenario("a", commands={"hit": command(target, execution, **fields)})


BATCH = "/sessions/0/inline_plan/batches/0"
SOURCE = "/sessions/0/target_sources/0"


@pytest.mark.parametrize("bad, code, pointer, words", [
    (sourced(cont=2), "unknown_key", SOURCE + "/cont", '"count"'),
    (sourced(count=0), "out_of_range", SOURCE + "/count", "64"),
    (sourced(count=65), "out_of_range", SOURCE + "/count", "64"),
    (sourced(count="two"), "wrong_type", SOURCE + "/count", "number"),
    (sourced("unit_sources"), "bad_value", "/sessions/0/unit_sources/0/type",
     "nearest_enemies"),
    (filtered(unit_filters=[typed("armed")]), "missing_key", BATCH + "/unit_filters/0/any", "any"),
    (filtered(unit_filters=[typed("armed", any=[])]), "bad_settings", BATCH + "/unit_filters/0",
     "must name at least one attribute"),
    (filtered(target_filters=[typed("armed", any=["ammo"])]), "bad_value",
     BATCH + "/target_filters/0/type", "armed"),
    (filtered(unit_filters=[typed("armd")]), "unknown_value", BATCH + "/unit_filters/0/type",
     '"armed"'),
    (filtered(allocator=typed("armed")), "unknown_value", BATCH + "/allocator/type", "armed"),
    (defined(execution=typed("rifle", aim=60.000001)), "out_of_range",
     "/commands/hit/execution/aim", "60"),
    (defined("location", "rifle"), "bad_value", "/commands/hit/execution", "location"),
    (defined(requires={"checks": [typed("cost")]}), "missing_key",
     "/commands/hit/requires/checks/0/attribute", "attribute"),
    (defined(scores=[typed("finisher", bonus=10001)]), "out_of_range",
     "/commands/hit/scores/0/bonus", "10000"),
    (scenario([], capacity={"policy": typed("by_size")}), "missing_key",
     "/capacity/policy/attribute", "attribute"),
    (scenario([], team_policy=typed("charm")), "missing_key", "/team_policy/team", "team"),
    (scenario([actor("a", resolvers=[weapon(intent="A..B")])]), "bad_tag",
     "/actors/0/resolvers/0/intent", "tag"),
], ids=lambda each: each if isinstance(each, str) else "")
def test_settings_are_validated_as_they_are_read(host, bad, code, pointer, words):
    problem = host.post("/worlds", bad, 400)
    assert (problem["code"], problem["pointer"]) == (code, pointer)
    assert words in problem["detail"]


def test_settings_are_recorded_as_they_were_given(play, host):
    source = typed("nearest_enemies", count=2, source_tag="Sight")
    world = play("a", session(["a"], target_sources=[source | {"comment": "Two will do."}]))
    assert host.get(f"/sessions/{world.rows('sessions', 'id')[0]}")["target_sources"] == [source]


def test_the_examples_own_scenario_checks_runs_and_replays(db):
    path, plugin = ROOT / "examples" / "plugin" / "scenario.json", ["--plugin", EXAMPLE]
    assert pick(muster_json("check", path, *plugin), "valid", "warnings") == [(True, [])]
    assert muster_json("run", path, "--db", db, *plugin)["plugins"] == {"example": "1.0"}
    assert muster_json("replay", "--db", db, "--world", 1, *plugin)["verdict"] == "identical"
    changes = muster_json("sql", "--db", db,
                          "SELECT tick, unit, team FROM events WHERE type = 'team_changed'")
    assert changes == [{"tick": 40, "unit": "wolf", "team": "blue"}]
