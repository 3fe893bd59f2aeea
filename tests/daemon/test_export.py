"""`muster export` writes each row once, however often it is run or stopped."""
import csv
import fcntl
import json
import os
import shutil

import pytest

import playtest
from harness import FIXTURES, Daemon, fixture, muster, muster_json

LISTS = ["worlds", "sessions", "evaluations", "candidates", "commits", "assignments", "executions",
         "requests", "claims", "query_runs", "events", "refusals", "findings"]


def ordered(rows):
    return sorted(json.dumps(row, sort_keys=True) for row in rows)


def exported(folder, name):
    return [json.loads(line) for path in folder.glob(f"*/{name}/*.ndjson")
            for line in path.read_text().splitlines()]


def assert_holds_the_store(folder, daemon):
    for name in LISTS:
        assert ordered(exported(folder, name)) == ordered(
            {"world_uuid": world["uuid"]} | row for world in daemon.rows("worlds")
            for row in daemon.rows(name, world_id=world["id"], limit=5000)), name


def export(db, folder, *flags):
    return muster_json("export", "--db", db, "-o", folder, "--candidates", *flags)


def test_every_list_is_there(siege_copy, tmp_path):
    muster("run", FIXTURES / "bugs/capacity_starved.json", "--db", siege_copy)
    assert [each["world_id"] for each in export(siege_copy, tmp_path / "out")] == [1, 2]
    with Daemon(siege_copy) as daemon:
        assert_holds_the_store(tmp_path / "out", daemon)
    assert all(exported(tmp_path / "out", name) for name in LISTS if name != "refusals")


def test_a_live_world_is_carried_on_and_its_parts_are_left_alone(daemon, db, tmp_path):
    world, ticks, out = daemon.create(playtest.scenario()), playtest.ticks(), tmp_path / "out"
    parts = {}
    for some in (ticks[:40], ticks[40:41], [], ticks[41:]):
        playtest.play(daemon, world, some)
        daemon.get("/worlds/1")
        export(db, out)
        assert_holds_the_store(out, daemon)
        now = {path: path.stat().st_ino for path in out.glob("*/*/0*")}
        assert now.items() >= parts.items()
        parts = now
    assert any(row["end_tick"] is None for row in exported(out, "assignments"))


def test_an_export_that_was_stopped_is_finished(copy, tmp_path):
    out = tmp_path / "out"
    export(copy, out)
    last = max(out.glob("*/candidates/*"))
    last.rename(last.with_name(last.name + ".77.partial"))
    shutil.rmtree(next(out.glob("*/events")))
    export(copy, out)
    with Daemon(copy) as daemon:
        assert_holds_the_store(out, daemon)
    assert not list(out.glob("*/*/*.partial"))


def test_csv_has_the_same_rows_and_pairs_are_left_out_unless_asked_for(copy, tmp_path):
    for flags in ([], ["--format", "csv"]):
        muster("export", "--db", copy, "-o", tmp_path / "out", *flags)
    rows = [row for path in (tmp_path / "out").glob("*/assignments/*.csv")
            for row in csv.DictReader(path.read_text().splitlines())]
    assert sorted((row["world_uuid"], int(row["id"]), row["unit"]) for row in rows) == sorted(
        (row["world_uuid"], row["id"], row["unit"])
        for row in exported(tmp_path / "out", "assignments"))
    assert rows and not list((tmp_path / "out").glob("*/candidates"))


def test_ticks_that_were_pruned_in_between_are_named(daemon, db, tmp_path):
    world, ticks = daemon.create(playtest.scenario()), playtest.ticks()
    playtest.play(daemon, world, ticks[:10])
    daemon.get("/worlds/1")
    export(db, tmp_path / "out")
    playtest.play(daemon, world, ticks[10:])
    daemon.post("/worlds/1/prune", {"before": 650})
    assert "its events of ticks 11 to 600 were pruned" in muster(
        "export", "--db", db, "-o", tmp_path / "out").stderr


def test_a_pruned_world_says_so_at_first_and_a_whole_copy_fills_the_gap(copy, tmp_path):
    pruned, out = shutil.copy(copy, tmp_path / "pruned.db"), tmp_path / "out"
    muster("prune", "--db", pruned, "--world", 1, "--before", 650)
    assert "its events of ticks 0 to 600 were pruned" in muster(
        "export", "--db", pruned, "-o", out, "--world", 1).stderr
    export(copy, out)
    with Daemon(copy) as daemon:
        assert_holds_the_store(out, daemon)


def test_findings_outlive_a_prune(db, tmp_path):
    muster("run", FIXTURES / "bugs/capacity_starved.json", "--db", db, "--ticks", 1300)
    export(db, out := tmp_path / "out")
    before = exported(out, "findings")
    muster("prune", "--db", db, "--world", 1, "--before", 1250)
    for _ in range(2):
        export(db, out)
        assert exported(out, "earlier_findings") == before != exported(out, "findings")
    assert [path.name for path in out.glob("*/earlier_findings/*")] == [
        "0000000000-0000001300.ndjson"]


def test_a_backup_neither_rolls_an_export_back_nor_splices_another_history_in(daemon, db, tmp_path):
    world, out, backup = daemon.create(fixture("minimal")), tmp_path / "out", tmp_path / "backup.db"
    muster("backup", "--db", db, "-o", backup)
    daemon.post(f"/worlds/{world}/ticks", [{}] * 20)
    daemon.get("/worlds/1")
    export(db, out)
    assert "exported through tick 20" in muster("export", "--db", backup, "-o", out).stderr
    with Daemon(backup) as restored:
        restored.tick(world, {"op": "despawn", "id": "orc"})
        restored.post(f"/worlds/{world}/ticks", [{}] * 30)
    assert "differs, by tick 20" in muster("export", "--db", backup, "-o", out, status=2).stderr
    assert_holds_the_store(out, daemon)


def test_another_world_with_the_same_uuid_is_refused_and_the_rest_go_in(tmp_path):
    named = fixture("minimal") | {"uuid": "00000000-0000-4000-8000-000000000001"}
    for store in ("a.db", "b.db"):
        with Daemon(tmp_path / store) as daemon:
            daemon.create(named)
            daemon.create(fixture("minimal"))
    export(tmp_path / "a.db", tmp_path / "out")
    done = muster("export", "--db", tmp_path / "b.db", "-o", tmp_path / "out", status=2)
    assert "world 1 has the UUID of another world" in done.stderr
    assert len(exported(tmp_path / "out", "worlds")) == 3


@pytest.mark.parametrize("flags, status, message", [
    ([], 2, "needs -o FOLDER"), (["-o", "-"], 2, "needs -o FOLDER"),
    (["-o", "out", "--format", "xml"], 2, "expected ndjson or csv"),
    (["-o", "out", "--world", 9], 2, "world 9"), (["-o", "no/such"], 3, "no/such: No such file"),
    (["-o", "file"], 2, "file: Not a directory"), (["-o", "held"], 3, "another export")])
def test_misuse_is_named(copy, tmp_path, flags, status, message):
    (tmp_path / "file").touch()
    (tmp_path / "held").mkdir()
    held = os.open(tmp_path / "held", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert message in muster("export", "--db", copy, *flags, status=status, cwd=tmp_path).stderr
    os.close(held)
    assert not list(tmp_path.glob("*/*"))
