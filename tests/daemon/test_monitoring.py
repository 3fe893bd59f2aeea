"""The log, metrics and health."""
import re
import resource
import subprocess
from collections import Counter

import pytest

import playtest
from harness import FIXTURES, ROOT, Daemon, fixture, muster, sqlite, wait_until

LINE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z (error|warning|info|verbose): (.*)")


def metrics(daemon):
    text = daemon.raw("GET", "/metrics").content.decode()
    return {name: float(value) for name, value in re.findall(r"^([^#]\S*) (\S+)$", text, re.M)}


def serve_and_log(db, *flags):
    with open(db.with_suffix(".log"), "w+") as log:
        with Daemon(db, *flags, stderr=log) as daemon:
            scenario = fixture("minimal")
            scenario["sessions"][0]["name"] = "fight\nerror: forged"
            daemon.tick(daemon.create(scenario))
            daemon.post("/worlds/1/finish")
        log.seek(0)
        return [LINE.fullmatch(line).groups() for line in log.read().splitlines()]


@pytest.mark.parametrize("flags, levels", [
    ([], {"info"}), (["--log-level", "warning"], set()),
    (["--log-level=verbose"], {"info", "verbose"})])
def test_the_level_chooses_the_lines(db, flags, levels):
    assert {level for level, _ in serve_and_log(db, *flags)} == levels


def test_verbose_lines_follow_a_session_and_keep_its_name_on_one_line(db):
    lines = [text for level, text in serve_and_log(db, "--log-level", "verbose")
             if level == "verbose"]
    assert [line.replace("session fight?error: forged: ", "") for line in lines] == [
        "world 1, tick 0: started", "world 1, tick 0: replan 1: 1 units, 1 targets, 0 kept",
        "world 1, tick 0: commit started: unit knight, command melee, target orc",
        "world 1, tick 2: stopped"]


def test_the_verbose_log_has_every_replan_and_change_of_the_record(db):
    log = muster("run", FIXTURES / "squad.json", "--db", db, "--log-level", "verbose").stderr
    [counts] = sqlite(db, """SELECT (SELECT count(*) FROM evaluations) AS replan,
        (SELECT count(*) FROM commits WHERE outcome != 'kept') AS 'commit',
        (SELECT count(*) FROM sessions) AS started""")
    assert Counter(re.findall(r"session \S+: (replan|commit|started)", log)) == counts
    assert muster("run", FIXTURES / "minimal.json", "--db", db).stderr == ""


def test_an_unknown_level_is_refused(db):
    assert "--log-level: expected" in muster(
        "serve", "--db", db, "--log-level", "loud", status=2).stderr
    assert not db.exists()


def test_metrics_pass_promtool_and_count_what_the_record_has(daemon, db):
    playtest.play(daemon, daemon.create(playtest.scenario()), playtest.ticks(30))
    daemon.post("/worlds/1/ticks", {"tick": 99}, 409)
    evaluations, commits = daemon.rows("evaluations"), daemon.rows("commits")
    done = subprocess.run([ROOT / "build/tools/prometheus/usr/bin/promtool", "check", "metrics"],
                          input=daemon.raw("GET", "/metrics").content, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    found = metrics(daemon)
    assert found.items() >= {
        "muster_ticks_total": 31, "muster_refused_ticks_total": 1, "muster_worlds_loaded": 1,
        "muster_pairs_total": sum(row["pairs"] for row in evaluations),
        'muster_evaluations_total{result="completed"}':
            sum(row["result"] == "completed" for row in evaluations),
        'muster_commits_total{outcome="kept"}': sum(row["outcome"] == "kept" for row in commits),
        'muster_http_responses_total{code="409"}': 1, "muster_storage_failing": 0,
        "muster_store_bytes": db.stat().st_size}.items()
    assert found["muster_tick_request_duration_seconds_count"] >= 2


def test_health_fails_with_the_disk_and_recovers_with_no_tick(daemon, db):
    daemon.tick(daemon.create(fixture("minimal")))
    daemon.get("/worlds/1")
    assert daemon.get("/health")["problems"] == []
    hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE,
                     (db.with_name(db.name + "-wal").stat().st_size, hard))
    daemon.post("/worlds/1/ticks", {}, 507)
    health = daemon.get("/health", status=503)
    assert (health["status"], health["problems"][0]["code"]) == ("failing", "out_of_space")
    assert metrics(daemon)["muster_storage_failing"] == 1
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (hard, hard))
    wait_until(lambda: daemon.raw("GET", "/api/v1/health").status == 200)
    assert metrics(daemon)["muster_storage_failures_total"] >= 1
    assert sqlite(db, "SELECT * FROM note_rows WHERE world_id = 0") == []


def test_health_names_facts_that_cannot_be_written(daemon, db):
    world, hard = daemon.create(fixture("minimal")), resource.getrlimit(resource.RLIMIT_FSIZE)[1]

    def fill_the_disk_before_the_facts_are_written():
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (hard, hard))
        tick = daemon.tick(world)["tick"]
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, hard))
        return daemon.get(f"/worlds/{world}")["recorded_tick"] < tick

    wait_until(fill_the_disk_before_the_facts_are_written)
    wait_until(lambda: metrics(daemon)["muster_worlds_behind"] == 1)
    assert daemon.get("/health", status=503)["problems"][-1]["code"] == "facts_behind"
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (hard, hard))
    wait_until(lambda: daemon.raw("GET", "/api/v1/health").status == 200)
