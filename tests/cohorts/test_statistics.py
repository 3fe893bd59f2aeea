"""Intervals and tests equal scipy's, and the gate keeps its promise."""
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from pytest import approx
from scipy import optimize, stats

from harness import Daemon, muster, muster_json
from night import HUNT, by_value, interval, match


@pytest.fixture
def daemon(db):
    with Daemon(db, "--sync", "normal") as running:
        yield running


def draw(rng, count, shift):
    return [{"won": int(rng.random() < 0.4 + shift / 4), "losses": rng.randrange(8),
             "gold": round(rng.lognormvariate(5 + shift, 1), 4),
             "lead": round(rng.gauss(1e6 + shift, 0.5 + shift), 4)} for _ in range(count)]


def t_interval(values):
    """From scipy's distribution, since its own inverse is good to only about nine digits."""
    t = optimize.brentq(lambda t: stats.t.sf(t, len(values) - 1) - 0.025, 1, 20, xtol=1e-14)
    return [stats.tmean(values) + side * t * stats.sem(values) for side in (-1, 1)]


def wilson(values):
    return stats.binomtest(sum(values), len(values)).proportion_ci(method="wilson")


@pytest.mark.parametrize("sizes, paired", [((2, 3), False), ((24, 24), False), ((40, 7), False),
                                           ((9, 9), True), ((30, 30), True)])
def test_figures_equal_scipys(daemon, sizes, paired):
    rng = random.Random(sum(sizes))
    played = draw(rng, sizes[0], 0), draw(rng, sizes[1], 0.6)
    for build, matches in zip("AB", played):
        for seed in rng.sample(range(len(matches)), len(matches)):
            match(daemon, build, matches[seed], seed if paired else 0)
    a, b = daemon.get("/cohorts", by="build")["items"]
    assert b["paired"] == paired
    for name in ("losses", "gold", "lead"):
        old, new = ([each[name] for each in matches] for matches in played)
        figure = b["outcomes"][name]
        assert interval(a["outcomes"][name]) == approx(t_interval(old), rel=1e-9)
        assert [figure["value"], *interval(figure)] == approx([stats.tmean(new), *t_interval(new)],
                                                              rel=1e-9)
        if paired:
            test = stats.ttest_rel(new, old)
            changes = [y - x for x, y in zip(old, new)]
            least = (2 * stats.hypergeom.pmf(0, sum(sizes), *sizes) if all(changes)
                     else 2 * 0.5 ** sum(map(bool, changes)))
            wanted, p = t_interval(changes), max(test.pvalue, least)
        else:
            parts = [stats.tvar(each) / len(each) for each in (old, new)]
            freedom = sum(parts) ** 2 / sum(v ** 2 / (n - 1) for v, n in zip(parts, sizes))
            wanted = stats.t.interval(0.95, freedom, stats.tmean(new) - stats.tmean(old),
                                      sum(parts) ** 0.5)
            p = max(stats.ttest_ind(new, old, equal_var=same).pvalue for same in (True, False))
            p = max(p, 2 * stats.hypergeom.pmf(0, sum(sizes), *sizes))
        assert interval(figure["difference"]) == approx(wanted, rel=1e-6)
        assert figure["difference"]["p"] == approx(p, rel=1e-6)
    old, new = ([each["won"] for each in matches] for matches in played)
    won = b["outcomes"]["won"]
    assert interval(won) == approx(list(wilson(new)), abs=1e-12)
    changes = Counter(y - x for x, y in zip(old, new))
    assert won["difference"]["p"] == approx(
        stats.binomtest(changes[1], changes[1] + changes[-1]).pvalue if paired else
        stats.fisher_exact([[sum(each), len(each) - sum(each)] for each in (old, new)])[1])


@pytest.mark.parametrize("wins, verdict, leaning", [(9, None, None), (15, None, "better"),
                                                    (20, "better", None), (0, "worse", None)])
def test_a_difference_is_called_only_when_settled(daemon, wins, verdict, leaning):
    for build, count in (("A", 8), ("B", wins)):
        for number in range(24):
            match(daemon, build, {"won": number < count}, declared={"won": {"better": "higher"}})
    answer = daemon.get("/cohorts", by="build")
    won = by_value(answer)["B"]["outcomes"]["won"]
    assert (won["verdict"], won["leaning"]) == (verdict, leaning)
    assert answer["gate"]["result"] == ("failed" if verdict == "worse" else "passed")


def test_equal_constants_dont_differ_and_one_world_has_no_interval(daemon):
    for build, count in (("A", 7), ("B", 31), ("C", 1)):
        for _ in range(count):
            match(daemon, build, {"share": 0.1})
    _, b, c = (each["outcomes"]["share"] for each in daemon.get("/cohorts", by="build")["items"])
    assert (b["difference"]["value"], b["difference"]["p"], b["verdict"]) == (0, 1, None)
    assert (c["value"], interval(c)) == (0.1, [None, None])


def test_a_few_changed_pairs_are_no_more_settled_for_their_size(daemon):
    for seed in range(20):
        match(daemon, "A", {"small": 0, "large": 0}, seed)
        match(daemon, "B", {"small": seed < 4, "large": 2 * (seed < 4)}, seed)
    figures = daemon.get("/cohorts", by="build")["items"][1]["outcomes"].values()
    assert [each["difference"]["p"] for each in figures] == approx([0.125, 0.125])


def test_twenty_unchanged_figures_share_one_chance(daemon):
    """Some pass their own test, as some must."""
    rng = random.Random(5)
    for build in "AB":
        for _ in range(12):
            match(daemon, build, {f"x{i}": round(rng.gauss(0, 1), 4) for i in range(100)})
    figures = daemon.get("/cohorts", by="build")["items"][1]["outcomes"].values()
    assert any(each["difference"]["p"] < 0.05 for each in figures)
    assert [each for each in figures if each["verdict"]] == []


def test_the_gate_seldom_fails_cohorts_that_differ_only_by_seed(db):
    """Each pair is a fresh draw from one pool. `./dev bench cohorts` plays 200 separate pairs."""
    muster("run", HUNT, "--db", db, "--seeds", "1..60", "--set", "/capacity/default=4",
           "--ticks", 300)
    rng, results = random.Random(1), Counter()
    for _ in range(200):
        with closing(sqlite3.connect(db)) as store, store:
            store.execute("UPDATE world_rows SET labels = '{}'")
            store.executemany("UPDATE world_rows SET labels = ? WHERE id = ?", [
                (json.dumps({"build": "AB"[place % 2]}), world)
                for place, world in enumerate(rng.sample(range(1, 61), 24))])
        answer = muster_json("cohorts", "--db", db, "--by", "build")
        results[answer["gate"]["result"]] += 1
    assert answer["items"][0]["outcomes"]["losses"]["high"] > 0
    assert results["passed"] >= 190, results
