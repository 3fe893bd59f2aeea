"""A world whose tick never ends, or ends the process, hurts no other. A plug-in makes the trouble:
on the tick that it is set for, it does whatever a file says."""
import http.client
import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from arena import command, order, scenario, typed
from harness import MUSTER, Daemon, muster, wait_until
from plugged import library
from strain import Crowd, head

SOURCE = """
    #include <muster_plugin.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>

    static int read_order(void) {
        FILE *file = fopen("order", "r");
        int letter = file ? fgetc(file) : 0;
        if (file)
            fclose(file);
        return letter;
    }

    static muster_progress advance(const muster_call *call, muster_step *step) {
        int letter = muster_tick(call) == 5 ? read_order() : 0;
        if (letter == 'h')
            fclose(fopen("hanging", "w"));
        while (letter == 'h' && read_order() == 'h')
            usleep(2000);
        if (letter == 'a')
            abort();
        if (letter == 'k')
            raise(SIGKILL);
        if (letter == 'e')
            exit(1);
        return MUSTER_RUNNING;
    }

    static const muster_executor trouble = {
        MUSTER_ABOUT(muster_executor, MUSTER_EXECUTOR, "trouble", ""), .advance = advance};
    static const muster_extension *const all[] = {&trouble.about, NULL};
    const muster_plugin muster_plugin_info = {sizeof(muster_plugin), "trouble", "1", all};
"""
TROUBLED = scenario("a", commands={"brood": command("none", typed("trouble"))},
                    script=[{"tick": 0, "ops": [order("brood")]}])
MARK = {"op": "bookmark", "text": "here"}


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return library(tmp_path_factory.mktemp("trouble") / "trouble.so", SOURCE)


class Stage:
    """A store in which world 1 is a bystander and world 2 is troubled."""

    def __init__(self, db, plugin):
        self.db, self.flags, self.folder = db, ["--plugin", plugin], db.parent

    def start(self, **options):
        return Daemon(self.db, *self.flags, cwd=self.folder, **options)

    @contextmanager
    def playing(self, ticks):
        with self.start() as daemon:
            daemon.create(scenario("a"))
            daemon.create(TROUBLED)
            daemon.post("/worlds/2/ticks", [{"ops": [MARK]}] * ticks)
            yield daemon

    def order(self, what):
        (self.folder / "order").write_text(what)

    def await_hang(self):
        wait_until((self.folder / "hanging").exists)

    def dies_starting(self):
        done = subprocess.run([MUSTER, "serve", "--db", self.db, "--listen", "127.0.0.1:0",
                               *self.flags], cwd=self.folder, capture_output=True, timeout=60)
        return done.returncode != 0

    def leave_tick_5_unrecorded(self):
        """A running clock is recovered at each start, whatever has been written of it."""
        with self.playing(6) as daemon:
            daemon.post("/worlds/2/run", {"speed": 0.001})
            daemon.stop(signal.SIGKILL)


@pytest.fixture
def stage(db, plugin):
    return Stage(db, plugin)


def post_apart(daemon, path, body):
    connection = daemon.connect()
    try:
        connection.request("POST", "/api/v1" + path, json.dumps(body))
        return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return None
    finally:
        connection.close()


def assert_serves_the_bystander(daemon):
    tick = daemon.tick(1, MARK)["tick"]
    assert daemon.get("/worlds/1/state").items() >= {"tick": tick}.items()
    assert daemon.raw("GET", "/").status == 200
    assert [row["id"] for row in daemon.rows("worlds")] in ([1, 2], [2, 1])


@pytest.mark.parametrize("played, path, body", [
    (4, "ticks", {}), (2, "ticks", [{}] * 9), (2, "run", {"speed": 0})],
    ids=["a tick", "an array", "a clock"])
def test_all_goes_on_during_a_tick_that_does_not_end(stage, played, path, body):
    with stage.playing(played) as daemon, ThreadPoolExecutor() as pool, Crowd(daemon) as crowd:
        stage.order("hang")
        posting = pool.submit(post_apart, daemon, f"/worlds/2/{path}", body)
        try:
            stage.await_hang()
            for _ in range(20):
                crowd.send(head("POST", "/worlds/2/pause", Content_Length=0))
            assert_serves_the_bystander(daemon)
            assert daemon.get("/health")["status"] == "ok"
            marks = daemon.get("/events", type="bookmark")
            assert "behind" not in marks
            assert sum(row["world_id"] == 2 for row in marks["items"]) == played
            assert daemon.get("/worlds/2/state")["tick"] == 4
            daemon.call("DELETE", "/worlds/2", status=204)
        finally:
            stage.order("")
        assert posting.result() in ([404] if path == "ticks" else [200])
        assert [row["id"] for row in daemon.rows("worlds")] == [1]
        assert {row["world_id"] for row in daemon.rows("events")} == {1}


