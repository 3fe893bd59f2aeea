/* The backdrop: a grid, the level and its cover. It is painted to a canvas of its own, and only
 * when the view or the level changes. If that is slow, the last painting is stretched to fit until
 * the view comes to rest. */
/* global MapCamera, MapStyle, MapText */
/* exported MapLevel */
"use strict";

const MapLevel = (() => {
  const COVER_PIXELS_MIN = 6; // a metre; further out, cover would be only noise
  const SHAPES_AT_ONCE = 1200; // that can be painted on every frame of a drag
  const REST_MS = 120;
  const LOW = 1, HIGH = 2;
  const drawings = new WeakMap(); // of each sector and group, made when it is first needed

  function drawingOf(item, draw) {
    if (!drawings.has(item)) drawings.set(item, draw(item));
    return drawings.get(item);
  }

  function drawSector(sector) {
    const corners = [];
    function pathOf(outlines) {
      const path = new Path2D();
      for (const outline of outlines) {
        for (let i = 0; i < outline.length; i += 2) {
          const corner = { x: outline[i] / 1000, y: outline[i + 1] / 1000 };
          path[i ? "lineTo" : "moveTo"](corner.x, corner.y);
          corners.push(corner);
        }
        path.closePath();
      }
      return path;
    }
    return {
      floor: [pathOf(sector.floors), pathOf(sector.walkable)], low: [pathOf(sector.low_walls)],
      wall: [pathOf(sector.walls)], box: MapCamera.boxOf(corners), shapes: corners.length / 4,
    };
  }

  /* Each point is an arrowhead toward its wall. An authored one is ringed. */
  function drawGroup({ points, authored_id: authored }, metre) {
    const paths = { [LOW]: new Path2D(), [HIGH]: new Path2D(), rings: new Path2D() }, places = [];
    for (let i = 0; i < points.length; i += 5) {
      const x = points[i] / 1000, y = points[i + 1] / 1000, path = paths[points[i + 4]];
      const [dx, dy] = [points[i + 2], points[i + 3]].map((along) => along / 10000 * 0.17 * metre);
      if (!path) continue;
      places.push({ x, y });
      path.moveTo(x + dx, y + dy);
      path.lineTo(x - dx - dy, y - dy + dx);
      path.lineTo(x - dx + dy, y - dy - dx);
      path.closePath();
      if (authored === null) continue;
      paths.rings.moveTo(x + 0.36 * metre, y);
      paths.rings.arc(x, y, 0.36 * metre, 0, 2 * Math.PI);
    }
    return { ...paths, box: MapCamera.boxOf(places), shapes: places.length };
  }

  function paintGrid(pen, camera) {
    const gap = MapText.roundUp(48 / camera.pixelsPerMetre) * camera.metre, box = camera.box;
    const first = camera.toScreen(Math.ceil(box.left / gap) * gap, Math.ceil(box.top / gap) * gap);
    const pixels = gap * camera.zoom;
    pen.fillStyle = MapStyle.colours.void;
    pen.fillRect(0, 0, camera.width, camera.height);
    pen.fillStyle = MapStyle.colours.grid;
    for (let x = Math.max(first.x, 0); x < camera.width; x += pixels) {
      pen.fillRect(Math.round(x), 0, 1, camera.height);
    }
    for (let y = Math.max(first.y, 0); y < camera.height; y += pixels) {
      pen.fillRect(0, Math.round(y), camera.width, 1);
    }
  }

  /* The outline closes seams, and is all that shows of an upright face. */
  function paintSectors(pen, sectors, camera) {
    for (const part of ["floor", "low", "wall"]) {
      pen.fillStyle = pen.strokeStyle = MapStyle.colours[part];
      pen.lineWidth = (camera.pixelsPerMetre < 3 && part !== "floor" ? 0.4 : 1) / camera.zoom;
      for (const path of sectors.flatMap((sector) => sector[part])) {
        pen.fill(path);
        pen.stroke(path);
      }
    }
  }

  function paintCover(pen, groups, camera) {
    pen.lineWidth = 1 / camera.zoom;
    for (const group of groups) {
      pen.fillStyle = pen.strokeStyle = MapStyle.colours.cover;
      pen.stroke(group[LOW]);
      pen.fill(group[HIGH]);
      pen.strokeStyle = MapStyle.colours.text;
      pen.stroke(group.rings);
    }
  }

  class Level {
    constructor(source, changed, failed) {
      Object.assign(this, { source, changed, failed, sectors: new Map(), cover: new Map() });
      Object.assign(this, { tick: null, metre: 1, busy: false, stalled: false, hasCover: false });
      Object.assign(this, { canvas: document.createElement("canvas"), painted: null, timer: 0 });
    }

    /* Sees to it that the level becomes that of a tick on which it changed. */
    async want(tick) {
      if (this.busy || this.stalled || tick === this.tick) return;
      this.busy = true;
      try {
        this.take(await this.source.scenery(tick, this.tick));
        this.tick = tick;
      } catch (error) {
        this.stalled = true;
        this.failed(error);
      }
      this.busy = false;
      this.changed();
    }

    take({ whole, pieces }) {
      if (whole) Object.assign(this, { sectors: new Map(), cover: new Map() });
      for (const piece of pieces) {
        this.metre = piece.units_per_metre || 1;
        for (const sector of piece.sectors) this.sectors.set(sector.number, sector);
        for (const group of piece.cover) this.cover.set(group.number, group);
      }
      this.hasCover = [...this.cover.values()].some((group) => group.points.length);
      this.painted = null;
    }

    get corners() {
      return [...this.sectors.values()]
        .flatMap((sector) => MapCamera.cornersOf(drawingOf(sector, drawSector).box));
    }

    showsCover(camera) {
      return camera.pixelsPerMetre >= COVER_PIXELS_MIN;
    }

    paint(camera, hidden, ratio) {
      const pen = this.canvas.getContext("2d", { alpha: false }), view = camera.box;
      const inView = (items, draw) => [...items.values()].map((item) => drawingOf(item, draw))
        .filter((drawing) => MapCamera.meet(drawing.box, view));
      const sectors = hidden.has("level") ? [] : inView(this.sectors, drawSector);
      const groups = hidden.has("cover") || !this.showsCover(camera) ? []
        : inView(this.cover, (group) => drawGroup(group, this.metre));
      this.canvas.width = Math.round(camera.width * ratio);
      this.canvas.height = Math.round(camera.height * ratio);
      pen.scale(ratio, ratio);
      paintGrid(pen, camera);
      const origin = camera.toScreen(0, 0);
      pen.transform(camera.zoom, 0, 0, camera.zoom, origin.x, origin.y);
      paintSectors(pen, sectors, camera);
      paintCover(pen, groups, camera);
      return [...sectors, ...groups].reduce((sum, drawing) => sum + drawing.shapes, 0);
    }

    draw(pen, camera, hidden, ratio) {
      const look = [camera.width, camera.height, ratio, MapStyle.colours.void, ...hidden].join();
      const view = [camera.x, camera.y, camera.zoom].join(), last = this.painted;
      if (last?.look !== look || (last.view !== view && last.shapes <= SHAPES_AT_ONCE)) {
        this.painted = { look, view, box: camera.box, shapes: this.paint(camera, hidden, ratio) };
      } else if (last.view !== view && last.awaited !== view) {
        last.awaited = view;
        clearTimeout(this.timer);
        this.timer = setTimeout(() => {
          this.painted = null;
          this.changed();
        }, REST_MS);
      }
      const { left, top, right, bottom } = this.painted.box;
      const from = camera.toScreen(left, top), to = camera.toScreen(right, bottom);
      if (this.painted.view !== view) paintGrid(pen, camera);
      pen.drawImage(this.canvas, from.x, from.y, to.x - from.x, to.y - from.y);
    }
  }

  return { Level };
})();
