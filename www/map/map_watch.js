// @ts-check
/* Keeps what the map knows of its world true: its ticks, its marks, and whether it is still there.
 * A live world is polled, and so is a daemon that has stopped answering. A finished world is looked
 * at again only when the page is used, or a request fails. */
/* exported MapWatch */
"use strict";

/** @typedef {{uuid: string, status: string, first: number, last: number}} WatchedWorld */
/** @typedef {Error & {code?: string}} Failure */
/**
 * @typedef {object} Watcher
 * @property {{online: boolean, world(): Promise<WatchedWorld>,
 *     marks(world: WatchedWorld): Promise<{pending: boolean}>}} source
 * @property {{world: WatchedWorld, following: boolean}} player
 * @property {{setMarks(marks: object): void}} scrubber
 * @property {(world: WatchedWorld) => void} takeWorld
 * @property {(text: string) => void} loseWorld
 * @property {(error: Failure) => void} showFailure
 * @property {(text: string) => void} say
 * @property {() => void} retry
 * @property {() => void} changed
 */

const MapWatch = (() => {
  const FOLLOW_POLL_MS = 300, POLL_MS = 1500, MARKS_POLL_MS = 10000;

  class Watch {
    lost = false; // the daemon didn't give the world when last asked
    gone = false;
    busy = false;
    timer = 0;
    checkedAt = 0;
    marksTimer = 0;
    marked = ""; // the ticks that the marks are for

    /** @param {Watcher} app */
    constructor(app) {
      this.app = app;
    }

    start() {
      this.checkMarks();
      if (!this.app.source.online) return;
      const used = () => performance.now() - this.checkedAt > POLL_MS && this.check();
      for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, used);
      document.addEventListener("visibilitychange", () => this.check());
      window.addEventListener("focus", () => this.check());
      this.schedule();
    }

    schedule() {
      const { world, following } = this.app.player;
      clearTimeout(this.timer);
      if (this.gone || (world.status !== "live" && !this.lost)) return;
      this.timer = setTimeout(() => (document.hidden ? this.schedule() : this.check()),
        following && !this.lost ? FOLLOW_POLL_MS : POLL_MS);
    }

    /** @param {string} text */
    end(text) {
      this.gone = true;
      this.app.loseWorld(text);
    }

    /** @param {WatchedWorld} world */
    take(world) {
      const { app, lost } = this, before = app.player.world;
      this.lost = false;
      if (world.uuid !== before.uuid) {
        this.end("The daemon now has another world at this address. Reload the page to see it.");
        return;
      }
      app.takeWorld(world);
      if (lost || world.first !== before.first) app.retry();
      if (lost || world.first !== before.first || world.status !== before.status) this.checkMarks();
    }

    /** @param {Failure} error */
    fail(error) {
      if (error.code === "unknown_world") {
        this.end("This world has been deleted.");
      } else if (error.code === "pruned") {
        this.end(`This world is gone: ${error.message}.`);
      } else {
        this.lost = true;
        this.app.showFailure(error);
      }
    }

    async check() {
      if (this.busy || this.gone || !this.app.source.online) return;
      this.busy = true;
      await this.app.source.world().then((world) => this.take(world), (error) => this.fail(error));
      this.busy = false;
      this.checkedAt = performance.now();
      this.app.changed();
      this.schedule();
    }

    async checkMarks() {
      const { app } = this, { world } = app.player, ticks = `${world.first} ${world.last}`;
      let pending = document.hidden;
      if (!pending && !this.lost && !this.gone && ticks !== this.marked) {
        try {
          const marks = await app.source.marks(world);
          app.scrubber.setMarks(marks);
          pending = marks.pending;
          if (!pending) this.marked = ticks;
        } catch (error) {
          await this.check();
          const { message } = /** @type {Failure} */ (error);
          if (!this.lost && !this.gone) app.say(`The time bar can't be marked: ${message}.`);
        }
      }
      clearTimeout(this.marksTimer);
      if (this.gone || (!pending && world.status !== "live")) return;
      this.marksTimer = setTimeout(() => this.checkMarks(), pending ? POLL_MS : MARKS_POLL_MS);
    }
  }

  return { Watch };
})();
