"""Records the whole soak with `muster run`, beside the library alone, and replays it. The store is
kept for the others."""
import resource
import tempfile

from figures import SOAK_STORE, record_soak, show, timed
from harness import FIXTURES, ROOT, sqlite
from libmuster import compiled


def written():
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock * 512


def play_in_library(world):
    with tempfile.NamedTemporaryFile() as file:
        file.write(compiled(FIXTURES / "soak.json"))
        file.flush()
        wall, _, printed = timed(file.name, world["tick"], world["time"] / world["tick"],
                                 program=ROOT / "build/tests/bench/soak_bench")
    assert printed.strip() == world["hash"]
    return wall


def main():
    before = written()
    wall, cpu, _ = record_soak()
    traffic, size = written() - before, SOAK_STORE.stat().st_size
    [world] = sqlite(SOAK_STORE, "SELECT tick, time, hash, "
                                 "(SELECT sum(pairs) FROM evaluations) AS pairs FROM worlds")
    alone, speed = play_in_library(world), world["time"] / wall
    show("Pairs", f"{world['pairs']:,}")
    show("The library alone", f"{alone:.1f} s")
    show("Recording", f"{wall:.1f} s, {cpu:.1f} s of CPU")
    show("  over the library", f"{wall / alone:.2f}", "at most 1.4", wall <= 1.4 * alone)
    show("  over real time", f"{speed:.0f}", "at least 300", speed >= 300)
    show("File", f"{size / 1e6:,.0f} MB", "at most 800", size <= 800e6)
    show("  bytes a pair", f"{size / world['pairs']:.2f}", "at most 2.5",
         size <= 2.5 * world["pairs"])
    show("Written to the disk", f"{traffic / 1e6:,.0f} MB")
    show("  over the file", f"{traffic / size:.2f}", "at most 3", 0 < traffic <= 3 * size)
    replay_wall, replay_cpu, verdict = timed("replay", "--db", SOAK_STORE, "--world", 1)
    assert verdict.startswith("identical"), verdict
    show("Replay, identical", f"{replay_wall:.1f} s, {replay_cpu:.1f} s of CPU")
    show("  over recording", f"{replay_wall / wall:.2f}, {replay_cpu / cpu:.2f} by CPU",
         "at most 1",
         replay_wall <= wall)


if __name__ == "__main__":
    main()
