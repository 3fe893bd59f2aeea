"""An edit takes effect or is refused, and no edit changes nothing."""
import json
import re
from html import unescape
from pathlib import Path
from urllib.parse import urlencode

import pytest

import restless_game
from arena import World, actor, batch, command, op, order, plan, scenario, session, typed
from harness import FIXTURES, Daemon, fixture, muster, muster_json, wait_until

CASES = Path(__file__).parent / "forks"
UNITS = ["a", "b", "c"]
NOBODY = plan(batch(min_score=5), interval=0.1)
ANYBODY = plan(interval=0.1)


def fork(daemon, world, *ops, status=201, **fields):
    return daemon.post(f"/worlds/{world}/fork", {"ops": ops, **fields}, status)


def open_form(daemon, world, tick):
    page = daemon.raw("GET", f"/worlds/{world}/fork?tick={tick}").content.decode()
    form = page[page.index('<form class="editor"'):page.index("</form>", page.index("<textarea"))]
    return {"ops": unescape(re.search(r"<textarea[^>]*>(.*)</textarea>", form, re.S)[1]),
            **dict(re.findall(r'<input name="(\w+)"[^>]* value="(\d+)"', form))}


def submit(daemon, world, form):
    """Gives the job that the form started, once it has ended."""
    job = daemon.raw("POST", f"/worlds/{world}/fork", urlencode(form)).getheader("Location")
    return wait_until(lambda: (found := daemon.get(job))["status"] != "running" and found)


def holders(daemon, world, **at):
    return [unit for held in daemon.get(f"/worlds/{world}/state", **at)["reservations"]
            for unit in held["units"]]


def crowd(daemon, **fields):
    return World(daemon, scenario([*UNITS, "x"], session(UNITS, ["x"], plan="p"),
                                  plans={"p": ANYBODY}, **fields))


def save(folder, name, value):
    (folder / name).write_text(json.dumps(value))
    return folder / name


def clip_of(folder, played, *flags):
    db, clip = folder / "played.db", folder / "played.clip"
    muster("run", save(folder, "played.json", played), "--db", db)
    muster("clip", "--db", db, "--world", 1, "-o", clip, *flags)
    return clip


@pytest.mark.parametrize("seed", range(12))
def test_an_unedited_fork_differs_in_nothing(daemon, seed):
    world, dice, metre = restless_game.play(daemon, seed)
    first = 0
    for _ in range(3):  # the world, a patched fork of it, and one of that
        origin = daemon.get(f"/worlds/{world}")
        for tick in (first, dice.randint(first, 60), dice.randint(first, 60)):
            shown = dice.choice([tick, dice.randint(first, 60)])
            by_form = submit(daemon, world, open_form(daemon, world, shown) | {"tick": tick})
            for made in (fork(daemon, world, tick=tick), by_form["result"]):
                assert (made["hash"], made["first_difference"]) == (origin["hash"], None)
            stood = daemon.get(f"/worlds/{world}/definitions", tick=tick)["ops"]
            stood = [each for each in stood if each.get("session") != "directed"]
            assert fork(daemon, world, *stood, tick=tick)["first_difference"] is None
        first = dice.choice([first, dice.randint(first, 50)])
        world = fork(daemon, world, *restless_game.change(dice, metre), tick=first)["id"]
        assert daemon.post(f"/worlds/{world}/replay")["verdict"] == "identical"


@pytest.mark.parametrize("seed", range(100, 108))
def test_an_edit_stands_from_its_tick_until_the_fork_says_that_it_was_replaced(daemon, seed):
    world, dice, _ = restless_game.play(daemon, seed)
    tick = dice.randrange(40)
    for limit in (77, 88):  # the second time, from the first tick of the first fork
        made = fork(daemon, world, op("define", capacity={"default": limit}), tick=tick)
        world, ended = made["id"], [each["tick"] for each in made["replaced"]]
        for at in range(tick, 61, 3):
            [define, *_] = daemon.get(f"/worlds/{world}/definitions", tick=at)["ops"]
            assert (define["capacity"] == {"default": limit}) == (not ended or at < ended[0])


def test_a_patchs_capacity_frees_the_starved(tmp_path):
    clip = clip_of(tmp_path, json.loads((CASES / "starved.json").read_text()),
                   "--from", 100, "--to", 400)
    guard = ["--expect", CASES / "starved-guard.json"]
    assert "findings has 2 such rows" in muster("fork", clip, *guard, status=1).stdout
    assert "PASS" in muster("fork", clip, *guard, "--patch", CASES / "starved-patch.json").stdout


