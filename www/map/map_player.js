/* The playhead: which frame is shown, and how it moves. `position` is a tick with a fraction. */
/* global MapFrames, MapText */
/* exported MapPlayer */
"use strict";

const MapPlayer = (() => {
  const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 64];
  const FRAMES_A_SECOND = 40; // faster playback skips ticks
  const AHEAD_SECONDS = 4;
  const FOLLOW_SECONDS = 0.6; // following stays about this far behind, which hides the polling
  const FOLLOW_TICKS_MAX = 120; // and jumps if it is further behind than this

  class Player {
    constructor(source, world, changed, failed) {
      Object.assign(this, { source, world, changed });
      Object.assign(this, { position: world.last, speed: 1, playing: false, following: false });
      Object.assign(this, { frame: null, share: 0, waiting: true, stalled: false });
      this.openedAt = world.last;
      this.tickSeconds = world.time / world.tick || 0.1;
      this.store = new MapFrames.Store(source, changed, (error) => {
        this.stalled = true;
        failed(error);
      });
    }

    get tick() {
      return Math.floor(this.position);
    }

    get moving() {
      return this.playing || this.following;
    }

    /* In ticks a second. */
    get rate() {
      return this.playing ? this.speed / this.tickSeconds : 0;
    }

    get live() {
      return this.world.status === "live" && !this.world.set_aside;
    }

    /* A live world may have been left long ago. */
    get growing() {
      return this.live && (this.world.running || this.world.last > this.openedAt);
    }

    has(tick) {
      return tick >= this.world.first && tick <= this.world.last;
    }

    /* A prune takes the first ticks away, and may move the playhead. */
    setWorld(world) {
      if (world.first !== this.world.first) this.store.pieces = [];
      this.world = world;
      if (!this.has(this.tick)) this.position = MapText.clamp(this.tick, world.first, world.last);
    }

    /* Goes to a tick. Playback carries on from there, but following doesn't. */
    seek(tick) {
      const { first, last } = this.world, grain = this.source.grain;
      const within = MapText.clamp(Math.floor(tick), first, last);
      this.position = within - (within - first) % grain;
      this.following = this.stalled = false;
      this.changed();
    }

    stopAt(tick) {
      this.playing = false;
      this.seek(tick);
    }

    stepBy(frames) {
      this.stopAt(this.tick + frames * this.source.grain);
    }

    toggle() {
      if (this.moving) {
        this.stopAt(this.waiting ? this.tick : this.frame.tick);
      } else {
        this.seek(this.tick >= this.world.last && !this.growing ? this.world.first : this.tick);
        this.playing = true;
      }
    }

    follow(wanted) {
      this.stopAt(wanted ? this.world.last : this.tick);
      this.following = wanted && this.live;
    }

    changeSpeed(by) {
      this.speed = SPEEDS[MapText.clamp(SPEEDS.indexOf(this.speed) + by, 0, SPEEDS.length - 1)];
      this.changed();
    }

    advance(seconds) {
      const last = this.world.last, behind = last - this.position;
      if (this.following) {
        const caughtUp = Math.max(behind / FOLLOW_SECONDS, 2) * seconds;
        this.position += behind > FOLLOW_TICKS_MAX ? behind : caughtUp;
      } else {
        this.position += this.rate * seconds;
      }
      if (this.position < last) return;
      this.position = last;
      // Playback that catches up with a world goes on to follow it.
      this.following = this.following ? this.live : this.growing;
      this.playing = false;
    }

    /* Moves on by some real time, and finds the frame. It waits for one that hasn't come. */
    update(seconds) {
      if (this.moving && !this.waiting && !this.stalled) this.advance(seconds);
      const { rate } = this; // which is 0 if that reached the end, so the very last tick is shown
      const step = Math.min(2 ** Math.ceil(Math.log2(Math.max(rate / FRAMES_A_SECOND, 1))), 1024);
      const ahead = this.following ? FOLLOW_TICKS_MAX : Math.ceil(rate * AHEAD_SECONDS);
      const piece = this.stalled ? this.store.find(this.tick, step)
        : this.store.want(this.tick, step, ahead, this.world);
      this.waiting = !piece;
      if (!piece) return;
      this.tickSeconds = piece.tickSeconds || this.tickSeconds;
      this.frame = piece.frame(this.position);
      this.share = (this.position - this.frame.tick) / piece.step;
    }
  }

  return { Player, SPEEDS };
})();
