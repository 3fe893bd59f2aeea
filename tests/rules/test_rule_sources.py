"""E1: sources, and the pools that they make."""
import pytest

from arena import actor, op, pick, retarget, session, spot, typed

BAND = [actor("a", squad="band", role="Role.Melee"), actor("c", 3, squad="band", role="Role"),
        actor("b", 5, squad="band", role="role.melee", tags=["Hurt"]),
        actor("x", 5.001, squad="horde", role="Role.Melee", tags=["Hurt"]), actor("loner", 900)]


def targets(world, *fields):
    return pick(world.evaluation()["targets"], *fields)


@pytest.mark.parametrize("source, context, emitted", [
    (typed("actors", ids=["x", "a"]), "a", ["x", "a"]),
    (typed("list", name="unset"), "a", []),
    (typed("squad", squad="band"), "x", ["a", "c", "b"]),
    (typed("squad", squad="nobody"), "a", []),
    (typed("squad_role", role="Role.Melee"), "a", ["a", "b"]),
    (typed("squad_role", role="Role"), "a", ["c"]),
    (typed("squad_role", role="Role.Melee", squad="horde"), "a", ["x"]),
    (typed("squad_role", role="Role.Melee"), "loner", []),
    (typed("nearby"), "c", ["a", "b", "x", "loner"]),
    (typed("nearby", radius=5), "a", ["c", "b"]),
    (typed("nearby", radius=0), "a", []),
    (typed("nearby", match={"all": ["Hurt"]}), "a", ["b", "x"]),
], ids=str)
def test_each_source_emits_the_same_actors_as_units_or_targets(play, source, context, emitted):
    world = play(BAND, session([context], unit_sources=[source], target_sources=[source]))
    assert world.evaluation()["units"] == targets(world, "target") == emitted


def test_a_squad_stays_in_spawn_order_as_members_come_and_go(play):
    world = play(BAND, session(["a"], unit_sources=[typed("squad", squad="horde")]))
    world.replan(op("update", id="loner", squad="horde"), op("update", id="c", squad="horde"),
                 op("update", id="x", squad=None))
    assert world.evaluation()["units"] == ["c", "loner"]


def test_the_unit_pool_is_a_union_that_records_each_drop(play):
    world = play(["a", "b", actor("statue", commandable=False), actor("remote", authority=False)],
                 session(["a"], ["statue", "remote"], unit_sources=[
                     typed("actors", ids=["b", "ghost", "statue"]), typed("list", name="unset"),
                     typed("actors", ids=["remote", "a", "b"])]))
    found = world.evaluation()
    assert (found["units"], found["unit_source_numbers"]) == (["b", "a"], [0, 2])
    assert pick(found["sources"], "kind", "number", "emitted", "kept") == [
        ("unit", 0, 3, 1), ("unit", 1, 0, 0), ("unit", 2, 3, 1), ("target", 0, 2, 2)]
    assert pick(found["dropped"], "source", "actor", "reason") == [
        (0, "ghost", "unknown_actor"), (0, "statue", "not_commandable"),
        (2, "remote", "no_authority"), (2, "b", "duplicate")]


def test_targets_are_the_same_when_actor_location_and_source_tag_are(play):
    world = play(["a", "x"], session(["a"], target_sources=[
        typed("targets", items=["x", spot(0, actor="x"), spot(0), spot(0.001)], source_tag="Seen"),
        typed("targets", items=[{"actor": "x", "source_tag": "seen", "tags": ["Big"], "score": 9},
                                "x", spot(1, actor="ghost")], source_tag="Pinged")]))
    assert targets(world, "target", "location", "source_tag", "source") == [
        ("x", None, "Seen", 0), ("x", [0, 0, 0], "Seen", 0), (None, [0, 0, 0], "Seen", 0),
        (None, [0.001, 0, 0], "Seen", 0), ("x", None, "Pinged", 1)]
    assert pick(world.evaluation()["dropped"], "kind", "source", "actor", "reason") == [
        ("target", 1, "x", "duplicate"), ("target", 1, "ghost", "unknown_actor")]
    assert world.pairs("score")[0] == 1


def test_a_sources_tag_goes_only_to_targets_without_one(play):
    world = play(["a", "x"], session(["a"], target_sources=[
        typed("targets", items=[spot(1), spot(2, source_tag="Own")], source_tag="Default"),
        typed("nearby", source_tag="Near"), typed("nearby")]))
    assert targets(world, "source_tag") == ["Default", "Own", "Near", None]


def test_a_list_emits_the_usable_items_that_it_was_last_set_to(play):
    pings = [typed("list", name="pings")]
    world = play(["a", "b"], session(["a"], unit_sources=pings, target_sources=pings))
    world.replan(op("set_list", name="pings", items=["a"]),
                 op("set_list", name="pings", items=[{"tags": ["Void"]}, "b", spot(2e6), spot(4)]))
    assert world.reply["results"][1]["skipped"] == [0, 2]
    assert targets(world, "target", "location") == [("b", None), (None, [4, 0, 0])]
    assert world.evaluation()["units"] == ["b"]
    assert pick(world.evaluation()["sources"], "emitted") == [1, 2]


def test_an_empty_source_completes_and_its_assignments_go_stale(play):
    """S5"""
    world = play(["a", "x"], session(["a"], ["x"]))
    world.replan(retarget())
    assert world.evaluation()["result"] == "completed"
    assert world.rows("assignments", "end_reason") == ["stale"]
