"""Drives a small fight as a game would, and then reads its history.

    python3 examples/python/playtest.py [URL]"""
import math
import os
import sys

from muster_client import Json, Muster, Refusal, World

STRIDE, REACH = 0.4, 1.5  # metres
KNIGHTS = {"ada": (0.0, 0.0), "bo": (0.0, 4.0)}
ORCS = {"grub": (9.0, 1.0), "snag": (12.0, 6.0), "tusk": (15.0, -3.0)}
SCENARIO = {
    "muster": 1,
    "name": "playtest",
    "commands": {"attack": {"target": "actor", "execution": {"type": "external"}}},
    "actors": [{"id": id, "team": "blue", "squad": "knights", "position": at,
                "intents": {"Intent.Engage": "attack"}} for id, at in KNIGHTS.items()]
    + [{"id": id, "team": "red", "position": at} for id, at in ORCS.items()],
    "sessions": [{
        "name": "fight", "squad": "knights",
        "unit_sources": [{"type": "squad", "squad": "knights"}],
        "target_sources": [{"type": "nearby"}],
        "inline_plan": {"batches": [{
            "name": "engage", "intent": "Intent.Engage",
            "target_filters": [{"type": "attitude", "is": ["hostile"]}]}]}}],
}


def play(world: World) -> None:
    places = KNIGHTS | ORCS
    orders: dict[str, Json] = {}
    events = world.first_events
    while places.keys() & ORCS.keys():
        for event in events:
            if event["type"] == "command_started":
                orders[event["unit"]] = event
            elif event["type"] == "command_ended":
                del orders[event["unit"]]
        ops: list[Json] = []
        for unit, order in orders.items():
            if order["target"] not in places:
                continue
            (x, y), (to_x, to_y) = places[unit], places[order["target"]]
            distance = math.hypot(to_x - x, to_y - y)
            if distance > REACH:
                part = STRIDE / distance
                places[unit] = x + (to_x - x) * part, y + (to_y - y) * part
                ops.append({"op": "move", "positions": {unit: places[unit]}})
            else:
                del places[order["target"]]
                ops += [{"op": "complete", "unit": unit, "execution": order["execution"],
                         "result": "succeeded"}, {"op": "despawn", "id": order["target"]}]
        events = world.tick(*ops)["events"]
    world.finish()


def main(url: str = "http://127.0.0.1:7878") -> None:
    try:
        world = Muster(url, os.environ.get("MUSTER_TOKEN"), patience=5).create_world(SCENARIO)
    except (OSError, Refusal, ValueError) as failure:
        sys.exit(f"{url}: {failure}. Is `muster serve` running there?")
    play(world)
    for row in world.rows("assignments"):
        print("{unit} had {target}, ticks {start_tick} to {end_tick}: {end_reason}".format(**row))
    print(world.why("bo", target="grub", tick=0)["summary"])
    print(f"The replay is {world.replay()['verdict']}. See {url}/worlds/{world.id}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
