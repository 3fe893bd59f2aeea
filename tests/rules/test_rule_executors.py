"""X1: the executors that walk, fight and heal. `a` covers 1 a tick, and a tick is 0.1 s."""
import pytest

from arena import actor, command, enqueue, op, order, session, typed

COMMANDS = {
    "walk": command("location", "move"),
    "approach": command("actor", "move", required_range=2),
    "guard": command("location", "hold"),
    "stand": command("none", "hold"),
    "tail": command("actor", "follow", required_range=2),
    "escort": command("none", "follow"),
    "strike": command("actor", typed("attack", damage=12, period=0.3), required_range=2),
    "mend": command("actor", typed("heal", amount=12, period=0.3), required_range=2),
}
JOURNEYS = [order("walk", location=[9, 0]), order("guard", location=[9, 0]),
            *(order(name, "x") for name in ["approach", "tail", "strike", "mend"])]


def runner(id="a", x=0, speed=10, **fields):
    return actor(id, x, attributes={"speed": speed}, **fields)


def body(x, health=30, **fields):
    return actor("x", x, attributes={"health": health, "max_health": 60}, **fields)


def near(length):
    """A unit that closes to a range may step a thousandth inside it, against rounding."""
    return pytest.approx(length + 0.0005, abs=0.00051)


@pytest.fixture
def field(play):
    return lambda *parts, **fields: play(*parts, commands=COMMANDS, **fields)


def history(world, id):
    """The actor as it stood after each tick from 1."""
    return [world.actor(id, tick=tick) for tick in range(1, world.now + 1)]


def health(world):
    return [each["attributes"]["health"] for each in history(world, "x")]


def ended(world):
    return world.rows("executions", "end_tick", "result", "reason")


def test_move_walks_straight_at_its_speed_and_succeeds_on_arrival(field):
    world = field([runner()])
    world.tick(order("walk", location=[1.5, 0, -2]))
    world.wait(3)
    assert [each["position"] for each in history(world, "a")] == [
        [0.6, 0, -0.8], [1.2, 0, -1.6], [1.5, 0, -2], [1.5, 0, -2]]
    assert ended(world) == [(3, "succeeded", None)]


def test_a_stride_follows_the_time_step_and_the_current_speed(field):
    world = field([runner()])
    world.tick(order("walk", location=[99, 0]), dt=0.25)
    world.tick(dt=0)
    world.tick(op("update", id="a", attributes={"speed": 1}), dt=2)
    assert [each["position"][0] for each in history(world, "a")] == [2.5, 2.5, 4.5]


def test_move_stops_at_its_required_range(field):
    world = field([runner(), body(4.5)])
    world.tick(order("approach", "x"))
    world.wait(3)
    assert world.actor("a")["position"] == [near(2.5), 0, 0]
    assert ended(world) == [(3, "succeeded", None)]


def test_move_prefers_the_location_to_the_actor(field):
    world = field([runner(), body(10)])
    world.tick(order("approach", "x", location=[0, 10]))
    assert world.actor("a")["position"] == [0, 1, 0]


def test_queued_waypoints_are_walked_one_stride_a_tick(field):
    world = field([runner()])
    world.tick(order("walk", location=[1, 0]), enqueue("walk", location=[1, 2]))
    world.wait(2)
    assert [each["position"] for each in history(world, "a")] == [[1, 0, 0], [1, 1, 0], [1, 2, 0]]
    assert ended(world) == [(1, "succeeded", None), (3, "succeeded", None)]


def test_units_sharing_a_definition_progress_apart_and_beside_external_ones(field):
    world = field([runner(), runner("b"), runner("c"), body(1)])
    world.tick(order("strike", "x"), order("go", unit="c", location=[9, 0]))
    world.tick(order("strike", "x", unit="b"))
    world.wait(2)
    assert health(world) == [30, 30, 18, 6]
    assert (world.orders("c"), world.actor("c")["position"]) == (["go"], [0, 0, 0])


def test_hold_stays_at_its_post_and_returns_when_pushed(field):
    world = field([runner()])
    world.tick(order("guard", location=[2, 0]))
    world.wait(2)
    world.do("move", positions={"a": [5, 0]})
    assert [each["position"][0] for each in history(world, "a")] == [1, 2, 2, 4]
    assert world.orders() == ["guard"]


