// @ts-check
/* Draws more actors than a canvas can take one call at a time. It writes their symbols and their
 * lines into an array of pixels, without blending, and the canvas is given that in one call. */
/* global MapStyle */
/* exported MapCrowd */
"use strict";

/** @typedef {{dead: boolean, profile: {team: string | null}}} Crowded */
/** @typedef {{x: number, y: number}} Spot */
/** @typedef {(pen: CanvasDrawPath, actor: Crowded, at: Spot) => void} BodyPainter */
/** A symbol's pixels, with how far each is from its centre in the layer's array.
 * @typedef {{offsets: Int32Array, pixels: Uint32Array, centre: number}} Stamp */

const MapCrowd = (() => {
  const BORDER = 48; // CSS pixels round the view, so that no stamp needs clipping
  const SOLID = 128; // a fainter pixel of a stamp doesn't cover another's
  const LINE_ALPHA = 130;

  const layer = document.createElement("canvas");
  /** @type {Map<object, Stamp[]>} by a team's look: living, and dead */
  const stamps = new Map();
  let image = new ImageData(1, 1), pixels = new Uint32Array(1), madeFor = "";

  /** @type {(canvas: HTMLCanvasElement) => CanvasRenderingContext2D} */
  const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

  /** @type {(actor: Crowded, radius: number, ratio: number, paint: BodyPainter) => Stamp} */
  function makeStamp(actor, radius, ratio, paint) {
    const half = Math.ceil((radius * 1.25 + 1) * ratio), side = 2 * half;
    const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
    const pen = penOf(canvas);
    pen.setTransform(ratio, 0, 0, ratio, half, half);
    paint(pen, actor, { x: 0, y: 0 });
    const all = new Uint32Array(pen.getImageData(0, 0, side, side).data.buffer);
    const used = [...all.keys()].filter((i) => all[i] >>> 24);
    return {
      offsets: Int32Array.from(used, (i) =>
        (Math.floor(i / side) - half) * image.width + i % side - half),
      pixels: Uint32Array.from(used, (i) => all[i]), centre: all[half * side + half],
    };
  }

  /** @type {(stamp: Stamp, at: number) => void} */
  function putStamp({ offsets, pixels: own }, at) {
    const all = pixels;
    for (let i = 0; i < own.length; i++) {
      const to = at + offsets[i];
      if (own[i] >>> 24 >= SOLID || !all[to]) all[to] = own[i];
    }
  }

  /** A pixel for each step along the longer axis, `u`, as far as the layer reaches.
   * @type {(x0: number, y0: number, x1: number, y1: number, colour: number) => void} */
  function putLine(x0, y0, x1, y1, colour) {
    const { width, height } = image, all = pixels, flat = Math.abs(x1 - x0) >= Math.abs(y1 - y0);
    const u0 = flat ? x0 : y0, u1 = flat ? x1 : y1, v0 = flat ? y0 : x0, v1 = flat ? y1 : x1;
    const uStride = flat ? 1 : width, vStride = flat ? width : 1, vEnd = flat ? height : width;
    const slope = (v1 - v0) / (u1 - u0);
    const last = Math.min(Math.max(u0, u1), (flat ? width : height) - 1);
    for (let u = Math.max(Math.ceil(Math.min(u0, u1)), 0); u <= last; u++) {
      const v = v0 + (u - u0) * slope;
      if (v >= 0 && v < vEnd) all[u * uStride + (v | 0) * vStride] = colour;
    }
  }

  /** @type {(width: number, height: number, style: string) => void} */
  function clear(width, height, style) {
    if (width !== image.width || height !== image.height) {
      image = new ImageData(width, height);
      pixels = new Uint32Array(image.data.buffer);
      Object.assign(layer, { width, height });
    }
    if (madeFor !== (madeFor = `${width} ${style}`)) stamps.clear();
    pixels.fill(0);
  }

  /** Actors must be in view, or within 20 pixels of it.
   * @param {CanvasRenderingContext2D} pen
   * @param {(Spot & {actor: Crowded})[]} placed
   * @param {{actor: Crowded, from: Spot, to: Spot}[]} lines
   * @param {number} radius
   * @param {BodyPainter} paint */
  function draw(pen, placed, lines, radius, paint) {
    const ratio = pen.getTransform().a, border = Math.ceil(BORDER * ratio);
    const { width, height } = pen.canvas;
    /** @type {(at: number) => number} */
    const inLayer = (at) => at * ratio + border;
    /** @type {(actor: Crowded) => Stamp} */
    const stampOf = (actor) => {
      const look = MapStyle.look(actor.profile.team), pair = stamps.get(look) ?? [];
      if (!pair.length) stamps.set(look, pair);
      return (pair[Number(actor.dead)] ??= makeStamp(actor, radius, ratio, paint));
    };
    clear(width + 2 * border, height + 2 * border,
      [radius, ratio, ...Object.values(MapStyle.colours)].join());
    for (const { actor, from, to } of lines) {
      putLine(inLayer(from.x), inLayer(from.y), inLayer(to.x), inLayer(to.y),
        stampOf(actor).centre & 0xffffff | LINE_ALPHA << 24);
    }
    for (const { actor, x, y } of placed) {
      putStamp(stampOf(actor), Math.round(inLayer(y)) * image.width + Math.round(inLayer(x)));
    }
    penOf(layer).putImageData(image, -border, -border, border, border, width, height);
    pen.drawImage(layer, 0, 0, width, height, 0, 0, width / ratio, height / ratio);
  }

  return { draw };
})();
