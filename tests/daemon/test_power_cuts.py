"""What is acknowledged, or told to anyone, survives a power cut. test_kills.py cuts it under load.

SHARE in the environment is how many of a run's moments are tried, in percent."""
import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

import playtest
from harness import FIXTURES, Daemon, acknowledged, fixture, muster, sqlite, wait_until
from volatile_disk import lay_out, luck

SHARE, SEED = float(os.environ.get("SHARE", 3)) / 100, int(os.environ.get("SEED", 1))
TICKS = playtest.ticks()


@pytest.fixture(params=["ticks", "wal"])
def either_file(request, disk):
    """Runs a test for each file that a posted tick may be synced in."""
    if request.param == "wal":
        use_only_the_log(disk)


def use_only_the_log(disk):
    """Any limit on the size of files does that."""
    disk.preexec_fn = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 40, 1 << 40))


def serve(disk, *flags):
    return Daemon(disk.db, *flags, env=disk.env, stderr=subprocess.DEVNULL,
                  preexec_fn=getattr(disk, "preexec_fn", None))


def cut_power(daemon, disk):
    daemon.stop(signal.SIGKILL)
    disk.cut_power()


def look(db):
    """The worlds, read from the files: asking the daemon would make it sync."""
    return [tuple(row.values()) for row in acknowledged(
        db, "SELECT id, tick, first_tick, finished, pinned, labels, clock_speed "
            "FROM world_rows WHERE NOT forking ORDER BY id")]


def ticks_of(db):
    return [row[1] for row in look(db)]