def test_hold_without_a_place_stands_still(field):
    world = field([runner(x=3)])
    world.tick(order("stand"))
    assert (world.orders(), world.actor("a")["position"]) == (["stand"], [3, 0, 0])


def test_follow_keeps_within_range_of_a_moving_target(field):
    world = field([runner(), body(2)])
    world.tick(order("tail", "x"))
    world.do("move", positions={"x": [3.5, 0]})
    world.wait(2)
    assert [each["position"][0] for each in history(world, "a")] == [0, 1, near(1.5), near(1.5)]
    assert world.orders() == ["tail"]


def test_follow_without_a_target_takes_the_context_and_else_the_squads_first(field):
    world = field([actor("first", -9, squad="band"), actor("chief", 9),
                   runner(act="escort", squad="band"), runner("b", squad="band")],
                  session(["a"], context="chief"))
    world.tick(order("escort", unit="b"))
    assert world.state("actors", "position")[2:] == [[1, 0, 0], [-1, 0, 0]]


def test_follow_cannot_start_with_nobody_to_follow(field):
    world = field([runner()])
    assert world.tick(order("escort")) == ["started"]
    assert world.endings() == [("a", "failed", "start_failed")]


def test_follow_fails_when_it_loses_its_leader(field):
    world = field([actor("first", 9, squad="band"), runner(squad="band")])
    world.tick(order("escort"))
    world.do("update", id="a", squad=None)
    assert ended(world) == [(2, "failed", "no_leader")]


def test_attack_closes_then_strikes_each_period_until_the_target_falls(field):
    """It is in range from tick 2, which counts toward the first stroke."""
    world = field([runner(), body(4)])
    world.tick(order("strike", "x"))
    world.wait(10)
    assert health(world) == [30, 30, 30, 18, 18, 18, 6, 6, 6, 0, 0]
    assert [each["tags"] for each in history(world, "x")[8:10]] == [[], ["State.Dead"]]
    assert ended(world) == [(10, "succeeded", None)]


@pytest.mark.parametrize("executor, after", [("attack", 20), ("heal", 40)])
def test_a_stroke_is_ten_a_second_by_default(play, executor, after):
    world = play(["a", body(0)], commands={"hit": command("actor", executor)})
    world.tick(order("hit", "x"), dt=0.999)
    world.tick(dt=0.001)
    assert health(world) == [30, after]


def test_a_long_tick_holds_several_strokes_and_keeps_the_remainder(field):
    world = field([runner(), body(1, health=60)])
    world.tick(order("strike", "x"), dt=0.8)
    world.tick()
    assert health(world) == [36, 24]


def test_restarting_an_attack_loses_its_wind_up(field):
    world = field([runner(), body(1)])
    world.tick(order("strike", "x"), dt=0.2)
    world.tick(op("cancel", unit="a"), order("strike", "x"), dt=0.2)
    world.tick()
    assert health(world) == [30, 30, 18]


def test_spread_varies_strokes_within_its_bounds_by_the_seed(play):
    def strokes(seed):
        wild = command("actor", typed("attack", damage=10, spread=3, period=0.1))
        world = play(["a", body(0, health=1000)], commands={"hit": wild}, seed=seed)
        world.tick(order("hit", "x"))
        world.wait(19)
        left = health(world)
        return [round(before - after, 4) for before, after in zip([1000, *left], left)]

    first = strokes(1)
    assert 7 <= min(first) < 10 < max(first) <= 13
    assert first == strokes(1) != strokes(2)


def test_heal_closes_then_restores_health_up_to_the_maximum(field):
    world = field([runner(), body(4, health=40)])
    world.tick(order("mend", "x"))
    world.wait(7)
    assert health(world) == [40, 40, 40, 52, 52, 52, 60, 60]
    assert ended(world) == [(7, "succeeded", None)]


