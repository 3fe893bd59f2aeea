"""The bundled scenarios, played to their end."""
import pytest

from arena import World
from harness import fixture

ENEMIES = ["ogre", "orc", "wolf", "imp"]
POSTS = {"dag": [-10, -6, 0], "eli": [-10, 6, 0]}


def played(host, name):
    scenario = fixture(name)
    world = World(host, scenario)
    world.wait(scenario["ticks"])
    return world


@pytest.fixture(scope="module")
def squad(host):
    return played(host, "squad")


def test_the_minimal_loop_assigns_at_once_and_kills_its_target(host):
    """8.5 at 0.4 a tick ends on tick 22, the first of the 30 that three strokes take."""
    world = played(host, "minimal")
    assert world.state("sessions", "last_update", "replan_count", "assignment_count", tick=0) == [
        ("completed", 1, 1)]
    assert world.rows("assignments", "command", "target", "score", "end_tick", "end_reason") == [
        ("melee", "orc", 0.5, 51, "succeeded")]
    assert world.state("actors", "tags", "attributes")[1] == (["State.Dead"], {"health": 0})
    assert world.state("sessions", "status", "replan_count", "assignment_count") == [
        ("running", 21, 0)]
    assert world.rows("events", "tick", type="assignments_available") == [0]


def test_three_fighters_take_enemies_first_and_the_guards_take_the_posts(squad):
    """All three are nearest to the wolf, which takes two. `ada` scores lowest, so gets the orc."""
    assert squad.rows("commits", "batch", "unit", "command", "target", "location",
                      session="alpha", to=0) == [
        ("AttackPriority", "ada", "melee", "orc", None),
        ("AttackPriority", "bo", "melee", "wolf", None),
        ("AttackPriority", "cy", "shoot", "wolf", None),
        ("HoldDefensePoints", "dag", "hold", None, POSTS["dag"]),
        ("HoldDefensePoints", "eli", "hold", None, POSTS["eli"])]


def test_the_healer_only_ever_takes_a_wounded_friend(squad):
    rows = squad.rows("assignments", "batch", "command", "target", "start_tick", unit="medic")
    assert rows
    for batch, command, target, tick in rows:
        patient = squad.actor(target, tick=tick)
        assert (batch, command, patient["team"]) == ("HealAllies", "heal", "blue")
        assert 0 < patient["attributes"]["health"] <= 99


def test_the_guards_reach_their_posts_and_never_leave(squad):
    assert squad.rows("assignments", "unit", "end_tick", batch="HoldDefensePoints") == [
        ("dag", None), ("eli", None)]
    assert {guard: squad.actor(guard)["position"] for guard in POSTS} == POSTS


def test_every_enemy_ends_dead_and_the_fighters_stand_down(squad):
    fallen = [id for id, tags in squad.state("actors", "id", "tags") if "State.Dead" in tags]
    assert fallen == ENEMIES
    assert [squad.orders(fighter) for fighter in ["ada", "bo", "cy"]] == [[None]] * 3
