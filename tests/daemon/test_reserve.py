"""On a disk that is really full, history can be deleted, that frees space, and ticks resume."""
import base64
import json
import os
import random
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

import playtest
from harness import FIXTURES, MUSTER, Daemon, fixture, sqlite, wait_until

KIB, MIB = 1 << 10, 1 << 20


class SmallDisk:
    """A tmpfs in a mount namespace of its own. `inside` is its path there, `outside` ours to it."""

    def __init__(self, holder, folder):
        self.inside, self.outside = folder, Path(f"/proc/{holder.pid}/root{folder}")
        self.db = self.inside / "test.db"
        user = "" if os.geteuid() == 0 else "-U --preserve-credentials"
        self.program = folder.with_name("muster")
        self.program.write_text(
            f'#!/bin/sh\nexec nsenter -t {holder.pid} -m {user} "{MUSTER}" "$@"\n')
        self.program.chmod(0o755)

    def serve(self, *flags, **options):
        return Daemon(self.db, *flags, program=self.program, stderr=subprocess.DEVNULL, **options)

    def free(self):
        return shutil.disk_usage(self.outside).free

    def fill(self):
        """As another program would."""
        with open(self.outside / "filler", "ab", buffering=0) as filler, suppress(OSError):
            while filler.write(bytes(MIB)):
                continue
        assert self.free() == 0

    def empty(self):
        (self.outside / "filler").unlink()