@pytest.mark.parametrize("name, target, ending", [
    ("mend", body(9, health=70), ("succeeded", None)),
    ("mend", body(9, tags=["State.Dead"]), ("failed", "target_dead")),
    ("strike", body(9, tags=["State.Dead.Burnt"]), ("succeeded", None)),
], ids=["healthy", "healing the dead", "attacking the dead"])
def test_with_nothing_to_do_a_command_ends_on_the_spot(field, name, target, ending):
    world = field([runner(), target])
    world.tick(order(name, "x"))
    assert world.endings() == [("a", *ending)]
    assert (world.actor("a")["position"], health(world)) == (
        [0, 0, 0], [target["attributes"]["health"]])


@pytest.mark.parametrize("request_", JOURNEYS, ids=lambda each: each["command"])
@pytest.mark.parametrize("unit", [actor("a"), runner(speed=-1), runner(tags=["State.Dead"])],
                         ids=["no speed", "negative speed", "dead"])
def test_a_unit_that_cannot_get_there_fails_as_it_starts(field, request_, unit):
    """C3. The `cancel` finds it idle already."""
    world = field([unit, body(9)])
    assert world.tick(request_, op("cancel", unit="a")) == ["started", "no_change"]
    assert world.events("command_started", "execution") == [1]
    assert world.endings() == [("a", "failed", "start_failed")]
    assert world.actor("a")["position"] == [0, 0, 0]


@pytest.mark.parametrize("request_", JOURNEYS, ids=lambda each: each["command"])
@pytest.mark.parametrize("loss, reason", [
    ({"attributes": {"speed": 0}}, "immobile"), ({"attributes": {"speed": -1}}, "immobile"),
    ({"tags": ["State.Dead"]}, "unit_dead"),
], ids=["no speed", "negative speed", "dead"])
def test_a_unit_that_is_stopped_on_the_way_fails_with_the_cause(field, request_, loss, reason):
    world = field([runner(), body(9)])
    world.tick(request_)
    world.do("update", id="a", **loss)
    assert (ended(world), world.actor("a")["position"]) == ([(2, "failed", reason)], [1, 0, 0])


def test_the_game_decides_what_the_dead_can_do_with_an_external_command(field):
    world = field([runner(tags=["State.Dead"])])
    world.tick(order("rest"))
    assert world.orders() == ["rest"]


def test_a_queued_command_that_cannot_start_drops_the_rest(field):
    """C10"""
    world = field(["a"])
    world.tick(order("rest"), enqueue("walk", location=[9, 0]), enqueue("aura"))
    world.complete("succeeded")
    assert ended(world) == [(2, "succeeded", None), (2, "failed", "start_failed")]
    assert (world.orders(), world.rows("requests", "command", result="dropped")) == (
        [None], ["aura"])


def test_an_immobile_unit_still_strikes_what_is_in_range(field):
    world = field(["a", body(2)])
    world.tick(order("strike", "x"), dt=0.3)
    assert health(world) == [18]


def test_the_earlier_spawn_wins_an_even_duel(field):
    """T2"""
    world = field([body(1, health=12), actor("a", attributes={"health": 12})])
    world.tick(order("strike", "x"), order("strike", "a", unit="x"), dt=0.3)
    assert world.endings() == [("x", "succeeded", None), ("a", "failed", "unit_dead")]
    assert health(world) == [12]


def test_a_replaced_command_stops_moving_its_unit(field):
    world = field([runner()])
    world.tick(order("walk", location=[9, 0]))
    world.tick(order("rest"))
    assert world.actor("a")["position"] == [1, 0, 0]


def test_an_assignment_that_cannot_start_fails_at_once_and_cools_down(field):
    """E4"""
    world = field([actor("a", act="strike"), body(9)], session(["a"], ["x"], interval=0.1))
    assert [each["type"] for each in world.reply["events"]] == [
        "session_started", "command_started", "assignment_started", "command_ended",
        "assignment_ended"]
    assert world.state("reservations") == []
    world.wait(25)
    assert world.pairs("verdict") == ["cooling_down"]
    assert world.rows("commits", "tick", "outcome") == [(0, "started"), (20, "started")]
    assert world.rows("assignments", "start_tick", "end_tick", "end_reason") == [
        (0, 0, "failed"), (20, 20, "failed")]
    assert ended(world) == [(0, "failed", "start_failed"), (20, "failed", "start_failed")]
