"""The DLL under Wine. Only `./dev determinism` runs this, after check.sh has written its tapes."""
import os
import shutil
import subprocess

import pytest

from harness import Daemon, ROOT, muster_json
from libmuster import BRAWL, brawl_in, compiled, whys
from test_golden import GOLDEN

DLL = ROOT / "build/windows"
HERE = ROOT / "tests/determinism"
WINE = os.environ | {"WINEPREFIX": str(ROOT / "build/tools/wine"), "WINEDEBUG": "-all",
                     "WINEDLLOVERRIDES": "mscoree,mshtml="}


@pytest.fixture
def folder(tmp_path):
    shutil.copy(DLL / "muster.dll", tmp_path)
    (tmp_path / "scenario.bin").write_bytes(compiled(BRAWL))
    yield tmp_path
    subprocess.run(["wineserver", "-k"], env=WINE)  # that of this prefix alone


def build(folder, *words):
    subprocess.run(["x86_64-w64-mingw32-gcc", f"-I{DLL}", *words, f"-L{DLL}", "-lmuster"],
                   cwd=folder, check=True)


def wine(folder, *words):
    return subprocess.run(["wine", "a.exe", *words], cwd=folder, env=WINE, check=True, text=True,
                          stdout=subprocess.PIPE, timeout=300).stdout


def test_it_gives_every_golden_hash(folder):
    build(folder, HERE / "load_tapes.c")
    tapes = [ROOT / "build/determinism/tapes" / name.replace("/", "_") for name, *_ in GOLDEN]
    assert wine(folder, *tapes).split() == [hash for _, _, hash, _ in GOLDEN]


def test_the_brawl_gives_the_daemons_hash(folder, daemon):
    build(folder, ROOT / "examples/c/brawl.c")
    row = brawl_in(daemon)
    assert wine(folder, "scenario.bin", "a.tape").endswith(f"{row['tick']}, hash {row['hash']}\n")
    assert muster_json("replay", folder / "a.tape")["hash"] == row["hash"]


def test_a_tape_begun_mid_fight_and_killed_answers_why_as_a_direct_recording(folder, db):
    build(folder, "-c", "-Dmuster_tape_stream=late_stream", "-Dmuster_tape_take=late_take",
          ROOT / "examples/c/brawl.c")
    build(folder, "brawl.o", HERE / "late_tape.c")
    with subprocess.Popen(["wine", "a.exe", "scenario.bin", "a.tape"], cwd=folder, env=WINE,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as game:
        assert game.stdout.readline() == "hung\n"
        game.kill()
    row = muster_json("import", folder / "a.tape", "--db", db)
    assert (row["first_tick"], row["tick"], row["cut_short"]) == (61, 180, True)
    with Daemon(db) as daemon:
        ticks = range(66, 181)
        assert whys(daemon, row["id"], ticks) == whys(daemon, brawl_in(daemon)["id"], ticks)
