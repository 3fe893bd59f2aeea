"""examples/js, over the WebAssembly build, under Node and in Chromium."""
import json
import shutil
import signal
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from browser.conftest import chromium  # noqa: F401
from harness import FIXTURES, ROOT, Daemon, muster, wait_until

BRAWL = ROOT / "examples/c/scenario.json"
# Runs the body of an async function, which has the module's exports, `given` and these helpers.
RUNNER = """
import * as muster from "./muster.js";
import { Brawl } from "./brawl.js";

const read = globalThis.document
    ? async (name) => (await fetch(name)).arrayBuffer()
    : (await import("node:fs/promises")).readFile;
const wasm = await read("muster.wasm"), scenario = await read("scenario.bin");
const module = await WebAssembly.compile(wasm), library = await muster.load(module);
const scope = { ...muster, Brawl, read, wasm, module, library, scenario, kept: {},
    create: (options) => new muster.World(library, scenario, options),
    size: (library) => library.bytes.length,
    async until(condition) {
        while (!condition()) await new Promise((resume) => setTimeout(resume, 5));
    },
    failure(work) {
        try {
            work();
        } catch (error) {
            if (!(error instanceof muster.MusterError && error.message)) throw error;
            return `${error.code} ${error.pointer}`.trim();
        }
    } };

export async function run(request) {
    const [body, given] = JSON.parse(request);
    const work = new run.constructor(...Object.keys(scope), "given", `"use strict"; ${body}`);
    return JSON.stringify(await work(...Object.values(scope), given).then(
        (value) => ({ value }), (error) => ({ thrown: `${error.code} ${error.stack}` })));
}
"""
IN_NODE = """
import { createInterface } from "node:readline";
import { run } from "./runner.js";
for await (const line of createInterface({ input: process.stdin })) {
    const timer = setTimeout(() => process.exit(1), 60000);
    console.log(await run(line));
    clearTimeout(timer);
}
process.exit();
"""
IN_PAGE = "return import('./runner.js').then((runner) => runner.run(arguments[0]))"


class Site(SimpleHTTPRequestHandler):
    """Serves the folder. It also stands in for a daemon, with the server's `replies`."""

    def __init__(self, request, client, server):
        super().__init__(request, client, server, directory=server.folder)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.pieces.append((int(self.path.split("?offset=")[1]), len(body)))
        status, reply = self.server.replies.pop(0)
        if status:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode() if reply else b"<html>")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "examples/js", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "build/wasm/muster.wasm", folder)
    muster("compile", BRAWL, "-o", folder / "scenario.bin")
    for name, text in {"runner.js": RUNNER, "node.js": IN_NODE,
                       "blank.html": "<!DOCTYPE html>"}.items():
        (folder / name).write_text(text)
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.folder, server.url = folder, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def runner(ask):
    def run(body, given=None):
        answer = json.loads(ask(json.dumps([body, given])))
        assert "thrown" not in answer, answer["thrown"]
        return answer.get("value")
    return run


@pytest.fixture(scope="module")
def node(site):
    with subprocess.Popen(["node", "node.js"], cwd=site.folder, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, encoding="utf-8") as process:
        def ask(request):
            print(request, file=process.stdin, flush=True)
            return process.stdout.readline()
        yield runner(ask)


@pytest.fixture(scope="module")
def page(site, chromium):  # noqa: F811
    def ask(request):
        if not chromium.current_url.endswith("/blank.html"):
            chromium.get(f"{site.url}/blank.html")
        return chromium.execute_script(IN_PAGE, request)
    return runner(ask)