def test_a_patchs_capacity_reaches_a_sticky_limit(daemon):
    crowd(daemon, capacity={"sticky": True}).wait(10)
    made = fork(daemon, 1, op("define", capacity={"sticky": True, "default": 3}), tick=5)
    assert holders(daemon, made["id"], tick=5) == UNITS


def test_a_recording_under_rules_1_is_forked_under_them_and_takes_a_new_capacity(db):
    muster("import", FIXTURES / "compat" / "rules-1-differences.clip", "--db", db)
    with Daemon(db) as daemon:
        origin = daemon.get("/worlds/1")
        unedited = submit(daemon, 1, open_form(daemon, 1, 20))["result"]
        assert (unedited["rules_version"], unedited["hash"]) == (1, origin["hash"])
        assert json.loads(open_form(daemon, 1, 20)["ops"])[0]["capacity"] == {"default": 2}
        made = fork(daemon, 1, op("define", capacity={"default": 3}), tick=20)
        assert [holders(daemon, world) for world in (1, made["id"])] == [["a"], UNITS]
        assert daemon.post(f"/worlds/{made['id']}/replay")["verdict"] == "identical"


@pytest.mark.parametrize("edited, ending", [
    (command("actor", requires={"target": {"all": ["Foe"]}}), (5, "canceled", "requirements_lost")),
    (command("location"), (5, "canceled", "requirements_lost")),
    (command("actor", typed("wait", seconds=0.3)), (7, "succeeded", None)),
    (command("actor", acquisition_radius=7), (None, None, None))])
def test_a_patchs_command_reaches_one_that_is_running(daemon, edited, ending):
    world = World(daemon, scenario(["a", "x"]))
    world.tick(order("hit", "x"))
    world.wait(10)
    made = fork(daemon, 1, op("define", commands={"hit": edited}), tick=5)["id"]
    [ran] = daemon.rows("executions", world_id=made)
    assert (ran["end_tick"], ran["result"], ran["reason"]) == ending
    assert daemon.post(f"/worlds/{made}/replay")["verdict"] == "identical"


def test_the_newest_patch_wins_even_through_a_clip(daemon):
    crowd(daemon).wait(10)
    world = 1
    for limit in (3, 2, "blocked", 1):
        world = fork(daemon, world, op("define", capacity={"default": limit}),
                     op("update", id="x", attributes={"limit": len(str(limit))}), tick=5)["id"]
        assert len(holders(daemon, world)) == (0 if limit == "blocked" else limit)
        assert daemon.get(f"/worlds/{world}/state")["actors"][3]["attributes"] == {
            "limit": len(str(limit))}
        clip = daemon.raw("GET", f"/api/v1/worlds/{world}/clip").content
        world = json.loads(daemon.raw("POST", "/api/v1/clips", clip).content)["id"]
    assert fork(daemon, world)["game_driven"] is False


def test_a_patch_may_use_what_an_earlier_one_made(daemon):
    crowd(daemon).wait(3)
    first = fork(daemon, 1, op("spawn", id="new"), tick=2)["id"]
    fork(daemon, first, op("issue", unit="new", command="rest"))


def test_an_edit_wins_over_its_own_ticks_ops(daemon):
    world = World(daemon, scenario([*UNITS, "x"]))
    world.tick(op("define", capacity={"default": 2}), op("start_session", **session(UNITS, ["x"])))
    assert holders(daemon, fork(daemon, 1, op("define", capacity={"default": 3}),
                                tick=1)["id"]) == UNITS
    assert holders(daemon, fork(daemon, 1, op("update_session", session="s", inline_plan=NOBODY),
                                tick=1)["id"]) == []


def test_an_edit_outlasts_a_game_that_repeats_itself(daemon):
    world = World(daemon, scenario([*UNITS, "x"]))
    start = op("start_session", **session(UNITS, ["x"], interval=0.1))
    world.tick(op("define", capacity={"default": 2}), start)
    world.tick(op("define", capacity={"default": 2}))
    world.tick(op("stop_session", session="s"), start)
    world.tick(op("define", capacity={"default": 1}))
    made = fork(daemon, 1, op("define", capacity={"default": 3}))
    assert [len(holders(daemon, made["id"], tick=tick)) for tick in (1, 2, 3, 4)] == [3, 3, 3, 1]
    assert made["replaced"] == [{"tick": 4, "what": "the capacity"}]
    made = fork(daemon, 1, op("update_session", session="s", inline_plan=NOBODY), tick=2)
    assert (holders(daemon, made["id"]), made["replaced"]) == ([], [])
    form = open_form(daemon, 1, 1)
    job = submit(daemon, 1, form | {"ops": form["ops"].replace('"default": 2', '"default": 3')})
    assert "the capacity, on tick 4" in daemon.raw("GET", f"/jobs/{job['id']}").content.decode()


