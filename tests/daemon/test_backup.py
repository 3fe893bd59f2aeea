"""`muster backup`: a whole and consistent copy, or no file at all."""
import resource

import pytest

import playtest
from harness import Daemon, fixture, muster, muster_json, sqlite, wait_until


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def shelf(tmp_path):
    (tmp_path / "shelf").mkdir()
    return tmp_path / "shelf"


def test_a_copy_has_every_acknowledged_tick_and_carries_on(reference, daemon, db, shelf):
    bodies = playtest.ticks()
    playtest.play(daemon, daemon.create(playtest.scenario()), bodies[:640])
    # The copy's size is compared below, so it must have the facts that will be pruned.
    wait_until(lambda: sqlite(db, "SELECT 1 FROM checkpoint_blobs WHERE tick = 600"))
    made = muster_json("backup", "--db", db, "-o", shelf / "copy.db")
    assert made == {"backup": str(shelf / "copy.db"), "worlds": 1,
                    "bytes": len(contents(shelf).pop("copy.db"))}
    assert list(contents(shelf)) == ["copy.db"]
    with Daemon(shelf / "copy.db") as restored:
        assert playtest.play(restored, 1, bodies) == reference.replies
        playtest.assert_replays(restored, 1)
        size = (shelf / "copy.db").stat().st_size
        restored.post("/worlds/1/prune", {"before": 601})
    with Daemon(db.with_name("empty.db")):
        pass
    empty = db.with_name("empty.db").stat().st_size
    assert (shelf / "copy.db").stat().st_size - empty < (size - empty) * 0.7
    assert daemon.tick(1)["tick"] == 641


def test_a_copy_is_consistent_while_a_world_runs_and_is_pruned(db, shelf):
    with Daemon(db, "--max-size", "1M") as daemon:
        daemon.post(f"/worlds/{daemon.create(fixture('ambush'))}/run", {"speed": 0})
        acknowledged = []
        while not acknowledged or acknowledged[-1]["tick"] < 700:
            acknowledged.append(daemon.tick(1))
            muster("backup", "--db", db, "-o", shelf / f"{len(acknowledged)}.db")
    for number in {1, len(acknowledged)}:
        copy, reply = shelf / f"{number}.db", acknowledged[number - 1]
        assert sqlite(copy, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
        muster("prune", "--db", copy, "--world", 1, "--before", 0)  # any writer recovers it
        assert muster_json("replay", "--db", copy, "--world", 1)["to"] >= reply["tick"]
        row = sqlite(copy, "SELECT first_tick, (SELECT hash FROM ticks "
                           f"WHERE tick = {reply['tick']}) AS hash FROM worlds")[0]
        assert row["hash"] == reply["hash"] or row["first_tick"] > reply["tick"]


def test_nothing_is_overwritten(copy, shelf):
    (shelf / "other.db").write_text("precious")
    (shelf / "crashed.db-wal").write_text("its log")
    (shelf / "link.db").symlink_to(copy)
    before = contents(shelf)
    for path in (copy, shelf / "other.db", shelf / "crashed.db", shelf / "link.db", shelf):
        assert "exists" in muster("backup", "--db", copy, "-o", path, status=2).stderr
    assert "own use" in muster("backup", "--db", copy, "-o", f"{copy}-lock", status=2).stderr
    assert contents(shelf) == before


def test_a_copy_that_was_read_and_deleted_does_not_block_the_next(copy, shelf):
    path = shelf / "x.db"
    for change in ("SELECT 1", "PRAGMA journal_mode = WAL", "SELECT 1"):
        muster("backup", "--db", copy, "-o", path)
        assert list(contents(shelf)) == ["x.db"]
        sqlite(path, change)
        muster("sql", "--db", path, "SELECT id FROM worlds")
        assert sqlite(f"file:{path}?mode=ro", "SELECT id FROM worlds") == [{"id": 1}]
        assert len(contents(shelf)) == (3 if "WAL" in change else 1)
        path.unlink()


def test_a_failure_leaves_no_file(copy, shelf):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))

    words = ["backup", "--db", copy, "-o"]
    assert "copy's disk is full" in muster(*words, shelf / "x.db", status=3,
                                           preexec_fn=little_room).stderr
    assert "No such file" in muster(*words, shelf / "nowhere" / "x.db", status=3).stderr
    assert "needs -o" in muster("backup", "--db", copy, status=2).stderr
    muster("backup", "--db", shelf / "none.db", "-o", shelf / "x.db", status=2)
    assert contents(shelf) == {}


def test_a_private_store_gives_a_private_copy(copy, shelf):
    copy.chmod(0o600)
    muster("backup", "--db", copy, "-o", shelf / "x.db")
    assert (shelf / "x.db").stat().st_mode & 0o777 == 0o600
