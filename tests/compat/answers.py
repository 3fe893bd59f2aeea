"""What a daemon says of a world, in a form that a later release, with more fields, can match."""
import hashlib
import json

LISTS = ["sessions", "evaluations", "candidates", "commits", "assignments", "executions",
         "requests", "claims", "query_runs", "events", "refusals"]


def outline(value):
    """The keys that a value has, at every depth."""
    if isinstance(value, dict):
        return {key: outline(each) for key, each in value.items()}
    merged = {}
    for each in value if isinstance(value, list) else []:
        merge(merged, outline(each))
    return merged


def merge(into, keys):
    for key, inner in keys.items():
        merge(into.setdefault(key, {}), inner)


def within(value, keys):
    if isinstance(value, dict):
        return {key: within(value[key], keys[key]) for key in value.keys() & keys.keys()}
    return [within(each, keys) for each in value] if isinstance(value, list) else value


def digest(value, keys):
    return hashlib.sha256(json.dumps(within(value, keys), sort_keys=True).encode()).hexdigest()[:16]


def ask(daemon, world):
    row = daemon.get(f"/worlds/{world}")
    told = {name: daemon.rows(name, world_id=world, limit=10000) for name in LISTS}
    ticks = [row["first_tick"], (row["first_tick"] + row["tick"]) // 2, row["tick"]]
    told["states"] = [daemon.get(f"/worlds/{world}/state", tick=tick) for tick in ticks]
    told["ticks"] = [daemon.get(f"/worlds/{world}/ticks/{tick}") for tick in ticks]
    told["whole evaluations"] = [
        daemon.get(f"/sessions/{each['session_id']}/evaluations/{each['tick']}")
        for each in told["evaluations"][::10]]
    told["whole runs"] = [daemon.get(f"/worlds/{world}/query_runs/{each['id']}")
                          for each in told["query_runs"][::10]]
    return told


def summary(told, prose=("why", "message")):
    """Sentences for people may be reworded, so they are left out."""
    def without_prose(keys):
        return {key: without_prose(inner) for key, inner in keys.items() if key not in prose}

    outlines = {name: without_prose(outline(rows)) for name, rows in told.items()}
    return {name: {"count": len(rows), "digest": digest(rows, outlines[name]),
                   "keys": outlines[name]} for name, rows in told.items()}
