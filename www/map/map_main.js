/* Puts the map together, and runs it. Any change asks for one redraw; at rest, nothing runs but the
 * polling of a live world. */
/* global MapAddress, MapCamera, MapControls, MapInspector, MapLevel, MapList, MapPlayer,
   MapScrubber, MapSource, MapStage, MapStyle, MapText */
"use strict";

(() => {
  const { part, put } = MapText;
  const PANEL_MS = 200; // between redraws of text during playback
  const FRAME_MS_MAX = 200; // a longer gap between redraws was a rest, and isn't played
  const FOLLOW_POLL_MS = 300, POLL_MS = 1500, MARKS_POLL_MS = 10000, NOTE_MS = 6000;

  const pause = (ms) => new Promise((resolve) => {
    setTimeout(resolve, ms);
  });

  function showProblem(error) {
    part("problem").hidden = !error;
    if (error) put(part("problem-text"), `The map can't load: ${error.message}.`);
  }

  class App {
    unit = null;
    target = null;
    hidden = new Set(); // layers
    sought = false; // the unit is to be brought into view once its frame has come
    queued = false;
    drawnAt = 0;
    panelsAt = 0;
    noteTimer = 0;

    changed = () => {
      if (!this.queued) requestAnimationFrame((now) => this.draw(now));
      this.queued = true;
    };

    failed = (error) => {
      showProblem(error);
      this.changed();
    };

    constructor(root, source, world) {
      Object.assign(this, { root, source, camera: new MapCamera.Camera() });
      this.player = new MapPlayer.Player(source, world, this.changed, this.failed);
      this.level = new MapLevel.Level(source, this.changed, this.failed);
      this.stage = new MapStage.Stage(this);
      this.scrubber = new MapScrubber.Scrubber(this);
      this.inspector = new MapInspector.Inspector(this);
      this.list = new MapList.List(this);
    }

    select(unit, target = null) {
      this.unit = unit;
      this.target = unit !== null && this.source.online ? target : null;
      this.changed();
    }

    /* Selects a unit that may be out of sight. */
    find(unit, target) {
      this.select(unit, target);
      this.sought = true;
    }

    say(text) {
      put(part("note"), text);
      clearTimeout(this.noteTimer);
      this.noteTimer = setTimeout(() => put(part("note"), ""), NOTE_MS);
    }

    retry() {
      showProblem(null);
      this.player.stalled = this.level.stalled = false;
      this.inspector.asked = "";
      this.changed();
    }

    drawPanels(frame) {
      MapControls.draw(this, frame);
      this.inspector.draw(frame);
      this.list.draw(frame);
      this.stage.showNotes();
      part("empty").hidden = frame.actors.length > 0;
    }

    draw(now) {
      const { player, level, root } = this, before = player.frame;
      player.update(Math.min(now - this.drawnAt, FRAME_MS_MAX) / 1000);
      this.drawnAt = now;
      this.queued = false;
      const { frame } = player;
      if (frame !== before) MapStyle.meetTeams(frame.actors);
      if (frame) level.want(frame.levelTick);
      this.stage.draw();
      if (this.sought && !player.waiting && this.camera.placed) {
        this.sought = false;
        this.stage.reveal(false);
        this.changed();
      }
      this.scrubber.draw();
      const running = player.moving && !player.stalled && player.position < player.world.last;
      if (frame && (!running || now - this.panelsAt >= PANEL_MS)) {
        this.panelsAt = now;
        this.drawPanels(frame);
      }
      const loading = player.waiting || level.tick !== frame.levelTick;
      root.setAttribute("aria-busy", loading && !player.stalled && !level.stalled);
      MapAddress.keep(this);
      if (running) this.changed();
    }

    /* It carries on through a restart of the daemon, and ends when the world does. */
    async watchWorld() {
      for (let lost = false; this.player.live;) {
        await pause(this.player.following && !lost ? FOLLOW_POLL_MS : POLL_MS);
        if (document.hidden) continue;
        try {
          this.player.world = await this.source.world();
          if (lost) this.retry();
          lost = false;
        } catch (error) {
          lost = true;
          showProblem(error);
          if (error.code === "unknown_world" || error.code === "pruned") {
            this.player.world = { ...this.player.world, status: "gone" };
          }
        }
        this.changed();
      }
    }

    async watchMarks() {
      for (let through = null, pending = true; pending || this.player.live;) {
        const { world } = this.player;
        if (!document.hidden && (pending || world.last !== through)) {
          try {
            const marks = await this.source.marks(world);
            this.scrubber.setMarks(marks);
            [through, pending] = [world.last, marks.pending];
          } catch (error) {
            this.say(`Bookmarks and findings can't be marked: ${error.message}.`);
            [through, pending] = [world.last, false];
          }
        }
        await pause(pending ? POLL_MS : MARKS_POLL_MS);
      }
    }
  }

  async function start(root) {
    const source = MapSource.open(root);
    root.classList.toggle("offline", !source.online);
    root.hidden = false;
    MapStyle.readColours(root);
    const app = new App(root, source, await source.world());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      MapStyle.readColours(root);
      app.changed();
    });
    MapAddress.restore(app, source.online ? Number(root.dataset.tick) : null);
    if (!source.online) MapAddress.followLinks(app);
    MapControls.bind(app);
    app.watchWorld();
    app.watchMarks();
  }

  const root = document.getElementById("map");
  start(root).catch((error) => {
    root.setAttribute("aria-busy", false);
    showProblem(error);
    part("retry").addEventListener("click", () => location.reload());
  });
})();
