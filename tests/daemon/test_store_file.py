"""Which files are taken for a store, and who may write to one."""
import random

import pytest

from harness import FIXTURES, Daemon, fixture, muster, muster_json, sqlite

WRITERS = [["serve", "--listen", "127.0.0.1:0"], ["run", FIXTURES / "minimal.json"]]
READERS = [["sql", "SELECT 1"], ["replay", "--world", 1]]


def contents(folder):
    """SQLite may leave its own empty log and index beside a file that it has only read."""
    return {path.name: path.read_bytes() for path in folder.iterdir()
            if path.suffix != ".db-shm" and (path.suffix != ".db-wal" or path.stat().st_size)}


def make_foreign(db):
    db.unlink()
    sqlite(db, "CREATE TABLE saves (slot); INSERT INTO saves VALUES (1)")


@pytest.mark.parametrize("command", WRITERS + READERS, ids=lambda words: words[0])
@pytest.mark.parametrize("spoil, complaint", [
    (make_foreign, "another program's"),
    (lambda db: sqlite(db, "PRAGMA user_version = 99"), "use a newer one"),
    (lambda db: db.write_bytes(random.Random(1).randbytes(9000)), "isn't a Muster store")],
    ids=["foreign", "newer", "garbage"])
def test_other_files_are_refused_untouched(copy, command, spoil, complaint):
    spoil(copy)
    before = contents(copy.parent)
    done = muster(*command, "--db", copy, status=2)
    assert complaint in done.stderr and str(copy) in done.stderr
    assert contents(copy.parent) == before


def test_a_file_of_one_byte_is_not_empty(db):
    """SQLite itself takes it to be."""
    db.write_text("x")
    assert "isn't a Muster store" in muster(*WRITERS[1], "--db", db, status=2).stderr
    assert contents(db.parent) == {db.name: b"x"}


@pytest.mark.parametrize("command", READERS, ids=lambda words: words[0])
def test_readers_refuse_a_missing_or_empty_file(db, command):
    assert "No such file" in muster(*command, "--db", db, status=2).stderr
    assert contents(db.parent) == {}
    db.touch()
    assert "empty" in muster(*command, "--db", db, status=2).stderr
    assert contents(db.parent) == {db.name: b""}


def test_a_writer_makes_an_empty_file_a_marked_store(db):
    db.touch()
    with Daemon(db) as daemon:
        assert daemon.get("/health")["status"] == "ok"
    assert list(db.parent.iterdir()) == [db]
    assert sqlite(db, "SELECT * FROM pragma_application_id, pragma_user_version") == [
        {"application_id": int.from_bytes(b"MUST", "big"), "user_version": 2}]


@pytest.mark.parametrize("command", WRITERS, ids=lambda words: words[0])
def test_a_second_writer_is_refused_by_any_name(daemon, db, command):
    world = daemon.create(fixture("minimal"))
    link = db.with_name("link.db")
    link.symlink_to(db)
    for path in (db, link):
        assert f"process {daemon.process.pid}" in muster(*command, "--db", path, status=3).stderr
    assert daemon.tick(world)["tick"] == 1
    assert len(daemon.rows("worlds")) == 1


def test_readers_work_beside_a_daemon(daemon, db):
    reply = daemon.tick(daemon.create(fixture("minimal")))
    assert muster_json("sql", "--db", db, "SELECT hash FROM worlds") == [{"hash": reply["hash"]}]
    assert muster_json("replay", "--db", db, "--world", 1)["hash"] == reply["hash"]
