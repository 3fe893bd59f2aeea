/* Puts the map together, and runs it. Any change asks for one redraw; at rest, nothing runs but the
 * polling of a live world. */
/* global MapAddress, MapCamera, MapControls, MapInspector, MapLevel, MapList, MapPlayer,
   MapScrubber, MapSource, MapStage, MapStyle, MapText, MapWatch */
"use strict";

(() => {
  const { part, put, count } = MapText;
  const PANEL_MS = 200; // between redraws of text during playback
  const FRAME_MS_MAX = 200; // a longer gap between redraws was a rest, and isn't played
  const NOTE_MS = 6000;

  function showProblem(text) {
    part("problem").hidden = !text;
    if (text) put(part("problem-text"), text);
  }

  class App {
    unit = null;
    target = null;
    cover = null; // the index of a cover point, in place of a target
    storey = null; // the height of the floor that is shown, or null for all
    hidden = new Set(); // layers
    sought = false; // the unit is to be brought into view once its frame has come
    queued = false;
    drawnAt = 0;
    panelsAt = 0;
    noteTimer = 0;
    refusedOn = null; // the tick for which a refusal stays up

    changed = () => {
      if (!this.queued) requestAnimationFrame((now) => this.draw(now));
      this.queued = true;
    };

    /* The cause may be that the world has changed, or gone. */
    failed = (error) => {
      this.showFailure(error);
      this.watch.check();
    };

    constructor(root, source, world) {
      Object.assign(this, { root, source, camera: new MapCamera.Camera() });
      this.player = new MapPlayer.Player(source, world, this.changed, this.failed);
      this.level = new MapLevel.Level(source, this.changed, this.failed);
      this.watch = new MapWatch.Watch(this);
      this.stage = new MapStage.Stage(this);
      this.scrubber = new MapScrubber.Scrubber(this);
      this.inspector = new MapInspector.Inspector(this);
      this.list = new MapList.List(this);
    }

    select(unit, { target = null, cover = null } = {}) {
      const asks = unit !== null && this.source.online;
      this.unit = unit;
      this.target = asks ? target : null;
      this.cover = asks && target === null ? cover : null;
      this.changed();
    }

    /* Selects a unit that may be out of sight. */
    find(unit, question) {
      this.select(unit, question);
      this.sought = true;
    }

    /* Stops on a tick that was asked for by number, or says that there is none. */
    goTo(tick) {
      const { player, source: { grain } } = this;
      if (!player.has(tick)) {
        this.refuseTick(tick);
        return false;
      }
      if (this.refusedOn !== null) this.say("");
      player.stopAt(tick);
      if (player.tick !== Math.floor(tick)) {
        this.say(`This report has one tick in ${grain}. The last before ${count(tick)} is shown.`);
      }
      return true;
    }

    refuseTick(tick) {
      const { first, last } = this.player.world;
      this.refuse(`Tick ${count(tick)} isn't in this ${this.source.noun}, which has ticks ` +
        `${count(first)} to ${count(last)}${this.player.live ? " so far" : ""}.`);
    }

    /* Says why the map isn't where it was asked to be, until it moves. */
    refuse(text) {
      this.player.stopAt(this.player.tick);
      this.say(text);
      clearTimeout(this.noteTimer);
      this.refusedOn = this.player.tick;
    }

    say(text) {
      put(part("note"), text);
      this.refusedOn = null;
      clearTimeout(this.noteTimer);
      this.noteTimer = setTimeout(() => put(part("note"), ""), NOTE_MS);
    }

    showFailure(error) {
      if (!this.watch.gone) showProblem(`The map can't load: ${error.message}.`);
      this.changed();
    }

    retry() {
      showProblem(null);
      this.player.stalled = this.level.stalled = false;
      this.inspector.asked = this.scrubber.timed = this.list.asked = "";
      this.changed();
    }

    takeWorld(world) {
      const { player, scrubber, level } = this, { tick, following } = player;
      if (level.tick !== null && level.tick < world.first) level.forget();
      player.setWorld(world);
      if (scrubber.zoomed) scrubber.setRange(scrubber.zoomed.from, scrubber.zoomed.to);
      if (!player.has(tick) && !following) this.refuseTick(tick);
    }

    /* What has been fetched stays on show, and nothing more is. */
    loseWorld(text) {
      const { player } = this;
      player.world = { ...player.world, status: "gone" };
      player.stopAt(player.frame?.tick ?? player.tick);
      showProblem(text);
      this.root.classList.add("gone");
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
      if (this.watch.gone) player.stalled = level.stalled = true;
      player.update(Math.min(now - this.drawnAt, FRAME_MS_MAX) / 1000);
      this.drawnAt = now;
      this.queued = false;
      const { frame } = player;
      const levelTick = frame && Math.max(frame.levelTick, player.world.first);
      if (frame !== before) MapStyle.setTeams(frame.teams);
      if (frame) level.want(levelTick);
      if (this.refusedOn !== null && this.refusedOn !== player.tick) this.say("");
      this.stage.draw();
      if (this.sought && !player.waiting && this.camera.placed) {
        this.sought = false;
        this.stage.reveal(false);
        this.changed();
      }
      if (frame !== before || !player.playing) this.scrubber.draw();
      const running = player.moving && !player.stalled && player.position < player.world.last;
      if (frame && (!running || now - this.panelsAt >= PANEL_MS)) {
        this.panelsAt = now;
        this.drawPanels(frame);
      }
      const loading = player.waiting || level.tick !== levelTick;
      root.setAttribute("aria-busy", loading && !player.stalled && !level.stalled);
      MapAddress.keep(this);
      if (running) this.changed();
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
    MapAddress.start(app, Number(root.dataset.tick));
    MapControls.bind(app);
    app.watch.start();
  }

  const root = document.getElementById("map");
  start(root).catch((error) => {
    root.setAttribute("aria-busy", false);
    showProblem(`The map can't load: ${error.message}.`);
    part("retry").addEventListener("click", () => location.reload());
  });
})();
