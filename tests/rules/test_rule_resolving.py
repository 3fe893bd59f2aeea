"""E3: from an intent to each pair's request."""
import pytest

from arena import actor, batch, command, op, session, spot, tag


def entry(command, **when):
    return {"command": command, "when": when}


def test_one_intent_means_each_units_own_command(play):
    world = play(["a", actor("b", act="charge"), "x"], session(["a", "b"], ["x"]))
    assert world.pairs("unit", "command") == [("a", "hit"), ("b", "charge")]


@pytest.mark.parametrize("intent, resolved", [
    ("Act.Now", "hit"), ("ACT.now", "hit"), ("Act", None), ("Act.Now.Fast", None),
])
def test_an_intent_is_looked_up_by_its_whole_tag(play, intent, resolved):
    world = play([actor("a", intents={"Act.Now": "hit"}), "x"],
                 session(["a"], ["x"], batch(intent=intent)))
    assert world.pairs("command") == [resolved]


@pytest.mark.parametrize("tagged, resolved", [
    ([], "hit"), (["a"], "slay"), (["chief"], "hit"), (["x"], "hit"), (["x", "chief"], "charge"),
    (["a", "x", "chief"], "slay"),
], ids=str)
def test_the_first_entry_whose_conditions_all_hold_wins(play, tagged, resolved):
    angry = {"all": ["Angry"]}
    entries = [entry("slay", unit=angry), entry("charge", target=angry, context=angry), "hit"]
    world = play(["chief", actor("a", act=entries), "x"], session(["a"], ["x"], context="chief"))
    world.replan(*(tag(each, "Angry") for each in tagged))
    assert world.pairs("command") == [resolved]


def test_each_target_is_resolved_on_its_own(play):
    entries = [entry("go", target={"source_tag": ["Post"]}), entry("hit", target={"all": ["Foe"]})]
    world = play([actor("a", act=entries), actor("x", tags=["Foe"]), "y"],
                 session(["a"], ["x", spot(1, source_tag="Post"), "y"]))
    assert world.pairs("command", "verdict") == [("hit", "ok"), ("go", "ok"), (None, "no_command")]


def test_a_later_entry_is_no_fallback_for_a_command_that_fails_its_checks(play):
    world = play([actor("a", act=["slay", "hit"], tags=["Stunned"]), "x"], session(["a"], ["x"]))
    assert world.pairs("command", "verdict") == [("slay", "cannot_obey")]


def test_an_entry_chooses_a_variant_with_its_own_radius(play):
    skill = {"variants": [command("none"), command("actor", acquisition_radius=10)]}
    world = play([actor("a", act=[{"command": "skill", "variant": 1}]), actor("x", 5)],
                 session(["a"], ["x"]), commands={"skill": skill})
    assert world.state("assignments", "command", "variant", "score") == [("skill", 1, 0.5)]


@pytest.mark.parametrize("name", ["rest", "aura"])
@pytest.mark.parametrize("targets", [[], ["x", spot(1)]], ids=["no targets", "two targets"])
def test_a_targetless_command_has_one_pair_and_needs_no_capacity(play, name, targets):
    """E3, E6"""
    world = play([actor("a", act=name), actor("b", act=name), "x"], session(["a", "b"], targets),
                 capacity={"default": "blocked"})
    assert world.pairs("unit", "target", "location", "score") == [
        ("a", None, None, 0), ("b", None, None, 0)]
    assert (world.assigned(), world.state("reservations")) == ({"a": None, "b": None}, [])


def test_a_targetless_entry_applies_only_while_no_target_resolves_earlier(play):
    entries = [entry("hit", target={"all": ["Foe"]}), "rest"]
    world = play([actor("a", act=entries), "x", "y"], session(["a"], ["x", "y"]))
    assert world.pairs("command", "target") == [("rest", None)]
    world.replan(tag("y", "Foe"))
    assert world.pairs("command", "target") == [("hit", "y")]


def test_an_empty_target_condition_still_needs_a_target(play):
    world = play([actor("a", act=[entry("hit", target={}), "rest"]), "x"], session(["a"], ["x"]))
    assert world.pairs("command") == ["hit"]
    world.replan(op("despawn", id="x"))
    assert world.pairs("command") == ["rest"]


@pytest.mark.parametrize("name, verdicts", [
    ("hit", ["ok", "ok", "wrong_target_type"]),
    ("go", ["wrong_target_type", "wrong_target_type", "ok"]),
])
def test_a_request_takes_the_targets_actor_and_location_as_given(play, name, verdicts):
    world = play([actor("a", act=name), actor("x", 9)],
                 session(["a"], ["x", spot(2, actor="x"), spot(2)]))
    assert world.pairs("verdict") == verdicts
    assert world.actor("a")["current"]["location"] == [2, 0, 0]
