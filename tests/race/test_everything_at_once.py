"""Every kind of thread at once. `./dev race` runs this under ThreadSanitizer."""
import json

from harness import Daemon, fixture, wait_until
from strain import Crowd, head, repeating


def job(client, path, body):
    response = client.raw("POST", "/api/v1" + path, json.dumps(body), {"Prefer": "respond-async"})
    assert response.status == 202, response.content
    return f"/jobs/{json.loads(response.content)['id']}"


def ending(client, path):
    return wait_until(lambda: (found := client.get(path))["status"] != "running" and found)


def look(client, path):
    response = client.raw("GET", path)
    assert response.status == 200 or b"gave_way" in response.content  # its log is so small


def read(client):
    for path in ("/worlds", "/worlds/1/state", "/worlds/2/state", "/sessions/1/evaluations/0",
                 "/worlds/1/why?unit=medic&tick=5", "/events?world_id=2&format=csv&limit=600",
                 "/findings?world_id=1", "/assignments?world_id=2&group_by=unit"):
        look(client, "/api/v1" + path)
    for path in ("/", "/worlds/1", "/sessions/1"):
        look(client, path)


def replay(client):
    assert client.post("/worlds/1/replay", {"to": 30})["verdict"] == "identical"
    assert ending(client, job(client, "/worlds/2/replay", {}))["result"]["verdict"] == "identical"


def fork_and_cancel(client):
    path = job(client, "/worlds/1/fork", {"tick": 5, "ops": []})
    client.call("DELETE", path)
    assert ending(client, path)["status"] in ("canceled", "done")


def import_and_delete(client):
    clip = client.raw("GET", "/api/v1/worlds/1/clip?to=10").content
    imported = client.raw("POST", "/api/v1/clips", clip)
    assert imported.status == 201, imported.content
    client.call("DELETE", f"/worlds/{json.loads(imported.content)['id']}", status=204)


def delete_while_watched(client):
    world = client.create(fixture("minimal"))
    client.post(f"/worlds/{world}/run", {"speed": 20})
    with Crowd(client) as crowd:
        stream = crowd.send(head("GET", f"/worlds/{world}/stream?from=0")).makefile("rb")
        assert b"200" in stream.readline()
        client.call("DELETE", f"/worlds/{world}", status=204)
        assert b"event: end\n" in stream


def change_the_clock(client):
    client.post("/worlds/2/pause")
    client.post("/worlds/2/run", {"speed": 5})
    client.call("PATCH", "/worlds/2", {"labels": {"seen": "yes"}})
    client.tick(2)


def post_bulky_ticks(client):
    """Enough of these go round the `-ticks` file."""
    world = client.create({"muster": 1})
    for _ in range(6):
        client.tick(world, *[{"op": "bookmark", "text": "x" * 2000}] * 100)
    client.call("DELETE", f"/worlds/{world}", status=204)


def test_everything_at_once(db):
    with Daemon(db, "--max-log", "2") as daemon:
        for world in (1, 2):
            daemon.create(fixture("squad"))
            daemon.post(f"/worlds/{world}/ticks", [{}] * 30)
        with repeating(daemon, read, replay, fork_and_cancel, import_and_delete,
                       delete_while_watched, change_the_clock, post_bulky_ticks) as counts:
            for _ in range(200):
                daemon.tick(1)
                if min(counts) >= 2:
                    break
            wait_until(lambda: min(counts) >= 2, 20)
        assert daemon.post("/worlds/1/replay")["verdict"] == "identical"
        job(daemon, "/worlds/2/replay", {})  # it stops with a clock and a job running
