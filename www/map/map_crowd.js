// @ts-check
/* Draws more actors than can be drawn one shape at a time. Each is a copy of a small picture, and
 * each assignment a line of one device pixel, which a canvas paints without filling an outline. */
/* global MapStyle */
/* exported MapCrowd */
"use strict";

/** @typedef {{dead: boolean, profile: {team: string | null}}} Crowded */
/** @typedef {{x: number, y: number}} Spot */
/** @typedef {(pen: CanvasRenderingContext2D, actor: Crowded, at: Spot) => void} BodyPainter */

const MapCrowd = (() => {
  /** @type {Map<object, HTMLCanvasElement[]>} by a team's look: living, and dead */
  const pictures = new Map();
  let madeFor = "";

  /** @type {(actor: Crowded, half: number, ratio: number, paint: BodyPainter)
   *     => HTMLCanvasElement} */
  function pictureOf(actor, half, ratio, paint) {
    const look = MapStyle.look(actor.profile.team), pair = pictures.get(look) ?? [];
    if (pair[Number(actor.dead)]) return pair[Number(actor.dead)];
    const canvas = document.createElement("canvas");
    canvas.width = canvas.height = 2 * half;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(ratio, 0, 0, ratio, half, half);
    paint(pen, actor, { x: 0, y: 0 });
    pair[Number(actor.dead)] = canvas;
    pictures.set(look, pair);
    return canvas;
  }

  /** @param {CanvasRenderingContext2D} pen
   * @param {(Spot & {actor: Crowded})[]} placed
   * @param {number} radius
   * @param {BodyPainter} paint */
  function drawBodies(pen, placed, radius, paint) {
    const ratio = pen.getTransform().a, half = Math.ceil((radius * 1.25 + 1) * ratio);
    const style = [radius, ratio, ...Object.values(MapStyle.colours)].join();
    if (style !== madeFor) pictures.clear();
    madeFor = style;
    pen.save();
    pen.resetTransform();
    for (const { actor, x, y } of placed) {
      pen.drawImage(pictureOf(actor, half, ratio, paint), Math.round(x * ratio) - half,
        Math.round(y * ratio) - half);
    }
    pen.restore();
  }

  /** @param {CanvasRenderingContext2D} pen
   * @param {{actor: Crowded, from: Spot, to: Spot}[]} lines */
  function drawLines(pen, lines) {
    pen.lineWidth = 1 / pen.getTransform().a;
    for (const team of new Set(lines.map(({ actor }) => actor.profile.team))) {
      pen.beginPath();
      for (const { actor, from, to } of lines) {
        if (actor.profile.team !== team) continue;
        pen.moveTo(from.x, from.y);
        pen.lineTo(to.x, to.y);
      }
      pen.strokeStyle = MapStyle.colour(team);
      pen.stroke();
    }
  }

  return { drawBodies, drawLines };
})();
