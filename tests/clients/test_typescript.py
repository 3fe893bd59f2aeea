"""A client that is generated from the OpenAPI document type-checks without a cast, and runs."""
import json
import subprocess

from harness import ROOT

MODULES = ROOT / "build/tools/npm/node_modules"
CLIENT = """
import createClient from "openapi-fetch";
import type { components, paths } from "./muster.js";

const api = createClient<paths>({ baseUrl: "%s/api/v1" });
const made = await api.POST("/worlds", { body: {
    muster: 1,
    commands: { attack: { target: "actor", execution: { type: "external" } } },
    actors: [{ id: "a", team: "red", commandable: true },
             { id: "b", team: "blue", position: [3, 4] }] } });
if (made.error) throw new Error(made.error.detail);
const path = { id: made.data.id };

const started: string[] = [];
for (let tick = 1; tick <= 3; tick++) {
    const played = await api.POST("/worlds/{id}/ticks", { params: { path }, body: {
        tick, ops: [{ op: "clear_commands", unit: "a" },
                    { op: "issue", unit: "a", command: "attack", target: "b" }] } });
    if (played.error) throw new Error(played.error.detail);
    for (const event of played.data.events)
        if (event.type === "command_started") started.push(`${played.data.tick} ${event.unit}`);
}

const rows: components["schemas"]["Execution"][] = [];
for (let cursor: string | undefined, more = true; more;) {
    const page = await api.GET("/executions", {
        params: { query: { world_id: path.id, limit: 2, cursor } } });
    if (page.error) throw new Error(page.error.detail);
    rows.push(...page.data.items);
    cursor = page.data.next ?? undefined;
    more = cursor !== undefined;
}
const units: string[] = rows.map(row => row.unit);
console.log(JSON.stringify({ started, units, results: rows.map(row => row.result) }));

export function mistakes() {
    // @ts-expect-error: there is no such op
    api.POST("/worlds/{id}/ticks", { params: { path }, body: { ops: [{ op: "isue" }] } });
    // @ts-expect-error: an execution that is running has no end
    return rows[0].end_tick.toFixed();
}
"""


def test_it_creates_a_world_posts_ticks_and_pages_a_list(daemon, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(daemon.get("/openapi.json")))
    (tmp_path / "client.mts").write_text(CLIENT % daemon.url.rstrip("/"))
    (tmp_path / "node_modules").symlink_to(MODULES)
    for command in (
            [MODULES / ".bin/openapi-typescript", "openapi.json", "-o", "muster.d.ts"],
            [MODULES / ".bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext",
             "client.mts"],
            ["node", "client.mjs"]):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout) == {"started": ["1 a", "2 a", "3 a"], "units": ["a"] * 3,
                                       "results": ["canceled", "canceled", None]}
