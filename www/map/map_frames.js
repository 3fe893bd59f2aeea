/* Replies of /frames, decoded, and a bounded store of them that fetches ahead of the playhead. */
/* exported MapFrames */
"use strict";

const MapFrames = (() => {
  const PIECES_MAX = 24; // each is about 250 kB of JSON at most
  const PIECES_AHEAD = 4;
  const SEEK_BEHIND = 12, SEEK_AHEAD = 24; // frames fetched with a tick that was jumped to
  const LENGTH_SCALE = 1000, AMOUNT_SCALE = 10000;

  /* A lane of changes, as a function of the frame. Past its end it stays as it was. */
  function readLane(changes, scale = 1) {
    if (!changes) return () => null;
    let sum = 0;
    const values = Float64Array.from(changes, (change) => (sum += change) / scale);
    return (frame) => values[Math.min(frame, values.length - 1)];
  }

  function readTable({ columns, rows }) {
    return rows.map((row) => {
      const span = {};
      columns.forEach((column, i) => (span[column] = row[i]));
      return span;
    });
  }

  function readTrack({ actor, id, first, frames, x, y, health, max_health: maxHealth }) {
    return {
      actor, id, first, frames,
      x: readLane(x, LENGTH_SCALE), y: readLane(y, LENGTH_SCALE),
      health: readLane(health, AMOUNT_SCALE), maxHealth: readLane(maxHealth, AMOUNT_SCALE),
    };
  }

  /* The reservations, each with the first assignment that holds it, and all of its units. */
  function bucketsOf(actors) {
    const buckets = new Map();
    for (const actor of actors.filter((each) => each.assignment?.bucket)) {
      const key = JSON.stringify([actor.assignment.bucket, actor.assignment.team]);
      if (!buckets.has(key)) buckets.set(key, { ...actor.assignment, key, units: [] });
      buckets.get(key).units.push(actor);
    }
    return [...buckets.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  class Piece {
    constructor(reply) {
      Object.assign(this, { from: reply.from, to: reply.to, step: reply.step, last: null });
      this.time = readLane(reply.time_us, 1e6);
      this.wall = readLane(reply.wall_ms);
      this.levelTick = readLane(reply.level_tick);
      this.tracks = reply.tracks.map(readTrack);
      this.spans = Object.fromEntries(
        Object.entries(reply.spans).map(([key, table]) => [key, readTable(table)]));
    }

    /* The mean length of its ticks in seconds, or 0 if that can't be told. */
    get tickSeconds() {
      return (this.time(Infinity) - this.time(0)) / (this.to - this.from) || 0;
    }

    /* `toX` and `toY` are where each is on the next frame. */
    actorsAt(index) {
      const actors = new Map();
      for (const track of this.tracks) {
        const at = index - track.first;
        if (at < 0 || at >= track.frames) continue;
        actors.set(track.actor, {
          id: track.id, x: track.x(at), y: track.y(at), toX: track.x(at + 1), toY: track.y(at + 1),
          health: track.health(at), maxHealth: track.maxHealth(at),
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
      for (const actor of actors) {
        actor.dead = actor.profile.tags.some((tag) => /^State\.Dead(\.|$)/i.test(tag));
      }
      this.last = {
        tick, time: this.time(index), wall: this.wall(index), levelTick: this.levelTick(index),
        actors, byId: new Map(actors.map((actor) => [actor.id, actor])), buckets: bucketsOf(actors),
        squads: holding("squads"), objects: holding("smart_objects"),
        obstacles: holding("obstacles"),
      };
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
