"""The event stream, and jobs."""
import json
import signal
from contextlib import closing

from harness import FIXTURES, Daemon, fixture, muster, wait_until

LATER = {"Prefer": "respond-async"}


def listen(connection, path, **headers):
    """Connects, and then gives each event as (id, data) as it comes."""
    connection.request("GET", "/api/v1" + path, headers=headers)
    response = connection.getresponse()
    assert (response.status, response.getheader("Content-Type")) == (200, "text/event-stream")

    def events():
        fields = {}
        for line in response:
            key, _, value = line.decode().rstrip("\n").partition(": ")
            fields[key] = value
            if line == b"\n" and "data" in fields:
                yield fields.get("id"), json.loads(fields["data"])
                fields = {}
    return events()


def resume(daemon, last):
    return daemon.raw("GET", "/api/v1/worlds/1/stream", None, {"Last-Event-ID": last})


def mark(text):
    return {"op": "bookmark", "text": text}


def test_the_stream_is_live_and_resumes_within_a_tick(daemon):
    world = daemon.create({"muster": 1})
    daemon.tick(world, mark("before"))
    with closing(daemon.connect()) as connection:
        events = listen(connection, "/worlds/1/stream")
        daemon.tick(world, mark("one\n\ndata: 1"), mark("two"))
        assert next(events) == ("2-0", {"type": "bookmark", "text": "one\n\ndata: 1",
                                        "world_id": 1, "tick": 2, "seq": 0})
    daemon.tick(world, mark("three"))
    with closing(daemon.connect()) as connection:
        events = listen(connection, "/worlds/1/stream", **{"Last-Event-ID": "2-0"})
        assert [next(events)[1]["text"] for _ in range(2)] == ["two", "three"]
        daemon.post("/worlds/1/finish")
        assert list(events) == [("4-0", {"type": "end"})]
    assert [resume(daemon, last).status for last in ("3-0", "4-0", "5-0", "x")] == [
        200, 204, 404, 400]
    assert daemon.get("/worlds/2/stream", 404)["code"] == "unknown_world"


def test_the_first_id_outlives_a_prune_of_only_what_came_before(daemon):
    daemon.post(f"/worlds/{daemon.create({'muster': 1})}/ticks", [{}] * 600)
    with closing(daemon.connect()) as connection:
        connection.request("GET", "/api/v1/worlds/1/stream")
        place = next(line for line in connection.getresponse() if line.startswith(b"id: "))
    daemon.tick(1, mark("next"))
    assert daemon.post("/worlds/1/prune", {"before": 601})["first_tick"] == 601
    daemon.post("/worlds/1/finish")
    assert b'"text":"next"' in resume(daemon, place[4:].strip()).content


def test_the_stream_from_the_start_is_the_list(db):
    muster("run", FIXTURES / "idle-combat.json", "--db", db)
    with Daemon(db) as daemon, closing(daemon.connect()) as connection:
        *streamed, _ = [data for _, data in listen(connection, "/worlds/1/stream?from=0")]
        listed = daemon.rows("events", world_id=1, limit=1000)
        assert len(streamed) == len(listed) > 100
        assert all(event.items() <= row.items() for event, row in zip(streamed, listed))


def test_an_open_stream_does_not_keep_the_daemon_from_stopping(db):
    with Daemon(db) as daemon:
        daemon.create({"muster": 1})
        connection = daemon.connect()
        listen(connection, "/worlds/1/stream")
    connection.close()
    assert daemon.process.returncode == 0


def start(daemon, path, body=None):
    response = daemon.raw("POST", "/api/v1" + path, json.dumps(body or {}), LATER)
    job = json.loads(response.content)
    assert (response.status, response.getheader("Location")) == (202, f"/api/v1/jobs/{job['id']}")
    return job["id"]


def ended(daemon, job):
    wait_until(lambda: daemon.get(f"/jobs/{job}")["status"] != "running")
    return daemon.get(f"/jobs/{job}")


def test_a_job_gives_what_its_route_would(daemon):
    daemon.post(f"/worlds/{daemon.create(fixture('squad'))}/ticks", [{}] * 50)
    for path in ("/worlds/1/replay", "/sessions/1/replay"):
        job = ended(daemon, start(daemon, path))
        assert (job["status"], job["done"], job["total"]) == ("done", 51, 51)
        assert job["result"] == daemon.post(path)
    assert ended(daemon, start(daemon, "/worlds/1/fork", {"tick": 9}))["result"]["fork_tick"] == 9
    failed = ended(daemon, start(daemon, "/worlds/1/fork", {"tick": 99}))
    assert (failed["status"], failed["error"]["pointer"]) == ("failed", "/tick")
    assert daemon.raw("POST", "/api/v1/worlds/9/replay", "{}", LATER).status == 404
    assert daemon.get("/jobs/99", 404)["code"] == "unknown_job"


def test_a_canceled_fork_leaves_no_world(db):
    muster("run", FIXTURES / "soak.json", "--db", db, "--ticks", 1000)
    with Daemon(db) as daemon:
        jobs = [start(daemon, "/worlds/1/fork"), start(daemon, "/worlds/1/replay")]
        for job in jobs:
            daemon.call("DELETE", f"/jobs/{job}")
        assert [ended(daemon, job)["status"] for job in jobs] == ["canceled"] * 2
        assert [world["id"] for world in daemon.rows("worlds")] == [1]
        start(daemon, "/worlds/1/fork")  # which stopping gives up likewise
    with Daemon(db) as daemon:
        assert [world["id"] for world in daemon.rows("worlds")] == [1]
        start(daemon, "/worlds/1/fork")  # and which the next start removes, after a crash
        wait_until(lambda: len(daemon.rows("worlds")) == 2)
        daemon.stop(signal.SIGKILL)
    with Daemon(db) as daemon:
        assert [world["id"] for world in daemon.rows("worlds")] == [1]
