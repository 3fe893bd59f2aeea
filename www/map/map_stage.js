/* The canvas and what lies over it: sizing, dragging, pinching, picking, and framing the view. */
/* global MapCamera, MapScene, MapStyle, MapText */
/* exported MapStage */
"use strict";

const MapStage = (() => {
  const { part, make, put } = MapText;
  const DRAG_PIXELS = 4; // less than this is a click
  const TEAMS_SHOWN = 12;
  const LEVEL_PIXELS_MIN = 4; // a metre; a level that fits only smaller opens on its actors

  class Stage {
    constructor(app) {
      Object.assign(this, { app, canvas: part("canvas"), pointers: new Map(), dragged: 0 });
      Object.assign(this, { hovered: null, teams: "", group: -1 });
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

    actorUnder({ offsetX, offsetY }) {
      const { camera, player: { frame, share } } = this.app;
      return frame && MapScene.actorAt({ camera, frame, share }, offsetX, offsetY);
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
        this.hovered = this.actorUnder(event)?.id ?? null;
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

    /* The first click picks a unit, and the next a target. A second click on that picks it. */
    release(event) {
      if (!this.pointers.delete(event.pointerId) || this.dragged >= DRAG_PIXELS) return;
      const { app } = this, id = this.actorUnder(event)?.id ?? null;
      const asks = app.source.online && id !== null && app.player.frame.byId.has(app.unit);
      if (asks && id !== app.unit && id !== app.target) app.select(app.unit, id);
      else app.select(id);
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

    /* Frames the next group of actors that are near each other, or the one that has this actor. */
    visitGroup(actor) {
      const { camera, player } = this.app;
      const groups = MapCamera.groupsOf(player.frame?.actors ?? [], camera.metre);
      if (!groups.length) return;
      this.group = actor ? groups.findIndex((group) => group.actors.includes(actor))
        : (this.group + 1) % groups.length;
      camera.fit(groups[this.group].box, 8);
    }

    /* Centres on the selected unit; unless `always`, only if it is out of sight. */
    reveal(always) {
      const { camera, player, unit } = this.app, actor = player.frame?.byId.get(unit);
      if (actor && (always || !camera.shows(camera.toScreen(actor.x, actor.y), -24))) {
        camera.place(actor.x, actor.y);
      }
    }

    open() {
      const { camera, player, unit } = this.app;
      this.fit();
      if (camera.pixelsPerMetre < LEVEL_PIXELS_MIN) this.visitGroup(player.frame.byId.get(unit));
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
        const name = make("span", "", team ?? "no team");
        item.append(MapStyle.glyph(team), name, make("b", "", count));
        return item;
      }));
      const more = teams.length - TEAMS_SHOWN;
      if (more > 0) part("teams").append(make("li", "muted", `and ${more} more`));
    }

    /* What changes too fast to read if it is redone on every frame. */
    showNotes() {
      const { camera, level, hidden, player: { frame } } = this.app;
      this.showTeams(frame);
      part("group").hidden = camera.pixelsPerMetre >= LEVEL_PIXELS_MIN &&
        MapCamera.groupsOf(frame.actors, camera.metre).length < 2;
      part("far").hidden = !level.hasCover || hidden.has("cover") || level.showsCover(camera);
    }

    draw() {
      const { app, canvas } = this, { camera, level, hidden, player: { frame, share } } = app;
      const ratio = devicePixelRatio, pen = canvas.getContext("2d", { alpha: false });
      camera.width = Math.max(canvas.clientWidth, 1);
      camera.height = Math.max(canvas.clientHeight, 1);
      camera.metre = level.metre;
      for (const side of ["width", "height"]) {
        const pixels = Math.round(camera[side] * ratio);
        if (canvas[side] !== pixels) canvas[side] = pixels;
      }
      const ready = frame && level.tick !== null;
      if (ready && !camera.placed) this.open();
      pen.setTransform(ratio, 0, 0, ratio, 0, 0);
      level.draw(pen, camera, hidden, ratio);
      if (!ready) return;
      const [unit, target, hovered] =
        [app.unit, app.target, this.hovered].map((id) => frame.byId.get(id));
      MapScene.draw({ pen, camera, frame, share, hidden, unit, target, hovered });
      canvas.classList.toggle("pointing", Boolean(hovered));
      const metres = MapText.roundUp(50 / camera.pixelsPerMetre);
      put(part("scale"), `${MapText.count(metres)} m`);
      part("scale").style.width = `${metres * camera.pixelsPerMetre}px`;
    }
  }

  return { Stage };
})();