@contextmanager
def small_disk(tmp_path, size):
    folder = tmp_path.resolve() / "small"
    folder.mkdir()
    command = (f"unshare {'-m' if os.geteuid() == 0 else '-rm'} sh -c "
               f"'mount -t tmpfs -o size={size} small \"$0\" && echo mounted && cat' '{folder}'")
    with subprocess.Popen("exec " + command, shell=True, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as holder:
        if (said := holder.stdout.readline().strip()) != "mounted":
            pytest.skip(f"it needs `unshare` to mount a small disk: {said}")
        yield SmallDisk(holder, folder)


def noise(dice, count, size):
    """A tick that can't be compressed."""
    return {"ops": [{"op": "bookmark", "text": base64.b64encode(dice.randbytes(size)).decode()}
                    for _ in range(count)]}


def post(daemon, world, body):
    return daemon.raw("POST", f"/api/v1/worlds/{world}/ticks", json.dumps(body)).status


def play(daemon, world, ticks, body):
    assert [post(daemon, world, body()) for _ in range(ticks)] == [200] * ticks


def play_until_refused(daemon, world, body):
    """Gives how many ticks were acknowledged."""
    played = 0
    while (status := post(daemon, world, body())) == 200:
        played += 1
    assert status == 507
    return played


def is_healthy(daemon):
    return daemon.raw("GET", "/api/v1/health").status == 200


def assert_whole(daemon, world, tick):
    wait_until(lambda: is_healthy(daemon))
    verdict = daemon.post(f"/worlds/{world}/replay")
    assert (verdict["verdict"], verdict["to"]) == ("identical", tick)


@pytest.mark.parametrize("size, count, length", [
    (3 * MIB, 4, 1000), (12 * MIB, 400, 60), (40 * MIB, 100, 3000)])
def test_a_disk_that_ticks_filled_is_freed_by_a_delete(tmp_path, size, count, length):
    def body():
        return noise(dice, count, length)

    dice = random.Random(size)
    with small_disk(tmp_path, size) as disk, disk.serve() as daemon:
        old, new = daemon.create(fixture("minimal")), daemon.create(fixture("minimal"))
        played = play_until_refused(daemon, old, body)
        assert daemon.get(f"/worlds/{old}")["tick"] == played
        assert daemon.get("/health", status=503)["store_bytes"] > size * 0.6
        kept = play_until_refused(daemon, new, body)
        assert not any(is_healthy(daemon) for _ in range(3))
        daemon.call("DELETE", f"/worlds/{old}", status=204)
        assert disk.free() > size / 2
        wait_until(lambda: is_healthy(daemon))
        play(daemon, new, played // 3, body)
        assert_whole(daemon, new, kept + played // 3)


@pytest.mark.parametrize("killed", [False, True])
def test_ticks_that_sqlite_has_no_room_for_are_kept_until_a_delete_makes_some(tmp_path, killed):
    def body():
        return noise(dice, 50, 3000)

    dice = random.Random(1)
    with small_disk(tmp_path, 192 * MIB) as disk, ExitStack() as stack:
        daemon = stack.enter_context(disk.serve())
        old, new = daemon.create(fixture("minimal")), daemon.create(fixture("minimal"))
        play(daemon, old, 12, body)
        daemon.post(f"/worlds/{old}/finish")
        play(daemon, new, 8, body)
        assert (disk.outside / "test.db-ticks").exists()
        if killed:
            daemon.stop(signal.SIGKILL)
        disk.fill()
        if killed:
            daemon = stack.enter_context(disk.serve())
        played = 8 + play_until_refused(daemon, new, body)
        row = daemon.get(f"/worlds/{new}")
        assert row["tick"] == played or row["behind"]
        daemon.call("DELETE", f"/worlds/{old}", status=204)
        disk.empty()
        assert_whole(daemon, new, played)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A stopped store. World 1 is large, with a checkpoint at tick 60; world 2 is small."""
    db, dice = tmp_path_factory.mktemp("history") / "test.db", random.Random(1)
    with Daemon(db) as daemon:
        play(daemon, daemon.create(fixture("minimal")), 60, lambda: noise(dice, 20, 2000))
    with Daemon(db) as daemon:
        play(daemon, 1, 2, dict)
        playtest.play(daemon, daemon.create(playtest.scenario()), playtest.ticks(20))
        daemon.call("PATCH", "/worlds/1", {"pinned": True})
    return db


def delete(daemon):
    daemon.call("DELETE", "/worlds/1", status=204)


def prune(daemon):
    assert daemon.post("/worlds/1/prune", {"before": 62})["first_tick"] == 61


def leave_it_to_the_limit(daemon):
    wait_until(lambda: daemon.get("/worlds/1")["first_tick"] == 61)


@pytest.mark.parametrize("stop", [None, signal.SIGTERM, signal.SIGKILL], ids=str)
@pytest.mark.parametrize("free", [delete, prune, leave_it_to_the_limit])
def test_a_disk_that_another_program_filled_has_a_way_out(tmp_path, history, free, stop):
    dice, flags = random.Random(1), ["--max-size", "4M"] if free is leave_it_to_the_limit else []
    with small_disk(tmp_path, 32 * MIB) as disk:
        shutil.copy(history, disk.outside)
        daemon = disk.serve()
        try:
            disk.fill()
            played = play_until_refused(daemon, 2, lambda: noise(dice, 20, 2000))
            assert not is_healthy(daemon)
            if stop or flags:
                daemon.stop(stop or signal.SIGTERM)
                if stop:
                    disk.fill()
                daemon = disk.serve(*flags)
            assert daemon.get("/worlds/2")["tick"] == 20 + played
            daemon.call("PATCH", "/worlds/1", {"pinned": False})
            free(daemon)
            wait_until(lambda: disk.free() > history.stat().st_size / 2)
            play(daemon, 2, 5, lambda: noise(dice, 20, 2000))
            assert_whole(daemon, 2, 25 + played)
        finally:
            daemon.stop(signal.SIGKILL)


def test_the_prune_command_works_on_a_full_disk_and_leaves_only_the_store(tmp_path, history):
    with small_disk(tmp_path, 32 * MIB) as disk:
        shutil.copy(history, disk.outside)
        with disk.serve() as daemon:
            daemon.call("PATCH", "/worlds/1", {"pinned": False})
        disk.fill()
        subprocess.run([disk.program, "prune", "--db", disk.db, "--world", "1", "--before", "62"],
                       check=True)
        assert disk.free() > history.stat().st_size / 2
        assert sorted(os.listdir(disk.outside)) == ["filler", "test.db"]
        copy = shutil.copy(disk.outside / "test.db", tmp_path)
    assert sqlite(copy, "SELECT page_count * page_size AS size, integrity_check FROM "
                        "pragma_page_count, pragma_page_size, pragma_integrity_check") == [
        {"size": os.path.getsize(copy), "integrity_check": "ok"}]


def test_a_limit_spares_a_game_whose_ticks_are_refused(tmp_path, clock):
    with small_disk(tmp_path, 16 * MIB) as disk, disk.serve(
            "--keep", "1m", env=clock.env) as daemon:
        waiting, crashed = daemon.create(fixture("minimal")), daemon.create(fixture("minimal"))
        disk.fill()
        assert post(daemon, waiting, noise(random.Random(1), 200, 3000)) == 507
        clock.wait(120)
        wait_until(lambda: daemon.raw("GET", f"/api/v1/worlds/{crashed}").status == 410)
        disk.empty()
        assert post(daemon, waiting, {}) == 200


def test_the_last_releases_store_starts_in_the_room_that_is_documented(tmp_path):
    with small_disk(tmp_path, 16 * MIB) as disk:
        shutil.copy(FIXTURES / "compat/format-1-rules-1.db", disk.outside / "test.db")
        disk.fill()
        os.truncate(disk.outside / "filler", (disk.outside / "filler").stat().st_size - 2 * MIB)
        with disk.serve() as daemon:
            daemon.call("PATCH", "/worlds/1", {"pinned": False})
            delete(daemon)


def test_health_clears_once_the_other_program_makes_room(tmp_path):
    dice = random.Random(1)
    with small_disk(tmp_path, 16 * MIB) as disk, disk.serve() as daemon:
        world = daemon.create(fixture("minimal"))
        disk.fill()
        assert post(daemon, world, noise(dice, 200, 3000)) == 507
        assert post(daemon, world, {}) == 200  # which says nothing of the game's real ticks
        assert not is_healthy(daemon)
        disk.empty()
        assert is_healthy(daemon)
        assert post(daemon, world, noise(dice, 200, 3000)) == 200


def test_health_fails_while_tmpdir_has_no_room_for_ticks(tmp_path, db):
    body = noise(random.Random(1), 100, 3000)
    with small_disk(tmp_path, MIB) as disk, Daemon(
            db, env=os.environ | {"TMPDIR": str(disk.outside)}) as daemon:
        world = daemon.create(fixture("minimal"))
        disk.fill()
        assert post(daemon, world, body) == 507
        assert post(daemon, world, {}) == 200
        os.truncate(disk.outside / "filler", MIB - 200 * KIB)
        [problem] = daemon.get("/health", status=503)["problems"]
        assert problem["code"] == "tmpdir_failing" and "temporary" in problem["detail"]
        disk.empty()
        assert is_healthy(daemon)
        assert post(daemon, world, body) == 200
