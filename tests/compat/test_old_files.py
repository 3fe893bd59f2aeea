"""Every store and clip in fixtures/compat/ opens whole, says what it said, and replays."""
import json
import os
import shutil

import pytest

from answers import ask, digest
from harness import FIXTURES, Daemon, muster, muster_json, sqlite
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


@pytest.mark.parametrize("stem", STEMS[:-1], ids=lambda stem: stem.name)
def test_a_store_is_read_as_it_is_and_says_what_it_would_once_upgraded(tmp_path, stem):
    def told(name):
        db, out = tmp_path / name / "a.db", tmp_path / "out"
        out.mkdir()
        no_copy = {"env": os.environ | {"TMPDIR": "/nonexistent"}}
        unit = muster_json("sql", "--db", db, "SELECT unit FROM assignments WHERE world_id = 1")[0]
        said = [muster(*words, "--db", db, **no_copy).stdout for words in (
            ["sql", "SELECT * FROM world_rows"], ["findings"], ["replay", "--world", 1],
            ["why", "--world", 1, "--unit", unit["unit"]], ["compare", 1, 2],
            ["export", "-o", out / "lists"], ["report", "--world", 1, "-o", out / "a.html"])]
        muster("clip", "--db", db, "--world", 1, "-o", out / "a.clip")
        said += [muster_json("replay", out / "a.clip"),
                 {path: path.read_bytes() for path in out.glob("lists/*/*/*")}]
        shutil.rmtree(out)
        return said

    for name in ("old", "upgraded"):
        (tmp_path / name).mkdir()
        shutil.copyfile(stem.with_suffix(".db"), tmp_path / name / "a.db")
    old = tmp_path / "old" / "a.db"
    muster("prune", "--db", tmp_path / "upgraded" / "a.db", "--world", 1, "--before", 0)
    before = old.read_bytes()
    assert told("old") == told("upgraded")
    muster("backup", "--db", old, "-o", tmp_path / "backup.db")
    assert sqlite(tmp_path / "backup.db", "PRAGMA user_version") == [
        {"user_version": int(stem.name.split("-")[1])}]
    assert muster_json("replay", "--db", tmp_path / "backup.db", "--world", 2)["hash"] == (
        expected(stem)["worlds"][1]["row"]["hash"])
    assert list(old.parent.iterdir()) == [old] and old.read_bytes() == before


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
