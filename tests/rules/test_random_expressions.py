"""Random expressions, held equal to a plain evaluator that takes one pair at a time."""
import math
import operator
import random

import pytest

from arena import batch, command, session

SIGNS = {"or": (0, lambda a, b: bool(a or b)), "and": (1, lambda a, b: bool(a and b)),
         "<": (3, operator.lt), "<=": (3, operator.le), ">": (3, operator.gt),
         ">=": (3, operator.ge), "==": (3, operator.eq), "!=": (3, operator.ne),
         "+": (4, operator.add), "-": (4, operator.sub), "*": (5, operator.mul),
         "/": (5, lambda a, b: a / b if b else 0)}
NOT, TIGHTEST = 2, 6


def curve(x, *points):
    y = points[1]
    for x0, y0, x1, y1 in zip(points[::2], points[1::2], points[2::2], points[3::2]):
        if x > x0:
            y = y1 if x >= x1 else y0 + (x - x0) * (y1 - y0) / (x1 - x0)
    return y


CALLS = {"min": (2, min), "max": (3, max), "abs": (1, abs), "curve": (7, curve),
         "if": (3, lambda test, yes, no: yes if test else no),
         "clamp": (3, lambda x, low, high: min(max(x, low), high))}


def apart(a, b):
    return math.sqrt(sum((round(p * 1000) - round(q * 1000)) ** 2 for p, q in zip(a, b))) / 1000


def place(pair, who):
    return (pair["unit"].get("desired_location", pair["unit"]["position"]) if who == "post"
            else pair[who]["position"])


def leaf(dice):
    who, other = dice.choices(["unit", "target", "context"], [3, 3, 1], k=2)
    start, key = dice.choice([who, "post"]), dice.choice("pqr")
    number = dice.choice([0, 1, 2, 0.5, round(dice.uniform(0, 30), 3)])
    return dice.choice([
        (str(number), lambda pair: number),
        (f"{who}.{key}", lambda pair: pair[who]["attributes"].get(key, 0)),
        (f"{who}['{key}']", lambda pair: pair[who]["attributes"].get(key, 0)),
        (f"has_tag({who}, 'A')", lambda pair: "A.B" in pair[who]["tags"]),
        (f"aims_at({who}, {other})", lambda pair: pair[who]["aims_at"] == pair[other]["id"]),
        (f"height({start})", lambda pair: place(pair, start)[2]),
        *((f"{name}({start}, {other})", lambda pair: apart(place(pair, start), place(pair, other)))
          for name in ("distance", "path_length")),
        ("path_length", lambda pair: apart(place(pair, "unit"), place(pair, "target")))])


def grow(dice, depth, loosest=0):
    """An expression's text, with no more brackets than it needs, and its value for a pair."""
    kind = dice.random()
    if not depth or kind < 0.1:
        return leaf(dice)
    if kind < 0.2:
        binds, word, apply = dice.choice([(NOT, "not ", operator.not_),
                                          (TIGHTEST, "-", operator.neg)])
        parts = [grow(dice, depth - 1, binds)]
        text = word + parts[0][0]
    elif kind < 0.45:
        word, (count, apply) = dice.choice(list(CALLS.items()))
        binds, parts = TIGHTEST, [grow(dice, depth - 1 if i < 3 else min(depth - 1, 1))
                                  for i in range(count)]
        texts = [text for text, _ in parts]
        if word == "curve":  # `+ 0`, since plain numbers must be in order
            texts[1:] = [f"[({x}) + 0, {y}]" for x, y in zip(texts[1::2], texts[2::2])]
        text = f"{word}({', '.join(texts)})"
    else:
        word, (binds, apply) = dice.choice(list(SIGNS.items()))
        parts = [grow(dice, depth - 1, binds + (binds == 3)), grow(dice, depth - 1, binds + 1)]
        text = f"{parts[0][0]} {word} {parts[1][0]}"
    return (text if binds >= loosest else f"({text})",
            lambda pair: float(apply(*(float(value(pair)) for _, value in parts))))


def some_expressions(dice, prefix, count):
    made = {}
    while len(made) < count:
        text, value = grow(dice, dice.randint(0, 4))
        if len(text) <= 500:
            made[f"{prefix}{len(made)}"] = text, value
    return made


def some_actor(dice, id, ids):
    def somewhere():
        return [round(dice.uniform(-20, 20), 3) for _ in range(3)]

    return {"id": id, "position": somewhere(), "tags": dice.choice([[], ["A.B"], ["AB"]]),
            "aims_at": dice.choice([None, *ids]),
            "attributes": {key: dice.choice([0, 1, round(dice.uniform(-50, 50), 4)])
                           for key in dice.sample("pqr", 2)},
            "intents": {"Act": [{"command": "own", "when": {"target": {"all": ["A"]}}}, "hit"]},
            **({"desired_location": somewhere()} if dice.random() < 0.5 else {})}


def rounded(value):
    return math.copysign(min(int(abs(value * 10000) + 0.5), 10 ** 8), value) / 10000


def texts(expressions):
    return {name: text for name, (text, _) in expressions.items()}


@pytest.mark.parametrize("seed", range(60))
def test_columns_give_what_a_plain_evaluator_does(play, seed):
    dice = random.Random(seed)
    units = [f"u{i}" for i in range(dice.randint(1, 6))]
    targets = [f"t{i}" for i in range(dice.randint(1, 11))]
    actors = {id: some_actor(dice, id, units + targets) for id in units + targets}
    where, terms, own = (some_expressions(dice, prefix, count) for prefix, count in (
        ("w", seed % 3), ("b", 24), ("c", 8)))
    world = play(list(actors.values()),
                 session(units, targets, batch(where=texts(where), terms=texts(terms))),
                 commands={"own": command("actor", terms=texts(own))})
    rows = world.pairs()
    assert len(rows) == len(units) * len(targets)
    for row in rows:
        pair = {"unit": actors[row["unit"]], "target": actors[row["target"]],
                "context": actors[units[0]]}
        failed = [name for name, (_, value) in where.items() if not value(pair)]
        assert row["reason"] in (failed or [None]), texts(where)
        for name, (text, value) in (terms | own).items() if not failed else ():
            applies = name in terms or row["command"] == "own"
            assert row["terms"].get(name, 0) == (rounded(value(pair)) if applies else 0), text
