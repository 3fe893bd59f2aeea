"""A command that only reads covers every tick that was acknowledged before it began, or fails."""
import fcntl
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

import playtest
from harness import MUSTER, ROOT, Daemon, acknowledged, fixture, muster, muster_json, sqlite
from strain import repeating

LAST = 50
COMMANDS = ["replay", "clip", "sql", "findings", "export", "why", "compare", "report"]
REJECTED = {"ops": [{"op": "issue", "unit": "knight", "command": "dance"}]}


def play(daemon):
    """A world whose ticks are acknowledged, and which nothing has asked the daemon about."""
    world = daemon.create(fixture("minimal"))
    playtest.play(daemon, world, [REJECTED] * LAST)
    return world


def words_of(command, folder):
    return [command, *{
        "sql": ["SELECT max(tick) AS tick FROM positions"],
        "clip": ["--world", 1, "-o", folder / "out.clip"], "export": ["-o", folder / "export"],
        "why": ["--world", 1, "--unit", "knight"], "compare": [1, 1],
        "report": ["--world", 1, "-o", folder / "out.html"]}.get(command, ["--world", 1])]


def last_seen(command, db, folder, **options):
    """The last tick of world 1 that the command's answer shows."""
    told = muster_json(*words_of(command, folder), "--db", db, **options)
    if command == "report":
        page = (folder / "out.html").read_text()
        return json.JSONDecoder().raw_decode(page, page.index('{"from":'))[0]["to"]
    if command == "clip":
        return muster_json("replay", folder / "out.clip")["to"]
    if command == "findings":
        return max(row["end_tick"] for row in told["items"] if row["kind"] == "repeated_rejection")
    row = told["a"] if command == "compare" else told[0] if isinstance(told, list) else told
    return row["to"] if command in ("replay", "compare") else row["tick"]


def kill_while_behind(daemon):
    """The daemon writes facts every few seconds, so it may take another tick to catch it behind."""
    while True:
        daemon.process.send_signal(signal.SIGSTOP)
        os.waitpid(daemon.process.pid, os.WUNTRACED)
        [row] = acknowledged(daemon.db, "SELECT * FROM world_rows WHERE id = 1")
        if row["recorded_tick"] < row["tick"]:
            daemon.stop(signal.SIGKILL)
            return row["tick"]
        daemon.process.send_signal(signal.SIGCONT)
        daemon.post("/worlds/1/ticks", REJECTED)


@pytest.fixture
def crashed(daemon):
    """The last tick of a store whose daemon was killed before it had written all its facts."""
    play(daemon)
    return kill_while_behind(daemon)


@pytest.mark.parametrize("command", COMMANDS)
def test_beside_a_daemon(daemon, db, tmp_path, command):
    play(daemon)
    no_copy = {"env": os.environ | {"TMPDIR": "/nonexistent"}} if command != "clip" else {}
    assert last_seen(command, db, tmp_path, **no_copy) == LAST


def test_beside_a_game_that_never_pauses(daemon, db):
    play(daemon)
    with repeating(daemon, lambda game: game.tick(1)):
        for _ in range(5):
            acknowledged = daemon.tick(1)["tick"]
            replay = muster_json("replay", "--db", db, "--world", 1)
            assert replay["verdict"] == "identical" and replay["to"] >= acknowledged


def test_a_session_that_has_only_just_started(daemon, db):
    daemon.tick(daemon.create(playtest.scenario()), playtest.patrol("new"))
    session = len(playtest.scenario()["sessions"]) + 1
    assert muster_json("replay", "--db", db, "--session", session)["from"] == 1


def test_asking_holds_up_no_writer_and_makes_no_chunk_small(crashed, db):
    with open(f"{db}-lock") as lock:
        fcntl.lockf(lock, fcntl.LOCK_SH, 1, 1)
        with Daemon(db) as daemon:
            for _ in range(4):
                tick = daemon.tick(1)["tick"]
                assert muster_json("sql", "--db", db, "SELECT recorded_tick FROM worlds") == [
                    {"recorded_tick": tick}]
    assert sqlite(db, f"SELECT last_tick FROM track_chunks WHERE tick > {crashed}") == [
        {"last_tick": tick}]


