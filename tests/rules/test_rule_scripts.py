"""X3: repeating script entries, waves, and clearing the dead."""
from math import dist

import pytest

from arena import actor, op, order, session, tag

DEAD = ["State.Dead"]


def entry(text="x", **fields):
    return {"ops": [op("bookmark", text=text)], **fields}


def wave(count=1, actor=None, prefix="orc", **fields):
    return op("spawn_wave", prefix=prefix, count=count, actor=actor or {}, **fields)


@pytest.mark.parametrize("fields, ticks", [
    ({"tick": 2}, [2]),
    ({"tick": 0, "every": 4}, [0, 4, 8, 12]),
    ({"tick": 10, "every": 1}, [10, 11, 12]),
    ({"tick": 5, "every": 2, "times": 3}, [5, 7, 9]),
    ({"tick": 5, "every": 2, "times": 1}, [5]),
    ({"tick": 1, "every": 3, "until": 7}, [1, 4, 7]),
    ({"tick": 1, "every": 3, "until": 6}, [1, 4]),
    ({"tick": 1, "every": 3, "until": 1}, [1]),
    ({"tick": 1, "every": 3, "until": 11, "times": 2}, [1, 4]),
    ({"tick": 1, "every": 3, "until": 4, "times": 9}, [1, 4]),
])
def test_an_entry_repeats_until_its_first_limit(play, fields, ticks):
    world = play([], script=[entry(**fields)])
    world.wait(12)
    assert world.rows("events", "tick", type="bookmark") == ticks


def test_one_ticks_entries_apply_as_written_and_before_posted_ops(play):
    world = play([], script=[entry("a", tick=2), entry("b", tick=1, every=1), entry("c", tick=1),
                             entry("d", tick=2), entry("e", tick=0, every=2), entry("f", tick=2)])
    world.tick()
    world.do("bookmark", text="g")
    assert "".join(world.rows("events", "text", type="bookmark")) == "e" "bc" "abdefg"


@pytest.mark.parametrize("fields, pointer", [
    ({"times": 2}, "every"), ({"until": 9}, "every"), ({"every": 0}, "every"),
    ({"every": 1, "times": 0}, "times"), ({"every": 1, "until": 4}, "until"),
    ({"ops": [op("spawn_wave", actor={})]}, "ops/0/prefix"),
    ({"ops": [op("spawn_wave", prefix="orc")]}, "ops/0/actor"),
    ({"ops": [wave(prefix="o" * 108)]}, "ops/0/prefix"),
    ({"ops": [wave(actor={"id": "a"})]}, "ops/0/actor/id"),
    ({"ops": [wave(-1)]}, "ops/0/count"), ({"ops": [wave(100001)]}, "ops/0/count"),
    ({"ops": [wave(scatter=-1)]}, "ops/0/scatter"), ({"ops": [wave(up_to=-1)]}, "ops/0/up_to"),
    ({"ops": [op("clear_dead", match={"al": []})]}, "ops/0/match/al"),
])
def test_an_entry_of_the_wrong_shape_is_refused(refusal, fields, pointer):
    assert refusal([], script=[entry(tick=5) | fields]) == f"/script/0/{pointer}"


def test_a_wave_is_copies_of_one_actor_numbered_in_spawn_order(play):
    world = play(["a"], archetypes={"orc": {"team": "red", "tags": ["Big"], "position": [1, 2]}})
    assert world.tick(wave(2, {"archetype": "orc", "tags": ["Small"]}),
                      op("spawn_wave", prefix="imp", actor={})) == ["ok", "ok"]
    assert world.state("actors", "id", "team", "tags", "position")[1:] == [
        ("orc-2", "red", ["Small"], [1, 2, 0]), ("orc-3", "red", ["Small"], [1, 2, 0]),
        ("imp-4", None, [], [0, 0, 0])]


def test_a_wave_steps_over_ids_in_use(play):
    world = play(["orc-2"])
    world.tick(wave(2))
    assert world.state("actors", "id") == ["orc-2", "orc-3", "orc-4"]


def test_a_wave_that_is_empty_or_does_not_fit_spawns_nobody(play):
    world = play(["a"])
    assert world.tick(wave(0), wave(1, {"archetype": "elf"}), wave(100000)) == [
        "no_change", "unknown_archetype", "too_many_actors"]
    assert world.state("actors", "id") == ["a"]


@pytest.mark.parametrize("count, up_to, spawned", [(9, 4, 3), (2, 4, 2), (9, 1, 0), (9, 0, 0)])
def test_up_to_counts_the_living_of_the_same_team_squad_and_role(play, count, up_to, spawned):
    orc = {"team": "red", "squad": "band", "role": "Melee"}
    others = [{}, {"tags": DEAD}, {"team": "blue"}, {"squad": None}, {"role": "Melee.Heavy"}]
    world = play([actor(str(i), **orc | each) for i, each in enumerate(others)],
                 archetypes={"orc": orc})
    assert world.tick(wave(count, {"archetype": "orc"}, up_to=up_to)) == [
        "ok" if spawned else "no_change"]
    assert len(world.state("actors")) == 5 + spawned


def test_scatter_fills_a_level_disc_evenly_by_the_seed(play):
    """Half the radius holds a quarter of the area: 100 of 400, give or take 9."""
    def landed(seed):
        ops = [wave(400, {"position": [100, -50, 3]}, scatter=10)]
        return play([], seed=seed, script=[{"tick": 0, "ops": ops}]).state("actors", "position")

    places = landed(1)
    distances = [dist(each, [100, -50, 3]) for each in places]
    assert {z for _, _, z in places} == {3}
    assert 9.5 < max(distances) <= 10
    assert 65 < sum(each < 5 for each in distances) < 135
    assert 65 < sum(x > 100 and y > -50 for x, y, _ in places) < 135
    assert places == landed(1) != landed(2)


def test_clear_dead_despawns_the_dead_that_match(play):
    world = play(["a", actor("b", tags=DEAD), actor("c", tags=["state.dead.burnt"]),
                  actor("d", tags=[*DEAD, "Hero"]), actor("e", tags=["State.Deadly"])])
    assert world.do("clear_dead", match={"none": ["Hero"]}) == "ok"
    assert world.state("actors", "id") == ["a", "d", "e"]
    assert world.tick(op("clear_dead"), op("clear_dead")) == ["ok", "no_change"]
    assert world.state("actors", "id") == ["a", "e"]


def test_clear_dead_ends_what_a_despawn_would_in_spawn_order(play):
    """A4"""
    world = play("abxy", session(["y"], [], context="y"))
    world.tick(order("hit", "y"), order("slay", "x", unit="b"))
    world.tick(tag("y", *DEAD), tag("x", "Dead", *DEAD), op("clear_dead"))
    assert world.endings() == [("b", "succeeded", None), ("a", "canceled", "target_lost")]
    assert world.rows("sessions", "status", "reason") == [("failed", "context_lost")]


def test_a_repeating_entry_keeps_a_side_at_strength(play):
    world = play([], script=[
        {"tick": 0, "every": 3, "ops": [op("clear_dead"), wave(5, {"team": "red"}, up_to=2)]}])
    world.tick(tag("orc-1", *DEAD))
    world.wait(5)
    assert [world.state("actors", "id", tick=tick) for tick in (2, 3, 6)] == [
        ["orc-1", "orc-2"], ["orc-2", "orc-3"], ["orc-2", "orc-3"]]
