"""No command of ours holds the daemon's log, however slow it is, and each reads one moment."""
import os
import re
import select
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import MUSTER, Daemon, muster, muster_json, sqlite
from strain import MIB, log_size, repeating

EVENTS = "SELECT * FROM events, (SELECT 1 UNION SELECT 2 UNION SELECT 3) WHERE world_id = 1"


def write(daemon, world, ticks):
    """About 100 kB a tick. A refused tick fails it."""
    for _ in range(ticks):
        daemon.tick(world, *({"op": "bookmark", "text": os.urandom(1000).hex()} for _ in range(25)))
        daemon.get(f"/worlds/{world}")  # which moves it into the log
        assert log_size(daemon) < 6 * MIB


@contextmanager
def started(*words):
    with subprocess.Popen([MUSTER, *map(str, words)], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def stop_within_its_read(process, db):
    """Runs it in short bursts, until it has copied the log and gone on to read the database."""
    folder, first = Path(f"/proc/{process.pid}"), None
    deadline = time.monotonic() + 60
    while True:
        assert time.monotonic() < deadline
        process.send_signal(signal.SIGCONT)
        time.sleep(0.0001)
        process.send_signal(signal.SIGSTOP)
        if process.returncode is not None or os.CLD_STOPPED != os.waitid(
                os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code:
            return False
        files = {os.readlink(link) for link in (folder / "fd").iterdir()}
        reads = int(re.search(r"syscr: (\d+)", (folder / "io").read_text())[1])
        first = first or reads if f"{db}-undo" in files and f"{db}-wal" not in files else None
        if first and (reads > first + 10 or select.select([process.stdout], [], [], 0)[0]):
            return True


@contextmanager
def stopped(db, *words):
    for _ in range(20):  # it may end before it is caught
        with started(*words, "--db", db) as process:
            if stop_within_its_read(process, db):
                yield process
                return
        if words[0] == "backup":
            words[-1].unlink(missing_ok=True)
    raise AssertionError("it was never caught reading")


def finish(process, status=0):
    process.send_signal(signal.SIGCONT)
    said, complaint = process.stdout.read(), process.stderr.read()
    assert process.wait() == status, complaint
    return said if status == 0 else complaint


@pytest.mark.parametrize("words", [
    ["sql", EVENTS], ["findings", "--thresholds", "idle_unit.seconds=9"], ["replay", "--world", 1],
    ["compare", 1, 1], ["clip", "--world", 1, "-o"],
    ["report", "--world", 1, "-o"], ["export", "-o"]],
    ids=lambda words: words[0])
def test_a_stopped_command_holds_nothing_up_and_then_gives_its_answer(copy, tmp_path, words):
    words = words + [tmp_path / "out"] * (words[-1] == "-o")
    with Daemon(copy, "--max-log", "1") as daemon:
        wanted = muster(*words, "--db", copy).stdout
        if words[0] == "export":  # which would carry on from the last
            (tmp_path / "out").rename(tmp_path / "first")
        with stopped(copy, *words) as process:
            daemon.call("DELETE", "/worlds/1", status=204)
            write(daemon, daemon.create({"muster": 1}), 30)
            assert daemon.get("/health")["problems"] == []
            assert finish(process) == wanted


def test_a_pager_outlasts_the_daemon_and_nothing_is_left(copy):
    wanted = muster("sql", "--db", copy, EVENTS).stdout
    with Daemon(copy, "--max-log", "1") as daemon, started("sql", "--db", copy, EVENTS) as process:
        first = process.stdout.readline()
        daemon.call("DELETE", "/worlds/1", status=204)
        write(daemon, daemon.create({"muster": 1}), 30)
        assert sqlite(copy, "PRAGMA wal_checkpoint(TRUNCATE)")[0]["busy"]
        assert daemon.stop(signal.SIGTERM) == 0
        assert first + finish(process) == wanted
    assert list(copy.parent.iterdir()) == [copy]


def test_a_daemon_that_starts_under_a_pager_is_not_held_up_and_the_pager_is_told(copy):
    with started("sql", "--db", copy, "SELECT * FROM candidates") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGSTOP)
        with Daemon(copy, "--max-log", "1") as daemon:
            write(daemon, daemon.create({"muster": 1}), 30)
            assert "changed while it was being read" in finish(process, status=3)


def assert_whole(path, world, tick):
    assert sqlite(path, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    assert muster_json("replay", "--db", path, "--world", world)["to"] >= tick


def test_a_slow_backup_of_a_busy_store_finishes_at_its_first_try(db, tmp_path):
    with Daemon(db, "--max-log", "1") as daemon:
        write(daemon, daemon.create({"muster": 1}), 60)
        other = daemon.create({"muster": 1})
        with repeating(daemon, lambda game: write(game, other, 1)):
            with stopped(db, "backup", "-o", tmp_path / "b.db") as process:
                daemon.call("DELETE", "/worlds/1", status=204)
                write(daemon, other, 30)
                process.send_signal(signal.SIGCONT)
                assert (process.stderr.read(), process.wait()) == ("", 0)
    assert_whole(tmp_path / "b.db", 1, 60)


def test_a_backup_starts_again_if_the_daemon_is_killed_under_it(db, tmp_path):
    with Daemon(db, "--max-log", "1") as daemon:
        write(daemon, daemon.create({"muster": 1}), 60)
        with stopped(db, "backup", "-o", tmp_path / "b.db") as process:
            write(daemon, 1, 30)
            daemon.stop(signal.SIGKILL)
            finish(process)
    assert_whole(tmp_path / "b.db", 1, 60)
