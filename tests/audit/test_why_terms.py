"""Which term why blames, held against forks that really lack it."""
import copy
import random
import re
from collections import Counter

import pytest

from arena import World, actor, batch, op, pick, session, typed
from questions import random_scenario, said, shuffle, why

TERMS = ["distance", "source", "pair", "bias", "keep_current", "unit", "target"]


def worth(id, x, value):
    return actor(id, x, attributes={"worth": value})


def by_worth(**fields):
    return batch(score_adjustment={"target": [{"attribute": "worth", "weight": 1}]}, **fields)


def test_keep_current_is_blamed_when_it_holds_off_a_nearer_target(play):
    world = play([actor("a"), actor("orc", 49), actor("wolf", 60)], session(["a"], ["wolf", "orc"]))
    world.replan(op("move", positions={"wolf": [38, 0]}))
    answer = why(world, "a", "wolf")
    assert said(answer) == (
        "outscored", "wolf scored 0.62 and orc scored 0.71, a lead of 0.09: keep_current +0.2, "
        "distance -0.11. Without keep_current, a would have got wolf.",
        "plan/batches/0/score_adjustment/keep_current")
    assert answer["lead"] == {"score": 0.09, "terms": dict.fromkeys(TERMS, 0) | {
        "keep_current": 0.2, "distance": -0.11}}
    assert (answer["deciding"], answer["without"]["keep_current"]["target"]) == (
        ["keep_current"], "wolf")
    assert why(world, "a", "wolf", tick=0)["setting"] == "commands/hit/acquisition_radius"


def test_the_largest_lead_is_not_the_only_one_that_can_decide(play):
    world = play([actor("a"), worth("orc", 40, 0.1), worth("wolf", 50, 0)],
                 session(["a"], ["orc", "wolf"], by_worth()))
    world.replan(op("move", positions={"wolf": [15, 0]}))
    answer = why(world, "a", "wolf")
    assert answer["deciding"] == ["keep_current", "target"]
    assert answer["summary"].endswith("Without target, a would have got wolf.")


def test_a_third_target_may_win_without_the_term(play):
    world = play([actor("a"), worth("orc", 50, 1), worth("wolf", 30, 0), worth("rat", 10, 0),
                  worth("bat", 90, 0)], session(["a"], ["orc", "wolf", "rat", "bat"], by_worth()))
    wolf, bat = why(world, "a", "wolf"), why(world, "a", "bat")
    assert wolf["summary"].endswith("Without target, a would have got rat.")
    assert (wolf["deciding"], bat["deciding"]) == (["target"], [])
    assert bat["summary"].endswith("No one term decided it: orc leads without any one of them. "
                                   "Without target, a would have got rat.")


def test_ties(play):
    world = play([actor("a"), actor("orc", 5), actor("wolf", -5)], session(["a"], ["orc", "wolf"]))
    assert said(why(world, "a", "wolf"))[1:] == (
        "orc and wolf both scored 0.95. The greedy allocator broke the tie.",
        "plan/batches/0/score_adjustment")
    world.replan()
    answer = why(world, "a", "wolf")
    assert (answer["deciding"], answer["setting"]) == ([], "plan/batches/0/score_adjustment")
    assert answer["summary"].endswith(
        "Without keep_current they would tie, and the greedy allocator would still pick orc.")


@pytest.mark.parametrize("allocator, ending", [
    (typed("spread"), "gave b imp, as it sends units to the least taken targets first."),
    (typed("quota", roles=[{"role": "Tank", "max": 1}]),
     "gave b nothing, as the quota for its role was used up.")])
def test_an_allocator_that_passes_over_the_best_score(play, allocator, ending):
    world = play([actor("a", 1, role="Tank"), actor("b", role="Tank"), actor("orc", 5),
                  actor("imp", 50)],
                 session(["a", "b"], ["orc", "imp"], batch(allocator=allocator)),
                 capacity={"default": 2})
    assert said(why(world, "b", "orc")) == (
        "outscored",
        f"orc scored 0.95 and had room, but the {allocator['type']} allocator {ending}",
        "plan/batches/0/allocator")


def test_a_target_that_the_same_batch_filled_is_full_though_the_unit_has_a_better(play):
    world = play([actor("a", 2), actor("b", 1), actor("c"), actor("orc", 10), actor("imp", 20)],
                 session(["a", "b", "c"], ["orc", "imp"]), capacity={"default": 2})
    world.replan()
    answer = why(world, "c", "orc")
    assert said(answer) == (
        "no_capacity", "orc is full: held by a and b of session s. Even with no limit on it, the "
        "greedy allocator would have given c imp. With no limit and no keep_current, it would have "
        "got orc.", "capacity")
    assert (answer["limit"], pick(answer["holders"], "unit"), answer["chosen"]["target"]) == (
        2, ["a", "b"], "imp")
    assert ("stopped", "Had room") in stages(world, "unit=c&target=orc")


