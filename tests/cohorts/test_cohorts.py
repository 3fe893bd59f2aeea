"""Cohorts, their problems and the gate, on matches that games reported and on real ones."""
import lzma
from collections import Counter
from xml.etree import ElementTree

import pytest
from pytest import approx

from harness import SHARED, Daemon, muster, muster_json, sqlite, wait_until
from night import HUNT, by_value, match

RTS = SHARED / "data/rts/matches.db.xz"


def play(db, build, limit, seeds="1..8"):
    muster("run", HUNT, "--db", db, "--seeds", seeds, "--label", f"build={build}",
           "--set", f"/capacity/default={limit}")


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    db = tmp_path_factory.mktemp("night") / "night.db"
    for build, limit, seeds in (("ok", 6, "1..8"), ("bad", 1, "11..18"), ("less", 2, "11..18")):
        play(db, build, limit, seeds)
    with Daemon(db) as daemon:
        yield daemon


def verdicts(cohort):
    return [(each["kind"], each["verdict"]) for each in cohort["problems"]]


def test_problems_are_new_gone_worse_or_better(night):
    for baseline, candidate, verdict in (("ok", "bad", "new"), ("bad", "ok", "gone"),
                                         ("less", "bad", "worse"), ("bad", "less", "better")):
        answer = night.get("/cohorts", by="build", baseline=baseline, candidate=candidate)
        assert sorted(by_value(answer)) == sorted([baseline, candidate])
        assert verdicts(by_value(answer)[candidate]) == [("capacity_starved", verdict)]
    assert night.get("/cohorts", by="build", candidate="less")["baseline"] == "bad"


def test_figures_are_those_of_the_lists(night):
    for value, cohort in by_value(night.get("/cohorts", by="build")).items():
        ours = {"label.build": value}
        worlds, findings = night.rows("worlds", **ours), night.rows("findings", **ours)
        hours = sum(each["time"] for each in worlds) / 3600
        assert (cohort["worlds"], cohort["hours"]) == (8, approx(hours))
        evaluations = night.rows("evaluations", limit=10000, **ours)
        assert cohort["idle_share"]["value"] == approx(
            1 - sum(each["selected"] for each in evaluations)
            / sum(each["unit_count"] for each in evaluations))
        assert cohort["switches_per_hour"]["value"] == approx(
            len(night.rows("assignments", end_reason="reassigned", **ours)) / hours)
        results = Counter(each["result"] for each in night.rows("executions", **ours)
                          if each["result"])
        assert {name: each["value"] for name, each in cohort["commands"].items()} == approx(
            {name: results[name] / results.total() for name in cohort["commands"]})
        losses = [each["value"] for each in night.rows("outcomes", name="losses", **ours)]
        assert cohort["outcomes"]["losses"]["value"] == approx(sum(losses) / 8)
        for problem in cohort["problems"]:
            own = [each for each in findings if each["problem"] == problem["key"]]
            assert problem["episodes_per_hour"]["value"] == approx(
                sum(each["episodes"] for each in own) / hours)
            assert problem["worst"] in own
            assert problem["worst"]["harm"] == max(each["harm"] for each in own)


def test_the_gate_writes_junit(night, tmp_path):
    report = tmp_path / "gate.xml"
    muster("cohorts", "--db", night.db, "--by", "build", "--candidate", "bad", "--junit", report,
           status=1)
    failed = [case.get("name") for case in ElementTree.parse(report).getroot() if len(case)]
    assert any("new problem" in name and "capacity_starved" in name for name in failed)
    muster("cohorts", "--db", night.db, "--by", "build", "--candidate", "bad")
    muster("cohorts", "--db", night.db, "--by", "build", "--baseline", "bad", "--candidate", "ok",
           "--gate")


def test_labels_filter_and_group_every_list(night):
    ids = {each["id"] for each in night.rows("worlds", **{"label.build": "bad"})}
    for name in ("sessions", "assignments", "executions", "events", "findings", "outcomes"):
        every = night.rows(name, limit=10000)
        page = 7 if name == "sessions" else 500
        assert night.rows(name, limit=page, **{"label.build": "bad"}) == [
            each for each in every if each["world_id"] in ids] != []
        groups = night.get(f"/{name}", group_by="label.build")["items"]
        assert sum(each["count"] for each in groups) == len(every)
        assert {each["label.build"]: each["count"] for each in groups}["bad"] == sum(
            each["world_id"] in ids for each in every)
    [problem] = night.get("/problems", **{"label.build": "bad"})["items"]
    assert set(problem["worlds"]) == ids
    assert muster_json("problems", "--db", night.db, "--label", "build=bad")["items"] == [problem]


