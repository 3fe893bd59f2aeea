"""A Muster client for playtest scripts. It needs only the standard library.

    muster = Muster("http://127.0.0.1:7878")
    world = muster.create_world(scenario)
    reply = world.tick({"op": "move", "positions": {"ada": [3, 4]}})
    for row in world.rows("assignments", unit="ada"):
        print(row)

Worlds get a UUID and ticks a number, so a request that met a restart or a busy daemon is sent
again, and takes effect once. A NaN, an infinity or a control character in a scenario or a tick is
skipped, with a warning to the logger "muster". An object is for one thread."""
from __future__ import annotations

import http.client
import json
import logging
import math
import re
import time
import uuid
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode, urlsplit

Json = dict[str, Any]
PASSING_STATUSES = {500, 502, 503, 504, 507}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# An op keeps its meaning without an entry of one of these, and an actor without one of its places.
COLLECTIONS = ("/move/positions", "/spawn/attributes", "/update/attributes", "/set_pairs/targets",
               "/set_list/items")
PLACES = ("/spawn/position", "/spawn/desired_location", "/update/position",
          "/update/desired_location")
SKIPPED = object()
log = logging.getLogger("muster")


def _clean(value: Any, path: str) -> Any:
    """A copy that can be sent, or SKIPPED if it needs a part that can't be."""
    if isinstance(value, float) and not math.isfinite(value):
        log.warning("Muster: skipped %s: it is %s", path, value)
        return SKIPPED
    if isinstance(value, str) and CONTROL_CHARACTERS.search(value):
        log.warning("Muster: skipped a control character in %s", path)
        return CONTROL_CHARACTERS.sub("", value) or SKIPPED
    if isinstance(value, (list, tuple)):
        items = [_clean(item, f"{path}/{at}") for at, item in enumerate(value)]
        kept = [item for item in items if item is not SKIPPED]
        return kept if len(kept) == len(items) or path in COLLECTIONS else SKIPPED
    return _clean_members(value, path) if isinstance(value, dict) else value


def _clean_members(members: dict[Any, Any], path: str) -> Any:
    kept = {}
    for given, member in members.items():
        key = _clean(given, path)
        cleaned = SKIPPED if key is SKIPPED else _clean(member, f"{path}/{key}")
        if cleaned is not SKIPPED:
            kept[key] = cleaned
        elif not (path in COLLECTIONS or f"{path}/{key}" in PLACES or _is_setting(path, key)):
            return SKIPPED
    return kept


def _is_setting(path: str, key: Any) -> bool:
    """A scenario's field falls back on its default. A point has to go whole."""
    return path.startswith("/scenario") and key not in ("x", "y", "z")


def _clean_op(op: Json) -> Any:
    """One that is skipped leaves an empty op, so that `results` keep their places."""
    cleaned = _clean(op, f"/{op.get('op')}")
    if cleaned is not SKIPPED:
        return cleaned
    log.warning("Muster: skipped /%s: the op needs that value", op.get("op"))
    return {"op": "move", "positions": {}}


def _clean_tick(tick: Json) -> Json:
    dt = _clean(tick.get("dt"), "/dt")
    return {**tick, "dt": None if dt is SKIPPED else dt,
            "ops": [_clean_op(op) for op in tick.get("ops") or ()]}


class Refusal(Exception):
    """The daemon's problem document, with its stable `code`."""

    def __init__(self, status: int, problem: Json) -> None:
        pointer = problem.get("pointer")
        super().__init__(f"{pointer}: {problem['detail']}" if pointer else problem["detail"])
        self.status, self.code, self.problem = status, problem["code"], problem


