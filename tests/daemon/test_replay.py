"""Replaying an intact record, and `muster run`."""
import pytest

import playtest
from harness import FIXTURES, Daemon, fixture, muster, muster_json, sqlite

SQUAD = FIXTURES / "squad.json"


@pytest.mark.parametrize("kind, number, bounds, first, last", [
    ("world", 1, {}, 0, 660),
    ("world", 1, {"to": 0}, 0, 0),
    ("world", 1, {"from": 45, "to": 45}, 45, 45),
    ("world", 1, {"from": 590, "to": 610}, 590, 610),
    ("world", 1, {"from": 600, "to": 600}, 600, 600),
    ("world", 1, {"from": 601, "to": 9999}, 601, 660),
    ("session", 3, {}, 10, 90),
    ("session", 3, {"from": 50, "to": 500}, 50, 90),
    ("session", 4, {}, 20, 20),
    ("session", 5, {}, 580, 630),
    ("session", 6, {}, 610, 660)], ids=str)
def test_a_range_replays_to_its_recorded_hash(archive, reference, kind, number, bounds, first,
                                              last):
    reply = archive.post(f"/{kind}s/{number}/replay", bounds)
    assert reply == {"verdict": "identical", "world_id": 1, "from": first, "to": last,
                     "hash": reference.hashes[last], "divergence": None}
    flags = [f"--{key}={value}" for key, value in bounds.items()]
    assert muster_json("replay", "--db", archive.db, f"--{kind}", number, *flags) == reply


@pytest.mark.parametrize("kind, number, bounds, status", [
    ("world", 2, {}, 404), ("session", 999, {}, 404), ("world", 1, {"from": 661}, 400),
    ("world", 1, {"from": 9, "to": 8}, 400), ("session", 3, {"to": 9}, 400)], ids=str)
def test_nothing_to_replay(archive, kind, number, bounds, status):
    detail = archive.post(f"/{kind}s/{number}/replay", bounds, status)["detail"]
    flags = [f"--{key}={value}" for key, value in bounds.items()]
    assert detail in muster("replay", "--db", archive.db, f"--{kind}", number, *flags,
                            status=2).stderr


def test_a_world_of_unknown_rules_is_readable_but_unavailable(copy, reference):
    sqlite(copy, "UPDATE world_rows SET rules_version = 99")
    with Daemon(copy) as daemon:
        assert daemon.post("/worlds/1/replay")["verdict"] == "unavailable"
        assert daemon.post("/worlds/1/ticks", {}, 409)["code"] == "unknown_rules"
        assert daemon.get("/worlds/1/state") == reference.history["state 660"]


def test_run_gives_one_hash_which_is_that_of_empty_ticks(db):
    first, second = (muster_json("run", SQUAD, "--db", db) for _ in range(2))
    assert (first["id"], first["tick"], first["time"], first["status"]) == (1, 300, 30, "finished")
    assert (second["id"], second["hash"]) == (2, first["hash"])
    assert muster("replay", "--db", db, "--world", 2).stdout == (
        f"identical: world 2, ticks 0 to 300, hash {first['hash']}\n")
    with Daemon(db) as daemon:
        assert daemon.get("/worlds/1") == first
        replies = playtest.play(daemon, daemon.create(fixture("squad")), [{}] * 300)
        assert replies[-1]["hash"] == first["hash"]


def test_the_seed_changes_the_game(db):
    own, same, other = (muster_json("run", SQUAD, "--db", db, "--ticks", 100, *flags)
                        for flags in ([], ["--seed", fixture("squad")["seed"]], ["--seed", 8]))
    assert own["tick"] == 100 and own["hash"] == same["hash"] != other["hash"]
    assert len(muster_json("sql", "--db", db, "SELECT DISTINCT group_concat(attributes) FROM "
                           "positions WHERE tick = 100 GROUP BY world_id")) == 2
    assert muster_json("replay", "--db", db, "--world", 3)["hash"] == other["hash"]
