/* Buttons, fields and keys. A button's `data-action` and a key name the same actions. */
/* global MapPlayer, MapText */
/* exported MapControls */
"use strict";

const MapControls = (() => {
  const { part, put, link } = MapText;
  const PAN_PIXELS = 80;
  const KEYS = new Map(Object.entries({
    " ": "play", "ArrowLeft": "back", "ArrowRight": "forward", ",": "earlier", ".": "later",
    "[": "earlierMark", "]": "laterMark", "Home": "start", "End": "end", "<": "slower",
    ">": "faster", "l": "follow", "w": "up", "a": "left", "s": "down", "d": "right", "+": "closer",
    "=": "closer", "-": "further", "f": "fit", "g": "group", "c": "centre", "z": "narrow",
    "x": "widen", "i": "rangeFrom", "o": "rangeTo", "r": "whole", "/": "search", "t": "swap",
    "Escape": "clear", "?": "help",
  }));

  async function stepEvaluation(app, direction) {
    const { player, source, inspector } = app;
    player.stopAt(player.tick);
    const from = player.tick, tick = await source.evaluation(from, direction, inspector.session);
    if (player.tick !== from) return;
    if (tick !== null && tick >= player.world.first) player.stopAt(tick);
    else app.say(`There is no ${direction > 0 ? "later" : "earlier"} evaluation.`);
  }

  function playbackActions(app) {
    const { player, scrubber } = app;
    return {
      play: () => player.toggle(),
      back: (event) => player.stepBy(event.shiftKey ? -10 : -1),
      forward: (event) => player.stepBy(event.shiftKey ? 10 : 1),
      earlier: () => stepEvaluation(app, -1),
      later: () => stepEvaluation(app, 1),
      earlierMark: () => scrubber.visitNext(-1),
      laterMark: () => scrubber.visitNext(1),
      start: () => player.stopAt(scrubber.range.from),
      end: () => player.stopAt(scrubber.range.to),
      slower: () => player.changeSpeed(-1),
      faster: () => player.changeSpeed(1),
      follow: () => player.live && player.follow(!player.following),
      narrow: () => scrubber.zoomBy(0.5),
      widen: () => scrubber.zoomBy(2),
      rangeFrom: () => scrubber.setRange(player.tick, scrubber.range.to),
      rangeTo: () => scrubber.setRange(scrubber.range.from, player.tick),
      whole: () => scrubber.setRange(player.world.first, player.world.last),
    };
  }

  function viewActions(app) {
    const { camera, stage } = app;
    return {
      up: () => camera.panBy(0, -PAN_PIXELS),
      down: () => camera.panBy(0, PAN_PIXELS),
      left: () => camera.panBy(-PAN_PIXELS, 0),
      right: () => camera.panBy(PAN_PIXELS, 0),
      closer: () => camera.zoomBy(1.5),
      further: () => camera.zoomBy(1 / 1.5),
      fit: () => stage.fit(),
      group: () => stage.visitGroup(),
      centre: () => stage.reveal(true),
      search: () => {
        part("search").focus();
        part("search").select();
      },
      swap: () => app.target !== null && app.find(app.target),
      clear: () => app.select(app.target === null ? null : app.unit),
      deselect: () => app.select(null),
      help: () => part("help").showModal(),
      retry: () => app.retry(),
    };
  }

  /* A key that the focused control has a use for is left to it. */
  function actionOf(event) {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || part("help").open) return null;
    if (target.matches("input:not([type=range], [type=checkbox]), select, textarea")) {
      if (key === "Escape") part("canvas").focus({ preventScroll: true });
      return null;
    }
    if (key === " " && target.matches("button, summary, [type=checkbox]")) return null;
    return KEYS.get(key) ?? KEYS.get(key.toLowerCase());
  }

  /* The whole of the second that was typed counts. */
  async function jumpToClock({ player, source }) {
    const ms = new Date(part("clock").value).getTime() + 999;
    if (Number.isNaN(ms)) return;
    player.stopAt(await source.tickAt(ms).catch((error) => {
      if (error.code === "unknown_tick" || error.code === "pruned") return player.world.first;
      throw error;
    }));
  }

  function bindFields(app) {
    const { player, root } = app;
    part("speed").append(...MapPlayer.SPEEDS.map((speed) => new Option(`${speed}×`, speed)));
    part("speed").addEventListener("change", ({ target }) => (player.speed = Number(target.value)));
    part("tick").addEventListener("change", ({ target }) => {
      if (target.value) player.stopAt(target.valueAsNumber);
    });
    part("clock-form").addEventListener("submit", (event) => {
      event.preventDefault();
      jumpToClock(app).catch(app.failed);
    });
    for (const box of root.querySelectorAll("[data-layer]")) {
      box.checked = !app.hidden.has(box.dataset.layer);
      box.addEventListener("change", () =>
        app.hidden[box.checked ? "delete" : "add"](box.dataset.layer));
    }
    for (const type of ["change", "focusout"]) root.addEventListener(type, app.changed);
  }

  /* In a report the map is one part of a long page, so it takes keys only while it has focus. */
  function bind(app) {
    const actions = { ...playbackActions(app), ...viewActions(app) };
    function run(name, event) {
      if (!name) return;
      event.preventDefault();
      Promise.resolve(actions[name](event)).catch(app.failed);
      app.changed();
    }
    app.root.addEventListener("click", (event) =>
      run(event.target.closest("[data-action]")?.dataset.action, event));
    (app.source.online ? document : app.root).addEventListener("keydown", (event) =>
      run(actionOf(event), event));
    bindFields(app);
  }

  /* A field that is being typed in is left alone. */
  function draw({ player, source }, frame) {
    const { tick } = frame, typing = document.activeElement;
    part("play").classList.toggle("moving", player.moving);
    part("play").setAttribute("aria-label", player.moving ? "Pause" : "Play");
    part("follow").hidden = !player.live;
    part("follow").setAttribute("aria-pressed", player.following);
    if (part("speed").value !== String(player.speed)) part("speed").value = player.speed;
    if (typing !== part("tick")) part("tick").value = tick;
    if (!part("clock-form").contains(typing)) part("clock").value = MapText.localTime(frame.wall);
    put(part("time"), MapText.duration(frame.time));
    part("slider").setAttribute("aria-valuetext", `Tick ${tick}`);
    for (const name of source.online ? ["state", "fork"] : []) {
      link(part(name), source.page(name, { tick }));
    }
    for (const tab of document.querySelectorAll(".tabs a[href*='?tick=']")) {
      tab.search = `?tick=${tick}`;
    }
  }

  return { bind, draw };
})();
