"""C1 to C3, C8 and C9: definitions, the checks on a request, and executions."""
import pytest

from arena import actor, command, enqueue, op, order, tag

SKILL = {"variants": [command("actor", requires={"unit": {"all": ["Armed"]}}),
                      command("location", cancelable=False)]}
SNIPE = command("actor", requires={"unit": {"none": ["Stunned"]}, "target": {"none": ["Dead"]},
                                   "attitude": ["hostile"], "max_distance": 10})


def test_a_request_is_rejected_for_its_first_fault(play):
    """C2: each request also has every fault that comes later."""
    world = play([actor("statue", commandable=False, authority=False),
                  actor("remote", authority=False), "a", actor("b", tags=["Armed"])],
                 commands={"skill": SKILL})
    assert world.tick(
        order("dance", unit="ghost", variant=2), order("dance", unit="statue", variant=2),
        order("dance", unit="remote", variant=2), order("dance", variant=2),
        order("skill", variant=2), order("skill"), order("skill", unit="b"),
        order("skill", "ghost", unit="b"),
    ) == ["unknown_actor", "not_commandable", "no_authority", "unknown_command", "bad_variant",
          "cannot_obey", "wrong_target_type", "invalid_target"]
    assert world.rows("executions") == []


@pytest.mark.parametrize("name, accepted", [
    ("rest", ["neither"]), ("aura", ["neither"]), ("hit", ["target", "both"]),
    ("go", ["location"]), ("face", ["location"]),
])
def test_each_target_type_takes_its_own_shape_of_request(play, name, accepted):
    """C2"""
    shapes = {"neither": {}, "target": {"target": "x"}, "location": {"location": [0, 0]},
              "both": {"target": "x", "location": [0, 0]}}
    results = play(["a", "x"]).tick(*(order(name, **shape) for shape in shapes.values()))
    assert results == ["started" if each in accepted else "wrong_target_type" for each in shapes]


@pytest.mark.parametrize("spoiler, rejection", [
    (tag("a", "Stunned"), "cannot_obey"),
    (tag("x", "Dead"), "invalid_target"),
    (op("set_team", id="x", team="red"), "invalid_target"),
    (op("move", positions={"x": [10.001, 0]}), "invalid_target"),
    (op("set_pairs", unit="a", targets={"x": "behind a wall"}), "invalid_target"),
], ids=["unit", "target", "attitude", "distance", "pair"])
@pytest.mark.parametrize("cancelable", [True, False])
def test_each_requirement_ends_a_command_and_rejects_the_next(play, spoiler, rejection, cancelable):
    """C2, C9"""
    world = play([actor("a", team="red"), actor("x", 10, team="blue")],
                 commands={"snipe": SNIPE | {"cancelable": cancelable}})
    assert world.tick(order("snipe", "x")) == ["started"]
    world.tick(spoiler)
    assert world.endings() == [("a", "canceled", "requirements_lost")]
    assert world.tick(order("snipe", "x")) == [rejection]


@pytest.mark.parametrize("requires, result", [({}, "invalid_target"),
                                              ({"allow_self": True}, "started")])
def test_a_unit_is_its_own_target_only_if_allowed(play, requires, result):
    """C1"""
    world = play(["a"], commands={"hit": command("actor", requires=requires)})
    assert world.tick(order("hit", "a")) == [result]


def test_ranges_and_an_empty_attitude_reject_nothing(play):
    """C1"""
    loose = command("actor", required_range=1, acquisition_radius=1, requires={"attitude": []})
    world = play(["a", actor("x", 500)], commands={"hit": loose})
    assert world.tick(order("hit", "x")) == ["started"]


def test_target_requirements_look_only_at_an_actor(play):
    """C1"""
    world = play([actor("a", team="red"), actor("x", 5, team="blue")],
                 commands={"snipe": SNIPE, "go": SNIPE | {"target": "location"}})
    assert world.tick(order("go", location=[500, 0]),
                      order("snipe", "x", location=[500, 0])) == ["started", "started"]


def test_an_illegal_pair_is_one_way_and_null_clears_it(play):
    world = play(["a", "x"])
    world.do("set_pairs", unit="a", targets={"x": "hidden", "ghost": 1})
    assert world.reply["results"] == [{"result": "ok", "skipped": ["ghost"]}]
    assert world.tick(order("hit", "a", unit="x"), order("hit", "x"),
                      op("set_pairs", unit="a", targets={"x": None}),
                      order("hit", "x")) == ["started", "invalid_target", "ok", "started"]


def test_a_variant_is_chosen_by_position_and_has_its_own_rules(play):
    """C1"""
    world = play([actor("a", tags=["Armed"]), "x"], commands={"skill": SKILL})
    assert world.tick(order("skill", "x"), order("skill", "x", variant=1),
                      order("skill", variant=1, location=[1, 1]), op("cancel", unit="a")) == [
        "started", "wrong_target_type", "started", "uncancelable"]
    assert world.rows("executions", "variant") == [0, 1]