@pytest.mark.parametrize("asked, status, said", [
    ({}, 400, '"by"'), ({"by": "biuld"}, 404, '"build"'),
    ({"by": "build", "baseline": "okk"}, 404, '"ok"'),
    ({"by": "build", "candidate": "ok"}, 400, "first cohort"),
    ({"by": "build", "higher": "wno"}, 400, '"won"'),
    ({"by": "build", "higher": "won", "lower": "won"}, 400, "both ways"),
    ({"by": "build", "label.build": "bda"}, 404, '"bad"'),
    ({"by": "build", "since": "2099-01-01T00:00:00Z"}, 404, "of that time"),
    ({"by": "build", "basline": "ok"}, 400, '"baseline"')])
def test_a_bad_question_is_refused(night, asked, status, said):
    assert said in night.get("/cohorts", status, **asked)["detail"]


def test_forks_and_copies_stay_out_unless_asked_for(db, tmp_path):
    play(db, "A", 6, "1..3")
    muster("fork", "--db", db, "--world", 1, "--set", "/capacity/default=1")
    muster("fork", "--db", db, "--world", 4, "--set", "/capacity/default=2")
    muster("tape", "--db", db, "--world", 2, "-o", tmp_path / "two.tape")
    muster("import", "--db", db, tmp_path / "two.tape")
    [cohort] = muster_json("cohorts", "--db", db, "--by", "build")["items"]
    assert (cohort["worlds"], cohort["problems"]) == (3, [])
    assert muster_json("problems", "--db", db, "--label", "build=A")["items"] == []
    [cohort] = muster_json("cohorts", "--db", db, "--by", "build", "--forks")["items"]
    assert cohort["worlds"] == 6 and cohort["problems"]


def test_a_sweep_that_is_run_again_is_no_more_evidence(db):
    for _ in range(3):
        play(db, "A", 6, "1..2")
        play(db, "B", 1, "1..2")
    answer = muster_json("cohorts", "--db", db, "--by", "build")
    assert [(each["worlds"], each["matches"]) for each in answer["items"]] == [(6, 2), (6, 2)]
    assert [(each["verdict"], each["leaning"]) for each in answer["items"][1]["problems"]] == [
        (None, "new")]
    assert "too few" in muster("cohorts", "--db", db, "--by", "build", "--gate", status=2).stderr


def gate(daemon, **asked):
    found = daemon.get("/cohorts", by="build", **asked)["gate"]
    return found["result"], [each["summary"] for each in found["checks"] if not each["passed"]]


def test_a_build_that_reports_only_its_wins_fails(daemon):
    for number in range(16):
        match(daemon, "A", {"won": number % 2})
        match(daemon, "B", {"won": 1} if number % 3 == 0 else {})
    assert gate(daemon, higher="won") == (
        "failed", ["only 6 of 16 matches have it, against 16 of 16"])


def test_a_change_fails_until_something_says_which_way_is_better(daemon):
    for number in range(8):
        match(daemon, "A", {"gold": number})
        match(daemon, "B", {"gold": 100 + number})
    assert gate(daemon) == (
        "failed", ["103.5 against 3.5: higher, and it isn't known which way is better"])
    assert gate(daemon, higher="gold") == ("passed", [])
    assert gate(daemon, lower="gold")[0] == "failed"
    assert gate(daemon, **{"label.build": "A"}) == ("undecided", [])


def test_builds_that_disagree_on_the_better_way_fail(daemon):
    for number in range(8):
        match(daemon, "A", {"deaths": number}, declared={"deaths": {"better": "lower"}})
        match(daemon, "B", {"deaths": 50 + number}, declared={"deaths": {"better": "higher"}})
    assert gate(daemon)[0] == "failed"


def test_a_build_that_crashes_isnt_better_for_its_low_score(daemon):
    for number in range(10):
        match(daemon, "A", {"deaths": 8 + number % 3})
        world = daemon.create({"muster": 1, "labels": {"build": "B"}})
        daemon.tick(world, {"op": "report", "outcomes": {"deaths": number % 2}})
    assert gate(daemon, lower="deaths") == ("failed", [
        "only 0 of 10 matches have it, against 10 of 10: the match wasn't finished",
        "1 against 0: worse"])