@pytest.mark.parametrize("command", COMMANDS)
def test_after_a_crash(crashed, db, tmp_path, command):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    before = db.read_bytes(), Path(f"{db}-wal").read_bytes()
    assert last_seen(command, db, tmp_path, env=os.environ | {"TMPDIR": str(scratch)}) == crashed
    assert (db.read_bytes(), Path(f"{db}-wal").read_bytes()) == before
    assert not list(scratch.iterdir())


def test_after_a_crash_the_answer_is_the_next_daemons(daemon, db):
    for _ in range(2):
        daemon.create(playtest.scenario())
    for world in (2, 1):
        playtest.play(daemon, world, playtest.ticks())
    kill_while_behind(daemon)
    queries = [f"SELECT * FROM {view}" for view in ("sessions", "assignments", "events")]
    queries += ["SELECT count(*), sum(score), sum(selected) FROM candidates"]
    told = [muster_json("sql", "--db", db, query) for query in queries]
    with Daemon(db):
        playtest.assert_same(told, [muster_json("sql", "--db", db, query) for query in queries])


def test_recovery_never_takes_back_ticks_that_a_reader_may_count_on(daemon, db):
    play(daemon)
    assert daemon.get("/worlds/1")["recorded_tick"] == LAST
    daemon.stop(signal.SIGKILL)
    sqlite(db, """CREATE TRIGGER rising BEFORE UPDATE ON world_rows
                  WHEN new.recorded_tick < old.recorded_tick
                  BEGIN SELECT raise(ABORT, 'recorded_tick fell'); END""")
    with Daemon(db) as restarted:
        assert restarted.tick(1)["tick"] == LAST + 1
        playtest.assert_replays(restarted, 1)


def test_a_backup_of_a_live_store(daemon, db, tmp_path):
    play(daemon)
    muster("backup", "--db", db, "-o", tmp_path / "backup.db")
    assert {last_seen(command, tmp_path / "backup.db", tmp_path) for command in COMMANDS} == {LAST}


def test_beside_a_daemon_that_is_stopped(daemon, db, tmp_path):
    play(daemon)
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert last_seen("clip", db, tmp_path) == LAST
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def test_beside_a_daemon_that_cannot_write(daemon, db, tmp_path):
    play(daemon)
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    last = LAST
    while True:
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
        if daemon.get("/worlds/1").get("behind"):
            break
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, unlimited)
        last = daemon.tick(1)["tick"]
    try:
        assert last_seen("sql", db, tmp_path) == last
        failed = muster(*words_of("export", tmp_path), "--db", db, status=3)
        assert f"acknowledged tick {last}" in failed.stderr and "can't write" in failed.stderr
    finally:
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert last_seen("export", db, tmp_path) == last


@pytest.mark.parametrize("command", COMMANDS)
def test_a_journal_that_cannot_be_played_fails_the_command(crashed, db, tmp_path, command):
    sqlite(db, f"UPDATE tick_rows SET hash = 1 WHERE tick = {crashed}")
    said = muster(*words_of(command, tmp_path), "--db", db, status=3).stderr
    assert f"world 1 has acknowledged tick {crashed}" in said and "recorded hash" in said
    assert not list(tmp_path.glob("out.*"))


def test_what_is_whole_can_be_read_beside_what_is_not(daemon, db, tmp_path):
    play(daemon)
    play(daemon)
    last = kill_while_behind(daemon)
    sqlite(db, f"UPDATE tick_rows SET hash = 1 WHERE world_id = 1 AND tick = {last}")
    assert muster_json("replay", "--db", db, "--world", 2)["to"] == LAST
    assert muster("replay", "--db", db, "--world", 1, "--to", 0).stderr == ""
    exported = muster_json("export", "--db", db, "-o", tmp_path / "export", status=3)
    assert (exported[1]["world_id"], exported[1]["tick"]) == (2, LAST)


