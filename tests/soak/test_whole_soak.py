"""The whole reference soak, eight hours of it, played in the daemon while people read from it.

`./dev soak` runs this; `./dev test` doesn't. SOAK_TICKS=6000 shortens it, and
SOAK_KEEP=night.db keeps its store, as `./dev bench pages night.db` takes."""
import os
import random
import shutil
import statistics
import time
from types import SimpleNamespace

from harness import Daemon, fixture, muster_json
from strain import MIB, bytes_written, log_size, memory, repeating

TICKS_AN_HOUR = 14_400
WHOLE = 8 * TICKS_AN_HOUR
TICKS = int(os.environ.get("SOAK_TICKS", WHOLE))
RESIDENT_MAX = 128_000_000
GROWTH_MAX = 8_000_000
WARM_UP_TICKS = 3000  # a short run's first tenth is too soon for the caches to have filled
LOG_MAX = (64 + 8) * MIB  # the bound, and one transaction


def reader(seed, latest):
    """Someone who looks at random ticks, through the API and the pages."""
    dice = random.Random(seed)

    def look(client):
        tick = dice.randint(1, latest.tick)
        found = client.get("/evaluations", world_id=1, tick=tick)["items"]
        session = dice.choice(found)["session_id"]
        units = client.get(f"/sessions/{session}/evaluations/{tick}")["units"]
        for unit in units[:1]:
            client.get("/worlds/1/why", unit=unit, tick=tick)
        client.get("/worlds/1/state", tick=tick)
        client.get("/candidates", session_id=session, tick=tick, limit=1000)
        client.get(dice.choice(["/assignments", "/executions", "/events", "/commits"]),
                   world_id=1, **{"from": tick})
        page = dice.choice(["/", "/worlds/1", f"/worlds/1/state?tick={tick}",
                            f"/sessions/{session}", f"/sessions/{session}/evaluations/{tick}"])
        assert client.raw("GET", page).status == 200
        time.sleep(0.1)

    return look


def record(daemon):
    """Plays it on the daemon's clock, and gives samples of the tick, the memory and the log."""
    daemon.create(fixture("soak"))
    latest, samples = SimpleNamespace(tick=daemon.tick(1)["tick"]), []
    daemon.post("/worlds/1/run", {"ticks": TICKS - 1, "speed": 0})
    with repeating(daemon, *(reader(seed, latest) for seed in range(3))) as looks:
        while latest.tick < TICKS:
            time.sleep(0.25)
            world = daemon.get("/worlds/1")
            assert world["running"] or world["tick"] == TICKS
            latest.tick = world["tick"]
            samples.append((latest.tick, memory(daemon, "VmRSS"), log_size(daemon)))
    return samples, sum(looks)


def by_hour(db, columns, view, tick="tick", where="true"):
    return muster_json("sql", "--db", db, f"""
        SELECT {columns} FROM {view} WHERE {tick} > 0 AND {where}
        GROUP BY ({tick} - 1) / {TICKS_AN_HOUR}""", timeout=3600)


def test_the_soak_fights_all_night_in_flat_memory_and_replays(db, capsys):
    started = time.monotonic()
    with Daemon(db) as daemon:
        samples, looks = record(daemon)
        world, peak = daemon.get("/worlds/1"), memory(daemon)
        traffic = bytes_written(daemon.process)
    recorded = time.monotonic()
    replay = muster_json("replay", "--db", db, "--world", 1, timeout=3600)
    replayed = time.monotonic()

    tenths = [statistics.median(resident for tick, resident, _ in samples
                                if (tick - 1) * 10 // TICKS == tenth) for tenth in range(10)]
    settled = tenths[max(1, min(WARM_UP_TICKS * 10 // TICKS, 8)):]
    log = max(size for _, _, size in samples)
    hours = by_hour(db, "count(*) AS evaluations, avg(unit_count) AS units, "
                    "avg(target_count) AS targets, sum(pairs) AS pairs", "evaluations")
    kills = by_hour(db, "count(*) AS won", "executions", "end_tick",
                    "command != 'heal' AND result = 'succeeded'")
    findings = muster_json("findings", "--db", db, timeout=3600)["items"]
    pairs = sum(hour["pairs"] for hour in hours)
    with capsys.disabled():
        print(f"\n{pairs:,} pairs in {db.stat().st_size / pairs:.2f} bytes each; recorded at "
              f"{world['time'] / (recorded - started):.0f} x real time beside {looks} rounds of "
              f"reading, and replayed in {(replayed - recorded) / (recorded - started):.2f} of "
              f"that time\nat most {peak / 1e6:.1f} MB resident and {log / MIB:.1f} MiB of log; "
              "MB resident by tenths:", *(f"{resident / 1e6:.1f}" for resident in tenths))
        print(f"{traffic / db.stat().st_size:.2f} times the file was written to the disk")
        for hour, fought in zip(hours, kills):
            print(f"{hour['units']:.2f} units, {hour['targets']:.1f} targets, "
                  f"{hour['pairs'] / hour['evaluations']:.0f} pairs, {fought['won']} attacks won")
    tape = db.with_suffix(".tape")
    share = muster_json("tape", "--db", db, "--world", 1, "-o", tape)["bytes"] / db.stat().st_size
    if "SOAK_KEEP" in os.environ:
        shutil.move(db, os.environ["SOAK_KEEP"])
    db.unlink(missing_ok=True)
    imported = muster_json("import", tape, "--db", db, timeout=3600)
    db.unlink()
    with capsys.disabled():
        print(f"its tape is {tape.stat().st_size / 1e6:.2f} MB, {share:.2%} of its store")

    assert share < 0.01 and (imported["tick"], imported["hash"]) == (TICKS, world["hash"])
    assert (world["tick"], world["time"]) == (TICKS, TICKS / 4)
    assert (replay["verdict"], replay["hash"]) == ("identical", world["hash"])
    assert peak < RESIDENT_MAX and log < LOG_MAX
    assert max(settled) - settled[0] < GROWTH_MAX
    assert findings == []
    assert len(hours) == len(kills) == -(-TICKS // TICKS_AN_HOUR)
    for hour, fought in zip(hours[:TICKS // TICKS_AN_HOUR], kills):
        assert hour["evaluations"] == 20 * TICKS_AN_HOUR
        assert 7 < hour["units"] <= 8 and 22 < hour["targets"] < 29
        assert 180 < hour["pairs"] / hour["evaluations"] < 220
        assert 0.9 < fought["won"] / kills[0]["won"] < 1.1 and fought["won"] > 10_000
