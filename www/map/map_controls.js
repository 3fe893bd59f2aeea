/* Buttons, fields and keys. A button's `data-action` and a key name the same actions. */
/* global MapPlayer, MapText, MapTime */
/* exported MapControls */
"use strict";

const MapControls = (() => {
  const { part, put, link, localTime } = MapText;
  const PAN_PIXELS = 80;
  const KEYS = new Map(Object.entries({
    " ": "play", "ArrowLeft": "back", "ArrowRight": "forward", ",": "earlier", ".": "later",
    "[": "earlierMark", "]": "laterMark", "Home": "start", "End": "end", "<": "slower",
    ">": "faster", "l": "follow", "w": "up", "a": "left", "s": "down", "d": "right", "+": "closer",
    "=": "closer", "-": "further", "f": "fit", "g": "group", "c": "centre", "z": "narrow",
    "x": "widen", "i": "rangeFrom", "o": "rangeTo", "r": "whole", "/": "search", "t": "swap",
    "Escape": "clear", "?": "help", "e": "upstairs", "q": "downstairs",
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
      rangeFrom: () => scrubber.startAt(player.tick),
      rangeTo: () => scrubber.endAt(player.tick),
      whole: () => scrubber.showAll(),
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
      upstairs: () => stage.climb(1),
      downstairs: () => stage.climb(-1),
      lifetime: () => app.inspector.visitLife(),
      search: () => {
        part("search").focus();
        part("search").select();
      },
      swap: () => app.target !== null && app.find(app.target),
      clear: () => app.select((app.target ?? app.cover) === null ? null : app.unit),
      deselect: () => app.select(null),
      help: () => part("help").showModal(),
      retry: () => app.retry(),
    };
  }

  const leaveControl = () => part("canvas").focus({ preventScroll: true });

  /* A key is left to a field, and to any control that the keyboard itself has reached and that has
   * a use for it. A control that was only clicked gives the keys back. */
  function actionOf(event, clicked) {
    const { target, key } = event, action = KEYS.get(key) ?? KEYS.get(key.toLowerCase());
    if (event.ctrlKey || event.metaKey || event.altKey || part("help").open) return null;
    if (target.matches("input:not([type=range], [type=checkbox]), textarea")) {
      if (key === "Escape") leaveControl();
      return null;
    }
    if (action && target === clicked) {
      leaveControl();
      return action;
    }
    if (target.matches("select") && [" ", "Home", "End"].includes(key)) return null;
    return key === " " && target.matches("button, summary, [type=checkbox]") ? null : action;
  }

  async function findTick(text) {
    const tick = Number(text.replaceAll(",", ""));
    return Number.isInteger(tick) ? { tick } : { note: `“${text}” isn't a tick.` };
  }

  /* Enter goes to what a field says, and so does leaving it changed. Either way the field then
   * shows where the map is, whether or not that is what was typed. */
  function bindTime(app, field, find) {
    let edited = false;
    async function go(text) {
      const { source, player } = app;
      const { tick, note } = await find(text, source, player.world, player.frame?.wall ?? 0);
      if (tick === undefined) app.refuse(note);
      else if (app.goTo(tick) && note) app.say(note);
    }
    field.addEventListener("input", () => (edited = true));
    field.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") edited = false;
      if (key === "Enter") leaveControl();
    });
    field.addEventListener("blur", () => {
      if (edited && field.value.trim()) go(field.value.trim()).catch(app.failed);
      edited = false;
    });
    field.addEventListener("focus", () => field.select());
  }

  function bindFields(app) {
    const { player, root } = app;
    part("speed").append(...MapPlayer.SPEEDS.map((speed) => new Option(`${speed}×`, speed)));
    part("speed").addEventListener("change", ({ target }) => (player.speed = Number(target.value)));
    part("floor").addEventListener("change", ({ target }) =>
      (app.storey = target.value ? Number(target.value) : null));
    bindTime(app, part("tick"), findTick);
    bindTime(app, part("time"), MapTime.findGameTime);
    bindTime(app, part("clock"), MapTime.findClock);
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
    let pointing = false, clicked = null;
    document.addEventListener("pointerdown", () => {
      pointing = true;
      clicked = document.activeElement; // which gets no second focusin
    });
    document.addEventListener("focusin", ({ target }) => (clicked = pointing ? target : null));
    (app.source.online ? document : app.root).addEventListener("keydown", (event) => {
      pointing = false;
      run(actionOf(event, clicked), event);
    });
    bindFields(app);
  }

  /* A field that is being typed in is left alone. */
  function draw({ player, source, watch, unit }, frame) {
    const { tick } = frame, typing = document.activeElement;
    part("play").classList.toggle("moving", player.moving);
    part("play").setAttribute("aria-label", player.moving ? "Pause" : "Play");
    part("follow").hidden = !player.live;
    part("follow").setAttribute("aria-pressed", player.following && !watch.lost);
    part("follow").disabled = watch.lost;
    put(part("follow"), watch.lost ? "No daemon" : "Live");
    if (part("speed").value !== String(player.speed)) part("speed").value = player.speed;
    const times =
      { tick: String(tick), time: MapText.duration(frame.time), clock: localTime(frame.wall) };
    for (const [name, text] of Object.entries(times)) {
      if (typing !== part(name) && part(name).value !== text) part(name).value = text;
    }
    part("slider").setAttribute("aria-valuetext", `Tick ${tick}`);
    if (!source.online) return;
    const pages =
      { state: { tick, unit: frame.byId.has(unit) ? unit : null }, fork: { tick }, map: { tick } };
    for (const [name, query] of Object.entries(pages)) {
      const address = source.page(name, query), path = address.split("?")[0];
      for (const each of [part(name), document.querySelector(`.tabs a[href^="${path}"]`)]) {
        if (each) link(each, address);
      }
    }
  }

  return { bind, draw };
})();
