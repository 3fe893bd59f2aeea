/* The page's address holds the whole view, so that it can be pasted into a ticket. It is in the
 * query; or in a file, which has other things to link to, after the `#`. */
/* global MapPlayer */
/* exported MapAddress */
"use strict";

const MapAddress = (() => {
  const REST_MS = 350; // browsers refuse an address that changes much more often
  let timer = 0, written = -Infinity, kept = null;

  /* The server has turned `at` into a tick, which is `opening`. */
  function restore(app, opening) {
    const { player, camera, scrubber } = app;
    const query = new URLSearchParams(app.source.online ? location.search : location.hash.slice(1));
    const number = (key) => (query.get(key) && Number.isFinite(Number(query.get(key)))
      ? Number(query.get(key)) : null);
    const [tick, from, to, x, y, zoom, speed] =
      ["tick", "from", "to", "x", "y", "zoom", "speed"].map(number);
    const { first, last } = player.world;
    player.seek(tick ?? (query.has("at") ? opening : from ?? to ?? opening) ?? first);
    if (query.get("follow") === "1") player.follow(true);
    if (MapPlayer.SPEEDS.includes(speed)) player.speed = speed;
    if (from !== null || to !== null) {
      scrubber.setRange(Math.max(from ?? first, first), Math.min(to ?? last, last));
    }
    if (x !== null && y !== null && zoom > 0) camera.place(x, y, zoom);
    for (const layer of query.get("hide")?.split(",") ?? []) if (layer) app.hidden.add(layer);
    app[query.has("x") ? "select" : "find"](query.get("unit") || null, query.get("target") || null);
  }

  function queryOf({ player, camera, scrubber, unit, target, hidden }) {
    const place = (value) => Number(value.toFixed(3));
    const zoom = Number(camera.zoom.toPrecision(4));
    const view = { x: place(camera.x), y: place(camera.y), zoom };
    const all = {
      ...(player.following ? { follow: 1 } : { tick: player.tick }), unit, target,
      ...(camera.placed && view), ...scrubber.zoomed,
      speed: player.speed === 1 ? null : player.speed, hide: [...hidden].sort().join() || null,
    };
    return new URLSearchParams(Object.entries(all).filter(([, value]) => value !== null));
  }

  function write(app) {
    const { source, camera } = app, query = String(queryOf(app)), before = kept;
    timer = 0;
    if (!camera.placed || query === before) return;
    kept = query;
    if (!source.online && before === null) return; // a file's is left until the map is used
    written = performance.now();
    // A file in a sandboxed frame, such as a ticket's preview, has no address to keep.
    if (window.origin !== "null" || window === window.top) {
      history.replaceState(null, "", `${source.online ? "?" : "#"}${query}`);
    }
  }

  function keep(app) {
    timer ||= setTimeout(write, Math.max(0, written + REST_MS - performance.now()), app);
  }

  /* Lets a file's other parts link to a view, as `#tick=120&unit=ada`. */
  function followLinks(app) {
    function show() {
      if (!location.hash.includes("=")) return;
      app.player.stopAt(app.player.tick);
      restore(app, null);
      app.root.scrollIntoView();
    }
    window.addEventListener("hashchange", show);
    show();
  }

  return { restore, keep, followLinks };
})();
