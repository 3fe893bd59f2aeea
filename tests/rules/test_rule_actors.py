"""A1 and A4: actors, the ops that change them, and despawning."""
import pytest

from arena import actor, command, enqueue, op, order, pick, session, tag

GRUNT = {"team": "red", "tags": ["Orc"], "attributes": {"health": 5, "speed": 2}, "role": "Melee",
         "squad": "band", "position": [1, 2]}


def test_an_actor_needs_only_an_id(play):
    """A1"""
    assert play([{"id": "a"}]).actor("a").items() >= {
        "position": [0, 0, 0], "team": None, "tags": [], "attributes": {}, "squad": None,
        "role": None, "commandable": True, "authority": True, "desired_location": None,
        "current": None, "queue": [], "last": None}.items()


def test_each_own_field_replaces_the_archetypes_whole(play):
    """A1"""
    own = {"id": "a", "archetype": "grunt", "tags": [], "attributes": {"health": 9}, "team": None}
    world = play([own], archetypes={"grunt": GRUNT})
    assert world.state("actors", "tags", "attributes", "team", "role", "squad", "position") == [
        ([], {"health": 9}, None, "Melee", "band", [1, 2, 0])]


def test_redefining_an_archetype_changes_only_later_spawns(play):
    world = play([{"id": "a", "archetype": "grunt"}], archetypes={"grunt": GRUNT})
    world.tick(op("define", archetypes={"grunt": {"team": "blue"}}),
               op("spawn", id="b", archetype="grunt"))
    assert world.state("actors", "team", "role") == [("red", "Melee"), ("blue", None)]


@pytest.mark.parametrize("unfit, reason", [
    (op("spawn", id="a", team="red"), "id_in_use"),
    (op("spawn", id="b", archetype="dragon"), "unknown_archetype"),
    (op("update", id="ghost", role="Melee"), "unknown_actor"),
    (op("despawn", id="ghost"), "unknown_actor"),
    (op("set_team", id="ghost", team="red"), "unknown_actor"),
    (op("possess", controller="ghost", pawn="a"), "unknown_actor"),
    (op("possess", controller="a", pawn="ghost"), "unknown_actor"),
    (op("set_pairs", unit="ghost", targets={"a": 1}), "unknown_actor"),
])
def test_a_rejected_op_changes_no_actor(play, unfit, reason):
    world = play(["a"])
    assert world.tick(unfit) == [reason]
    assert world.state("actors") == world.state("actors", tick=0)


def test_update_replaces_then_adds_then_removes_tags_by_their_whole_path(play):
    world = play([actor("a", tags=["Old"])])
    world.do("update", id="a", remove_tags=["A", "c"], add_tags=["C", "D"], tags=["A", "A.B"])
    assert sorted(world.actor("a")["tags"]) == ["A.B", "D"]


def test_update_merges_attributes_clears_with_null_and_leaves_the_rest(play):
    world = play([actor("a", desired_location=[3, 3], **GRUNT)])
    world.do("update", id="a", attributes={"health": 1, "mana": 7})
    fields = "attributes", "squad", "role", "desired_location", "position"
    merged = {"health": 1, "speed": 2, "mana": 7}
    assert world.state("actors", *fields) == [(merged, "band", "Melee", [3, 3, 0], [1, 2, 0])]
    world.do("update", id="a", squad=None, role=None, desired_location=None, position=[4, 5, 6])
    assert world.state("actors", *fields) == [(merged, None, None, None, [4, 5, 6])]


def test_update_replaces_all_intents(play):
    world = play(["a", "x"], session(["a"], ["x"]))
    world.replan(op("update", id="a", intents={"Other": "hit"}))
    assert world.pairs("verdict") == ["no_command"]


def test_move_skips_unknown_ids_and_points_out_of_range(play):
    world = play(["a", "b"])
    assert world.do("move", positions={"ghost": [1, 1], "a": [2e6, 0], "b": [3, 4]}) == "ok"
    assert world.reply["results"][0]["skipped"] == ["ghost", "a"]
    assert world.state("actors", "position") == [[0, 0, 0], [3, 4, 0]]


def test_a_reused_id_is_a_new_actor_last_in_spawn_order(play):
    """A1"""
    world = play([actor("a", tags=["Old"]), "b"])
    world.tick(order("rest"), op("despawn", id="a"), op("spawn", id="a"))
    assert world.state("actors", "id", "tags", "current", "last") == [
        ("b", [], None, None), ("a", [], None, None)]