class Muster:
    def __init__(self, url: str = "http://127.0.0.1:7878", token: str | None = None,
                 patience: float = 30) -> None:
        """`patience` is for how many seconds a request that is safe to repeat is tried."""
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"expected an address such as http://127.0.0.1:7878, got {url!r}")
        secure = address.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        self._connection = kind(address.netloc, timeout=600)
        self._base = address.path.rstrip("/") + "/api/v1"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._patience = patience

    def close(self) -> None:
        self._connection.close()

    def _send(self, method: str, path: str, body: bytes | None) -> Any:
        try:
            self._connection.request(method, self._base + path, body, self._headers)
            response = self._connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException):
            self.close()
            raise
        if response.status < 400:
            return json.loads(content) if content else None
        ours = response.getheader("Content-Type", "").startswith("application/problem+json")
        raise Refusal(response.status, json.loads(content) if ours else {
            "code": "http_error", "detail": f"{response.status} {response.reason}"})

    def request(self, method: str, path: str, body: Any = None, repeatable: bool = False) -> Any:
        """Any route of the API, without its /api/v1."""
        encoded = None if body is None else json.dumps(body, allow_nan=False).encode()
        if not repeatable:
            self.close()  # the daemon may have closed an idle connection
        deadline = time.monotonic() + (self._patience if repeatable else 0)
        while True:
            try:
                return self._send(method, path, encoded)
            except (OSError, http.client.HTTPException, Refusal) as failure:
                lasting = isinstance(failure, Refusal) and (
                    failure.status not in PASSING_STATUSES or failure.code == "damaged")
                if lasting or time.monotonic() >= deadline:
                    raise
            time.sleep(0.2)

    def get(self, path: str, /, **parameters: Any) -> Any:
        """A parameter may end in _, as `from_` must."""
        query = {key.removesuffix("_"): json.dumps(value) if isinstance(value, bool) else value
                 for key, value in parameters.items() if value is not None}
        return self.request("GET", f"{path}?{urlencode(query)}", repeatable=True)

    def rows(self, name: str, /, **filters: Any) -> Iterator[Json]:
        """Every row of a list, fetched a page at a time."""
        cursor = None
        while True:
            page = self.get(f"/{name}", **{"limit": 1000, **filters, "cursor": cursor})
            yield from page["items"]
            if (cursor := page["next"]) is None:
                return

    def create_world(self, scenario: Json) -> World:
        named = _clean(scenario, "/scenario")
        named["uuid"] = named.get("uuid") or str(uuid.uuid4())
        return World(self, self.request("POST", "/worlds", named, repeatable=True))

    def world(self, id: int) -> World:
        """One that exists, to read or to carry on."""
        return World(self, self.get(f"/worlds/{id}"))


class World:
    def __init__(self, muster: Muster, row: Json) -> None:
        self.muster = muster
        self.id: int = row["id"]
        self.last_tick: int = row["tick"]
        self.first_events: list[Json] = row.get("events", [])
        self._path = f"/worlds/{self.id}"

    def ticks(self, ticks: list[Json]) -> list[Json]:
        """Plays several `{dt?, ops?}` in one request, and gives their replies."""
        numbered = [{**_clean_tick(tick), "tick": self.last_tick + at}
                    for at, tick in enumerate(ticks, 1)]
        replies: list[Json] = self.muster.request("POST", f"{self._path}/ticks", numbered, True)
        self.last_tick += len(replies)
        return replies

    def tick(self, *ops: Json, dt: float | None = None) -> Json:
        return self.ticks([{"ops": ops, "dt": dt}])[0]

    def rows(self, name: str, /, **filters: Any) -> Iterator[Json]:
        return self.muster.rows(name, world_id=self.id, **filters)

    def state(self, tick: int | None = None) -> Any:
        return self.muster.get(f"{self._path}/state", tick=tick)

    def why(self, unit: str, target: str | None = None, tick: int | None = None) -> Any:
        return self.muster.get(f"{self._path}/why", unit=unit, target=target, tick=tick)

    def replay(self) -> Any:
        return self.muster.request("POST", f"{self._path}/replay", repeatable=True)

    def finish(self) -> None:
        self.last_tick = self.muster.request("POST", f"{self._path}/finish")["tick"]
