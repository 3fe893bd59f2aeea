// @ts-check
/* Storeys. A recording doesn't name them, so they are found from the heights of the level's floors
 * and of the actors. A storey is only a height, and has whatever is within reach of that. */
/* exported MapStoreys */
"use strict";

const MapStoreys = (() => {
  const REACH_METRES = 2; // up and down
  const STEP_METRES = 0.25; // heights are rounded to this, and a wall this low is no wall
  const AREA_SHARE_MIN = 0.03; // a smaller part of the level's floor is a stair or a ledge

  /** @type {(z: number, metre: number) => number} */
  const rounded = (z, metre) => Math.round(z / metre / STEP_METRES) * STEP_METRES * metre;

  /** Whether a storey has a height, or any of a span of them. A null storey has all.
   * @type {(storey: number | null, metre: number, low: number, high?: number) => boolean} */
  const holds = (storey, metre, low, high = low) => storey === null ||
    (low <= storey + REACH_METRES * metre && high >= storey - REACH_METRES * metre);

  /** Whether a wall stands in the way on a storey: the one that holds up its floor doesn't.
   * @type {(storey: number | null, metre: number, low: number, high: number) => boolean} */
  const holdsWall = (storey, metre, low, high) => storey === null ||
    (low < storey + REACH_METRES * metre && high > storey + STEP_METRES * metre);

  /** Adds a storey for each height that none has yet, the weightiest first.
   * @param {number[]} storeys
   * @param {Map<number, number>} weights by height
   * @param {number} metre */
  function extend(storeys, weights, metre) {
    const all = [...storeys];
    for (const [z] of [...weights].sort((a, b) => b[1] - a[1] || a[0] - b[0])) {
      if (!all.some((storey) => holds(storey, metre, z))) all.push(z);
    }
    return all.sort((a, b) => a - b);
  }

  /** @param {Iterable<[number, number]>} floors the height and the area of each
   * @param {number} metre */
  function ofLevel(floors, metre) {
    /** @type {Map<number, number>} */
    const areas = new Map();
    for (const [z, area] of floors) {
      areas.set(rounded(z, metre), (areas.get(rounded(z, metre)) ?? 0) + area);
    }
    /** @type {(storey: number | null) => number} */
    const areaOf = (storey) =>
      [...areas].reduce((sum, [z, area]) => (holds(storey, metre, z) ? sum + area : sum), 0);
    const least = areaOf(null) * AREA_SHARE_MIN;
    return extend([], areas, metre).filter((storey) => areaOf(storey) >= least);
  }

  /** The level's storeys, and one for any actors that are on none of those.
   * @param {number[]} storeys
   * @param {{z: number}[]} actors
   * @param {number} metre */
  function withActors(storeys, actors, metre) {
    /** @type {Map<number, number>} */
    const counts = new Map();
    for (const { z } of actors) {
      if (storeys.some((storey) => holds(storey, metre, z))) continue;
      counts.set(rounded(z, metre), (counts.get(rounded(z, metre)) ?? 0) + 1);
    }
    return extend(storeys, counts, metre);
  }

  /** @type {(storeys: number[], z: number) => number} */
  const nearest = (storeys, z) => storeys.reduce(
    (best, each) => (Math.abs(each - z) < Math.abs(best - z) ? each : best), storeys[0] ?? z);

  /** Whether the actors are too far apart in height to be taken for neighbours.
   * @type {(actors: {z: number}[], metre: number) => boolean} */
  function differ(actors, metre) {
    let low = Infinity, high = -Infinity;
    for (const { z } of actors) {
      low = Math.min(low, z);
      high = Math.max(high, z);
    }
    return high - low > REACH_METRES * metre;
  }

  /** @type {(z: number, metre: number) => string} */
  const text = (z, metre) => `${Number((z / metre).toFixed(1))} m`;

  return { holds, holdsWall, ofLevel, withActors, nearest, differ, text };
})();
