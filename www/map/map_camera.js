/* The view: which point is at the centre, and how many CSS pixels a unit of length takes.
 * X is to the right and Y is down. A box is {left, top, right, bottom} in the world. */
/* global MapText */
/* exported MapCamera */
"use strict";

const MapCamera = (() => {
  const MARGIN = 42; // pixels round what is fitted, which clears the buttons
  const GROUP_METRES = 60; // actors further apart than twice this are in separate groups

  function boxOf(points) {
    const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const { x, y } of points) {
      box.left = Math.min(box.left, x);
      box.right = Math.max(box.right, x);
      box.top = Math.min(box.top, y);
      box.bottom = Math.max(box.bottom, y);
    }
    return box;
  }

  const cornersOf = (box) => (box.left > box.right ? []
    : [{ x: box.left, y: box.top }, { x: box.right, y: box.bottom }]);

  const meet = (a, b) =>
    a.left <= b.right && a.right >= b.left && a.top <= b.bottom && a.bottom >= b.top;

  /* Actors in groups that are far from each other, from left to right. */
  function groupsOf(actors, metre) {
    const cells = new Map(), groups = [];
    for (const actor of actors) {
      const key = [actor.x, actor.y].map((at) => Math.floor(at / metre / GROUP_METRES)).join();
      if (!cells.has(key)) cells.set(key, []);
      cells.get(key).push(actor);
    }
    for (const start of cells.keys()) {
      const members = [];
      for (const open = [start]; open.length;) {
        const key = open.pop(), [column, row] = key.split(",").map(Number);
        if (!cells.has(key)) continue;
        members.push(cells.get(key));
        cells.delete(key);
        for (let i = 0; i < 9; i++) open.push(`${column + i % 3 - 1},${row + (i / 3 | 0) - 1}`);
      }
      groups.push({ actors: members.flat(), box: boxOf(members.flat()) });
    }
    return groups.sort((a, b) => a.box.left - b.box.left);
  }

  class Camera {
    constructor() {
      Object.assign(this, { x: 0, y: 0, zoom: 10, width: 1, height: 1, metre: 1, placed: false });
    }

    get pixelsPerMetre() {
      return this.zoom * this.metre;
    }

    get box() {
      const from = this.toWorld(0, 0), to = this.toWorld(this.width, this.height);
      return { left: from.x, top: from.y, right: to.x, bottom: to.y };
    }

    toScreen(x, y) {
      return {
        x: (x - this.x) * this.zoom + this.width / 2, y: (y - this.y) * this.zoom + this.height / 2,
      };
    }

    toWorld(x, y) {
      return {
        x: (x - this.width / 2) / this.zoom + this.x, y: (y - this.height / 2) / this.zoom + this.y,
      };
    }

    /* Whether a point of the screen is in view, or within a margin of it. */
    shows({ x, y }, margin = 0) {
      return x >= -margin && y >= -margin && x <= this.width + margin && y <= this.height + margin;
    }

    place(x, y, zoom = this.zoom) {
      Object.assign(this, { x, y, zoom: MapText.clamp(zoom, 1e-5, 1e5), placed: true });
    }

    panBy(x, y) {
      this.place(this.x + x / this.zoom, this.y + y / this.zoom);
    }

    /* What is under that point of the screen stays there. */
    zoomBy(factor, x = this.width / 2, y = this.height / 2) {
      const held = this.toWorld(x, y);
      this.place(this.x, this.y, Math.min(this.zoom * factor, 400 / this.metre));
      const now = this.toWorld(x, y);
      this.place(this.x + held.x - now.x, this.y + held.y - now.y);
    }

    /* Shows a box, with some metres round it. */
    fit(box, metres = 0) {
      if (box.left > box.right) return this.place(0, 0, 10 / this.metre);
      const across = (size, pixels) => Math.max(pixels - 2 * MARGIN, 1) /
        Math.max(size + 2 * metres * this.metre, 16 * this.metre);
      return this.place((box.left + box.right) / 2, (box.top + box.bottom) / 2, Math.min(
        across(box.right - box.left, this.width), across(box.bottom - box.top, this.height)));
    }
  }

  return { Camera, boxOf, cornersOf, meet, groupsOf };
})();