@pytest.fixture(params=["node", "page"])
def js(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def c_line(site):
    subprocess.run(["cc", "-Isrc", "examples/c/brawl.c", "build/libmuster.a", "-lm", "-o",
                    site.folder / "brawl"], cwd=ROOT, check=True)
    return subprocess.check_output(["./brawl", "scenario.bin", "c.tape"], cwd=site.folder,
                                   text=True).strip()


def test_the_brawl_ends_as_it_does_in_c(js, c_line):
    assert js("return new Brawl(create()).play()") == c_line


def test_it_loads_from_bytes_a_response_or_a_module(js):
    versions, failures = js("""
        const padded = new Uint8Array(wasm.byteLength + 3);
        padded.set(new Uint8Array(wasm), 3);
        const good = [padded.subarray(3), Promise.resolve(new Response(wasm)), module];
        const bad = [scenario, new Response(wasm, { status: 404 }), "muster.wasm"];
        return [await Promise.all(good.map(async (source) => (await load(source)).version)),
                await Promise.all(bad.map((source) => load(source).catch(({ code }) => code)))];""")
    assert versions == [muster("--version").stdout.split()[1]] * 3
    assert failures == ["bad_module"] * 3


ODD_IDS = ["é", "騎士", "🐉", "\ufeffmarked", "__proto__", "constructor", "a/b~c", "7"]
VARIED = [
    [{"op": "spawn", "id": name, "archetype": ["knight", "orc"][i % 2], "position": [i, -0.125],
      "attributes": {"health": 90.5, "__proto__": i}} for i, name in enumerate(ODD_IDS)],
    [{"op": "move", "positions": {"__proto__": [1, 2, 3], "騎士": [4, 5], "nobody": [0, 0]}},
     {"op": "spawn", "id": "é"}, {"op": "bookmark", "text": "Ünïcode\n\"text\""}],
    [{"op": "issue", "unit": "é", "command": "attack", "target": "\ufeffmarked", "location": None},
     {"op": "dispatch", "units": ["🐉", "nobody"], "command": "attack", "target": "7"},
     {"op": "update", "id": "7", "add_tags": ["State.Stunned"], "squad": None, "authority": False}],
    [],
    [{"op": "set_pairs", "unit": "🐉", "targets": {"7": "no", "騎士": 0.25, "__proto__": None}},
     {"op": "spawn_wave", "prefix": "w", "count": 3, "scatter": 5, "actor": {"archetype": "orc"}},
     {"op": "complete", "unit": "é", "execution": 1, "result": "failed", "reason": "tripped"},
     {"op": "add_smart_object", "id": "gun", "type": "Turret", "position": [2, 0]},
     {"op": "pick_smart_object", "unit": "🐉", "object_type": "Turret"}],
    [{"op": "despawn", "id": "騎士"}, {"op": "stop_session", "session": "orcs"}]]


def typed(value):
    """As text, in which 1 is 1.0 but isn't true, and the order of keys counts."""
    return json.dumps(json.loads(json.dumps(value), parse_int=float), indent=1)


@pytest.mark.parametrize("source, ticks", [(BRAWL, VARIED), (FIXTURES / "squad.json", [[]] * 40)])
def test_each_reply_is_the_daemons(node, page, site, daemon, source, ticks):
    muster("compile", source, "-o", site.folder / f"{source.stem}.compiled")
    made = daemon.post("/worlds", json.loads(source.read_text()) | {"seed": 2 ** 53 - 1}, 201)
    expected = daemon.post(f"/worlds/{made['id']}/ticks", [{"dt": 0.25, "ops": o} for o in ticks])
    assert len({event["type"] for reply in expected for event in reply["events"]}) > 1
    for js in node, page:
        first, *replies = js("""
            const world = new World(library, await read(given.name), { seed: 2n ** 53n - 1n });
            return [world.reply(), ...given.ticks.map((ops) => {
                for (const op of ops) world.send(op);
                return world.tick(0.25);
            })];""", {"name": f"{source.stem}.compiled", "ticks": ticks})
        assert (first["tick"], first["hash"], first["events"]) == (0, made["hash"], made["events"])
        assert typed(replies) == typed(expected)


def test_odd_ids_and_keys_come_back_as_they_went(js):
    actors, each, nobody = js("""
        const world = create();
        for (const op of given) world.send(op);
        const ids = given.map(({ id }) => id);
        world.move(ids, Float32Array.from({ length: 3 * ids.length }, (_, i) => i / 2));
        world.tick(0.1);
        return [world.actors(), ids.map((id) => world.actor(id)), world.actor("marked")];
        """, VARIED[0])
    assert actors == each and nobody is None
    assert [(actor["id"], actor["position"], actor["attributes"]) for actor in actors] == [
        (name, [1.5 * i, 1.5 * i + 0.5, 1.5 * i + 1], {"health": 90.5, "__proto__": i})
        for i, name in enumerate(ODD_IDS)]


def test_undefined_bigints_and_typed_arrays_are_taken_as_json_would_have_them(js):
    first, second = js("""
        return [{ team: undefined, position: new BigInt64Array([1n, -2n]), attributes: { a: 3n } },
                { position: [1, -2], attributes: { a: 3 } }].map((fields) => {
            const world = create();
            world.send({ ...fields, op: "spawn", id: "a", archetype: "orc" });
            return [world.tick(0.1), world.actors()];
        });""")
    assert first == second and first[1][0]["team"] == "red"


MISTAKES = {
    'world.send({ op: "spawn", id: "a", positon: [0, 0] })': "unknown_key /positon",
    'world.send({ op: "spawn", id: "a", position: [0, NaN] })': "not_finite /position/1",
    'world.send({ op: "spawn", id: "a", position: [0, undefined] })': "wrong_type /position/1",
    'world.send({ op: "spawn", id: "a", position: [2n ** 53n, 0] })': "out_of_range /position/0",
    'world.send({ op: "spawn", id: "a", attributes: new Map() })': "wrong_type /attributes",
    'world.send({ op: "spawn", id: () => "a" })': "wrong_type /id",
    'world.send({ op: "spawn", id: "a\\0b" })': "bad_text /id",
    'world.send({ op: "spawn", id: "é\\udc00" })': "bad_text /id",
    'world.send({ op: "move", positions: { "~/": ["\\ud800"] } })': "bad_text /positions/~0~1/0",
    'world.send({ op: "move", positions: { "a\\0": [0, 0] } })': "bad_text /positions/a\0",
    'world.send({ op: "signal", ["__proto__"]: { name: "a" } })': "unknown_key /__proto__",
    'world.send({ op: "signal", get name() { world.destroy(); } })': "busy",
    'const op = { op: "signal" }; world.send(op.a = op)': "too_deep " + "/a" * 64,
    'world.send({ id: "a" })': "wrong_type /op",
    "world.send(null)": "wrong_type",
    'world.move(["a"], [1, 2])': "wrong_type /positions",
    'world.move(["a"], [1, 2, "3"])': "wrong_type /positions/a",
    'world.move(["a", "a"], new Float64Array(6))': "repeated_key /positions/a",
    'world.outcome("won", NaN)': "not_finite /outcomes/won",
    "world.actor(7)": "wrong_type /id",
    "world.tick()": "wrong_type /dt",
    "world.tick(-1)": "out_of_range /dt",
    "world.tick(0.1, 2 ** 64)": "out_of_range /wallMs",
    "world.keepRing(2 ** 32)": "out_of_range /size",
    "world.saveRing()": "no_tape",
    "world.takeStream()": "no_tape",
    "create({ seed: 0.5 })": "out_of_range /seed",
    "create({ labels: { build: 7 } })": "wrong_type /labels/build",
    'new World(library, "scenario.bin")': "wrong_type",
    "new World(library, new Uint8Array())": "cut_short",
    "new World(library, wasm)": "not_a_tape",
    'const w = create(); w.send({ op: "signal", name: "a" }); w.finish()': "ops_waiting",
    "const w = create(); w.finish(); w.tick(0.1)": "world_finished",
    "const w = create(); w.destroy(); w.destroy(); w.actors()": "destroyed",
    "const w = create(); w.destroy(); w.save()": "destroyed",
}


def test_a_mistake_throws_its_code_and_pointer_and_changes_nothing(js):
    attempts = ", ".join(f"() => {{ {mistake}; }}" for mistake in MISTAKES)
    failures, after, untouched = js(f"""
        const world = create();
        return [[{attempts}].map(failure), world.tick(0.1), create().tick(0.1)];""")
    assert dict(zip(MISTAKES, failures)) == MISTAKES
    assert after == untouched


def test_a_saved_game_a_ring_and_a_stream_each_restore_the_world(js):
    original, *restored = js("""
        const world = create();
        world.keepRing(1 << 16);
        world.beginStream();
        const brawl = new Brawl(world);
        for (let i = 0; i < 30; i++) brawl.step();
        world.endStream();
        const tapes = [world.save(), world.saveRing(), world.takeStream()];
        if (world.takeStream().length) throw new Error("it gave bytes twice");
        return [world, ...tapes.map((tape) => new World(library, tape))].map((each) => {
            each.send({ op: "despawn", id: "orc-7" });
            return [each.tick(0.1), each.actors(), each.finish()];
        });""")
    assert restored == [original] * 3 and original[0]["tick"] == 31


def test_memory_may_grow_in_any_call_and_lie_above_2_gib(js, c_line):
    grew, line, same = js("""
        const high = await load(module), small = size(high), world = new World(high, scenario);
        const saved = world.save(), copy = [...saved];
        const ids = Array.from({ length: 3000 }, (_, i) => `é${i}`);
        for (const id of ids) world.send({ op: "spawn", id });
        world.move(ids, ids.flatMap((_, i) => [i, 0, 0]));
        world.tick(0.1);
        const grew = size(high) > small && String(saved) === String(copy) &&
            world.actors().every(({ id, position }, i) => id === ids[i] && position[0] === i);

        for (const bytes of [1 << 30, 1 << 30]) high.c.malloc(bytes);
        while (high.c.malloc(8) > 0); // until a pointer looks negative
        const above = new World(high, scenario, { labels: { where: "high" } });
        const line = new Brawl(above).play(), again = new World(high, above.save());
        return [grew, line, [again.reply().hash, failure(() => again.tick(-1))]];""")
    assert grew and line == c_line and same == [c_line[-16:], "out_of_range /dt"]


def test_neither_worlds_nor_mistakes_leak(node):
    first, last = node("""
        const own = await load(module), text = "é".repeat(20000), sizes = [];
        for (let round = 0; round < 200; round++) {
            const world = new World(own, scenario);
            world.beginStream();
            new Brawl(world).step();
            failure(() => world.send({ op: "bookmark", text, [text]: Symbol() }));
            failure(() => world.move([text, text], [0, 0, 0, 0, 0, 0]));
            failure(() => new World(own, scenario, { labels: { text } }));
            [world.actor(text), world.save(), world.takeStream(), world.destroy()];
            sizes.push(size(own));
        }
        return [sizes[20], sizes.at(-1)];""")
    assert first == last


def test_a_library_that_runs_out_of_memory_says_so_from_then_on(node):
    assert node("""
        const own = await load(module), world = new World(own, scenario);
        const spare = own.c.malloc(256);
        for (let bytes = 1 << 30; bytes; bytes >>= 1) while (own.c.malloc(bytes));
        const refused = failure(() => world.actor("a"));
        own.c.free(spare);
        return [refused, ...[() => world.save(), () => world.reply(), () => world.destroy(),
                             () => new World(own, scenario)].map(failure)];
        """) == ["out_of_memory", "crashed", "crashed", None, "crashed"]


def test_the_sender_sends_again_what_wasnt_taken(js, site):
    piece = 256 << 10
    site.pieces, site.replies = [], [
        (503, None), (None, None), (200, {"offset": 0}), (200, {"offset": piece + 7}),
        (200, {"offset": 3 * piece - 2}), (200, {"offset": 3 * piece - 2}), (404, None)]
    assert js("""
        const problems = [], onProblem = ({ code }) => problems.push(code);
        const sender = new Sender(given.url, { onProblem });
        sender.add(new Uint8Array(3 * given.piece));
        const first = [await sender.flush(), sender.held];
        sender.add(new Uint8Array(5));
        return [first, await sender.flush(), sender.add(new Uint8Array(1)), problems];
        """, {"url": site.url, "piece": piece}) == [
            [False, 2], False, False, ["unreachable", "refused"]]
    assert site.pieces == [(0, piece)] * 3 + [
        (0, 2 * piece), (piece + 7, piece), (3 * piece - 2, 2), (3 * piece - 2, 7)]


SEND_BRAWL = """
    const world = create({ labels: { build: "né-7" } }), problems = [];
    const sender = new Sender(given.url, {
        intervalMs: 5, onProblem: ({ code }) => problems.push(code), ...given.options });
    world.beginStream();
    const brawl = new Brawl(world);
    Object.assign(kept, { sender, problems, async play(ticks = Infinity) {
        for (let going = true; going && ticks--;) {
            going = brawl.step();
            if (!going) kept.line = brawl.finish();
            sender.add(world.takeStream());
            if (ticks % 10 === 0) await new Promise((resume) => setTimeout(resume));
        }
    } });"""


def begin_brawl(js, url, **options):
    js(SEND_BRAWL, {"url": url, "options": options})


def check_has_brawl(daemon, world_id, line):
    world = daemon.get(f"/worlds/{world_id}")
    assert line.endswith(f"after tick {world['tick']}, hash {world['hash']}")
    assert daemon.post(f"/worlds/{world_id}/replay", {})["verdict"] == "identical"
    return world


def test_a_tape_reaches_the_daemon_across_its_restart(js, db, site, c_line):
    with Daemon(db, "--allow-origin", site.url) as first:
        begin_brawl(js, first.url)
        assert js("await kept.play(50); return [await kept.sender.flush(), kept.sender.tick]") == [
            True, 50]
        js("await kept.play(50)")
        first.stop(signal.SIGKILL)
    assert js("""await kept.play(50);
                 await until(() => kept.problems.length);
                 return kept.sender.held""") > 0
    with Daemon(db, "--allow-origin", site.url, port=first.port) as second:
        whole, sender, problems = js("""await kept.play();
            return [await kept.sender.flush(), kept.sender, kept.problems]""")
        assert whole and sender["ended"] and problems == ["unreachable"]
        world = check_has_brawl(second, sender["worldId"], c_line)
        assert (world["uuid"], world["labels"]) == (sender["uuid"], {"build": "né-7"})


def test_a_stream_may_begin_in_mid_game_with_a_record_larger_than_a_piece(js, db, site):
    with Daemon(db, "--allow-origin", site.url) as daemon:
        size, whole, world_id, last = js("""
            const world = create(), sender = new Sender(given);
            for (let i = 0; i < 6000; i++) world.send({ op: "spawn", id: `${i}`.padEnd(60, "x") });
            world.tick(0.1);
            world.beginStream();
            const last = world.tick(0.1);
            sender.add(world.takeStream());
            return [sender.held, await sender.flush(), sender.worldId, last];""", daemon.url)
        assert size > 256 << 10 and whole
        assert daemon.get(f"/worlds/{world_id}")["hash"] == last["hash"]


def test_a_page_of_another_origin_is_refused_unless_it_is_allowed(page, daemon):
    begin_brawl(page, daemon.url)
    assert page("""
        await kept.play(5);
        await until(() => kept.problems.length);
        const flushed = kept.sender.flush();
        kept.sender.stop();
        return [await flushed, kept.problems, kept.sender.held]""") == [False, ["unreachable"], 0]
    assert daemon.rows("worlds") == []


def test_a_token_is_sent_and_a_refusal_is_reported(js, db, site, tmp_path):
    token = "a-token-for-the-tests-of-the-sender"
    (tmp_path / "token").write_text(token)
    send = "await kept.play(5); return [await kept.sender.flush(), kept.problems]"
    with Daemon(db, "--allow-origin", site.url, "--token-file", tmp_path / "token") as daemon:
        begin_brawl(js, daemon.url, token=token)
        assert js(send) == [True, []]
        js("kept.sender.add(new Uint8Array(100).fill(7))")
        assert js(send) == [False, ["damaged_tape"]]
        begin_brawl(js, daemon.url)
        assert js(send) == [False, ["token_needed"]]


def test_a_full_backlog_is_reported_and_what_it_holds_is_still_sent(node, db):
    with Daemon(db) as first:
        begin_brawl(node, first.url, maxBytes=4000)
    held, problems = node("await kept.play(); return [kept.sender.held, kept.problems]")
    assert 3000 < held <= 4000 and problems.count("backlog_full") == 1
    with Daemon(db, port=first.port) as second:
        whole, sender = node("return [await kept.sender.flush(), kept.sender]")
        assert not whole and not sender["ended"]
        assert 0 < second.get(f"/worlds/{sender['worldId']}")["tick"] == sender["tick"]


def test_the_example_page_plays_the_brawl_and_sends_it(chromium, db, site, c_line):  # noqa: F811
    with Daemon(db, "--allow-origin", site.url) as daemon:
        chromium.get(f"{site.url}/?speed=1000&daemon={daemon.url}")
        said = wait_until(lambda: chromium.find_element("id", "tape").text)
        assert said == "The daemon has it as world 1."
        assert chromium.find_element("id", "outcome").text == c_line
        check_has_brawl(daemon, 1, c_line)
