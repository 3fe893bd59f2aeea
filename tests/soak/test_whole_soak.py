"""The whole reference soak, eight hours of it. `./dev soak` runs this; `./dev test` doesn't."""
import time

from harness import FIXTURES, muster_json

TICKS_AN_HOUR = 14_400


def test_the_soak_fights_all_night_and_replays(db, capsys):
    started = time.monotonic()
    world = muster_json("run", FIXTURES / "soak.json", "--db", db, timeout=3600)
    recorded = time.monotonic()
    replay = muster_json("replay", "--db", db, "--world", world["id"], timeout=3600)
    replayed = time.monotonic()

    def by_hour(columns, view, tick="tick", where="true"):
        return muster_json("sql", "--db", db, f"""
            SELECT {columns} FROM {view} WHERE {tick} > 0 AND {where}
            GROUP BY ({tick} - 1) / {TICKS_AN_HOUR}""")

    hours = by_hour("count(*) AS evaluations, avg(unit_count) AS units, "
                    "avg(target_count) AS targets, sum(pairs) AS pairs", "evaluations")
    kills = by_hour("count(*) AS won", "executions", "end_tick",
                    "command != 'heal' AND result = 'succeeded'")
    findings = muster_json("findings", "--db", db)["items"]
    pairs = sum(hour["pairs"] for hour in hours)
    with capsys.disabled():
        print(f"\n{pairs:,} pairs in {db.stat().st_size / pairs:.2f} bytes each; recorded at "
              f"{world['time'] / (recorded - started):.0f} x real time, and replayed in "
              f"{(replayed - recorded) / (recorded - started):.2f} of that time")
        for hour, fought in zip(hours, kills):
            print(f"{hour['units']:.2f} units, {hour['targets']:.1f} targets, "
                  f"{hour['pairs'] / hour['evaluations']:.0f} pairs, {fought['won']} attacks won")
    db.unlink()

    assert (world["tick"], world["time"]) == (8 * TICKS_AN_HOUR, 8 * 3600)
    assert (replay["verdict"], replay["hash"]) == ("identical", world["hash"])
    assert findings == []
    assert len(hours) == len(kills) == 8
    for hour, fought in zip(hours, kills):
        assert hour["evaluations"] == 20 * TICKS_AN_HOUR
        assert 7 < hour["units"] <= 8 and 22 < hour["targets"] < 29
        assert 180 < hour["pairs"] / hour["evaluations"] < 220
        assert 0.9 < fought["won"] / kills[0]["won"] < 1.1 and fought["won"] > 10_000
