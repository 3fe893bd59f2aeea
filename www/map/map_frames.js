/* Replies of /frames, decoded, and a bounded store of them that fetches ahead of the playhead. */
/* global MapPicking */
/* exported MapFrames */
"use strict";

const MapFrames = (() => {
  const PIECES_MAX = 24; // each is about 250 kB of JSON at most
  const PIECES_AHEAD = 4;
  const SEEK_BEHIND = 12, SEEK_AHEAD = 24; // frames fetched with a tick that was jumped to
  const LENGTH_SCALE = 1000, AMOUNT_SCALE = 10000;
  const DEAD = /^State\.Dead(\.|$)/i;

  /* Turns a lane of changes into one of values, in place: a reply has thousands of short ones. */
  function sumLane(lane) {
    for (let i = 1; i < lane?.length; i++) lane[i] += lane[i - 1];
  }

  /* Past its end, a lane stays as it was. */
  const valueAt = (lane, frame, scale = 1) =>
    (lane ? lane[Math.min(frame, lane.length - 1)] / scale : null);

  function readTable({ columns, rows }) {
    return rows.map((row) => {
      const span = {};
      columns.forEach((column, i) => (span[column] = row[i]));
      return span;
    });
  }

  /* The reservations, each with all of its units. */
  function bucketsOf(actors) {
    const buckets = new Map();
    for (const actor of actors.filter((each) => each.assignment?.bucket)) {
      const { bucket, team, limit, target, location } = actor.assignment;
      const key = `${bucket}\0${team ?? ""}`;
      if (!buckets.has(key)) {
        buckets.set(key, { key, bucket, team, limit, target, location, units: [] });
      }
      buckets.get(key).units.push(actor);
    }
    return [...buckets.values()];
  }

  /* The world on one tick. Its actors are in the order of drawing. */
  class Frame {
    #buckets = null;

    constructor(fields) {
      Object.assign(this, fields, { byId: new Map() });
      for (const actor of this.actors) this.byId.set(actor.id, actor);
      for (const actor of this.actors) actor.aim = this.byId.get(actor.assignment?.target) ?? null;
    }

    get buckets() {
      return (this.#buckets ??= bucketsOf(this.actors));
    }
  }

  /* It takes the reply over, and changes it. */
  class Piece {
    constructor(reply) {
      const { from, to, step, teams, tracks, time_us: time, wall_ms: wall } = reply;
      Object.assign(this, { from, to, step, teams, tracks, time, wall, last: null });
      this.levelTick = reply.level_tick;
      [time, wall, this.levelTick].forEach(sumLane);
      for (const track of tracks) {
        [track.x, track.y, track.z, track.health, track.max_health].forEach(sumLane);
      }
      this.spans = Object.fromEntries(
        Object.entries(reply.spans).map(([key, table]) => [key, readTable(table)]));
      for (const profile of this.spans.profiles) {
        profile.dead = profile.tags.some((tag) => DEAD.test(tag));
      }
    }

    /* The mean length of its ticks in seconds, or 0 if that can't be told. */
    get tickSeconds() {
      return (this.time.at(-1) - this.time[0]) / 1e6 / (this.to - this.from) || 0;
    }

    /* `toX` and `toY` are where each is on the next frame. */
    actorsAt(index) {
      const actors = new Map();
      for (const track of this.tracks) {
        const at = index - track.first;
        if (at < 0 || at >= track.frames) continue;
        actors.set(track.actor, {
          id: track.id, number: track.actor, x: valueAt(track.x, at, LENGTH_SCALE),
          y: valueAt(track.y, at, LENGTH_SCALE), z: valueAt(track.z, at, LENGTH_SCALE),
          toX: valueAt(track.x, at + 1, LENGTH_SCALE), toY: valueAt(track.y, at + 1, LENGTH_SCALE),
          health: valueAt(track.health, at, AMOUNT_SCALE), dead: false,
          maxHealth: valueAt(track.max_health, at, AMOUNT_SCALE),
          profile: null, orders: null, assignment: null, claim: null, use: null, token: null,
          aim: null, // the actor that it is assigned to
        });
      }
      return actors;
    }

    /* The world on the last frame at or before a position. */
    frame(position) {
      const index = Math.floor((position - this.from) / this.step);
      const tick = this.from + index * this.step;
      if (this.last?.tick === tick) return this.last;
      const holding = (table) =>
        this.spans[table].filter((span) => span.from <= tick && tick < (span.until ?? Infinity));
      const numbered = this.actorsAt(index);
      const parts = { profile: "profiles", orders: "orders", assignment: "assignments",
        claim: "claims", use: "uses", token: "tokens" };
      for (const [key, table] of Object.entries(parts)) {
        for (const span of holding(table)) (numbered.get(span.actor) ?? {})[key] = span;
      }
      const actors = [...numbered.values()].filter((actor) => actor.profile);
      for (const actor of actors) actor.dead = actor.profile.dead;
      this.last = new Frame({
        tick, time: valueAt(this.time, index, 1e6), wall: valueAt(this.wall, index),
        levelTick: valueAt(this.levelTick, index), teams: this.teams,
        actors: actors.sort(MapPicking.upward), squads: holding("squads"),
        objects: holding("smart_objects"), obstacles: holding("obstacles"),
      });
      return this.last;
    }
  }

  /* One request is out at a time, for whatever is wanted when the last one ends. */
  class Store {
    constructor(source, arrived, failed) {
      Object.assign(this, { source, arrived, failed, pieces: [], busy: false, heavy: false });
    }

    /* A piece that has the tick at this step or finer; if possible, with a frame after it. */
    find(tick, step) {
      const finest = Math.max(step, this.source.grain);
      const fitting = this.pieces.filter((piece) =>
        piece.step <= finest && piece.from <= tick && tick < piece.to + piece.step);
      return fitting.findLast((piece) => tick < piece.to) ?? fitting.at(-1);
    }

    /* Gives the tick's piece if it is here. Sees to fetching that, or else `ahead` ticks more. */
    want(tick, step, ahead, world) {
      const piece = this.find(tick, step);
      if (!piece) {
        const from = this.heavy ? tick : Math.max(world.first, tick - SEEK_BEHIND * step);
        this.fetch({ from, to: tick + SEEK_AHEAD * step, step }, tick);
        return null;
      }
      this.pieces = [...this.pieces.filter((each) => each !== piece), piece];
      let end = piece, count = 0;
      for (let next; (next = this.find(end.to + end.step, step)); count++) end = next;
      const needed = end.to + end.step;
      if (ahead && count < PIECES_AHEAD && needed <= Math.min(tick + ahead, world.last)) {
        // Pieces share a frame, so that motion between frames never has a seam.
        const from = this.heavy || end.to + step > world.last ? needed : end.to;
        this.fetch({ from, to: needed + Math.max(ahead, 4 * step), step }, needed);
      }
      return piece;
    }

    async fetch(range, needed) {
      if (this.busy) return;
      this.busy = true;
      try {
        const piece = new Piece(await this.source.frames(range, needed));
        // In a world whose replies hold only a few frames, none can be spared.
        this.heavy ||= needed >= piece.to + piece.step;
        this.pieces = [...this.pieces.slice(1 - PIECES_MAX), piece];
      } catch (error) {
        this.failed(error);
      }
      this.busy = false;
      this.arrived();
    }
  }

  return { Store };
})();
