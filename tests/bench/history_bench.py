"""Times the API's reads at random ticks of the soak: ./dev bench history [STORE]

A page is the first 100 rows from that tick on. Half of the actors asked about are alive on it, and
the others are from any time at all. Without a STORE, the slowest reads are also asked, by turns,
of the last release and its own recording of the soak."""
import random
import sys
import time
from collections import defaultdict
from urllib.parse import urlencode

from figures import QUIET, percentile, released_build, released_soak_store, show, soak_store
from harness import Daemon

SAMPLES, MOST_MS = 200, 50
SLOWEST = ("commits by unit", "events by unit", "state", "why")
ALL_THREE = ("unit", "target", "session_id")
LISTS = {"evaluations": ("session_id",), "candidates": ALL_THREE, "commits": ALL_THREE,
         "assignments": ALL_THREE, "executions": ALL_THREE, "requests": ALL_THREE,
         "events": ALL_THREE, "claims": ("unit", "session_id"), "query_runs": ALL_THREE}


def assignment_near(daemon, tick):
    page = daemon.get("/assignments", world_id=1, to=tick, order="desc", limit=1)
    return page["items"][0]


def addresses(daemon, dice, last_tick):
    """Each has its own tick, so that none finds what another has just read."""
    def draw(alive=True):
        held = assignment_near(daemon, dice.randint(1, last_tick))
        return held, held["start_tick"] if alive else dice.randint(0, last_tick)

    for name, filters in LISTS.items():
        for field in filters:
            held, tick = draw(alive=dice.random() < 0.5)
            yield f"{name} by {field}", f"/{name}?" + urlencode(
                {"world_id": 1, "from": tick, field: held[field]})
    yield "state", f"/worlds/1/state?tick={draw()[1]}"
    held, tick = draw()
    yield "evaluation", f"/sessions/{held['session_id']}/evaluations/{tick}"
    held, tick = draw()
    yield "why", "/worlds/1/why?" + urlencode(
        {"unit": held["unit"], "target": held["target"], "tick": tick})


def time_read(daemon, path):
    started = time.perf_counter()
    response = daemon.raw("GET", "/api/v1" + path)
    assert response.status == 200, (path, response.content)
    return (time.perf_counter() - started) * 1000


def measure(daemon, samples=SAMPLES):
    """The milliseconds that each kind of read took."""
    took, dice = defaultdict(list), random.Random(1)
    last_tick = daemon.get("/worlds/1")["tick"]
    for _ in range(samples):
        for name, path in addresses(daemon, dice, last_tick):
            took[name].append(time_read(daemon, path))
    return took


def compare(daemon, released, samples=SAMPLES):
    dice, last_tick = random.Random(2), daemon.get("/worlds/1")["tick"]
    asked = [each for _ in range(samples) for each in addresses(daemon, dice, last_tick)]
    show("Beside the last release", "median and 99th, ms")
    for name in SLOWEST:
        now, before = zip(*((time_read(daemon, path), time_read(released, path))
                            for kind, path in asked if kind == name))
        for what, times in ((name, now), ("  in the release", before)):
            show(what, f"{percentile(times, 0.5):.1f} {percentile(times, 0.99):7.1f}")
        ratios = [percentile(now, share) / percentile(before, share) for share in (0.5, 0.99)]
        show("  ratio", f"{ratios[0]:.2f} {ratios[1]:7.2f}", "at most 0.5", max(ratios) <= 0.5)


def main():
    with Daemon(soak_store(), *QUIET) as daemon:
        took = measure(daemon)
        for name in "findings", "problems":  # these cover the whole world, whatever the tick
            took[name] = []
            for _ in range(200):
                started = time.perf_counter()
                daemon.get(f"/{name}", world_id=1)
                took[name].append((time.perf_counter() - started) * 1000)
    show("", "median and 99th, ms")
    for name, times in took.items():
        slow = percentile(times, 0.99)
        show(name, f"{percentile(times, 0.5):.1f} {slow:7.1f}", f"under {MOST_MS}", slow < MOST_MS)
    if not sys.argv[1:]:
        with Daemon(released_soak_store(), *QUIET, program=released_build()) as released, \
                Daemon(soak_store(), *QUIET) as daemon:
            compare(daemon, released)


if __name__ == "__main__":
    main()
