"""Times posted ticks that move 200 actors while 20 squads evaluate, over one kept-alive connection.

They come 100 a second: to a quiet daemon, and then while one client replays a recording again and
again, and another reads the live world's pages, at a person's pace or as fast as it can. The peer
is the bare round trip."""
import json
import math
import multiprocessing
import random
import socket
import tempfile
import time
from itertools import count
from pathlib import Path

from figures import QUIET, percentile, show
from harness import FIXTURES, Daemon, muster

TICKS, PERIOD = 2000, 0.01
ROLES = ["melee"] * 5 + ["ranged"] * 4 + ["healer"]


def scenario():
    """The soak's fields and plan, with ten to a squad, and commands that the game carries out."""
    soak = json.loads((FIXTURES / "soak.json").read_text())
    for command in soak["commands"].values():
        command["execution"] = {"type": "external"}
    squads = {op["prefix"]: op["actor"] for op in soak.pop("script")[0]["ops"]}
    soak["actors"] = [{**actor, "id": f"{squad}-{at}", "archetype": role}
                      for squad, actor in squads.items() for at, role in enumerate(ROLES)]
    return soak


def bodies(actors):
    """Each actor circles near where it began."""
    dice = random.Random(1)
    circles = [(each["id"], *each["position"], dice.uniform(2, 8), dice.uniform(0, 7))
               for each in actors]
    for tick in count():
        yield json.dumps({"ops": [{"op": "move", "positions": {
            name: [round(x + radius * math.cos(phase + tick * 0.75 / radius), 3),
                   round(y + radius * math.sin(phase + tick * 0.75 / radius), 3)]
            for name, x, y, radius, phase in circles}}]}, separators=(",", ":")).encode()


def request(method, path, body=b""):
    return (f"{method} /api/v1{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Content-Length: {len(body)}\r\n\r\n").encode() + body


def exchange(line, sent):
    """Far less work than http.client's, which would be much of the figure."""
    line.sendall(sent)
    got = line.recv(1 << 16)
    head, _, body = got.partition(b"\r\n\r\n")
    length = int(head.partition(b"Content-Length: ")[2].split()[0])
    while len(body) < length:
        body += line.recv(1 << 16)
    assert head.startswith(b"HTTP/1.1 200"), got


def time_requests(port, requests, period=PERIOD):
    took = []
    with socket.create_connection(("127.0.0.1", port)) as line:
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for sent in requests:
            started = time.perf_counter()
            exchange(line, sent)
            took.append((time.perf_counter() - started) * 1000)
            time.sleep(max(period - took[-1] / 1000, 0))
    return took


def keep_asking(daemon, method, paths, pause, answered):
    daemon.connection = daemon.connect()
    while True:
        for path in paths:
            assert daemon.raw(method, path).status == 200, path
            answered.value += 1
            time.sleep(pause)


def under_load(daemon, world, requests, pause):
    pages = [f"/worlds/{world}{page}" for page in ("", "/state", "/why?unit=north1-0", "/findings")]
    answered = [multiprocessing.Value("i") for _ in range(2)]
    clients = [multiprocessing.Process(target=keep_asking, args=(daemon, *work, counter))
               for work, counter in zip((("GET", pages, pause),
                                         ("POST", ["/api/v1/worlds/1/replay"], 0)),
                                        answered)]
    for client in clients:
        client.start()
    took = time_requests(daemon.port, requests)
    for client in clients:
        assert client.is_alive()
        client.terminate()
    return took, [counter.value for counter in answered]


def report(what, took, judged=True):
    median, slow = percentile(took, 0.5), percentile(took, 0.99)
    show(what, f"{median:.2f} {slow:6.2f} {max(took):7.1f}",
         *(("under 1 and 5", median < 1 and slow < 5) if judged else ()))


def main():
    given = scenario()
    moves = bodies(given["actors"])
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "ticks.db")
        muster("run", FIXTURES / "soak.json", "--db", db, "--ticks", 1800)
        with Daemon(db, *QUIET) as daemon:
            world = daemon.create(given)
            quiet, *loaded = ([request("POST", f"/worlds/{world}/ticks", next(moves))
                               for _ in range(TICKS)] for _ in range(3))
            show("", "median, 99th, worst, ms")
            report("The bare round trip",
                   time_requests(daemon.port, [request("GET", "/health")] * 300), judged=False)
            report("A posted tick", time_requests(daemon.port, quiet))
            for requests, pause in zip(loaded, (0.25, 0)):
                took, (pages, replays) = under_load(daemon, world, requests, pause)
                report(f"  beside {pages} pages and {replays} replays", took)
            last = daemon.get("/evaluations", world_id=world, tick=2 * TICKS)["items"]
            show("Evaluations and pairs a tick", f"{len(last)}, {sum(e['pairs'] for e in last)}")


if __name__ == "__main__":
    main()