def test_a_target_that_filled_after_the_unit_chose_is_outscored(play):
    world = play([actor("a"), actor("b", 50), actor("orc", 5), actor("imp", 30)],
                 session(["a", "b"], ["orc", "imp"]))
    answer = why(world, "a", "imp")
    assert (answer["code"], pick(answer["holders"], "unit")) == ("outscored", ["b"])
    assert answer["summary"].endswith("imp filled up in that batch, and went to b of session s.")
    assert ("passed", "Had room until others took it") in stages(world, "unit=a&target=imp")
    assert ("passed", "Had room") in stages(world, "unit=a&target=orc")


def stages(world, query):
    page = world.daemon.raw("GET", f"/worlds/{world.id}/why?{query}").content.decode()
    return re.findall(r'<li class="(\w+)">\W*([\w ]*\w)\s*</li>', page)


def removal(scenario, answer, terms):
    """Ops that make some terms 0 in every pair of the answer's batch."""
    changed = copy.deepcopy(scenario)
    [owner] = [each for each in changed["sessions"] if each["name"] == answer["session"]]
    name = answer["batch"]
    [scored] = [each for each in owner["inline_plan"]["batches"] if each["name"] == name]
    ops = []
    for term in terms:
        if term == "distance":
            ops.append(op("define", commands={
                name: changed["commands"][name] | {"acquisition_radius": 0}}))
        elif term == "pair":
            ops += [each | {"targets": dict.fromkeys(each["targets"])}
                    for each in changed["script"][0]["ops"]
                    if each["unit"] in owner["unit_sources"][0]["ids"]]
        elif term == "source":
            for item in owner["target_sources"][0]["items"]:
                item["score"] *= item["source_tag"] != name
        else:
            scored["score_adjustment"][term] = [] if term in ("unit", "target") else 0
    return ops + [op("update_session", session=owner["name"], inline_plan=owner["inline_plan"],
                     target_sources=owner["target_sources"])]


def aim(pair):
    return pair and (pair["target"] or pair["location"])


class Forks:
    """What a unit gets from a batch in a fork that lacks some terms."""

    def __init__(self, world, scenario):
        self.world, self.scenario, self.made = world, scenario, {}

    def aim_without(self, answer, *terms):
        daemon, tick, key = self.world.daemon, answer["evaluation_tick"], (answer["batch"], terms)
        if key not in self.made:
            fork = daemon.post(f"/worlds/{self.world.id}/fork", {
                "tick": tick, "ops": removal(self.scenario, answer, terms)}, 201)["id"]
            self.made[key] = {row["unit"]: aim(row) for row in daemon.rows(
                "candidates", world_id=fork, batch=answer["batch"], selected="true", tick=tick)}
        return self.made[key].get(answer["unit"])


def check_claims(forks, answer, seen):
    """`set_pairs` can't be taken from a later batch alone, so `pair` is tried only in a first."""
    testable = set(TERMS) - ({"pair"} if not answer["batch"].endswith("0") else set())
    chosen, blamed = aim(answer["chosen"]), answer["deciding"]
    for term in testable:
        got = forks.aim_without(answer, term)
        assert got == aim(answer["without"].get(term, answer["chosen"])), (term, answer)
        assert term not in blamed or got != chosen, (term, answer)
        assert term in blamed or got != aim(answer["pair"]), (term, answer)
    together = answer.get("deciding_together", [])
    if together and testable.issuperset(together):
        assert forks.aim_without(answer, *together) == aim(answer["pair"]), answer
        seen["together"] += 1
    assert blamed or answer["setting"].endswith(("/score_adjustment", "/allocator")), answer
    if chosen:
        assert sum(answer["lead"]["terms"].values()) == pytest.approx(answer["lead"]["score"])
    seen.update(testable.intersection(blamed) or ["none"])


def test_removing_the_term_that_is_blamed_changes_the_choice(daemon):
    seen = Counter()
    for seed in range(30):
        dice = random.Random(seed)
        scenario = random_scenario(dice)
        world = World(daemon, scenario)
        world.replan(shuffle(dice, scenario), op("replan", session="a"), session="b")
        forks = Forks(world, scenario)
        for row in world.pairs(verdict="ok", selected="false"):
            where = {} if row["target"] else {"location": ",".join(map(str, row["location"]))}
            answer = why(world, row["unit"], row["target"], **where)
            if answer["code"] == "outscored":
                check_claims(forks, answer, seen)
    assert seen.keys() >= {"distance", "source", "pair", "keep_current", "target", "unit",
                           "together", "none"}, seen