def test_the_form_sends_only_what_was_edited(daemon):
    world = crowd(daemon)
    world.wait(4)
    world.tick(op("define", plans={"p": plan(batch("later"), interval=0.1)}))
    world.wait(4)
    form = open_form(daemon, 1, 0)
    edit = {"ops": form["ops"].replace('"default": 1', '"default": 3'), "tick": 7}
    made = submit(daemon, 1, form | edit)["result"]["id"]
    assert daemon.get(f"/worlds/{made}/ticks/7")["ops"] == [
        op("define", capacity={"default": 3}, at_once=True)]
    assert {row["batch"] for row in daemon.rows("assignments", world_id=made)} == {"later"}
    stale = submit(daemon, 1, form | {"ops": form["ops"].replace("0.1", "0.2"), "tick": 7})["error"]
    assert (stale["code"], stale["pointer"]) == ("stale_edit", "/ops/0")


def test_definitions_survive_a_prune_and_a_clip(daemon):
    world = crowd(daemon)
    world.tick(op("define", capacity={"default": 2}))
    world.tick(op("define", capacity={"default": 3}, relations=[]))
    world.wait(700)
    before = daemon.get("/worlds/1/definitions", tick=650)["ops"]
    assert before[0]["capacity"] == {"default": 3}
    daemon.raw("POST", "/api/v1/clips", daemon.raw("GET", "/api/v1/worlds/1/clip?from=640").content)
    daemon.post("/worlds/1/prune", {"before": 650})
    for id in (1, 2):
        assert daemon.get(f"/worlds/{id}/definitions", tick=650)["ops"] == before
        assert daemon.get(f"/worlds/{id}/definitions", 410, tick=5)["code"] == "pruned"


def under(folder, clip, today, status=0):
    return muster_json("fork", clip, "--scenario", save(folder, "today.json", today), status=status)


@pytest.mark.parametrize("name", ["squad", "idle-combat", "ambush"])
def test_a_clip_under_its_own_scenario_is_itself(tmp_path, name):
    played = fixture(name) | {"ticks": 200, "expect": []}
    clip = clip_of(tmp_path, played, "--from", 50)
    made = under(tmp_path, clip, played)
    assert made["scenario"] == {"taken": [], "not_taken": []}
    assert made["hash"] == muster_json("replay", clip)["hash"]


def changed(**fields):
    return scenario([*UNITS, "x"], session(UNITS, ["x"], interval=0.1), ticks=20,
                    capacity={"default": 3}) | fields


def directed(*plans):
    return changed(sessions=[], directors=[{"name": "d", "context": "a", "states": [
        {"name": str(i), "sessions": [session(UNITS, ["x"], inline_plan=each)],
         "transitions": [{"to": str(1 - i), "when": {"after": 0.7}}]}
        for i, each in enumerate(plans)]}])


def scripted(tick, *ops):
    return changed(script=[{"tick": tick, "ops": ops}] if ops else [])


LIMIT_2 = op("define", capacity={"default": 2})


def late_start(its_plan):
    return scripted(12, op("start_session", **session(UNITS, ["x"], inline_plan=its_plan))) | {
        "sessions": []}


@pytest.mark.parametrize("recorded, today, held", [
    (changed(), changed(capacity={"default": 2}), 2),
    (changed(), changed(capacity=None), 1),
    (changed(), changed(commands={"hit": command("actor", requires={"unit": {"all": ["X"]}})}), 0),
    (changed(), changed(sessions=[session(UNITS, ["x"], inline_plan=NOBODY)]), 0),
    (changed(), changed(sessions=[session(["a"], ["x"], interval=0.1)]), 1),
    (changed(), changed(plans={"new": NOBODY}, sessions=[session(UNITS, ["x"], plan="new")]), 0),
    (directed(ANYBODY, ANYBODY), directed(NOBODY, NOBODY), 0),
    (changed(), scripted(2, LIMIT_2), 2), (changed(), scripted(12, LIMIT_2), 2),
    (scripted(2, LIMIT_2), changed(), 3), (scripted(12, LIMIT_2), changed(), 3),
    (scripted(12, LIMIT_2), scripted(12, LIMIT_2) | {"capacity": None}, 2),
    (late_start(ANYBODY), late_start(NOBODY), 0)])
