"""Every store and clip in fixtures/compat/ opens whole, says what it said, and replays."""
import json
import shutil

import pytest

from answers import ask, digest
from harness import FIXTURES, Daemon, muster, muster_json
from make_fixture import NEXT_TICKS

STEMS = sorted(path.with_suffix("") for path in (FIXTURES / "compat").glob("*.db"))
every_format = pytest.mark.parametrize("stem", STEMS, ids=lambda stem: stem.name)


def expected(stem):
    return json.loads(stem.with_suffix(".json").read_text())


def assert_answers(daemon, world, then):
    now = ask(daemon, world)
    assert {name: (len(now[name]), digest(now[name], said["keys"])) for name, said in then.items()
            } == {name: (said["count"], said["digest"]) for name, said in then.items()}
    daemon.rows("findings", world_id=world)


def test_this_builds_format_and_rules_have_files(daemon):
    health = daemon.get("/health")
    assert f"format-{health['format_version']}-rules-{health['rules_version']}" in [
        stem.name for stem in STEMS]


@every_format
def test_a_store_opens_whole_replays_and_carries_on(db, stem):
    shutil.copyfile(stem.with_suffix(".db"), db)
    worlds = expected(stem)["worlds"]
    assert all(said["count"] for said in worlds[0]["answers"].values())
    with Daemon(db) as daemon:
        for row, then in zip(daemon.rows("worlds"), worlds, strict=True):
            assert row.items() >= then["row"].items()
            assert_answers(daemon, row["id"], then["answers"])
            replay = daemon.post(f"/worlds/{row['id']}/replay")
            assert (replay["verdict"], replay["hash"]) == ("identical", row["hash"])
        assert daemon.post("/worlds/1/ticks", NEXT_TICKS)[-1]["hash"] == expected(stem)["next_hash"]


@every_format
def test_a_clip_replays_and_imports_whole(db, stem):
    replay = muster_json("replay", stem.with_suffix(".clip"))
    assert (replay["verdict"], replay["from"], replay["hash"]) == (
        "identical", 120, expected(stem)["worlds"][0]["row"]["hash"])
    muster("import", stem.with_suffix(".clip"), "--db", db)
    with Daemon(db) as daemon:
        assert_answers(daemon, 1, expected(stem)["clip"])


def test_rules_1_keep_held_limits_assign_the_dead_and_watch_from_a_squads_centre(db):
    """The first release recorded this clip, in which each of those decides something."""
    clip = FIXTURES / "compat" / "rules-1-differences.clip"
    assert muster_json("replay", clip)["verdict"] == "identical"
    muster("import", clip, "--db", db)
    with Daemon(db) as daemon:
        state = daemon.get("/worlds/1/state")
    assert [(held["limit"], held["units"]) for held in state["reservations"]] == [(1, ["a"])]
    assert state["actors"][0]["tags"] == ["State.Dead"]
    assert [member["target"] for member in state["squads"][0]["members"]] == [None, None]
