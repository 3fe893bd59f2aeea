// @ts-check
/* What a click on the map selects. Actors that overlap on the screen are a stack, and each click on
 * a stack takes the next of it, from the top down. */
/* exported MapPicking */
"use strict";

/** @typedef {{id: string, z: number, dead: boolean, number: number}} Stacked */
/** @typedef {{actor: Stacked, x: number, y: number}} Placed where an actor is on the screen */
/** @typedef {{unit: string | null, target: string | null}} Choice */

const MapPicking = (() => {
  const REACH_PIXELS = 8; // beyond a symbol's edge

  /** The order of drawing: the living over the dead, and then the higher over the lower.
   * @type {(a: Stacked, b: Stacked) => number} */
  const upward = (a, b) => Number(b.dead) - Number(a.dead) || a.z - b.z || a.number - b.number;

  /** @type {(a: {x: number, y: number}, b: {x: number, y: number}) => number} */
  const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

  /** The nearest actor within reach of a point, with those that overlap it, the top one first.
   * @type {(placed: Placed[], radius: number, at: {x: number, y: number}) => Placed[]} */
  function stackAt(placed, radius, at) {
    const reach = radius + REACH_PIXELS;
    const near = placed.filter((each) =>
      Math.abs(each.x - at.x) < reach + radius && Math.abs(each.y - at.y) < reach + radius);
    const [nearest] = near.sort((a, b) => apart(a, at) - apart(b, at));
    if (!nearest || apart(nearest, at) > reach) return [];
    return near.filter((each) => apart(each, nearest) < radius)
      .sort((a, b) => upward(b.actor, a.actor));
  }

  /** The first click picks a unit, and one elsewhere a target. After a stack's last target, the
   * next click makes its top the unit.
   * @param {string[]} stack
   * @param {Choice} now
   * @param {boolean} canAsk whether there may be a target
   * @param {boolean} onlyAsk to take only targets, even from the unit's own stack
   * @returns {Choice} */
  function choose(stack, { unit, target }, canAsk, onlyAsk) {
    /** @type {(ids: string[], id: string | null) => string | undefined} */
    const after = (ids, id) => ids[ids.findIndex((each) => each === id) + 1];
    const others = stack.filter((id) => id !== unit);
    if (canAsk && onlyAsk) return { unit, target: after(others, target) ?? others[0] ?? null };
    const asked = canAsk && others.length === stack.length && after(stack, target);
    if (asked) return { unit, target: asked };
    return { unit: after(stack, unit) ?? stack[0] ?? null, target: null };
  }

  return { upward, apart, stackAt, choose, REACH_PIXELS };
})();
