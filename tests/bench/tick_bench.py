"""Times posted, durable ticks that move 200 actors while 20 squads evaluate, over one connection.

They come 100 a second. A quiet daemon's peer is the least that such a tick could cost: a bare round
trip of its body to a path that has no route, a bare append of that body with a sync, and the same
tick in the library. Then one client replays a recording again and again, and another reads the live
world's pages, at a person's pace or as fast as it can. A disk's speed drifts, so all but the
library take turns, in short rounds."""
import json
import math
import multiprocessing
import os
import random
import socket
import struct
import subprocess
import tempfile
import time
from collections import defaultdict
from itertools import count, islice
from pathlib import Path
from statistics import median

from figures import QUIET, percentile, show
from harness import FIXTURES, ROOT, Daemon, muster
from libmuster import compiled

TICKS, PERIOD = int(os.environ.get("TICKS", 2000)), 0.01
ROUNDS = 10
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


def exchange(line, sent, status):
    """Far less work than http.client's, which would be much of the figure."""
    line.sendall(sent)
    got = line.recv(1 << 16)
    head, _, body = got.partition(b"\r\n\r\n")
    length = int(head.partition(b"Content-Length: ")[2].split()[0])
    while len(body) < length:
        body += line.recv(1 << 16)
    assert head.startswith(b"HTTP/1.1 %d" % status), got


def time_requests(port, requests, period=PERIOD, status=200):
    took = []
    with socket.create_connection(("127.0.0.1", port)) as line:
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for sent in requests:
            started = time.perf_counter()
            exchange(line, sent, status)
            took.append((time.perf_counter() - started) * 1000)
            time.sleep(max(period - took[-1] / 1000, 0))
    return took


def time_appends(path, moves):
    took = []
    with open(path, "ab", buffering=0) as file:
        for body in moves:
            started = time.perf_counter()
            file.write(body)
            os.fdatasync(file.fileno())
            took.append((time.perf_counter() - started) * 1000)
            time.sleep(max(PERIOD - took[-1] / 1000, 0))
    return took


def in_library(folder, given, moves, period=0):
    """Gives each tick's milliseconds for each of library_bench.c's worlds, and their hashes."""
    (folder / "compiled").write_bytes(compiled(given))
    (folder / "moves").write_bytes(b"".join(
        struct.pack("3d", x, y, 0) for body in moves
        for x, y in json.loads(body)["ops"][0]["positions"].values()))
    *lines, hashes = subprocess.check_output(
        [ROOT / "build/tests/bench/library_bench", folder / "compiled", folder / "moves",
         str(len(moves)), str(given["settings"]["tick_seconds"]), str(period),
         *(each["id"] for each in given["actors"])], text=True).splitlines()
    return list(zip(*([float(us) / 1000 for us in line.split()] for line in lines))), hashes.split()


def keep_asking(daemon, method, paths, pause, answered, stop):
    daemon.connection = daemon.connect()
    while not stop.is_set():
        assert daemon.raw(method, paths[answered.value % len(paths)]).status == 200
        answered.value += 1
        time.sleep(pause)


def under_load(daemon, world, requests, pause, answered):
    pages = [f"/worlds/{world}{page}" for page in ("", "/state", "/why?unit=north1-0", "/findings")]
    stop = multiprocessing.Event()
    clients = [multiprocessing.Process(target=keep_asking, args=(daemon, *work, counter, stop))
               for work, counter in zip((("GET", pages, pause),
                                         ("POST", ["/api/v1/worlds/1/replay"], 0)),
                                        answered)]
    for client in clients:
        client.start()
    took = time_requests(daemon.port, requests)
    stop.set()
    for client in clients:
        client.join()
        assert client.exitcode == 0
    return took


def log_restarts(db):
    """SQLite counts them in its log's header."""
    with open(f"{db}-wal", "rb") as log:
        return struct.unpack(">12xI", log.read(16))[0]


def play_rounds(daemon, world, moves):
    """Gives the times of each kind, and how many pages and replays each load got."""
    took = defaultdict(list)
    answered = {pause: [multiprocessing.Value("i") for _ in range(2)] for pause in (0.25, 0)}
    size, posts = TICKS // ROUNDS, (request("POST", f"/worlds/{world}/ticks", b) for b in moves)
    unheeded = [request("POST", "/nowhere", body) for body in moves[:size // 3]]
    for _ in range(ROUNDS):
        took["trip"] += time_requests(daemon.port, unheeded, status=404)
        took["append"] += time_appends(daemon.db.with_name("appended"), moves[:size // 3])
        took["quiet"] += time_requests(daemon.port, list(islice(posts, size)))
        for pause, counters in answered.items():
            took[pause] += under_load(daemon, world, list(islice(posts, size)), pause, counters)
    return took, answered


def report(what, took):
    show(what, f"{median(took):.2f} {percentile(took, 0.99):6.2f} {max(took):7.1f}")


def judge(what, figure, most):
    show(what, f"{figure:.2f}", f"at most {most}", figure <= most)


def main():
    given = scenario()
    moves = list(islice(bodies(given["actors"]), 3 * TICKS))
    subprocess.run(["make", "-s", "-C", ROOT / "build", "V=0", "tests/bench/library_bench"],
                   check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "ticks.db")
        muster("run", FIXTURES / "soak.json", "--db", db, "--ticks", 1800)
        (library,), _ = in_library(Path(folder), given, moves[:TICKS // 3], PERIOD)
        with Daemon(db, *QUIET) as daemon:
            world = daemon.create(given)
            took, answered = play_rounds(daemon, world, moves)
            last = daemon.get("/evaluations", world_id=world, tick=2 * TICKS)["items"]
            restarts = log_restarts(db)
    show("Evaluations and pairs a tick", f"{len(last)}, {sum(e['pairs'] for e in last)}")
    show("Times that the write-ahead log was emptied", restarts, "at least 1", restarts >= 1)
    show("", "median, 99th, worst, ms")
    report("The bare round trip", took["trip"])
    report("The bare append and its sync", took["append"])
    report("The tick in the library", library)
    report("A posted tick", took["quiet"])
    for pause, (pages, replays) in answered.items():
        report(f"  beside {pages.value} pages and {replays.value} replays", took[pause])
    judge("Its median, over the sum of the bare ones'",
          median(took["quiet"]) / sum(map(median, (took["trip"], took["append"], library))), 1.25)
    for pause, pace in zip(answered, ("paced", "endless")):
        judge(f"Its 99th beside {pace} pages, over quiet",
              percentile(took[pause], 0.99) / percentile(took["quiet"], 0.99), 2)
    judge("The longest pause, ms", max(max(took[kind]) for kind in ("quiet", *answered)), 50)


if __name__ == "__main__":
    main()
