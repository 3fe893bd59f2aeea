"""Records the whole soak with `muster run`, and replays it. The store is kept for the others."""
from figures import SOAK_STORE, record_soak, show, timed
from harness import sqlite


def main():
    wall, cpu, _ = record_soak()
    [world] = sqlite(SOAK_STORE, "SELECT time, (SELECT sum(pairs) FROM evaluations) AS pairs "
                                 "FROM worlds")
    size, speed = SOAK_STORE.stat().st_size, world["time"] / wall
    show("Pairs", f"{world['pairs']:,}")
    show("Recording", f"{wall:.1f} s, {cpu:.1f} s of CPU")
    show("  over real time", f"{speed:.0f}", "at least 300", speed >= 300)
    show("File", f"{size / 1e6:,.0f} MB")
    show("  bytes a pair", f"{size / world['pairs']:.2f}", "at most 2.5",
         size <= 2.5 * world["pairs"])
    replay_wall, replay_cpu, verdict = timed("replay", "--db", SOAK_STORE, "--world", 1)
    assert verdict.startswith("identical"), verdict
    show("Replay, identical", f"{replay_wall:.1f} s, {replay_cpu:.1f} s of CPU")
    show("  over recording", f"{replay_wall / wall:.2f}, {replay_cpu / cpu:.2f} by CPU",
         "at most 1",
         replay_wall <= wall)


if __name__ == "__main__":
    main()
