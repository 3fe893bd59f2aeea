"""Times every page, and all that the map fetches, at random ticks of a recording of the soak.

    ./dev bench pages [STORE]

The store's world 1 must be the soak. A second world is forked near its end, to compare with, and
deleted again."""
import random
import statistics
import time
from collections import defaultdict
from urllib.parse import urlencode

from figures import QUIET, soak_store
from harness import Daemon, wait_until

SAMPLES = 40
MOST_MS, MOST_BYTES = 200, 2_000_000


def addresses(daemon, dice, last_tick, runs):
    tick = dice.randint(1, last_tick)
    session = dice.choice(daemon.get("/evaluations", world_id=1, tick=tick)["items"])["session_id"]
    # Not by the evaluation's route, which would leave its chunk warm for the page.
    actors = daemon.get("/worlds/1/state", tick=dice.randint(max(tick - 3, 0), tick), omit="cover")
    held = dice.choice(actors["assignments"])
    unit = urlencode({"unit": held["unit"], "tick": actors["tick"]})
    frames = f"/api/v1/worlds/1/frames?from={dice.randint(0, last_tick)}"
    return {
        "worlds": "/", "morning": "/worlds/1", "findings": "/worlds/1/findings",
        "map": f"/worlds/1/map?{unit}", "map: frames": frames + f"&to={last_tick}",
        "map: frames at 64 x": frames + f"&to={last_tick}&step=64",
        "map: scenery": f"/api/v1/worlds/1/scenery?tick={tick}",
        "map: find": f"/api/v1/worlds/1/lives?name={dice.randint(1, 99)}&tick={tick}",
        "map: digest": "/api/v1/worlds/1/digest",
        "state": f"/worlds/1/state?tick={dice.randint(0, last_tick)}",
        "session": f"/sessions/{session}?tick={tick}",
        "evaluation": f"/sessions/{session}/evaluations/{tick}",
        "why": f"/worlds/1/why?{unit}", "timeline": f"/worlds/1/timeline?{unit}",
        "query runs": f"/worlds/1/query_runs?to={tick}",
        **({"query run": f"/worlds/1/query_runs/{dice.randint(1, runs)}"} if runs else {}),
        "replay": "/worlds/1/replay", "fork": f"/worlds/1/fork?tick={tick}"}


def measure(daemon):
    took = defaultdict(list)

    def fetch(name, path):
        started = time.perf_counter()
        response = daemon.raw("GET", path)
        took[name].append(((time.perf_counter() - started) * 1000, len(response.content)))
        assert response.status == 200, (path, response.status)

    fetch("morning, first request", "/worlds/1")
    wait_until(lambda: daemon.get("/worlds/1/digest").get("stale") is False, 600)
    last_tick, dice = daemon.get("/worlds/1")["tick"], random.Random(1)
    runs = sum(run["id"] for run in daemon.get(
        "/query_runs", world_id=1, order="desc", limit=1)["items"])
    for _ in range(SAMPLES):
        for name, path in addresses(daemon, dice, last_tick, runs).items():
            fetch(name, path)
    fork = daemon.post("/worlds/1/fork", {"tick": max(last_tick - 600, 0)}, 201)["id"]
    for _ in range(SAMPLES):
        fetch("compare", f"/compare?a=1&b={fork}")
    daemon.call("DELETE", f"/worlds/{fork}", status=204)
    return took


def main():
    with Daemon(soak_store(), *QUIET) as daemon:
        took = measure(daemon)
    print(f"{'':24}{'median ms':>10}{'worst ms':>10}{'most kB':>9}")
    for name, samples in took.items():
        times, sizes = zip(*samples)
        over = "  over" if max(times) >= MOST_MS or max(sizes) > MOST_BYTES else ""
        print(f"{name:24}{statistics.median(times):10.1f}{max(times):10.1f}"
              f"{max(sizes) / 1000:9.0f}{over}")


if __name__ == "__main__":
    main()
