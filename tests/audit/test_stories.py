"""Bugs modelled on public reports, each beside a healthy twin; and a slice of the exam."""
import json
import sys
from pathlib import Path

import pytest

from arena import World, actor, command, op, order, scenario, session
from harness import ROOT, muster, muster_json

sys.path.append(str(ROOT / "tests" / "exam"))
import exam  # noqa: E402

STORIES = Path(__file__).parent / "stories"
CULPRITS = json.loads((STORIES / "culprits.json").read_text())
RAISED = {
    "blocked-shot": ("stuck_command", "no_effect"), "corpse-attack": ("dead_target", None),
    "cover-pingpong": ("stuck_command", "torn"), "cover-stack": ("stacked_units", None),
    "director-thrash": ("stuck_command", "torn"), "endless-chase": ("stuck_command", "chasing"),
    "four-healers": ("crowding", None), "overkill": ("overkill", None),
    "queue-behind-follow": ("waiting_order", "behind_endless"),
    "starved-job": ("ignored_target", "overtaken"), "tremble": ("stuck_command", "standing"),
    "wandering-holder": ("stuck_command", "no_effect")}


def grave_findings(db, path):
    muster("run", path, "--db", db)
    return [row for row in muster_json("findings", "--db", db)["items"] if row["severity"] != "low"]


@pytest.mark.parametrize("story", RAISED)
def test_a_bug_is_blamed_on_its_culprit(db, story):
    rows = grave_findings(db, STORIES / f"bug-{story}.json")
    assert {(row["kind"], row["reason"]) for row in rows} == {RAISED[story]}
    assert {rows[0][key] for key in ("unit", "target", "batch")} & {*CULPRITS[f"bug-{story}"]}


@pytest.mark.parametrize("path", sorted(STORIES.glob("healthy-*")), ids=lambda path: path.stem)
def test_a_healthy_twin_raises_nothing_grave(db, path):
    assert grave_findings(db, path) == []


def test_each_story_of_the_exam_is_judged_rightly(daemon):
    verdicts = [exam.sit(daemon, seed) for seed in range(len(exam.STORIES))]
    assert [each for each in verdicts if each[2] not in ("caught", "quiet")] == []


def stalls(daemon, change, **progress):
    """A minute of `work` on a site within reach, with `change(second)` as each second's ops."""
    world = World(daemon, scenario(
        [actor("a"), actor("site", 1, attributes={"heat": 0, "done": 0})],
        commands={"work": command("actor", progress=progress)}, settings={"tick_seconds": 1}))
    world.tick(order("work", "site"))
    daemon.post(f"/worlds/{world.id}/ticks", [{"ops": change(second)} for second in range(60)])
    return world.rows("findings", "reason", "severity")


def setting(who, **values):
    return [op("update", id=who, attributes=values)]


@pytest.mark.parametrize("progress, change, raised", [
    ({}, lambda second: setting("site", heat=second % 5), True),
    ({"target": "heat"}, lambda second: setting("site", heat=second % 5), False),
    ({}, lambda second: setting("site", heat=second ** 2), False),
    ({"target": "done"}, lambda second: setting("site", heat=second ** 2), True),
    ({"unit": "ammo"}, lambda second: setting("a", ammo=-second), False),
    ({}, lambda second: setting("a", ammo=-second), True),
    ({"holds": True}, lambda second: [], False),
    ({"seconds": 61}, lambda second: [], False),
    ({"seconds": 60}, lambda second: [], True)])
def test_a_command_may_say_what_progress_is(daemon, progress, change, raised):
    assert stalls(daemon, change, **progress) == [("no_effect", "medium")] * raised


def test_saying_what_progress_is_changes_no_hash(daemon):
    worlds = [World(daemon, scenario(["a"], commands={"stand": command("none", "hold", **more)},
                                     **audit))
              for more, audit in (({}, {}), ({"progress": {"holds": False}},
                                             {"audit": {"mute": [{"kind": "idle_unit"}]}}))]
    assert len({daemon.tick(world.id, order("stand"))["hash"] for world in worlds}) == 1


def test_a_stall_is_blamed_on_what_had_most_of_it_and_outlasts_a_short_loop(daemon):
    world = World(daemon, scenario([actor("a"), actor("x", 50)]))
    world.tick(order("hit", "x"))
    world.wait(600)
    for _ in range(6):
        world.tick(order("go", location=[0, 90]))
        world.complete("failed")
    assert world.rows("findings", "kind", "command", "severity") == [
        ("stuck_command", "hit", "medium"), ("restart_loop", "go", "low")]


def test_a_harvester_may_make_its_trips_under_one_command(daemon):
    world = World(daemon, scenario([actor("a"), actor("mine", 1)], settings={"tick_seconds": 1}))
    world.tick(order("hit", "mine"))
    trip = [setting("a", ore=ore) for ore in range(1, 11)] + [
        [op("move", positions={"a": [-2 * step, 0]})] + setting("a", ore=0) * (step == 40)
        for step in (*range(1, 41), *range(39, -1, -1))]
    daemon.post(f"/worlds/{world.id}/ticks", [{"ops": ops} for ops in trip * 4])
    assert world.rows("findings", "summary") == []


@pytest.mark.parametrize("execution, attributes, place", [
    ({"type": "heal"}, {"health": 100, "max_health": 100}, 2),
    ({"type": "attack", "stay": True}, {"health": 100}, 30)], ids=["whole", "out of range"])
def test_keeping_to_a_useless_target_while_another_waits_is_stuck(daemon, execution, attributes,
                                                                  place):
    targets = [{"type": "targets", "items": [{"actor": "x", "score": 5}, {"actor": "y"}]}]
    world = World(daemon, scenario(
        [actor("a"), actor("x", place, attributes=attributes),
         actor("y", 3, attributes={"health": 10, "max_health": 100})],
        session(["a"], interval=0.5) | {"target_sources": targets},
        commands={"hit": command("actor", execution, required_range=10)}))
    world.wait(400)
    assert world.rows("findings", "kind", "target", "severity") == [
        ("stuck_command", "x", "medium")]


def test_a_building_that_waits_while_soldiers_are_fought_is_low(db):
    played = json.loads((STORIES / "bug-starved-job.json").read_text())
    played["commands"]["stand"] = {"target": "none", "execution": {"type": "hold"}}
    played["script"][0]["ops"][1]["actor"] |= {"squad": "foes", "intents": {"Stand": "stand"}}
    played["sessions"].insert(0, {
        "name": "foes", "context": "oldjob", "unit_sources": [{"type": "squad", "squad": "foes"}],
        "inline_plan": {"batches": [{"name": "stand", "intent": "Stand"}]}})
    muster("run", "-", "--db", db, "--ticks", 1500, input=json.dumps(played))
    rows = muster_json("findings", "--db", db, "--target", "oldjob")["items"]
    assert [(row["reason"], row["severity"]) for row in rows] == [("overtaken", "low")]
