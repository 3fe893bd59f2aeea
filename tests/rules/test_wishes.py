"""Designers' wishes, each met by one session's plan alone. A scenario's `comment` has its wish, and
each test first shows that the plain plan doesn't meet it. The scenarios are model-written."""
import json
from collections import Counter
from pathlib import Path

from arena import World


def both(host, name, **fields):
    """The wish played with its plain plan, and with these fields in its first batch."""
    for given in ({}, fields):
        scenario = json.loads((Path(__file__).parent / "wishes" / f"{name}.json").read_text())
        first = scenario["sessions"][0]["inline_plan"]["batches"][0]
        first |= given
        if "target_sources" in first:
            scenario["sessions"][0]["target_sources"] = first.pop("target_sources")
        world = World(host, scenario)
        world.wait(scenario["ticks"])
        assert host.post(f"/worlds/{world.id}/replay")["verdict"] == "identical"
        yield world


def targets(world, unit):
    return world.rows("assignments", "target", unit=unit)


def dead(world):
    return {id for id, tags in world.state("actors", "id", "tags") if "State.Dead" in tags}


def test_a_unit_takes_the_shorter_walk(host):
    plain, wished = both(host, "detour", terms={"walk": "-path_length / 50"})
    assert plain.assigned(tick=0) == {"u": "east", "v": "west"}
    assert (targets(wished, "u"), targets(wished, "v")) == (["west"], ["east"])
    assert dead(wished) == {"east", "west"}


def test_the_oldest_job_is_done(host):
    plain, wished = both(host, "oldest-job", terms={"age": "waited / 10"})
    assert "oldjob" not in targets(plain, "w")
    assert wished.rows("assignments", "end_reason", target="oldjob") == ["succeeded"]


def test_no_more_damage_is_sent_than_a_target_has_health(host):
    plain, wished = both(host, "overkill", budget={"need": "target.health", "share": 100})
    assert Counter(plain.assigned(tick=0).values()) == {"e0": 8}
    assert Counter(wished.rows("assignments", "target")) == {f"e{i}": 1 for i in range(20)}
    assert len(dead(wished)) == 20
    assert 5 * max(wished.rows("assignments", "end_tick")) < max(
        plain.rows("assignments", "end_tick"))


def test_a_leash_runs_from_each_units_own_post(host):
    plain, wished = both(host, "own-leash", target_filters=[{"type": "has_actor"}],
                         where={"leash": "distance(post, target) <= 20"})
    assert dead(plain) == set()
    assert wished.rows("assignments", "unit", target="thief") == ["v"]
    assert dead(wished) == {"thief"}


def test_each_unit_takes_only_what_it_sees(host):
    plain, wished = both(host, "own-sight", where={"visible": "sees(unit, target)"},
                         target_sources=[{"type": "nearby", "match": {"all": ["Enemy"]}}])
    assert plain.assigned(tick=0) == {"u": "open", "v": "open"}
    assert (targets(wished, "u"), targets(wished, "v")) == (["open"], ["hidden"])


def test_a_unit_turns_on_its_attacker(host):
    plain, wished = both(host, "retaliate", terms={"retaliate": "aims_at(target, unit)"})
    assert (targets(plain, "u"), dead(plain)) == (["wall"], {"u"})
    assert (targets(wished, "u"), dead(wished)) == (["wall", "sniper", "wall"], {"sniper"})


def test_the_medic_heals_the_lowest_share_of_health(host):
    plain, wished = both(host, "triage",
                         terms={"wounded": "4 * (1 - target.health / target.max_health)"})
    assert (dead(plain), dead(wished)) == ({"scout"}, set())
