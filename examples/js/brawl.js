/* Knights fight orcs until one side is left. The game moves them and deals the blows, and Muster
 * says whom each attacks. It is examples/c/brawl.c, move for move, so it ends with the same hash.
 *
 * index.html plays it in a page. Under Node:
 *
 *     const library = await load(readFileSync("muster.wasm"));
 *     console.log(new Brawl(new World(library, readFileSync("scenario.bin"))).play());
 */

/** @import { World, WorldEvent } from "./muster.js" */
/**
 * @typedef {object} Fighter
 * @property {string} id
 * @property {"knight" | "orc"} kind
 * @property {number} xCm
 * @property {number} yCm
 * @property {number} health
 * @property {Fighter} [target]
 * @property {number} [execution] of its attack
 */

export const TICK_SECONDS = 0.1;
const KNIGHTS = 6, FIGHTERS = 15, STEP_CM = 17, REACH_CM = 150, TICKS_MAX = 6000;

/** @param {Fighter} who */
function placeOf(who) {
  return [who.xCm / 100, who.yCm / 100, 0];
}

/** @param {number} gapCm */
function stepToward(gapCm) {
  return Math.max(-STEP_CM, Math.min(STEP_CM, gapCm));
}

export class Brawl {
  /** @type {Map<string, Fighter>} */
  fighters = new Map();
  #world;

  /** @param {World} world a new one, of examples/c/scenario.json */
  constructor(world) {
    this.#world = world;
    for (let number = 0; number < FIGHTERS; number++) this.#spawn(number);
  }

  /** Plays a tick, and says whether the fight goes on. */
  step() {
    for (const who of this.fighters.values()) this.#act(who);
    const { tick, events } = this.#world.tick(TICK_SECONDS);
    for (const event of events) this.#obey(event);
    return this.#standing("knight") > 0 && this.#standing("orc") > 0 && tick < TICKS_MAX;
  }

  /** Finishes the world, and says how the fight ended. */
  finish() {
    this.#world.outcome("knights_standing", this.#standing("knight"));
    const { tick, hash } = this.#world.finish();
    return `${this.#standing("knight")} knights and ${this.#standing("orc")} orcs stand ` +
      `after tick ${tick}, hash ${hash}`;
  }

  /** The whole fight at once. */
  play() {
    while (this.step());
    return this.finish();
  }

  /** @param {number} number */
  #spawn(number) {
    const kind = number < KNIGHTS ? "knight" : "orc", id = `${kind}-${number}`;
    const xCm = (kind === "knight" ? -1500 : 1500) + number * 370 % 900;
    /** @type {Fighter} */
    const who = { id, kind, xCm, yCm: number * 730 % 2000, health: 100 };
    this.fighters.set(id, who);
    this.#world.send({ op: "spawn", id, archetype: kind, position: placeOf(who) });
    this.#world.send({ op: "update", id, attributes: { health: who.health } });
  }

  /** @param {WorldEvent} event */
  #obey(event) {
    const who = this.fighters.get(event.unit);
    if (who && event.type === "command_started") {
      who.target = this.fighters.get(event.target);
      who.execution = event.execution;
    } else if (who && event.type === "command_ended" && who.execution === event.execution) {
      who.target = undefined;
    }
  }

  /** @param {Fighter} who */
  #act(who) {
    const world = this.#world, foe = who.target;
    if (who.health <= 0 || !foe || foe.health <= 0) return;
    if (Math.abs(foe.xCm - who.xCm) + Math.abs(foe.yCm - who.yCm) > REACH_CM) {
      who.xCm += stepToward(foe.xCm - who.xCm);
      who.yCm += stepToward(foe.yCm - who.yCm);
      world.move([who.id], placeOf(who));
    } else if ((foe.health -= who.kind === "knight" ? 2 : 1) > 0) {
      world.send({ op: "update", id: foe.id, attributes: { health: foe.health } });
    } else {
      world.send({ op: "complete", unit: who.id, execution: who.execution, result: "succeeded" });
      world.send({ op: "despawn", id: foe.id });
    }
  }

  /** @param {Fighter["kind"]} kind */
  #standing(kind) {
    return [...this.fighters.values()].filter((who) => who.kind === kind && who.health > 0).length;
  }
}