def test_a_clip_under_todays_scenario_ends_as_that_would(tmp_path, recorded, today, held):
    expect = [{"name": "held", "count": "commits", "min": held, "max": held,
               "where": {"tick": 20, "outcome": "kept"}}]
    today = today | {"expect": expect}
    muster("run", save(tmp_path, "direct.json", today), "--db", tmp_path / "direct.db")
    made = under(tmp_path, clip_of(tmp_path, recorded, "--from", 5), today)
    assert made["expectations"][0]["passed"] and made["scenario"]["taken"]


def test_todays_scenario_undoes_a_fix_that_was_only_patched_in(tmp_path, db):
    played = json.loads((CASES / "starved.json").read_text())
    muster("run", CASES / "starved.json", "--db", db)
    muster("fork", "--db", db, "--world", 1, "--patch", CASES / "starved-patch.json")
    muster("clip", "--db", db, "--world", 2, "--from", 100, "-o", tmp_path / "fixed.clip")
    guard = json.loads((CASES / "starved-guard.json").read_text())
    made = under(tmp_path, tmp_path / "fixed.clip", played | {"expect": guard}, status=1)
    assert made["scenario"]["taken"] == ["the capacity"]


def test_what_a_fork_cannot_take_from_a_scenario_is_named_or_refused(tmp_path):
    clip = clip_of(tmp_path, directed(ANYBODY, ANYBODY))
    today = directed(ANYBODY, ANYBODY) | {"sessions": [session(["a"], name="new")],
                                          "actors": [actor(each, 1) for each in [*UNITS, "x"]]}
    assert under(tmp_path, clip, today)["scenario"]["not_taken"] == [
        "the actors", "the sessions"]
    path = save(tmp_path, "today.json", directed(ANYBODY, NOBODY))
    said = muster("fork", clip, "--scenario", path, status=2).stderr
    assert str(path) in said and "in several ways" in said


@pytest.mark.parametrize("today, left", [
    (changed(sessions=[session(UNITS, ["x"], interval=0.1, context="b")]), "the sessions"),
    (scripted(7, op("stop_session", session="s")), "the script"),
    (directed(ANYBODY, ANYBODY) | {"sessions": changed()["sessions"]}, "the directors"),
    (changed(seed=5), "the seed"),
    (changed(archetypes={"new": {}}), "the archetypes of actors that are already there")])
def test_every_difference_that_is_not_taken_is_named(tmp_path, today, left):
    clip = clip_of(tmp_path, changed(), "--from", 5)
    assert under(tmp_path, clip, today)["scenario"]["not_taken"] == [left]


def test_todays_scenario_is_played_under_todays_rules(tmp_path, db):
    clip = FIXTURES / "compat" / "rules-1-differences.clip"
    muster("import", clip, "--db", db)
    with Daemon(db) as daemon:
        same = daemon.get("/worlds/1/scenario")
    made = muster_json("fork", "--db", db, "--world", 1, "--scenario",
                       save(tmp_path, "today.json", same))
    assert (made["rules_version"], made["scenario"]["taken"]) == (2, [])
    with Daemon(db) as daemon:
        assert holders(daemon, 2) == ["b", "c"]  # the game's limit of 2 holds, and `a` is dead
        assert daemon.get("/worlds/2/definitions")["ops"] == \
            daemon.get("/worlds/1/definitions")["ops"]
        assert daemon.post("/worlds/2/replay")["verdict"] == "identical"


def test_an_edit_on_tick_0_reaches_the_scenarios_actors_and_script(daemon):
    picky = command("actor", requires={"target": {"all": ["Foe"]}})
    World(daemon, scenario([{"id": "a", "archetype": "w"}, "b", "x"], session(["a"], ["x"]),
                           archetypes={"w": {"intents": {"Act": "rest"}}},
                           commands={"pick": picky},
                           script=[{"tick": 0, "ops": [order("pick", "x", unit="b")]}]))
    made = fork(daemon, 1, op("define", archetypes={"w": {"intents": {"Act": "hit"}}},
                              commands={"pick": command("actor")}))["id"]
    assert [(row["unit"], row["command"]) for row in daemon.rows("executions", world_id=made)] == [
        ("b", "pick"), ("a", "hit")]
    assert daemon.post(f"/worlds/{made}/replay")["verdict"] == "identical"