def recover(db):
    with Daemon(db) as daemon:
        for row in daemon.rows("worlds"):
            assert daemon.post(f"/worlds/{row['id']}/replay")["verdict"] == "identical"
    assert sqlite(db, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    return look(db)


def fork_as_a_job(daemon):
    started = daemon.raw("POST", "/api/v1/worlds/1/fork", "{}", {"Prefer": "respond-async"})
    wait_until(lambda: daemon.get(f"/jobs/{json.loads(started.content)['id']}")["result"])


def import_clip(daemon):
    clip = daemon.raw("GET", "/api/v1/worlds/1/clip").content
    assert daemon.raw("POST", "/api/v1/clips", clip).status == 201


def ask(method, path, body=None, status=200):
    return lambda daemon: daemon.call(method, path, body, status)


def tick(number):
    return ask("POST", "/worlds/1/ticks", TICKS[number - 1])


# Each change is one commit, or ends in one. A daemon's stop leaves a checkpoint to prune at.
SESSIONS = [
    [ask("POST", "/worlds", playtest.scenario(), 201), tick(1), tick(2),
     ask("POST", "/worlds/1/ticks", TICKS[2:20]),
     ask("PATCH", "/worlds/1", {"labels": {"a": "b"}})],
    [tick(21), import_clip, ask("POST", "/worlds/1/fork", {}, 201), fork_as_a_job, tick(22),
     ask("POST", "/worlds/1/prune", {"before": 22}), tick(23),
     ask("DELETE", "/worlds/2", status=204), ask("PATCH", "/worlds/3", {"pinned": True}),
     ask("POST", "/worlds", fixture("minimal"), 201),
     ask("POST", "/worlds/5/run", {"speed": 0.001, "ticks": 1}), ask("POST", "/worlds/5/pause"),
     ask("POST", "/worlds/1/finish")],
]


def test_a_cut_at_any_moment_keeps_every_acknowledged_change(disk, tmp_path):
    dice, told = random.Random(SEED), [(0, [])]
    for changes in SESSIONS:
        with serve(disk) as daemon:
            for change in changes:
                change(daemon)
                told.append((disk.now(), look(disk.db)))
                assert told[-1][1] != told[-2][1]
    events = list(disk.events())
    replies = [max(event.end for event in events if event.end <= at) for at, _ in told[1:]]
    # Most is at risk as a sync begins, and least is kept between then and the last sync's end.
    others = [event.end for event in events if event.kind != "w" or dice.random() < 0.05]
    moments = replies + [at for at in others if dice.random() < SHARE]
    for at, contents in disk.cuts_at(moments, lambda: luck(dice)):
        done = sum(reply <= at for reply in replies)
        lay_out(tmp_path / "cut", contents)
        allowed = [worlds for _, worlds in told[done:done + 2]]
        assert recover(tmp_path / "cut" / disk.db.name) in allowed, f"after change {done}"
    print(f"\n{len(set(moments))} power cuts, among {len(events)} writes and syncs")


def test_a_cut_while_a_store_is_first_made_leaves_one_that_opens(disk, tmp_path):
    dice = random.Random(SEED)
    with serve(disk):
        moments = [event.end for event in disk.events() if event.kind == "b"]
    for _ in range(max(2, int(20 * SHARE))):
        for _, contents in disk.cuts_at(moments, lambda: luck(dice, 0.5)):
            lay_out(tmp_path / "cut", contents)
            assert recover(tmp_path / "cut" / disk.db.name) == []


@pytest.mark.parametrize("flags, kept", [([], True), (["--sync", "normal"], False)])
def test_only_sync_normal_loses_ticks(disk, either_file, flags, kept):
    with serve(disk) as daemon:
        daemon.create(playtest.scenario())
    with serve(disk, *flags) as daemon:
        for body in TICKS[:30]:
            daemon.post("/worlds/1/ticks", body)
        cut_power(daemon, disk)
    assert (recover(disk.db)[0][1] == 30) == kept


def test_commands_sync_before_they_report_success_and_run_no_more_for_more_ticks(disk, tmp_path):
    def syncs_of(*words):
        before = look(disk.db) if disk.db.exists() else []
        # Another program's read keeps it from folding the log as it closes, which would sync.
        with closing(sqlite3.connect(disk.db if before else ":memory:")) as other:
            other.executescript("BEGIN; SELECT * FROM sqlite_schema")
            muster(*words, "--db", disk.db, env=disk.env)
            after, syncs = look(disk.db), disk.syncs()
        disk.cut_power()
        assert recover(disk.db) == after != before
        disk.power_on({disk.db.name: disk.db.read_bytes()})
        return syncs

    run = ["run", FIXTURES / "minimal.json", "--ticks"]
    syncs_of(*run, 5)
    assert syncs_of(*run, 3000) == syncs_of(*run, 5)
    muster("clip", "--db", disk.db, "--world", 1, "-o", tmp_path / "x.clip")
    syncs_of("import", tmp_path / "x.clip")
    syncs_of("fork", "--world", 1)
    syncs_of("prune", "--world", 2, "--before", 2000)


def request(daemon, method, path, body=None):
    with closing(daemon.connect()) as connection:
        connection.request(method, "/api/v1" + path, body and json.dumps(body))
        return connection.getresponse().status


def test_worlds_commit_during_a_sync_and_share_the_next(disk, either_file):
    with serve(disk) as daemon, ThreadPoolExecutor(12) as pool:
        worlds = [daemon.create(fixture("minimal")) for _ in range(12)]
        daemon.tick(1)
        began = disk.now()
        with disk.syncs_set_to("hold"):
            posts = [pool.submit(request, daemon, "POST", f"/worlds/{world}/ticks", {"ops": []})
                     for world in worlds]
            wait_until(lambda: ticks_of(disk.db) == [2] + [1] * 11)
            assert not any(post.done() for post in posts)
        assert [post.result() for post in posts] == [200] * 12
        assert disk.syncs(began) <= 2
        began = disk.now()
        assert daemon.get("/worlds/1")["recorded_tick"] == 2 and daemon.rows("events")
        assert disk.syncs(began) == 0  # for the facts, and for reading them


def first_event(stream):
    return json.loads(next(line for line in stream if line.startswith(b"data:"))[5:])["tick"]


def test_nobody_hears_of_a_tick_before_it_is_synced(disk, either_file):
    body = {"tick": 1, "ops": [{"op": "bookmark", "text": "x"}]}
    with serve(disk) as daemon, ThreadPoolExecutor(8) as pool, closing(daemon.connect()) as line:
        daemon.create(fixture("minimal"))
        line.request("GET", "/api/v1/worlds/1/stream")
        stream = line.getresponse()
        with disk.syncs_set_to("hold"):
            told = [pool.submit(request, daemon, "POST", "/worlds/1/ticks", body)]
            wait_until(lambda: ticks_of(disk.db) == [1])
            told += [pool.submit(first_event, stream)] + [
                pool.submit(request, daemon, *asked) for asked in [
                    ("POST", "/worlds/1/ticks", body), ("POST", "/worlds/1/ticks", {"tick": 7}),
                    ("GET", "/worlds/1/ticks/1"), ("GET", "/worlds/1/state"),
                    ("GET", "/events?format=csv")]]
            assert not wait(told, timeout=0.3).done
        assert [each.result() for each in told] == [200, 1, 200, 409, 200, 200, 200]


def start_playing(disk):
    daemon = serve(disk)
    daemon.create(playtest.scenario())
    tick(1)(daemon)
    return daemon


def assert_later_ticks_survive(daemon, disk):
    tick(2)(daemon)
    tick(3)(daemon)
    cut_power(daemon, disk)
    assert recover(disk.db)[0][1] == 3


def test_one_failed_sync_leaves_no_gap_in_the_log(disk, either_file):
    with start_playing(disk) as daemon, disk.syncs_set_to("fail-once"):
        assert_later_ticks_survive(daemon, disk)


def test_nothing_is_acknowledged_while_syncs_fail(disk, either_file):
    with start_playing(disk) as daemon:
        with disk.syncs_set_to("fail"):
            for _ in range(2):
                refusal = daemon.post("/worlds/1/ticks", TICKS[1], 500)
                assert refusal["code"] == "not_synced" and "next_tick" not in refusal
            assert daemon.post("/worlds/1/ticks", TICKS[2], 500)["code"] == "storage_failed"
            assert daemon.get("/health", status=503)["problems"][0]["code"] == "storage_failed"
            assert daemon.get("/worlds/1/ticks/1")
        wait_until(lambda: daemon.raw("GET", "/api/v1/health").status == 200)
        assert_later_ticks_survive(daemon, disk)


def test_ticks_go_on_while_only_their_own_file_cannot_be_synced(disk):
    with start_playing(disk) as daemon, disk.syncs_set_to("fail-test.db-ticks"):
        assert_later_ticks_survive(daemon, disk)


def test_a_posted_tick_waits_for_the_commits_that_it_follows(disk):
    with serve(disk) as daemon:
        daemon.create(fixture("minimal"))
        daemon.tick(1)
        with disk.syncs_set_to("fail-test.db-wal"):
            assert daemon.post("/worlds/1/ticks", [{}, {}], 500)["code"] == "not_synced"
            daemon.post("/worlds/1/ticks", {}, 500)
        daemon.post("/worlds/1/run", {"speed": 0, "ticks": 5})
        wait_until(lambda: ticks_of(disk.db) == [8] and look(disk.db)[0][-1] is None)
        assert daemon.tick(1)["tick"] == 9
        cut_power(daemon, disk)
    assert recover(disk.db)[0][1] == 9


def test_a_cut_while_the_file_of_ticks_is_used_again_keeps_every_tick(disk, tmp_path):
    def writes():
        return [event for event in disk.events()
                if event.kind == "w" and event.name.endswith("-ticks")]

    dice, replies = random.Random(SEED), []
    with serve(disk) as daemon:
        daemon.create(fixture("minimal"))
        while len(replies) < 40 or sum(event.number == 0 for event in writes()) < 2:
            assert len(replies) < 500
            for _ in range(10):
                daemon.post("/worlds/1/ticks", playtest.BULKY_TICK)
                replies.append(disk.now())
        daemon.stop(signal.SIGKILL)
    again = [event.end for event in writes() if event.number == 0][1]
    others = [event.end for event in writes() if dice.random() < SHARE]
    for at, contents in disk.cuts_at([again, writes()[-1].end, *others], lambda: luck(dice)):
        done = sum(reply < at for reply in replies)
        lay_out(tmp_path / "cut", contents)
        assert recover(tmp_path / "cut" / disk.db.name)[0][1] in (done, done + 1)


@pytest.mark.parametrize("method, path, body", [
    ("POST", "/worlds", fixture("minimal")), ("PATCH", "/worlds/1", {"pinned": True}),
    ("POST", "/worlds/1/finish", None), ("DELETE", "/worlds/1", None)])
def test_no_other_change_is_acknowledged_without_its_sync(disk, method, path, body):
    with start_playing(disk) as daemon, disk.syncs_set_to("fail"):
        assert daemon.call(method, path, body, 500)["code"] == "not_synced"


def test_a_restart_syncs_what_it_finds_in_the_log(disk, either_file):
    with start_playing(disk) as daemon, disk.syncs_set_to("fail"):
        daemon.post("/worlds/1/ticks", TICKS[1], 500)
        daemon.stop(signal.SIGKILL)
    disk.note_exit()
    with serve(disk) as daemon:
        assert_later_ticks_survive(daemon, disk)


def test_a_log_that_the_disk_has_lost_part_of_is_not_written_on(disk):
    log = disk.db.with_name("test.db-wal")
    use_only_the_log(disk)
    with start_playing(disk) as daemon, ThreadPoolExecutor() as pool:
        daemon.get("/worlds/1")
        synced = log.stat().st_size
        with disk.syncs_set_to("fail"), disk.syncs_set_to("hold"):
            post = pool.submit(request, daemon, "POST", "/worlds/1/ticks", TICKS[1])
            wait_until(lambda: ticks_of(disk.db) == [2])
            with open(log, "r+b") as file:  # as when the cache drops a page that was never written
                file.seek(synced + 100)
                file.write(b"stale")
            (disk.controls / "hold").unlink()
            assert post.exception() and daemon.process.wait(60) == 3
        daemon.stop(signal.SIGKILL)
    disk.note_exit()
    with serve(disk) as daemon:
        assert daemon.get("/worlds/1")["tick"] == 1
        assert_later_ticks_survive(daemon, disk)


def test_a_checkpoint_whose_sync_failed_is_made_again_whole(disk, either_file):
    def fold_log():
        daemon.post("/worlds/1/prune", {"before": 0})

    with start_playing(disk) as daemon:
        with closing(sqlite3.connect(f"file:{disk.db}?mode=ro", uri=True)) as other:
            other.executescript("BEGIN; SELECT * FROM world_rows")
            tick(2)(daemon)
            fold_log()  # only as far as that reader, and so with no sync
        with disk.syncs_set_to("fail-test.db"):
            fold_log()
        fold_log()
        assert_later_ticks_survive(daemon, disk)
