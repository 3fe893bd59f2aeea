"""libmuster decides as the daemon does, and is built as a game needs it."""
import ctypes as c
import json
import random
import re
import subprocess

import pytest

from arena import op
from battlefield import YARD, floor, wall
from harness import FIXTURES, MUSTER, ROOT, fixture, muster, muster_json
from libmuster import (BRAWL, WANDERERS, Refused, World, brawl, brawl_in, brawl_pieces, compiled,
                       wandering_tape)

BUILD = ROOT / "build"
GOLDEN = [line.split()[:3] for line in (FIXTURES / "golden.txt").read_text().splitlines()]


def run(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def without_obstacles(scenario):
    return {**scenario, "expect": [], "script": [
        {**entry, "ops": [each for each in entry["ops"] if "obstacle" not in each["op"]]}
        for entry in scenario.get("script", [])]}


@pytest.mark.parametrize("name", ["ambush", "skirmish", "squad"])
def test_every_reply_is_the_daemons_though_the_game_is_saved_and_loaded(daemon, name):
    scenario, dice = without_obstacles(fixture(name)), random.Random(name)
    world, row = World(compiled(scenario)), daemon.post("/worlds", scenario, 201)
    assert (world.hash, world.reply()["events"]) == (row["hash"], row["events"])
    for tick in range(1, 150):
        ids = [each["id"] for each in world.actors()] + ["nobody"]
        ops = dice.sample([
            op("move", positions={id: [dice.uniform(0, 30), dice.uniform(0, 30)]
                                  for id in dice.sample(ids, 2)}),
            op("update", id=dice.choice(ids), add_tags=["État.Ivre"], role=None),
            op("spawn", id=tick, position={"x": 1, "y": 2.0004}, attributes={"b": 1.5, "a": -2}),
            op("query", unit=dice.choice(ids), query="random_near"),
            op("set_pairs", unit=dice.choice(ids), targets={"nobody": 1, ids[0]: None}),
            op("bookmark", text=""), op("clear_commands", unit=dice.choice(ids))], 2)
        dt = dice.uniform(0.01, 0.3)
        assert world.tick(ops, dt=dt) == daemon.tick(1, *ops, dt=dt)
        if tick % 20 == 0:
            world = World(world.bytes_of("world_save"))
    shown = daemon.get("/worlds/1/state")["actors"]
    for ours, theirs in zip(world.actors(), shown, strict=True):
        assert all(ours[key] == theirs[key] for key in (
            "id", "position", "team", "squad", "role", "tags", "attributes"))


def test_each_fixture_that_needs_no_baker_gives_its_golden_hash():
    played = 0
    for name, ticks, golden in GOLDEN:
        scenario = json.loads((FIXTURES / name).read_text())
        if "_obstacle" in json.dumps(scenario.get("script")):
            continue
        world = World(compiled(FIXTURES / name))
        for _ in range(int(ticks)):
            world.step(dt=scenario.get("settings", {}).get("tick_seconds", 0.1))
        assert world.hash == golden, name
        played += 1
    assert played > 35


def test_the_example_the_ops_by_name_and_the_daemon_give_one_hash(daemon, tmp_path):
    run("cc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/src",
        *ROOT.glob("examples/c/*.c"), BUILD / "libmuster.a", "-lm", "-o", tmp_path / "brawl")
    (tmp_path / "scenario.bin").write_bytes(compiled(BRAWL))
    printed = run("./brawl", "scenario.bin", "brawl.tape", cwd=tmp_path)
    row = brawl_in(daemon)
    assert printed.endswith(f"after tick {row['tick']}, hash {row['hash']}\n") and row["tick"] > 200
    assert muster_json("replay", tmp_path / "brawl.tape")["hash"] == row["hash"]
    world = World(compiled(BRAWL))
    brawl(world.tick)
    assert world.hash == daemon.get(f"/worlds/1/ticks/{row['tick'] - 1}")["hash"]


def test_a_bad_op_is_refused_in_the_daemons_words(daemon):
    world = World(compiled(BRAWL))
    daemon.create(json.loads(BRAWL.read_text()))
    for bad in [op("spwan"), op("spawn"), op("spawn", id="a", postion=[1, 2]),
                op("spawn", id="a", position=[1]), op("spawn", id="a", position=[1e7, 0]),
                op("complete", unit="a", result="won"), op("update", id="a", authority="true"),
                op("define", plans={"p": {"batches": [{"name": "b", "intent": "A",
                                                       "terms": {"t": "1 + distnce"}}]}})]:
        problem = daemon.post("/worlds/1/ticks", {"ops": [bad]}, 400)
        with pytest.raises(Refused) as refusal:
            world.send(bad)
        assert (refusal.value.code, "/ops/0" + refusal.value.pointer, str(refusal.value)) == (
            problem["code"], problem["pointer"], problem["detail"])


def test_obstacles_are_baked_on_tick_0_and_refused_after_it(db):
    obstacle = op("add_obstacle", id="crate", **wall(2, 2, 4, 4))
    scenario = {"muster": 1, "level": YARD, "script": [{"tick": 0, "ops": [obstacle]}]}
    world = World(compiled(scenario))
    assert world.hash != World(compiled({**scenario, "script": []})).hash
    with pytest.raises(Refused, match="needs the baker"):
        world.send(op("remove_obstacle", id="crate"))
    for later in ({"tick": 5}, {"tick": 0, "every": 9, "times": 2}):
        scenario["script"] = [{"tick": 0, "ops": []}, {**later, "ops": [obstacle]}]
        said = muster("compile", "-", "-o", "/dev/null", input=json.dumps(scenario),
                      status=2).stderr
        assert "/script/1/ops/0" in said and "needs the baker" in said
    muster("run", "-", "--db", db, "--ticks", 7, input=json.dumps(scenario))
    muster("tape", "--db", db, "--world", 1, "-o", db.with_suffix(".tape"))
    world = World(db.with_suffix(".tape").read_bytes())
    assert world.tick()["tick"] == 8
    with pytest.raises(Refused, match="the script's add_obstacle needs the baker"):
        world.step()


def test_a_seed_and_labels_are_the_games_to_give(db, tmp_path):
    scenario = without_obstacles(fixture("skirmish")) | {"labels": {"map": "a", "build": "1"}}
    world = World(compiled(scenario), seed=99, labels={"build": "2", "player": "é"})
    assert world.hash == World(compiled(scenario | {"seed": 99})).hash
    assert world.hash != World(compiled(scenario)).hash
    world.keep(1 << 20)
    world.step()
    (tmp_path / "a.tape").write_bytes(world.bytes_of("tape_save"))
    row = muster_json("import", tmp_path / "a.tape", "--db", db)
    assert (row["seed"], row["first_tick"], row["hash"]) == (99, 0, world.hash)
    assert row["labels"] == {"map": "a", "build": "2", "player": "é"}
    with pytest.raises(Refused, match="only a compiled scenario"):
        World(world.bytes_of("world_save"), seed=1)


# Going over a budget takes a change that can't be put off: of a long plan that 9,000 sessions run.
BATCH = {"name": "b", "intent": "Go" * 64}
CROWDED = {"muster": 1, "actors": [{"id": "x", "team": "a"}],
           "plans": {"p": {"interval": 1000, "batches": [BATCH]}},
           "sessions": [{"name": n, "context": "x", "plan": "p", "unit_sources": []}
                        for n in range(9000)]}
OVER_BUDGET = op("define", plans={"p": {"batches": [BATCH | {"name": f"{n:0>120}"}
                                                    for n in range(64)]}})


def test_a_tick_that_is_over_its_budget_changes_nothing():
    world, untried = World(compiled(CROWDED)), World(compiled(CROWDED))
    for each in (world, untried):
        each.keep(1 << 30)
        for _ in range(700):
            each.step([op("move", positions={"x": [1, 2]})])
    with pytest.raises(Refused) as refusal:
        world.step([OVER_BUDGET])
    assert refusal.value.code == "over_budget"
    assert world.reply() == untried.reply() | {"results": []}
    assert world.tick([op("despawn", id="x")]) == untried.tick([op("despawn", id="x")])
    assert world.bytes_of("tape_save") == untried.bytes_of("tape_save")


class Plugin(c.Structure):
    _fields_ = [("size", c.c_size_t), ("name", c.c_char_p), ("version", c.c_char_p),
                ("extensions", c.c_void_p)]


def test_a_world_that_cant_be_made_again_plays_on_until_a_tick_must_be_undone():
    """Its plug-in's version changes under it, so none of its snapshots can be restored."""
    c.CDLL(BUILD / "libmuster.so", c.RTLD_GLOBAL)
    plugin = Plugin.from_buffer_copy(
        Plugin.in_dll(c.CDLL(BUILD / "examples/plugin/example.so"), "muster_plugin_info"))
    version = c.create_string_buffer(plugin.version)
    plugin.version = c.addressof(version)
    data = compiled(CROWDED | {"team_policy": {"type": "charm", "team": "a"}}, "--plugin",
                    ROOT.joinpath(MUSTER).with_name("examples") / "plugin/example.so")
    world = World(data, plugins=[plugin])
    world.keep(1 << 30)
    version[0] = b"x"
    for tick in range(30):
        world.step([op("bookmark", text=f"{tick} {n}") for n in range(1000)])
    hash = world.hash
    for attempt in (lambda: world.step([OVER_BUDGET]), world.step, lambda: world.keep(1),
                    lambda: world.send(op("signal", name="a")), lambda: world.do("tape_stream"),
                    lambda: world.do("world_finish", c.c_int64(0))):
        with pytest.raises(Refused) as refusal:
            attempt()
        assert refusal.value.code == "world_broken"
    assert (world.actors(), world.bytes_of("world_save")) == (None, b"")
    sound = Plugin.in_dll(c.CDLL(BUILD / "examples/plugin/example.so"), "muster_plugin_info")
    assert World(world.bytes_of("tape_save"), plugins=[sound]).hash == hash


def test_a_tape_that_ends_in_zeros_loads_as_a_cut_one():
    pieces, _ = brawl_pieces()
    whole = b"".join(pieces[:50])
    for cut in (b"", pieces[50][:11]):
        assert World(whole + cut + bytes(5000)).hash == World(whole).hash
        with pytest.raises(Refused, match="damaged"):
            World(whole + cut + bytes(5000) + b"?")


@pytest.mark.parametrize("outcomes", [{}, {"won": 1}])
@pytest.mark.parametrize("scenario", [{"muster": 1}, json.loads(BRAWL.read_text())])
def test_finishing_plays_a_tick_only_when_the_daemon_would(daemon, scenario, outcomes):
    world = World(compiled(scenario))
    if outcomes:
        world.send(op("report", outcomes=outcomes))
    world.do("world_finish", c.c_int64(0))
    row = daemon.post(f"/worlds/{daemon.create(scenario)}/finish", {"outcomes": outcomes})
    assert (world.reply()["tick"], world.hash) == (row["tick"], row["hash"])
    with pytest.raises(Refused, match="finished"):
        world.step()


def test_a_wall_time_in_seconds_is_refused():
    with pytest.raises(Refused, match="seems to be in seconds"):
        World(compiled(BRAWL), wall_ms=1_000_000_000)
    world = World(compiled(BRAWL), wall_ms=999_999_999)
    with pytest.raises(Refused, match="seems to be in seconds"):
        world.step(wall_ms=9_999_999_999)
    assert world.tick(wall_ms=10_000_000_000)["tick"] == 1


def test_an_outcome_outlasts_a_save_and_is_in_the_tapes_world(daemon):
    world = World(compiled(BRAWL))
    world.do("send_outcome", b"gold", c.c_double(12.5))
    world.step()
    world = World(world.bytes_of("world_save"))
    world.do("tape_stream")
    world.do("send_outcome", b"won", c.c_double(1))
    world.do("world_finish", c.c_int64(0))
    assert daemon.raw("POST", "/api/v1/clips", world.bytes_of("tape_take")).status == 201
    assert {"gold": 12.5, "won": 1}.items() <= {
        row["name"]: row["value"] for row in daemon.rows("outcomes", world_id=1)}.items()


def test_a_door_is_the_sectors_that_the_daemon_baked_for_each_state(daemon):
    """As docs/library.md has it. The gap in the wall is all in one of four sectors."""
    scenario = {"muster": 1, "level": floor(wall(9, 0, 11, 8), wall(9, 12, 11, 60), size=60),
                "commands": {"go": {"target": "location", "execution": {"type": "move"}}},
                "actors": [{"id": "a", "position": [5, 10], "attributes": {"speed": 10}}]}
    daemon.create(scenario)
    opened = daemon.get("/worlds/1/level")["sectors"]
    daemon.tick(1, op("add_obstacle", id="door", **wall(9, 8, 11, 12)))
    closed = daemon.get("/worlds/1/level")["sectors"]
    shut = [each for each in closed if each not in opened]
    reopen = [each for each in opened if each not in closed]
    assert len(shut) == len(reopen) == 1 < len(closed)
    world = World(compiled(scenario))
    for sectors, passes in [(shut, False), (reopen, True)]:
        world.step([op("set_sectors", sectors=sectors)])
        world.step([op("issue", unit="a", command="go", location=[15, 10])])
        for _ in range(30):
            world.step()
        assert (world.actors()[0]["position"][0] > 11) == passes


def test_compile_spares_its_own_sources(tmp_path):
    source, level = tmp_path / "a.json", tmp_path / "a.obj"
    source.write_text(BRAWL.read_text())
    level.write_text("v 0 0 0")
    (tmp_path / "link").symlink_to(source)
    for output in (source, tmp_path / "link", level):
        assert "-o names" in muster("compile", source, "-o", output, status=2).stderr
    with source.open() as given:
        muster("compile", "-", "-o", source, stdin=given, status=2)
    assert (source.read_text(), level.read_text()) == (BRAWL.read_text(), "v 0 0 0")


@pytest.mark.parametrize("metre, jitter", WANDERERS)
def test_ten_minutes_of_200_moving_actors_fit_in_8_mb(metre, jitter):
    """The first minute stands for the rest. `./dev bench library` plays all ten."""
    assert 10 * len(wandering_tape(metre, jitter, ticks=600)) < 8_000_000 * 7 / 8


def test_a_ring_keeps_the_latest_ticks_within_its_size(tmp_path):
    world, size = World(compiled(BRAWL)), 20_000
    world.keep(size)
    for tick in range(1, 4000):
        world.step([op("bookmark", text=f"tick {tick}")])
        if tick > 1000 and tick % 97 == 0:
            assert size * 0.8 < len(world.bytes_of("tape_save")) <= size + 6
    (tmp_path / "ring.tape").write_bytes(world.bytes_of("tape_save"))
    replay = muster_json("replay", tmp_path / "ring.tape")
    assert (replay["to"], replay["hash"], replay["cut_short"]) == (3999, world.hash, False)
    assert 3000 < replay["from"] < 3700


def declared(*headers):
    return {name for header in headers for name in re.findall(
        r"^(?!static|typedef)\w.*?[ *](muster_\w+)\(", (ROOT / "src" / header).read_text(), re.M)}


@pytest.mark.parametrize("words", [["libmuster.a"], ["-D", "libmuster.so"]])
def test_it_gives_only_its_headers_symbols_and_takes_only_plain_c(words):
    listed = [line.split()[-2:] for line in run("nm", "-g", *words, cwd=BUILD).splitlines()
              if " " in line]
    assert {name for kind, name in listed if kind not in "Uw"} == declared(
        "muster.h", "muster_plugin.h")
    assert {name.split("@")[0] for kind, name in listed if kind == "U" and name[0] != "_"} <= {
        "abort", "bcmp", "floor", "free", "memchr", "memcmp", "memcpy", "memmove", "memset",
        "qsort", "realloc", "snprintf", "sqrt", "strchr", "strcmp", "strlen", "strncmp", "strstr",
        "vsnprintf"}


def test_it_needs_only_libc_and_libm_and_has_one_global():
    assert set(re.findall(r"NEEDED +(\w+)", run("objdump", "-p", BUILD / "libmuster.so"))) <= {
        "libc", "libm"}
    assert re.findall(r" O \.t?(?:data|bss)\t\w+ (\w+)",
                      run("objdump", "-t", BUILD / "libmuster.a")) == ["given"]


@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_the_header_stands_alone_and_beside_the_plugins(compiler, tmp_path):
    for more in ("", '#include "muster_plugin.h"\n'):
        run(*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/src", "-", "-xnone",
            BUILD / "libmuster.a", "-lm", "-o", tmp_path / "game",
            input=f'#include "muster.h"\n{more}int main(void) {{ return !muster_version(); }}\n')
        run(tmp_path / "game")
