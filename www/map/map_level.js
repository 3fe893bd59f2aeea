/* The backdrop: a grid, the level and its cover. It is painted to a canvas of its own, and only
 * when the view or the level changes. If that is slow, the last painting is stretched to fit until
 * the view comes to rest. */
/* global MapCamera, MapStoreys, MapStyle, MapText */
/* exported MapLevel */
"use strict";

const MapLevel = (() => {
  const COVER_PIXELS_MIN = 6; // a metre; further out, cover would be only noise
  const SHAPES_AT_ONCE = 1200; // that can be painted on every frame of a drag
  const REST_MS = 120;
  const GROUP_POINTS_MAX = 1024; // a cover point's index counts this many for each group
  const SHADE_MAX = 0.55; // how far the highest floor's colour is toward that of cover
  const LOW = 1, HIGH = 2;

  const upward = (a, b) => a.z - b.z;

  /* Each outline of a sector's lists, in the world's units, with its lowest and highest Z. */
  function* outlinesOf(sector, ...lists) {
    for (const list of lists) {
      for (const [index, outline] of sector[list].entries()) {
        const corners = [], heights = sector.heights[list];
        for (let i = 0; i < outline.length; i += 2) {
          corners.push({ x: outline[i] / 1000, y: outline[i + 1] / 1000 });
        }
        const low = heights[2 * index] / 1000, high = heights[2 * index + 1] / 1000;
        yield { list, corners, low, high };
      }
    }
  }

  function* floorAreas(sectors) {
    for (const sector of sectors) {
      for (const { corners, low, high } of outlinesOf(sector, "floors", "walkable")) {
        const twice = corners.reduce((sum, { x, y }, i) =>
          sum + x * corners.at(i - 1).y - y * corners.at(i - 1).x, 0);
        yield [(low + high) / 2, Math.abs(twice) / 2];
      }
    }
  }

  /* The two lists of floors may wind opposite ways, so they never share a path. */
  function drawSector(sector, { storey, storeys, metre }) {
    const paths = new Map(), all = [];
    for (const outline of outlinesOf(sector, "floors", "walkable", "low_walls", "walls")) {
      const { list, corners, low, high } = outline;
      const part = { low_walls: "low", walls: "wall" }[list] ?? "floor";
      if (!MapStoreys[part === "floor" ? "holds" : "holdsWall"](storey, metre, low, high)) continue;
      const z = part === "floor" ? MapStoreys.nearest(storeys, (low + high) / 2) : 0;
      const key = `${list} ${z}`;
      if (!paths.has(key)) paths.set(key, { part, z, path: new Path2D() });
      const { path } = paths.get(key);
      corners.forEach(({ x, y }, i) => path[i ? "lineTo" : "moveTo"](x, y));
      path.closePath();
      all.push(...corners);
    }
    return { paths: [...paths.values()], box: MapCamera.boxOf(all), shapes: all.length / 4 };
  }

  /* Each point is an arrowhead toward its wall. An authored one is ringed. */
  function drawGroup({ number, points, heights, authored_id: authored }, { storey, metre }) {
    const paths = { [LOW]: new Path2D(), [HIGH]: new Path2D(), rings: new Path2D() }, places = [];
    for (let i = 0; i < points.length; i += 5) {
      const x = points[i] / 1000, y = points[i + 1] / 1000, path = paths[points[i + 4]];
      const [dx, dy] = [points[i + 2], points[i + 3]].map((along) => along / 10000 * 0.17 * metre);
      if (!path || !MapStoreys.holds(storey, metre, heights[i / 5] / 1000)) continue;
      places.push({ x, y, cover: number * GROUP_POINTS_MAX + i / 5 });
      path.moveTo(x + dx, y + dy);
      path.lineTo(x - dx - dy, y - dy + dx);
      path.lineTo(x - dx + dy, y - dy - dx);
      path.closePath();
      if (authored === null) continue;
      paths.rings.moveTo(x + 0.36 * metre, y);
      paths.rings.arc(x, y, 0.36 * metre, 0, 2 * Math.PI);
    }
    return { ...paths, places, box: MapCamera.boxOf(places), shapes: places.length };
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

  /* A higher floor lies over a lower, and is shaded more. The outline closes seams, and is all that
   * shows of an upright face. */
  function paintSectors(pen, sectors, camera, storeys) {
    const { colours } = MapStyle, paths = sectors.flatMap((sector) => sector.paths);
    for (const part of ["floor", "low", "wall"]) {
      pen.lineWidth = (camera.pixelsPerMetre < 3 && part !== "floor" ? 0.4 : 1) / camera.zoom;
      for (const { path, z } of paths.filter((each) => each.part === part).sort(upward)) {
        const rise = part === "floor" && Math.max(storeys.indexOf(z), 0) / (storeys.length - 1);
        pen.fillStyle = pen.strokeStyle =
          rise ? MapStyle.mix(colours.floor, colours.cover, rise * SHADE_MAX) : colours[part];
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
      Object.assign(this, { storey: null, storeys: [], drawings: new WeakMap(), based: false });
    }

    /* The next change is to be fetched whole, as the world no longer has this one's tick. */
    forget() {
      this.based = false;
    }

    showStorey(storey) {
      if (storey !== this.storey) {
        Object.assign(this, { storey, drawings: new WeakMap(), painted: null });
      }
    }

    /* Of a sector or a group, made when it is first needed. */
    drawingOf(item) {
      if (!this.drawings.has(item)) {
        this.drawings.set(item, (item.points ? drawGroup : drawSector)(item, this));
      }
      return this.drawings.get(item);
    }

    /* Sees to it that the level becomes that of a tick on which it changed. */
    async want(tick) {
      if (this.busy || this.stalled || tick === this.tick) return;
      this.busy = true;
      try {
        this.take(await this.source.scenery(tick, this.based ? this.tick : null));
        Object.assign(this, { tick, based: true });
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
      if (whole || pieces.some((piece) => piece.sectors.length)) {
        const storeys = MapStoreys.ofLevel(floorAreas(this.sectors.values()), this.metre);
        if (storeys.join() !== this.storeys.join()) this.drawings = new WeakMap();
        this.storeys = storeys;
      }
      this.hasCover = [...this.cover.values()].some((group) => group.points.length);
      this.painted = null;
    }

    get corners() {
      return [...this.sectors.values()]
        .flatMap((sector) => MapCamera.cornersOf(this.drawingOf(sector).box));
    }

    showsCover(camera) {
      return camera.pixelsPerMetre >= COVER_PIXELS_MIN;
    }

    inView(items, camera) {
      const view = camera.box;
      return [...items.values()].map((item) => this.drawingOf(item))
        .filter((drawing) => MapCamera.meet(drawing.box, view));
    }

    groupsShown(camera, hidden) {
      return hidden.has("cover") || !this.showsCover(camera) ? [] : this.inView(this.cover, camera);
    }

    /* The cover points that are drawn, as {x, y, cover}. */
    coverShown(camera, hidden) {
      return this.groupsShown(camera, hidden).flatMap((group) => group.places);
    }

    /* Where a cover point is, as [x, y]; or null if the level hasn't one of that index. */
    coverPlace(index) {
      const at = index % GROUP_POINTS_MAX * 5;
      const points = this.cover.get(Math.floor(index / GROUP_POINTS_MAX))?.points ?? [];
      return at < points.length ? [points[at] / 1000, points[at + 1] / 1000] : null;
    }

    paint(camera, hidden, ratio) {
      const pen = this.canvas.getContext("2d", { alpha: false });
      const sectors = hidden.has("level") ? [] : this.inView(this.sectors, camera);
      const groups = this.groupsShown(camera, hidden);
      this.canvas.width = Math.round(camera.width * ratio);
      this.canvas.height = Math.round(camera.height * ratio);
      pen.scale(ratio, ratio);
      paintGrid(pen, camera);
      const origin = camera.toScreen(0, 0);
      pen.transform(camera.zoom, 0, 0, camera.zoom, origin.x, origin.y);
      paintSectors(pen, sectors, camera, this.storey === null ? this.storeys : []);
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