def test_sources_and_waiting_requests_mean_whoever_bears_the_id(play):
    """A1"""
    world = play(["a", "b", "x"], session(["b"], ["x"]))
    world.tick(order("rest"), enqueue("hit", "x"))
    world.replan(op("despawn", id="x"), op("spawn", **actor("x", 40)))
    assert world.latest("commits", "target", "outcome") == [("x", "started")]
    assert world.pairs("score") == [0.6]
    world.complete("succeeded")
    assert world.orders() == ["hit"]


@pytest.mark.parametrize("gone", ["a", "x"])
def test_despawning_either_side_forgets_a_judged_pair(play, gone):
    """A4"""
    world = play(["a", "x"])
    world.do("set_pairs", unit="a", targets={"x": "hidden"})
    assert world.tick(order("hit", "x"), op("despawn", id=gone), op("spawn", id=gone),
                      order("hit", "x")) == ["invalid_target", "ok", "ok", "started"]


def test_despawning_ends_sessions_then_its_own_command_then_those_aimed_at_it(play):
    """A4"""
    world = play(["c", "b", "a", "helper", "x"], session(["helper"], ["x"], context="a"))
    world.tick(order("ritual"), enqueue("rest"), order("hit", "a", unit="b"),
               order("charge", "a", unit="c"))
    world.do("despawn", id="a")
    assert world.endings() == [
        ("helper", "canceled", "session_ended"), ("a", "canceled", "despawned"),
        ("c", "canceled", "target_lost"), ("b", "canceled", "target_lost")]
    assert world.events("session_ended", "result", "reason") == [("failed", "context_lost")]
    assert world.dropped() == [("rest", "despawned")]
    assert world.state("reservations") == []


def test_nothing_starts_from_the_queue_of_a_despawning_context(play):
    """A4: ending its session would otherwise let the queue go on."""
    world = play(["a", "x"], session(["a"], ["x"]))
    world.tick(enqueue("rest"), op("despawn", id="a"))
    assert world.rows("executions", "command", "reason") == [("hit", "session_ended")]
    assert world.dropped() == [("rest", "despawned")]


@pytest.mark.parametrize("last_tags, ending, orders", [
    (["Dead"], ("a", "succeeded", None), ["rest"]),
    ([], ("a", "canceled", "target_lost"), [None]),
])
def test_success_is_judged_on_a_despawned_targets_last_state(play, last_tags, ending, orders):
    """A4"""
    world = play(["a", "x"])
    world.tick(order("slay", "x"), enqueue("rest"), tag("x", *last_tags), op("despawn", id="x"))
    assert (world.endings(), world.orders()) == ([ending], orders)


def test_a_queue_that_goes_on_cannot_aim_at_the_despawned(play):
    """A4"""
    world = play(["a", "x"])
    world.tick(order("hit", "x"), enqueue("charge", "x"), enqueue("rest"), op("despawn", id="x"))
    assert (world.dropped(), world.orders()) == ([("charge", "invalid_target")], ["rest"])


def test_a_command_aimed_at_its_own_unit_ends_once(play):
    """A4"""
    world = play(["a"], commands={"hit": command("actor", requires={"allow_self": True})})
    world.tick(order("hit", "a"), op("despawn", id="a"))
    assert world.endings() == [("a", "canceled", "despawned")]


@pytest.mark.parametrize("gone", ["a", "x"])
def test_despawning_either_side_of_an_assignment_frees_its_reservation(play, gone):
    """A4, E10"""
    world = play(["chief", "a", "x"], session(["a"], ["x"], context="chief"))
    world.do("despawn", id=gone)
    assert pick(world.reply["events"], "type") == ["command_ended", "assignment_ended"]
    assert world.rows("assignments", "end_reason") == ["canceled"]
    assert world.state("reservations") == []


def test_a_queue_released_by_a_failing_session_cannot_aim_at_its_lost_context(play):
    """A4"""
    world = play(["chief", "a", "x"], session(["a"], ["x"], context="chief"))
    world.tick(enqueue("hit", "chief"), enqueue("rest"), op("despawn", id="chief"))
    assert (world.dropped(), world.orders()) == ([("hit", "invalid_target")], ["rest"])