def test_sigterm_does_not_wait_for_a_tick_that_does_not_end(stage):
    with stage.playing(4) as daemon, ThreadPoolExecutor() as pool:
        stage.order("hang")
        pool.submit(post_apart, daemon, "/worlds/2/ticks", {})
        stage.await_hang()
        assert daemon.stop(signal.SIGTERM) == 0
    stage.order("")
    with stage.start() as daemon:
        assert daemon.tick(2)["tick"] == 5


def test_a_recovery_that_does_not_end_keeps_no_other_world_from_being_served(stage):
    stage.leave_tick_5_unrecorded()
    stage.order("hang")
    with stage.start() as daemon:
        try:
            assert_serves_the_bystander(daemon)
            assert daemon.get("/worlds")["behind"]
        finally:
            stage.order("")
        assert daemon.get("/worlds/2").items() >= {"recorded_tick": 6, "running": True}.items()


def assert_set_aside(daemon, cause):
    row = daemon.get("/worlds/2")
    assert (row["set_aside"], row["running"]) == (cause, False)
    health = daemon.get("/health")
    assert (health["status"], health["problems"][0]["code"]) == ("degraded", "worlds_set_aside")
    assert row["set_aside_detail"] in daemon.post("/worlds/2/ticks", {}, 409)["detail"]
    assert daemon.raw("GET", "/api/v1/worlds/2/clip").status == 200
    assert b"set aside" in daemon.raw("GET", "/worlds/2").content
    assert_serves_the_bystander(daemon)


@pytest.mark.parametrize("how, deaths", [("abort", 2), ("exit", 2), ("kill", 4)])
def test_a_world_whose_recovery_ends_the_process_is_set_aside(stage, how, deaths):
    stage.leave_tick_5_unrecorded()
    stage.order(how)
    assert all(stage.dies_starting() for _ in range(deaths))
    for _ in range(2):
        with stage.start(stderr=subprocess.PIPE) as daemon:
            assert_set_aside(daemon, "crashed")
        with daemon.process.stderr as log:
            assert "set aside" in log.read()
    muster("clip", "--db", stage.db, "--world", 2, "-o", stage.folder / "two.clip")
    stage.order("")
    with stage.start() as daemon:
        row = daemon.post("/worlds/2/retry")
        assert (row["set_aside"], row["recorded_tick"]) == (None, 6)
        assert daemon.get("/health")["status"] == "ok"
        assert daemon.tick(2)["tick"] == 7
        assert daemon.post("/worlds/2/replay")["verdict"] == "identical"


def test_a_world_whose_clock_ends_the_process_is_set_aside_with_all_its_history(stage):
    with stage.playing(4) as daemon:
        stage.order("abort")
        with suppress(OSError, http.client.HTTPException):
            daemon.post("/worlds/2/run", {"speed": 0})
        daemon.process.wait(60)
        daemon.stop(signal.SIGKILL)
    assert stage.dies_starting()
    with stage.start() as daemon:
        assert_set_aside(daemon, "crashed")
        assert "behind" not in daemon.get("/worlds/2")
        assert len(daemon.rows("events", world_id=2, type="bookmark")) == 4
        daemon.call("DELETE", "/worlds/2", status=204)
        assert daemon.get("/health")["status"] == "ok"


@pytest.mark.parametrize("how, deaths", [("abort", 1), ("kill", 3)])
def test_fewer_deaths_set_nothing_aside(stage, how, deaths):
    stage.leave_tick_5_unrecorded()
    stage.order(how)
    assert all(stage.dies_starting() for _ in range(deaths))
    stage.order("")
    with stage.start() as daemon:
        assert daemon.get("/worlds/2").items() >= {"set_aside": None, "running": True}.items()


def test_a_world_is_set_aside_until_its_plug_in_is_back(stage):
    stage.leave_tick_5_unrecorded()
    with Daemon(stage.db) as daemon:
        assert_set_aside(daemon, "unavailable")
        assert '"trouble"' in daemon.post("/worlds/2/retry", status=409)["detail"]
    with stage.start() as daemon:
        assert daemon.get("/worlds/2").items() >= {"set_aside": None, "running": True}.items()
