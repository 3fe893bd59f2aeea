"""A finding and why give the same cause."""
import random
from collections import Counter

from arena import World, actor, batch, op, order, pick, session, tag, typed
from harness import FIXTURES, muster, muster_json
from questions import random_scenario, shuffle, why

BRIEF = {"idle_unit.seconds": 2, "capacity_starved.seconds": 2}
CODES = {"not_selected": "outscored", "own_session": "no_capacity", "other_sessions": "no_capacity"}


def neglect(world):
    return [row for kind in ("idle_unit", "capacity_starved")
            for row in world.rows("findings", kind=kind, **BRIEF)]


def test_a_full_target_is_not_blamed_on_a_quota(db):
    muster("run", FIXTURES / "why" / "wrong-cause.json", "--db", db)
    assert pick(muster_json("findings", "--db", db)["items"], "kind", "unit", "target") == [
        ("capacity_starved", "d", "orc")]
    assert muster_json("why", "--db", db, "--world", 1, "--unit", "d")["summary"] == (
        "orc is full: held by c of session army.")


def test_a_unit_in_two_sessions_has_the_cause_of_the_one_that_it_got_furthest_in(play):
    tanks = batch(unit_filters=[typed("role", any=["Tank"])])
    world = play([actor("a", role="Tank"), actor("b"), actor("orc", 5)],
                 session(["a", "b"], ["orc"], tanks, name="tanks"), session(["b"], ["orc"]))
    world.wait(30)
    assert pick(neglect(world), "kind", "session") == [("capacity_starved", "s")]


def test_an_episode_has_the_cause_that_lasted_longest(play):
    world = play([actor("a", act="slay", tags=["Stunned"]), actor("orc", 5)],
                 session(["a"], ["orc"], batch(min_score=5), interval=0.1))
    world.wait(4)
    world.do("update", id="a", remove_tags=["Stunned"])
    world.wait(40)
    assert pick(neglect(world), "reason", "start_tick", "worst_tick", "end_tick") == [
        ("below_min_score", 0, 5, 45)]


def test_an_episode_has_the_target_that_was_full_for_most_of_it(play):
    world = play([actor("a"), actor("b"), actor("c", -1), actor("orc", 5), actor("imp", 9)],
                 session(["a", "b", "c"], ["orc", "imp"], interval=0.1))
    for ticks, x in (4, 20), (9, 5), (14, 20), (11, 5):
        world.wait(ticks)
        world.tick(op("move", positions={"orc": [x, 0]}))
    [row] = neglect(world)
    assert (row["target"], row["start_tick"], row["worst_tick"], row["summary"]) == (
        "imp", 0, 30, "c stood idle for 4.2 s, for 2.2 s of it because its own session held all "
        "the room on imp")
    check_agreement(row, why(world, "c", tick=row["worst_tick"]))


def test_an_episode_ends_when_its_cause_lapses(play):
    world = play([actor("a", 1), actor("b"), actor("orc", 5)], session(["a", "b"], ["orc"]))
    world.wait(29)
    world.complete("succeeded")
    world.wait(100)
    assert pick(neglect(world), "unit", "start_tick", "end_tick") == [("b", 0, 30)]


def test_room_that_two_sessions_share_is_blamed_on_both(play):
    world = play([actor("a"), actor("b", 1), actor("c"), actor("orc", 5)],
                 session(["a"], ["orc"], name="first"), session(["b", "c"], ["orc"]),
                 capacity={"default": 2})
    world.wait(30)
    assert pick(neglect(world), "summary") == [
        "c stood idle for 3.0 s because its own session and others held all the room on orc"]


def test_a_crowd_has_the_size_that_it_had_for_most_of_the_time(play):
    units = list("abcdefg")
    world = play([*units, actor("orc", 5), actor("imp", 50)],
                 session(units, ["orc", "imp"], interval=0.1), capacity={"default": "unlimited"})
    world.wait(9)
    world.do("despawn", id="g")
    world.wait(60)
    assert world.rows("findings", "worst_tick", "summary", kind="crowding") == [
        (10, "orc was crowded for 7.0 s while a target had none, by 6 units for 6.0 s of it")]


def mishap(dice, scenario):
    unit = dice.choice(scenario["actors"][2:])
    id, name = unit["id"], dice.choice(list(scenario["commands"]))
    return dice.choice([
        [shuffle(dice, scenario)], [tag(id, "Stunned")], [op("update", id=id, tags=[])],
        [tag(id, "State.Dead")], [order(name, "orc", unit=id)], [op("clear_commands", unit=id)],
        [op("despawn", id=id), op("spawn", **unit)]])


def check_agreement(row, answer):
    """A unit on a fallback may have been denied its target in several batches or sessions."""
    fallback = "fallback" in row["summary"]
    if fallback and not answer["target"]:
        assert (answer["code"], answer["denied"]["target"]) == ("assigned", row["target"]), row
        return
    assert answer["code"] == CODES.get(row["reason"], row["reason"]), (row, answer)
    assert fallback or (row["session"] == answer["session"]
                        and row["batch"] in (None, answer["batch"])), (row, answer)
    assert row["target"] in (None, answer.get("pair", {}).get("target")), (row, answer)


def test_random_worlds_agree(daemon):
    seen = Counter()
    for seed in range(60):
        dice = random.Random(seed)
        scenario = random_scenario(dice, shared_units=seed % 2)
        scenario["sessions"][1]["inline_plan"]["interval"] = dice.choice([0.5, 3])
        world = World(daemon, scenario)
        daemon.post(f"/worlds/{world.id}/ticks", [
            {"ops": mishap(dice, scenario) if dice.random() < 0.15 else []} for _ in range(80)])
        for row in neglect(world):
            seen[row["reason"]] += 1
            for target in {None, row["target"]}:
                answer = why(world, row["unit"], target, tick=row["worst_tick"])
                check_agreement(row, answer)
    assert seen.keys() >= {"unit_filtered", "no_command", "cannot_obey", "below_min_score",
                           *CODES}, seen
