"""Slow, stalled and vanishing clients don't stop ticks, and memory and the log stay bounded."""
import http.client
import json
import resource
import select
import sqlite3
from contextlib import closing, suppress

import pytest

from harness import Daemon, fixture, wait_until
from playtest import assert_replays
from strain import MIB, Crowd, head, log_size, memory, repeating, sanitized

CONNECTIONS_MAX = 512


def is_closed(connection):
    try:
        return bool(select.select([connection], [], [], 0)[0]) and not connection.recv(1)
    except ConnectionError:
        return True


def reply_to(connection):
    with closing(http.client.HTTPResponse(connection)) as response:
        response.begin()
        return response.status, response.read()


def test_ticks_go_on_among_200_bad_clients(copy):
    with Daemon(copy, "--max-log", "2") as daemon:
        world = daemon.create(fixture("squad"))
        with Crowd(daemon) as crowd:
            dripping = [crowd.send(b"GET /api/v1/worlds HTTP/1.1\r\nSlow: ") for _ in range(50)]
            dripping += [crowd.send(head("POST", f"/worlds/{world}/ticks", Content_Length=9999))
                         for _ in range(50)]
            unread = [crowd.send(head("GET", path)) for count, path in [
                (85, f"/worlds/{world}/stream"), (4, "/worlds/1/stream?from=0"),
                (6, "/candidates?world_id=1&format=csv"), (3, "/candidates?world_id=1&limit=2000"),
                (2, "/worlds/1/clip?to=50")] for _ in range(count)]
            assert {each.recv(12) for each in unread} == {b"HTTP/1.1 200"}

            def vanish(_):
                with Crowd(daemon) as brief:
                    brief.send(head("POST", "/worlds", Content_Length=MIB) + b" " * (MIB // 2))
                    assert brief.send(head("GET", "/events?format=csv")).recv(1)

            def replay(client):
                assert client.post("/worlds/1/replay", {"to": 200})["verdict"] == "identical"

            with repeating(daemon, vanish, replay,
                           lambda client: client.get("/candidates", world_id=1, group_by="unit"),
                           lambda client: client.get(f"/worlds/{world}/state")):
                for tick in range(1, 101):
                    dripping[tick % len(dripping)].send(b" ")
                    assert daemon.tick(world)["tick"] == tick
                    assert log_size(daemon) < 3 * MIB
            assert not any(map(is_closed, dripping))
            assert sanitized() or memory(daemon) < 96 * MIB
        assert_replays(daemon, world)


def test_200_large_bodies_are_not_all_held(daemon):
    """They stall one byte short, and then all end at once."""
    clients, size = 20 if sanitized() else 200, MIB // 2
    body = b"[" + b"{}," * 3000 + b"and then no more JSON"
    world = daemon.create({"muster": 1})
    with Crowd(daemon) as crowd:
        request = head("POST", f"/worlds/{world}/ticks", Content_Length=size) + body.ljust(size - 1)
        stalled = [crowd.send(request) for _ in range(clients)]
        assert daemon.raw("POST", f"/api/v1/worlds/{world}/ticks", b"{}".ljust(size)).status == 200
        for each in stalled:
            each.send(b" ")
        assert daemon.tick(world)["tick"] == 2
        assert {json.loads(reply_to(each)[1])["code"] for each in stalled} == {"bad_json"}
    assert sanitized() or memory(daemon) < 48 * MIB


def test_200_queries_at_once_share_a_few_readers(copy):
    with Daemon(copy) as daemon, Crowd(daemon) as crowd:
        request = head("GET", "/worlds/1/state?tick=500")
        asking = [crowd.send(request[:-1]) for _ in range(200)]
        for each in asking:
            each.send(request[-1:])
        [(status, _)] = set(map(reply_to, asking))
        assert status == 200
        assert sanitized() or memory(daemon) < 64 * MIB


def test_a_read_that_gives_way_to_a_fast_writer_is_never_wrong(copy):
    """Each request fills the log, so the writer recalls whatever is being read."""
    with Daemon(copy, "--max-log", "1") as daemon:
        world = daemon.create({"muster": 1})

        def reader(path):
            wanted = daemon.get(path, world_id=1, limit=1000)["items"]

            def read(client):
                reply = json.loads(client.raw(
                    "GET", f"/api/v1{path}?world_id=1&limit=1000").content)
                if reply.get("code") != "gave_way":
                    assert reply["items"] == (wanted[:len(reply["items"])] if reply["next"]
                                              else wanted)
            return read

        with repeating(daemon, *map(reader, ["/findings", "/candidates", "/commits"])):
            for _ in range(8):
                daemon.tick(world, *[{"op": "bookmark", "text": "x" * 1000}] * 500)
                daemon.get(f"/worlds/{world}")  # so that one transaction has one tick's rows
                assert log_size(daemon) < 5 * MIB


@pytest.mark.parametrize("last, headers", [("replay", {}), ("prune", {"Prefer": "respond-async"})])
def test_long_work_queues_apart_and_only_so_far(daemon, last, headers):
    """Nothing can be written while another program has the lock, so no whole replay can end."""
    world = daemon.create({"muster": 1})
    with Crowd(daemon) as crowd, closing(sqlite3.connect(daemon.db)) as other:
        other.execute("BEGIN IMMEDIATE")
        replays = [crowd.send(head("POST", f"/worlds/{world}/replay")) for _ in range(4 + 64 + 1)]
        [refused] = select.select(replays, [], [], 60)[0]
        another = crowd.send(head("POST", f"/worlds/{world}/{last}", **headers))
        for status, problem in map(reply_to, (refused, another)):
            assert (status, json.loads(problem)["code"]) == (503, "too_many_requests")
        assert daemon.get(f"/worlds/{world}")["tick"] == 0
        other.rollback()
        assert {reply_to(each)[0] for each in replays if each is not refused} == {200}


def test_a_dripping_client_is_dropped_and_a_stream_is_not(db):
    with Daemon(db, "--timeout", "1") as daemon, Crowd(daemon) as crowd:
        world = daemon.create({"muster": 1})
        stream = crowd.send(head("GET", f"/worlds/{world}/stream"))
        dripping = [crowd.send(b"GET / HTTP/1.1\r\nSlow: "),
                    crowd.send(head("POST", "/worlds", Content_Length=MIB))]

        def drip():
            for each in dripping:
                with suppress(ConnectionError):
                    each.send(b" ")
            return all(map(is_closed, dripping))

        wait_until(drip)
        daemon.connection.close()
        daemon.tick(world, {"op": "bookmark", "text": "still here"})
        assert any(b"still here" in line for line in stream.makefile("rb"))


def test_at_the_connection_limit_the_game_keeps_its_place_and_newcomers_get_one(db, tmp_path):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with open(tmp_path / "log", "w") as log, Daemon(db, stderr=log) as daemon:
        world = daemon.create({"muster": 1})
        daemon.tick(world)
        with Crowd(daemon) as crowd:
            idle = [crowd.send() for _ in range(CONNECTIONS_MAX + 9)]
            newcomer = crowd.send(head("POST", f"/worlds/{world}/ticks", Content_Length=2) + b"{}")
            assert reply_to(newcomer)[0] == 200
            assert daemon.tick(world)["tick"] == 3
            wait_until(lambda: sum(map(is_closed, idle)) == 11)
            wait_until(lambda: "limit is 512 connections" in (tmp_path / "log").read_text())


def test_another_program_that_keeps_a_read_open(db, tmp_path):
    ticks = [{"ops": [{"op": "bookmark", "text": "x" * 1000}]}] * 50
    with open(tmp_path / "log", "w") as log, Daemon(db, "--max-log", "2", stderr=log) as daemon:
        world = daemon.create({"muster": 1})
        played = 0

        def play():
            nonlocal played
            response = daemon.raw("POST", f"/api/v1/worlds/{world}/ticks", json.dumps(ticks))
            played += len(ticks) * (response.status == 200)
            assert response.status == 200 or json.loads(response.content)["code"] == "log_full"
            assert log_size(daemon) < 4 * MIB
            return response.status

        with closing(sqlite3.connect(db)) as other:
            other.execute("BEGIN")
            other.execute("SELECT count(*) FROM worlds").fetchall()
            wait_until(lambda: play() == 503)
            wait_until(lambda: "another program keeps a read" in (tmp_path / "log").read_text())
            assert daemon.get(f"/worlds/{world}")["tick"] == played > 0
        wait_until(lambda: play() == 200)
        assert daemon.get(f"/worlds/{world}")["tick"] == played
        assert_replays(daemon, world)


def test_jobs_do_not_keep_large_requests(daemon):
    world = daemon.create({"muster": 1})
    for job in (1, 2, 3):
        daemon.raw("POST", f"/api/v1/worlds/{world}/replay", json.dumps({"comment": "x" * MIB}),
                   {"Prefer": "respond-async"})
        wait_until(lambda: daemon.get(f"/jobs/{job}")["status"] != "running")
    assert daemon.get("/jobs/2", status=404)["code"] == "unknown_job"