def test_an_edit_holds_for_the_ops_that_follow_a_repeat_and_past_a_rejected_change(daemon):
    picky = {"pick": command("actor", requires={"target": {"all": ["Foe"]}})}
    world = World(daemon, scenario([*UNITS, "x"], session(["a"], ["x"], interval=0.1),
                                   commands=picky))
    world.wait(2)
    world.tick(op("define", commands=picky), order("pick", "x", unit="b"),
               op("update_session", session="s", plan="nope"))
    world.tick(op("stop_session", session="s"),
               op("start_session", **session(["a"], ["x"], interval=0.1)))
    made = fork(daemon, 1, op("define", commands={"pick": command("actor")}),
                op("update_session", session="s", inline_plan=NOBODY), tick=1)
    assert (made["replaced"], holders(daemon, made["id"])) == ([], [])
    assert len(daemon.rows("executions", world_id=made["id"], command="pick")) == 1


def test_an_edit_that_would_do_nothing_is_refused(daemon):
    crowd(daemon, capacity={"default": 3}).wait(2)
    problem = fork(daemon, 1, op("move", positions={"nobody": [1, 1]}), status=400)
    assert (problem["pointer"], problem["detail"]) == ("/ops/0", "on tick 0 this op skips nobody")
    form = open_form(daemon, 1, 1)
    [define] = json.loads(form["ops"])
    del define["capacity"]
    assert submit(daemon, 1, form | {"ops": json.dumps([define])})["error"]["code"] == "no_edit"


def test_a_comparison_covers_claims_and_intents(db):
    muster("run", "-", "--db", db, "--ticks", 100,
           input=json.dumps(fixture("ambush") | {"expect": []}))
    with Daemon(db) as daemon:
        squad = {"id": "a", "team": "blue", "squad": "s", "position": [0, 0]}
        bench = {"id": "bench", "type": "Seat", "position": [1, 0]}
        for _ in range(2):
            world = daemon.create(scenario([squad, {"id": "x", "team": "red", "position": [99, 0]}],
                                           smart_objects=[bench]))
            daemon.post(f"/worlds/{world}/ticks", [{}] * 60)
        claimed = fork(daemon, 2, op("claim", unit="a", object="bench", slot=0), tick=3)
        assert claimed["first_difference"]["b"]["type"] == "claim_started"
        assert daemon.get("/compare", a=2, b=claimed["id"])["b"]["claims"] == 1
        alarmed = fork(daemon, 2, op("move", positions={"x": [20, 0]}), tick=3)
        assert alarmed["first_difference"]["b"]["type"] == "intent_changed"
        figures = daemon.get("/compare", a=1, b=1)["a"]
        assert (figures["claims"], figures["intent_changes"]) == tuple(
            len(daemon.rows("events", world_id=1, type=type))
            for type in ("claim_started", "intent_changed"))


def test_worlds_that_parted_before_they_share_a_tick_differ(daemon):
    crowd(daemon).wait(20)
    early = fork(daemon, 1, op("define", capacity={"default": 2}), tick=2)["id"]
    late = fork(daemon, 1, tick=15)["id"]
    found = daemon.get("/compare", a=early, b=late)["first_difference"]
    assert (found["tick"], found["a"]["type"], found["a"]["unit"]) == (15, "assignment_held", "b")


def test_a_comparison_knows_that_a_game_drove_its_worlds(daemon):
    world = crowd(daemon)
    world.wait(3)
    world.tick(op("move", positions={"x": [1, 1]}))
    made = fork(daemon, 1, op("define", capacity={"default": 2}), tick=2)
    for a, b in ((1, made["id"]), (made["id"], 1)):
        compared = daemon.get("/compare", a=a, b=b)
        assert (compared["game_driven"], compared["note"]) == (True, made["note"])
    assert made["note"] in muster("compare", "--db", daemon.db, 1, made["id"]).stdout


def test_a_comparison_can_be_canceled(db):
    muster("run", FIXTURES / "soak.json", "--db", db, "--ticks", 1500)
    with Daemon(db) as daemon:
        def start():
            reply = daemon.raw("GET", "/api/v1/compare?a=1&b=1", None, {"Prefer": "respond-async"})
            return f"/jobs/{json.loads(reply.content)['id']}"

        def outcome(job):
            return wait_until(lambda: (found := daemon.get(job))["status"] != "running" and found)

        def cancel_one():
            daemon.call("DELETE", job := start())
            return outcome(job)["status"] == "canceled"

        wait_until(cancel_one)
        assert outcome(start())["result"] == daemon.get("/compare", a=1, b=1)