def test_with_nowhere_to_rebuild_it_says_what_to_do(crashed, db):
    failed = muster("sql", "--db", db, "SELECT 1", status=3,
                    env=os.environ | {"TMPDIR": "/nonexistent"})
    assert "/nonexistent" in failed.stderr and "muster serve" in failed.stderr
    assert failed.stdout == ""


def test_a_world_with_a_plug_in(db, tmp_path):
    plugin = ["--plugin", str(Path(MUSTER).parent / "examples/plugin/example.so")]
    with Daemon(db, *plugin) as daemon:
        daemon.create(json.loads((ROOT / "examples/plugin/scenario.json").read_text()))
        playtest.play(daemon, 1, [{}] * LAST)
        assert last_seen("sql", db, tmp_path) == LAST
        daemon.tick(1)
        last = kill_while_behind(daemon)
    assert "--plugin" in muster("sql", "--db", db, "SELECT 1", status=3).stderr
    assert muster_json("replay", "--db", db, "--world", 1, *plugin)["to"] == last
    unit = sqlite(f"file:{db}?mode=ro", "SELECT unit FROM actor_spans LIMIT 1")[0]["unit"]
    for command in COMMANDS:
        words = [unit if word == "knight" else word for word in words_of(command, tmp_path)]
        assert "are rebuilt" in muster(*words, "--db", db, *plugin).stderr


def files_in(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.mark.parametrize("state", ["stopped", "crashed", "copied", "backup"])
def test_reading_changes_nothing_and_needs_only_the_right_to_read(monkeypatch, state):
    """Root reads as another user, and anyone else from a folder that they can't write to."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        home, out = top / "home", top / "out"
        for folder, mode in (top, 0o755), (home, 0o777), (out, 0o777):
            folder.mkdir(exist_ok=True)
            folder.chmod(mode)
        monkeypatch.setattr("harness.MUSTER", shutil.copy(MUSTER, top))
        reader = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        db, last = home / "test.db", LAST
        with Daemon(db, umask=0o022) as daemon:
            play(daemon)
            if state == "stopped":
                assert last_seen("sql", db, out, **reader) == LAST  # while it still runs
            elif state == "backup":
                db = home / "backup.db"
                muster("backup", "--db", daemon.db, "-o", db, umask=0o022)
            else:
                last = kill_while_behind(daemon)
        if state == "copied":  # the three files that hold anything
            for ending in ("-shm", "-lock", "-undo"):
                Path(f"{db}{ending}").unlink()
        before = files_in(home)
        every = ["replay"] if state == "copied" else COMMANDS
        for mode, commands in (0o777, ["sql"]), (0o555, every):
            home.chmod(mode)
            assert {last_seen(command, db, out, **reader) for command in commands} == {last}
            muster("backup", "--db", db, "-o", out / f"{mode}.db", **reader)
            assert files_in(home) == before
        assert last_seen("sql", out / f"{mode}.db", out) == last
        if state == "backup":
            shell = subprocess.run(["sqlite3", db, "SELECT tick FROM worlds"], text=True,
                                   capture_output=True, **reader)
            assert (shell.stdout, shell.stderr) == (f"{last}\n", "")
        home.chmod(0o755)


def test_a_write_that_another_program_left_half_done_is_refused(copy):
    sqlite(copy, "PRAGMA journal_mode = DELETE")
    with closing(sqlite3.connect(copy)) as other:
        other.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM event_rows")
        assert "-journal" in muster("sql", "--db", copy, "SELECT 1", status=3).stderr


def test_what_a_killed_writer_leaves_has_the_stores_owner_and_mode(db):
    Daemon(db).stop(signal.SIGTERM)
    db.chmod(0o664)
    os.chown(db, 65534 if os.geteuid() == 0 else -1, -1)
    with Daemon(db) as daemon:
        daemon.tick(daemon.create(fixture("minimal")))
        daemon.stop(signal.SIGKILL)
    left = list(db.parent.glob(db.name + "*"))
    assert {db.with_name(db.name + ending) for ending in ("-lock", "-ticks")} <= set(left)
    assert len({(path.stat().st_uid, path.stat().st_mode) for path in left}) == 1
