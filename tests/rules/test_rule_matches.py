"""N5: matches."""
import pytest

from arena import actor, batch, session, spot, typed

ORC = actor("x", tags=["Unit.Orc", "Armed"], attributes={"health": 30})


def passes(play, target, match):
    only = batch(target_filters=[typed("match", match=match)])
    return play(["a", ORC], session(["a"], [target], only)).batches("targets_after") == [1]


@pytest.mark.parametrize("match, holds", [
    ({}, True),
    ({"all": [], "any": [], "none": [], "attributes": {}, "source_tag": []}, True),
    ({"all": ["Unit", "Armed"]}, True),
    ({"all": ["Unit", "Flying"]}, False),
    ({"any": ["Flying", "Armed"]}, True),
    ({"any": ["Flying", "Unit.Elf"]}, False),
    ({"none": ["Flying", "Unit.Elf"]}, True),
    ({"none": ["Flying", "Unit"]}, False),
    ({"all": ["Unit"], "any": ["Armed"], "attributes": {"health": {"max": 29}}}, False),
    ({"exact": True, "all": ["unit.orc"]}, True),
    ({"exact": True, "all": ["Unit"]}, False),
    ({"exact": True, "any": ["Unit"]}, False),
    ({"exact": True, "none": ["Unit"]}, True),
    ({"exact": True, "source_tag": ["Seen"]}, True),
    ({"attributes": {"health": {"min": 30, "max": 30}}}, True),
    ({"attributes": {"health": {"min": 30.0001}}}, False),
    ({"attributes": {"health": {"max": 29.9999}}}, False),
    ({"attributes": {"mana": {"min": 0, "max": 0}}}, True),
    ({"attributes": {"health": {"min": 1}, "mana": {"min": 1}}}, False),
    ({"source_tag": ["Pinged", "Seen"]}, True),
    ({"source_tag": ["Pinged"]}, False),
    ({"all": ["Seen"]}, False),
    ({"all": ["Marked", "Armed"]}, True),
    ({"none": ["Marked"]}, False),
], ids=str)
def test_every_part_must_hold_for_a_target_and_its_actor_together(play, match, holds):
    target = {"actor": "x", "tags": ["Marked"], "source_tag": "Seen.Near"}
    assert passes(play, target, match) == holds


@pytest.mark.parametrize("match, holds", [
    ({"all": ["Cover"]}, True),
    ({"attributes": {"health": {"max": 0}}}, True),
    ({"attributes": {"health": {"min": 1}}}, False),
    ({"source_tag": ["Seen"]}, False),
], ids=str)
def test_a_bare_location_has_only_its_own_tags(play, match, holds):
    assert passes(play, spot(0, tags=["Cover.High"]), match) == holds
