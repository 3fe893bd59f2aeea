"""Files go both ways between Debian's build and the newer one, under `./dev test-newer`."""
import json
import subprocess

import pytest

from harness import FIXTURES, ROOT, Daemon

DEBIAN, NEWER = ROOT / "build/muster", ROOT / "build/newer/muster"
pytestmark = [
    pytest.mark.parametrize("maker, taker", [(DEBIAN, NEWER), (NEWER, DEBIAN)],
                            ids=["to newer", "to debian"]),
    pytest.mark.parametrize("scenario", ["squad", "ambush"])]


def run(*words):
    return subprocess.check_output(list(map(str, words)), text=True, timeout=120)


def libraries(program):
    return {line.split()[2] for line in run("ldd", program).splitlines()
            if line.split()[0].split(".")[0] in ("libsqlite3", "libmicrohttpd", "libjansson")}


def history(program, db):
    with Daemon(db, program=program) as daemon:
        replay = daemon.post("/worlds/1/replay")
        assert replay["verdict"] == "identical"
        return replay["hash"], daemon.get("/worlds/1/state")["actors"], [
            daemon.rows(name, world_id=1, limit=10000)
            for name in ("assignments", "candidates", "events")]


@pytest.fixture
def made(maker, taker, scenario, db):
    assert len(libraries(maker) | libraries(taker)) == 6
    run(maker, "run", FIXTURES / f"{scenario}.json", "--db", db)
    return db


def test_a_clip_replays_and_imports(maker, taker, made, tmp_path):
    clip = tmp_path / "swapped.clip"
    run(maker, "clip", "--db", made, "--world", 1, "--from", 20, "-o", clip)
    replay = json.loads(run(taker, "replay", clip, "--json"))
    assert (replay["verdict"], replay["hash"]) == ("identical", history(maker, made)[0])
    run(maker, "import", clip, "--db", tmp_path / "maker.db")
    run(taker, "import", clip, "--db", tmp_path / "taker.db")
    assert history(taker, tmp_path / "taker.db") == history(maker, tmp_path / "maker.db")


def test_a_store_says_the_same(maker, taker, made):
    assert history(maker, made) == history(taker, made)
