/* The page's address holds the whole view, so that it can be pasted into a ticket. It is in the
 * query; or in a file, which has other things to link to, after the `#`.
 *
 * The browser's tab also remembers it, for a visit to the world's other pages and back. */
/* global MapPlayer */
/* exported MapAddress */
"use strict";

const MapAddress = (() => {
  const REST_MS = 350; // browsers refuse an address that changes much more often
  let timer = 0, written = -Infinity, kept = null;
  const SELECTION = ["unit", "target", "cover"];

  /* Storage may be turned off, and the map does without. */
  function memory(use) {
    try {
      return use(sessionStorage);
    } catch {
      return null;
    }
  }

  /* A link from another page of the world gets what it leaves unsaid from the last visit: the whole
   * view if it says nothing, and the selection if it says only when. */
  function withLastVisit(query, world) {
    const home = `${location.origin}/worlds/${world.id}`, from = document.referrer.split("?")[0];
    const arrived = performance.getEntriesByType("navigation")[0]?.type === "navigate";
    if (!arrived || !`${from}/`.startsWith(`${home}/`)) return query;
    const last = new URLSearchParams(memory((all) => all.getItem(`map ${world.uuid}`)) ?? "");
    const keys = [...query.keys()];
    if (!keys.length) return last;
    const same = (key) => key === "tick" || (key === "unit" && query.get(key) === last.get(key));
    if (!keys.every(same)) return query;
    for (const key of SELECTION) if (last.has(key)) query.set(key, last.get(key));
    return query;
  }

  /* `opening` is the tick that the server chose, or made of `at`. */
  function restore(app, query, opening) {
    const { player, camera, scrubber } = app;
    const number = (key) => (query.get(key) && Number.isFinite(Number(query.get(key)))
      ? Number(query.get(key)) : null);
    const [tick, from, to, x, y, zoom, speed] =
      ["tick", "from", "to", "x", "y", "zoom", "speed"].map(number);
    if (!player.frame) player.seek(opening);
    if (!app.goTo(tick ?? (query.has("at") ? null : from ?? to) ?? player.tick)) return;
    if (query.get("follow") === "1") player.follow(true);
    if (MapPlayer.SPEEDS.includes(speed)) player.speed = speed;
    if (from !== null || to !== null) {
      scrubber.setRange(Math.floor(from ?? 0), Math.floor(to ?? Infinity));
      const missing = [from, to].find((end) => end !== null && !player.has(end));
      if (missing !== undefined) app.refuseTick(missing);
    }
    if (x !== null && y !== null && zoom > 0) camera.place(x, y, zoom);
    for (const layer of query.get("hide")?.split(",") ?? []) if (layer) app.hidden.add(layer);
    app.storey = number("floor");
    app[query.has("x") ? "select" : "find"](query.get("unit") || null,
      { target: query.get("target") || null, cover: number("cover") });
  }

  function queryOf({ player, camera, scrubber, unit, target, cover, storey, hidden }) {
    const place = (value) => Number(value.toFixed(3));
    const zoom = Number(camera.zoom.toPrecision(4));
    const view = { x: place(camera.x), y: place(camera.y), zoom };
    const all = {
      ...(player.following ? { follow: 1 } : { tick: player.tick }), unit, target, cover,
      ...(camera.placed && view), floor: storey === null ? null : place(storey),
      ...scrubber.zoomed,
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
    function show({ hash }) {
      if (!hash.includes("=")) return;
      restore(app, new URLSearchParams(hash.slice(1)), app.player.tick);
      kept = ""; // so that the address is put right, even if the link was refused
      app.root.scrollIntoView();
    }
    // By the time of the event, write() may have put the old view back in the address.
    window.addEventListener("hashchange", (event) => show(new URL(event.newURL)));
    show(location);
  }

  function start(app, opening) {
    const { source, player } = app;
    restore(app, source.online ? withLastVisit(new URLSearchParams(location.search), player.world)
      : new URLSearchParams(location.hash.slice(1)), opening);
    if (!source.online) return followLinks(app);
    return window.addEventListener("pagehide", () =>
      memory((all) => all.setItem(`map ${player.world.uuid}`, queryOf(app))));
  }

  return { start, keep };
})();
