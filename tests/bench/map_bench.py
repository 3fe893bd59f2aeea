"""Plays a battle of 3,000 moving actors on the map in Chromium, and gives the CPU time of a frame.

    ./dev bench map [ACTORS]

The time is the whole of the page's process, so it has fetching, decoding, layout and painting as
well as the scripts. There is no GPU: the canvas is painted by the CPU."""
import math
import os
import random
import sys
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from arena import actor, op, scenario, session
from browser.conftest import FLAGS, program
from figures import QUIET, show
from harness import Daemon, wait_until

TICKS, SQUAD, FRAMES, MOST_MS = 100, 10, 240, 16
PLAY = """
    const [frames, done] = arguments, play = document.getElementById("map-play");
    const start = performance.now(), tick = () => Number(document.getElementById("map-tick").value);
    let count = 0;
    play.click();
    requestAnimationFrame(function next() {
        if (++count < frames && tick() < %d) return requestAnimationFrame(next);
        play.click();
        done([count, tick(), performance.now() - start]);
    });""" % (TICKS - 20)


def record(daemon, count):
    """Two armies in squads. Every actor moves on every tick, is hurt, and has a target."""
    dice, actors, sessions = random.Random(1), [], []
    for squad in range(count // SQUAD // 2):
        x, y = dice.uniform(-150, 150), dice.uniform(-80, 80)
        sides = {team: [f"BP_{team}_Rifleman_C_{squad * SQUAD + i}" for i in range(SQUAD)]
                 for team in ("blue", "red")}
        for (team, ids), foes, side in zip(sides.items(), reversed(sides.values()), (-8, 8)):
            actors += [actor(id, team=team, attributes={"health": 60, "max_health": 100},
                             position=[x + side + dice.uniform(-5, 5), y + dice.uniform(-5, 5)])
                       for id in ids]
            sessions.append(session(ids, foes, name=f"{team} {squad}"))
    world = daemon.create(scenario(actors, *sessions))
    for tick in range(TICKS):
        daemon.tick(world, op("move", positions={
            each["id"]: [round(at + 3 * turn(tick / 10 + i), 3)
                         for at, turn in zip(each["position"], (math.cos, math.sin))]
            for i, each in enumerate(actors)}))
    daemon.post(f"/worlds/{world}/finish")
    wait_until(lambda: daemon.get(f"/worlds/{world}/digest").get("stale") is False, 600)
    return len(daemon.get(f"/worlds/{world}/state", tick=10)["assignments"])


def open_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    return webdriver.Chrome(options=options, service=Service(program("chromedriver")))


def measure(browser, what, url):
    def cpu_ms():
        metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ProcessTime") * 1000

    browser.get(url)
    wait_until(lambda: browser.execute_script(
        "return document.getElementById('map').ariaBusy == 'false'"))
    browser.execute_cdp_cmd("Performance.enable", {})
    before = cpu_ms()
    frames, tick, ms = browser.execute_async_script(PLAY, FRAMES)
    each = (cpu_ms() - before) / frames
    show(f"{what}: CPU a frame", f"{each:.1f} ms", f"under {MOST_MS} ms", each < MOST_MS)
    show(f"{what}: frames, ticks a second", f"{frames / ms * 1000:.0f}, {tick / ms * 1000:.1f}")


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 3000
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder) / "map.db", *QUIET) as daemon:
        show("Actors, assignments", f"{count:,}, {record(daemon, count):,}")
        with open_chromium() as browser:
            browser.set_script_timeout(600)
            start = f"{daemon.url}/worlds/1/map?tick=0&x=0&y=0"
            measure(browser, "All in view", f"{start}&zoom=2.7")
            measure(browser, "Closer, selected", f"{start}&zoom=8&unit=BP_red_Rifleman_C_0")
            measure(browser, "Close, in full detail", f"{start}&zoom=15")


if __name__ == "__main__":
    main()