def test_a_simple_command_ignores_the_variant_and_records_zero(play):
    """C1"""
    world = play(["a"])
    assert world.tick(order("rest", variant=5), order("rest")) == ["started", "no_change"]
    assert world.rows("executions", "variant") == [0]


@pytest.mark.parametrize("definition, pointer", [
    ({"target": "none"}, "/execution"),
    ({"execution": {"type": "external"}}, "/target"),
    ({"variants": []}, "/variants"),
    (SKILL | {"target": "none"}, "/target"),
    (command("location", "attack"), "/execution"),
])
def test_a_definition_that_could_never_run_is_refused(refusal, definition, pointer):
    """C1"""
    assert refusal([], commands={"bad": definition}) == "/commands/bad" + pointer


def test_display_data_is_kept_for_the_game(play, host):
    """C1"""
    display = {"name": "Rest", "description": "Do nothing.", "icon": "bed", "slot": 3}
    world = play([], commands={"rest": command("none", display=display)})
    assert host.get(f"/worlds/{world.id}/scenario")["commands"]["rest"]["display"] == display


def test_executions_are_numbered_across_the_world_and_announced(play):
    """C3, X1"""
    world = play(["a", "b"])
    world.tick(order("rest", unit="b"), order("dance"), order("hit", "b", location=[1, 2]))
    assert [each.get("execution") for each in world.reply["results"]] == [1, None, 2]
    request = {"execution": 2, "command": "hit", "variant": 0, "target": "b", "location": [1, 2, 0]}
    assert world.reply["events"][1] == {
        "type": "command_started", "unit": "a", "session": None, **request}
    assert world.actor("a")["current"] == request


@pytest.mark.parametrize("result, reason", [("succeeded", None), ("failed", "no path"),
                                            ("canceled", "bored")])
def test_the_game_ends_even_an_uncancelable_command(play, result, reason):
    """C3, C8"""
    world = play(["a"])
    world.tick(order("ritual"))
    world.complete(result, reason=reason)
    assert world.endings() == [("a", result, reason)]
    assert world.state("actors", "current", "last") == [
        (None, {"execution": 1, "command": "ritual", "result": result, "reason": reason})]
    assert world.rows("executions", "start_tick", "end_tick", "result", "reason") == [
        (1, 2, result, reason)]


def test_only_the_exact_current_execution_completes_and_only_once(play):
    """C8"""
    world = play(["a", "b"])
    world.tick(order("rest"), order("aura"), order("rest", unit="b"))
    reports = [("ghost", 2), ("a", 1), ("a", 3), ("a", 2), ("a", 2), ("a", 0)]
    assert world.tick(*(op("complete", unit=unit, execution=number, result="failed")
                        for unit, number in reports)) == [
        "unknown_actor", "not_current", "not_current", "ok", "not_current", "not_current"]
    assert world.events("command_ended", "execution") == [2]


@pytest.mark.parametrize("success, ending", [
    ({}, ("succeeded", None)),
    ({"target": {"all": ["Dead"]}}, ("succeeded", None)),
    ({"target": {"all": ["Looted"]}}, ("canceled", "requirements_lost")),
    ({"target": {"all": ["Dead"]}, "unit": {"all": ["Hero"]}}, ("canceled", "requirements_lost")),
], ids=str)
def test_losing_a_requirement_is_success_if_success_holds(play, success, ending):
    """C9"""
    world = play(["a", "x"], commands={
        "hit": command("actor", requires={"target": {"none": ["Dead"]}}, success=success)})
    world.tick(order("hit", "x"), tag("x", "Dead"))
    assert world.endings() == [("a", *ending)]


def test_success_alone_ends_nothing(play):
    """C9"""
    world = play(["a"], commands={"rest": command("none", success={})})
    world.tick(order("rest"))
    world.wait(2)
    assert world.orders() == ["rest"]


def test_a_command_started_by_a_watch_is_first_watched_on_the_next_tick(play):
    """C9: `leave` walks out of its own reach on the tick that it starts."""
    leave = command("actor", "hold", requires={"max_distance": 1})
    world = play([actor("a", attributes={"speed": 50}), "x"], commands={"leave": leave})
    world.tick(order("slay", "x"), enqueue("leave", "x", location=[9, 0]), tag("x", "Dead"))
    world.tick()
    assert world.rows("executions", "command", "start_tick", "end_tick") == [
        ("slay", 1, 1), ("leave", 1, 2)]


def test_a_running_execution_keeps_the_definition_that_it_started_with(play):
    world = play(["a", "b"])
    stricter = command("none", cancelable=False, requires={"unit": {"all": ["Tired"]}})
    world.tick(order("rest"), op("define", commands={"rest": stricter}))
    assert world.tick(op("cancel", unit="a"), order("rest", unit="b"), order("aura", unit="b")) == [
        "ok", "cannot_obey", "started"]


def test_another_variant_is_not_an_identical_request(play):
    """C2"""
    world = play(["a"], commands={"skill": {"variants": [command("none")] * 2}})
    assert world.tick(*(order("skill", variant=each) for each in [0, 1, 1])) == [
        "started", "started", "no_change"]