def test_a_pass_needs_enough_matches_with_each_outcome(daemon):
    for number in range(20):
        match(daemon, "A", {"won": number > 1} | ({"first_death": 5} if number == 3 else {}))
        match(daemon, "B", {"won": number > 1})
    match(daemon, "C", {"won": 0})
    assert gate(daemon, candidate="B") == ("undecided", [])
    assert gate(daemon, candidate="B", ignore="first_death") == ("passed", [])
    assert gate(daemon, baseline="B", candidate="C") == ("undecided", [])


def test_five_paired_wins_that_all_become_losses_fail(daemon):
    for seed in range(5):
        match(daemon, "A", {"won": 1}, seed)
        match(daemon, "B", {"won": 0}, seed)
    assert gate(daemon, higher="won") == ("failed", ["0 against 1: worse"])


def test_worlds_of_one_seed_or_one_recording_count_once(db, tmp_path):
    for build, seeds in (("A", "1..3"), ("B", "4..6")):
        muster("run", HUNT, "--db", db, "--seeds", seeds, "--label", f"build={build}",
               "--set", "/ticks=300,301,302,303")
    answer = muster_json("cohorts", "--db", db, "--by", "build", "--gate", status=2)
    assert [(each["worlds"], each["matches"]) for each in answer["items"]] == [(12, 3), (12, 3)]
    for first in (0, 100):
        muster("clip", "--db", db, "--world", 1, "--from", first, "-o", tmp_path / f"{first}.clip")
        muster("import", "--db", tmp_path / "other.db", tmp_path / f"{first}.clip")
    [cohort] = muster_json("cohorts", "--db", tmp_path / "other.db", "--by", "build")["items"]
    assert (cohort["worlds"], cohort["matches"]) == (2, 1)


def test_a_prune_changes_no_verdict(db):
    """And where what it took is no longer known, nothing is settled."""
    for build in "AB":
        muster("run", HUNT, "--db", db, "--seeds", "1..6", "--ticks", 1300,
               "--label", f"build={build}", "--set", "/capacity/default=1")
    before = muster_json("cohorts", "--db", db, "--by", "build", "--gate")
    for world in range(1, 7):
        muster("prune", "--db", db, "--world", world, "--before", 1250)
    with Daemon(db):
        wait_until(lambda: len(sqlite(db, "SELECT 1 FROM summary_rows")) == 18)
    assert muster_json("cohorts", "--db", db, "--by", "build", "--gate") == before
    assert muster_json("problems", "--db", db, "--label", "build=A")["items"] == []
    sqlite(db, "UPDATE summary_rows SET data = substr(data, 2)")
    after = muster_json("cohorts", "--db", db, "--by", "build", "--gate", status=2)
    assert after["items"][1]["outcomes"] == before["items"][1]["outcomes"]
    assert (after["items"][0]["begun_late"], verdicts(after["items"][1])) == (
        6, [("capacity_starved", None)])


def test_a_pruned_world_keeps_its_outcomes(db):
    muster("run", HUNT, "--db", db, "--ticks", 1300, "--label", "build=A")
    before = sqlite(db, "SELECT name, value FROM outcomes")
    muster("prune", "--db", db, "--world", 1, "--before", 1250)
    [cohort] = muster_json("cohorts", "--db", db, "--by", "build")["items"]
    assert len(before) == 2 and before == [
        {"name": name, "value": each["value"]} for name, each in cohort["outcomes"].items()]


@pytest.mark.skipif(not RTS.exists(), reason="the recorded RTS matches aren't here")
def test_real_matches(db):
    db.write_bytes(lzma.decompress(RTS.read_bytes()))
    a, b = muster_json("cohorts", "--db", db, "--by", "build", "--higher", "result=win",
                       "--gate")["items"]
    wins = [each["shares"]["result"]["win"] for each in (a, b)]
    assert [(each["matches"], round(each["value"] * 24)) for each in wins] == [(24, 8), (24, 15)]
    assert (wins[1]["verdict"], wins[1]["leaning"]) == (None, "better")
    assert ("capacity_starved", "gone") in verdicts(b)
    draws = [each["id"] for each in muster_json(
        "sql", "--db", db, "SELECT id FROM worlds WHERE labels ->> 'result' = 'draw'")]
    changes = muster_json("compare", "--db", db, *draws[:2])["findings"]
    keys = [{each["key"] for each in muster_json("problems", "--db", db, "--world", world)["items"]}
            for world in draws[:2]]
    assert keys[0] & keys[1]
    assert {each["problem"] for each in changes["new"]} == keys[1] - keys[0]
