/* The canvas and what lies over it: sizing, dragging, pinching, picking, and framing the view. */
/* global MapCamera, MapPicking, MapScene, MapStoreys, MapStyle, MapText */
/* exported MapStage */
"use strict";

const MapStage = (() => {
  const { part, make, put, putCut } = MapText;
  const DRAG_PIXELS = 4; // less than this is a click
  const GROUPS_MS = 2000; // between looks at whether the actors are in groups, in playback
  const TEAMS_SHOWN = 12;
  const LEVEL_PIXELS_MIN = 4; // a metre; a level that fits only smaller opens on its actors

  class Stage {
    constructor(app) {
      Object.assign(this, { app, canvas: part("canvas"), pointers: new Map(), dragged: 0 });
      Object.assign(this, { hovered: null, teams: "", group: -1, floors: "", crowded: false });
      Object.assign(this, { overCover: false, groupedAt: -Infinity, grouped: false });
      const on = (type, handle) => this.canvas.addEventListener(type, (event) => {
        handle.call(this, event);
        app.changed();
      }, { passive: false });
      on("pointerdown", this.press);
      on("pointermove", this.move);
      on("pointerup", this.release);
      on("pointercancel", (event) => this.pointers.delete(event.pointerId));
      on("pointerleave", () => (this.hovered = null));
      on("wheel", this.wheel);
      new ResizeObserver(app.changed).observe(this.canvas);
    }

    /* The actors' ids under the pointer; or, if there is a unit to ask about, a nearer cover point.
     * An actor's own symbol always means the actor. */
    under({ offsetX: x, offsetY: y }) {
      const { camera, level, hidden, storey, player: { frame, share } } = this.app;
      const stack = frame ? MapScene.stackAt({ camera, frame, share, storey }, { x, y }) : [];
      const away = (at) => MapPicking.apart(at, { x, y }), nearest = Math.min(...stack.map(away));
      let cover = null, least = Math.min(nearest, MapPicking.REACH_PIXELS);
      if (this.canAsk && nearest > MapScene.radiusOf(camera)) {
        for (const place of level.coverShown(camera, hidden)) {
          const distance = away(camera.toScreen(place.x, place.y));
          if (distance < least) [cover, least] = [place.cover, distance];
        }
      }
      return { ids: cover === null ? stack.map(({ actor }) => actor.id) : [], cover };
    }

    get canAsk() {
      const { source, player, unit } = this.app;
      return source.online && Boolean(player.frame?.byId.has(unit));
    }

    press(event) {
      if (event.button) return;
      this.dragged = this.pointers.size ? Infinity : 0;
      this.pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
      this.canvas.setPointerCapture(event.pointerId);
    }

    move(event) {
      const { camera } = this.app, last = this.pointers.get(event.pointerId);
      const now = { x: event.offsetX, y: event.offsetY };
      if (!last) {
        const { ids, cover } = this.under(event);
        Object.assign(this, { hovered: ids[0] ?? null, overCover: cover !== null });
        return;
      }
      const other = [...this.pointers.values()].find((each) => each !== last);
      const apart = (a, b) => Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);
      this.dragged = Math.max(this.dragged, apart(last, now));
      if (this.dragged < DRAG_PIXELS) return;
      if (other) camera.zoomBy(apart(now, other) / apart(last, other), other.x, other.y);
      else camera.panBy(last.x - now.x, last.y - now.y);
      this.pointers.set(event.pointerId, now);
    }

    release(event) {
      if (!this.pointers.delete(event.pointerId) || this.dragged >= DRAG_PIXELS) return;
      const { app } = this, { ids, cover } = this.under(event);
      const { unit, target } = MapPicking.choose(ids, app, this.canAsk, event.shiftKey);
      if (cover === null) app.select(unit, { target });
      else app.select(app.unit, { cover });
    }

    wheel(event) {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      this.app.camera.zoomBy(Math.exp(-MapText.clamp(pixels, -300, 300) / 500), event.offsetX,
        event.offsetY);
    }

    fit() {
      const { camera, level, player: { frame } } = this.app, corners = level.corners;
      camera.fit(MapCamera.boxOf([...corners, ...frame?.actors ?? []]), corners.length ? 0 : 4);
    }

    /* Frames one of the groups of actors that are near each other: by default, the next. */
    visitGroup(choose = (groups) => (this.group + 1) % groups.length) {
      const { camera, player } = this.app;
      const groups = MapCamera.groupsOf(player.frame?.actors ?? [], camera.metre);
      if (!groups.length) return;
      this.group = choose(groups);
      camera.fit(groups[this.group].box, 8);
    }

    /* Centres on the selected unit; unless `always`, only if it is out of sight. */
    reveal(always) {
      const { app } = this, { camera } = app, actor = app.player.frame?.byId.get(app.unit);
      if (!actor) return;
      if (!MapStoreys.holds(app.storey, camera.metre, actor.z)) {
        app.storey = MapStoreys.nearest(this.storeys, actor.z);
      }
      if (always || !camera.shows(camera.toScreen(actor.x, actor.y), -24)) {
        camera.place(actor.x, actor.y);
      }
    }

    /* Where the action is: at the selected unit, or else the most that are busy, or alive. */
    open() {
      const { camera, player, unit } = this.app, all = player.frame.actors.length;
      const weightOf = (actor) => (actor.id === unit ? Infinity : actor.dead ? 0
        : actor.assignment || actor.orders?.command ? all : 1);
      this.fit();
      if (camera.pixelsPerMetre >= LEVEL_PIXELS_MIN) return;
      this.visitGroup((groups) => {
        const weights = groups.map(({ actors }) =>
          actors.reduce((sum, actor) => sum + weightOf(actor), 0));
        return weights.reduce((best, weight, i) => (weight > weights[best] ? i : best), 0);
      });
    }

    /* The heights of the floors that can be chosen, from the lowest. */
    get storeys() {
      const { level, storey, player: { frame } } = this.app;
      const known = storey === null ? level.storeys : [...new Set([...level.storeys, storey])];
      return MapStoreys.withActors(known, frame?.actors ?? [], level.metre);
    }

    /* Goes a floor up or down. Past either end, all are shown. */
    climb(by) {
      const { app } = this, all = [null, ...this.storeys];
      if (all.length > 2 || app.storey !== null) {
        app.storey = all.at((all.indexOf(app.storey) + by) % all.length);
      }
    }

    showFloors(frame) {
      const { storey, level: { metre } } = this.app, { storeys } = this, chooser = part("floor");
      chooser.hidden = storeys.length < 2 && storey === null;
      if (chooser.hidden) return;
      if (this.floors !== (this.floors = storeys.join())) {
        chooser.replaceChildren(new Option("All floors", ""),
          ...storeys.reverse().map((z) => new Option("", z)));
      }
      for (const option of [...chooser.options].slice(1)) {
        const z = Number(option.value);
        const on = frame.actors.filter((actor) => MapStoreys.holds(z, metre, actor.z)).length;
        put(option, `Floor at ${MapStoreys.text(z, metre)} (${MapText.count(on)})`);
      }
      if (chooser.value !== String(storey ?? "")) chooser.value = storey ?? "";
    }

    showTeams(frame) {
      const living = new Map();
      for (const { profile: { team }, dead } of frame.actors) {
        living.set(team, (living.get(team) ?? 0) + !dead);
      }
      const teams = [...living].sort(([a], [b]) => (b === null || (a !== null && a < b) ? -1 : 1));
      if (this.teams === (this.teams = JSON.stringify(teams))) return;
      part("teams").replaceChildren(...teams.slice(0, TEAMS_SHOWN).map(([team, count]) => {
        const item = make("li", "");
        const name = make("span", "map-cut");
        putCut(name, team ?? "no team");
        item.append(MapStyle.glyph(team), name, make("b", "", count));
        return item;
      }));
      const more = teams.length - TEAMS_SHOWN;
      if (more > 0) part("teams").append(make("li", "muted", `and ${more} more`));
    }

    /* What changes too fast to read if it is redone on every frame. */
    showNotes() {
      const { camera, level, hidden, player: { frame, moving } } = this.app;
      this.showTeams(frame);
      this.showFloors(frame);
      if (!moving || performance.now() - this.groupedAt > GROUPS_MS) {
        this.grouped = MapCamera.groupsOf(frame.actors, camera.metre).length > 1;
        this.groupedAt = performance.now();
      }
      part("group").hidden = camera.pixelsPerMetre >= LEVEL_PIXELS_MIN && !this.grouped;
      const missing = [
        level.hasCover && !hidden.has("cover") && !level.showsCover(camera) && "cover",
        this.crowded && "health, loads, claims and squads",
      ].filter(Boolean);
      part("far").hidden = !missing.length;
      put(part("far"), `Zoom in to see ${missing.join(", ")}`);
    }

    draw() {
      const { app, canvas } = this, { camera, level, hidden, storey } = app;
      const { frame, share } = app.player;
      const ratio = devicePixelRatio, pen = canvas.getContext("2d", { alpha: false });
      camera.width = Math.max(canvas.clientWidth, 1);
      camera.height = Math.max(canvas.clientHeight, 1);
      camera.metre = level.metre;
      for (const side of ["width", "height"]) {
        const pixels = Math.round(camera[side] * ratio);
        if (canvas[side] !== pixels) canvas[side] = pixels;
      }
      level.showStorey(storey);
      const ready = frame && level.tick !== null;
      if (ready && !camera.placed) this.open();
      pen.setTransform(ratio, 0, 0, ratio, 0, 0);
      level.draw(pen, camera, hidden, ratio);
      if (!ready) return;
      const [unit, target, hovered] =
        [app.unit, app.target, this.hovered].map((id) => frame.byId.get(id));
      const cover = app.cover === null ? null : level.coverPlace(app.cover);
      this.crowded =
        MapScene.draw({ pen, camera, frame, share, hidden, storey, unit, target, cover, hovered });
      canvas.classList.toggle("pointing", Boolean(hovered) || this.overCover);
      const metres = MapText.roundUp(50 / camera.pixelsPerMetre);
      put(part("scale"), `${MapText.count(metres)} m`);
      part("scale").style.width = `${metres * camera.pixelsPerMetre}px`;
    }
  }

  return { Stage };
})();
