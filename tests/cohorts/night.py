"""Quick matches, as a game would report them."""
from harness import ROOT

HUNT = ROOT / "examples/night/hunt.json"


def match(daemon, build, outcomes=None, seed=0, declared=None, **labels):
    world = daemon.create({"muster": 1, "seed": seed, "labels": {"build": build, **labels},
                           "outcomes": declared or {}})
    daemon.tick(world)
    daemon.post(f"/worlds/{world}/finish", {"outcomes": outcomes or {}})
    return world


def by_value(answer):
    return {each["value"]: each for each in answer["items"]}


def interval(figure):
    return [figure["low"], figure["high"]]
