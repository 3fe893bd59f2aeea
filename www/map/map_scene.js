/* Draws one frame over the backdrop. Everything here is in CSS pixels, so that symbols keep their
 * size. A scene is {pen, camera, frame, share, hidden, storey, unit, target, cover, hovered}. */
/* global MapCrowd, MapPicking, MapStoreys, MapStyle, MapText */
/* exported MapScene */
"use strict";

const MapScene = (() => {
  const { colours } = MapStyle;
  const PIPS_MAX = 8; // a higher limit is written as a number
  const DETAIL_PIXELS_MIN = 2.5; // a metre; further out, only units and lines are drawn
  const CROWD = 250; // and so with more actors than this in view, or twice as many lines
  const OTHER_STOREY_ALPHA = 0.2;
  const NAME_PIXELS_MIN = 12, NAMES_MAX = 120, NAME_LENGTH_MAX = 28;

  const radiusOf = (camera) => MapText.clamp(3 + camera.pixelsPerMetre * 0.25, 4, 12);

  function placeOf({ camera, share }, actor) {
    return camera.toScreen(actor.x + (actor.toX - actor.x) * share,
      actor.y + (actor.toY - actor.y) * share);
  }

  const onStorey = ({ storey, camera }, low, high) =>
    MapStoreys.holds(storey, camera.metre, low, high);

  /* The actors in view as {actor, x, y}, in the order of drawing. */
  function placeActors(scene) {
    const placed = [];
    for (const actor of scene.frame.actors) {
      const { x, y } = placeOf(scene, actor), at = { actor, x, y };
      if (scene.camera.shows(at, 20)) placed.push(at);
    }
    return placed;
  }

  /* Where a request or a reservation points, or null. */
  function aimOf(scene, { target, location }) {
    const actor = scene.frame.byId.get(target);
    return actor ? placeOf(scene, actor) : location && scene.camera.toScreen(...location);
  }

  function stroke(pen, colour, width, dash = []) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.setLineDash(dash);
    pen.stroke();
    pen.setLineDash([]);
  }

  function ring(pen, at, radius) {
    pen.beginPath();
    pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  }

  function line(pen, ...points) {
    pen.beginPath();
    for (const { x, y } of points) pen.lineTo(x, y);
  }

  /* It stops short of its end by `gap`. */
  function arrow(pen, from, to, gap, colour, width, dash) {
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    if (length <= gap + 4) return;
    const dx = (to.x - from.x) / length, dy = (to.y - from.y) / length, size = 3 + 1.6 * width;
    const back = (along, across) =>
      ({ x: to.x - dx * along - dy * across, y: to.y - dy * along + dx * across });
    line(pen, from, back(gap + size, 0));
    stroke(pen, colour, width, dash);
    const base = gap + 1.6 * size;
    line(pen, back(gap, 0), back(base, size * 0.6), back(base, -size * 0.6));
    pen.fillStyle = colour;
    pen.fill();
  }

  /* Text centred on a point, unless it would cover what is there. Says whether it had room. */
  function label(scene, text, at, { colour = colours.text, weight = 400, always = false } = {}) {
    if (!scene.camera.shows(at, 40)) return true;
    const { pen, taken } = scene;
    pen.font = `${weight} 11px ${colours.font}`;
    const half = pen.measureText(text).width / 2 + 2;
    const covers = (other) =>
      Math.abs(other.x - at.x) < other.half + half && Math.abs(other.y - at.y) < 12;
    if (!always && taken.some(covers)) return false;
    taken.push({ x: at.x, y: at.y, half });
    Object.assign(pen, { strokeStyle: colours.floor, lineWidth: 3.5, fillStyle: colour });
    pen.strokeText(text, at.x, at.y);
    pen.fillText(text, at.x, at.y);
    return true;
  }

  function drawObstacles({ pen, camera, frame, storey }) {
    for (const { min, max } of frame.obstacles) {
      if (!MapStoreys.holdsWall(storey, camera.metre, min[2], max[2])) continue;
      const from = camera.toScreen(...min), to = camera.toScreen(...max);
      pen.beginPath();
      pen.rect(from.x, from.y, to.x - from.x, to.y - from.y);
      pen.fillStyle = colours.low;
      pen.fill();
      pen.moveTo(from.x, from.y);
      pen.lineTo(to.x, to.y);
      pen.moveTo(from.x, to.y);
      pen.lineTo(to.x, from.y);
      stroke(pen, colours.muted, 1);
    }
  }

  function drawObjects({ pen, camera, objects, radius }) {
    for (const object of objects) {
      const at = camera.toScreen(...object.position), half = radius + 3;
      pen.beginPath();
      pen.roundRect(at.x - half, at.y - half, 2 * half, 2 * half, 3);
      pen.fillStyle = colours.card;
      pen.fill();
      stroke(pen, colours.text, 1.25);
      for (const slot of object.slots.map((each) => camera.toScreen(...each))) {
        line(pen, at, slot);
        stroke(pen, colours.muted, 1);
        ring(pen, slot, 2.5);
        pen.fillStyle = colours.text;
        pen.fill();
      }
    }
  }

  function drawClaims(scene) {
    for (const actor of scene.actors.filter((each) => each.claim)) {
      const { pen } = scene, at = aimOf(scene, actor.claim);
      const colour = MapStyle.colour(actor.profile.team);
      line(pen, placeOf(scene, actor), at);
      stroke(pen, colour, 1, [1, 3]);
      ring(pen, at, scene.radius + 3.5);
      pen.globalAlpha = 0.18;
      pen.fillStyle = colour;
      pen.fill();
      pen.globalAlpha = 1;
      stroke(pen, colour, 1, [3, 2]);
    }
  }

  /* The assignments that may cross the view, as {actor, from, to}. */
  function linesOf(scene) {
    const { width, height } = scene.camera, lines = [];
    for (const actor of scene.actors) {
      const to = actor.aim ? placeOf(scene, actor.aim)
        : actor.assignment && aimOf(scene, actor.assignment);
      if (!to) continue;
      const from = placeOf(scene, actor);
      if (Math.max(from.x, to.x) >= 0 && Math.min(from.x, to.x) <= width &&
          Math.max(from.y, to.y) >= 0 && Math.min(from.y, to.y) <= height) {
        lines.push({ actor, from, to });
      }
    }
    return lines;
  }

  function drawAssignments({ pen, unit, radius }, lines) {
    pen.save();
    for (const { actor, from, to } of lines) {
      const colour = MapStyle.colour(actor.profile.team);
      pen.globalAlpha = actor === unit ? 1 : unit ? 0.4 : 0.6;
      if (actor.assignment.target === null) {
        ring(pen, to, 2.5);
        stroke(pen, colour, 1.5);
      }
      arrow(pen, from, to, radius + 2, colour, actor === unit ? 2.25 : 1.1);
    }
    pen.restore();
  }

  function drawSquadGoals(scene) {
    for (const { squad, centre, colour } of scene.squads.filter((each) => each.squad.location)) {
      const { pen } = scene, { x, y } = scene.camera.toScreen(...squad.location);
      line(pen, centre, { x, y });
      stroke(pen, colour, 1.25, [7, 5]);
      line(pen, { x, y }, { x, y: y - 16 }, { x: x + 10, y: y - 12 }, { x, y: y - 8 });
      pen.fillStyle = colour;
      pen.fill();
      stroke(pen, colour, 1.5);
    }
  }

  function drawBody({ pen, radius }, actor, at) {
    const colour = MapStyle.colour(actor.profile.team);
    pen.save();
    pen.transform(radius, 0, 0, radius, at.x, at.y);
    if (actor.dead) {
      line(pen, { x: -0.7, y: -0.7 }, { x: 0.7, y: 0.7 });
      pen.moveTo(-0.7, 0.7);
      pen.lineTo(0.7, -0.7);
      pen.globalAlpha *= 0.55;
      stroke(pen, colour, 2 / radius);
    } else {
      const { path } = MapStyle.look(actor.profile.team);
      Object.assign(pen, { fillStyle: colour, strokeStyle: colours.floor, lineWidth: 2 / radius });
      pen.stroke(path);
      pen.fill(path);
    }
    pen.restore();
  }

  function drawHealth({ pen, radius }, { health, maxHealth }, at) {
    if (health === null || !(health < maxHealth)) return;
    const width = 2 * radius + 4, x = at.x - width / 2, y = at.y - radius * 1.25 - 5;
    pen.fillStyle = colours.low;
    pen.fillRect(x, y, width, 2.5);
    pen.fillStyle = colours.text;
    pen.fillRect(x, y, width * Math.max(health / maxHealth, 0), 2.5);
  }

  function drawToken({ pen, radius }, at) {
    line(pen, ...Array.from({ length: 10 }, (_, i) => {
      const reach = i % 2 ? 2.6 : 6, angle = i * Math.PI / 5;
      return {
        x: at.x + radius + 4 + reach * Math.sin(angle), y: at.y - radius - reach * Math.cos(angle),
      };
    }));
    pen.closePath();
    pen.fillStyle = colours.token;
    pen.fill();
    stroke(pen, colours.text, 0.75);
  }

  const isCrowd = (placed, lines) => placed.length > CROWD || lines.length > 2 * CROWD;

  function drawBodies(scene, placed, lines) {
    const { pen, radius, unit } = scene;
    if (isCrowd(placed, lines)) {
      MapCrowd.draw(pen, placed, lines, radius,
        (own, actor, at) => drawBody({ pen: own, radius }, actor, at));
      drawAssignments(scene, lines.filter(({ actor }) => actor === unit));
    } else {
      drawAssignments(scene, lines);
      for (const at of placed) drawBody(scene, at.actor, at);
    }
  }

  function drawActors(scene) {
    scene.pen.globalAlpha = OTHER_STOREY_ALPHA;
    drawBodies(scene, scene.elsewhere, []);
    scene.pen.globalAlpha = 1;
    drawBodies(scene, scene.seen, scene.lines);
    for (const at of scene.close ? scene.seen : []) {
      const { actor } = at;
      if (actor.dead) continue;
      if (!scene.hidden.has("health")) drawHealth(scene, actor, at);
      if (actor.token && !scene.hidden.has("tokens")) drawToken(scene, at);
    }
  }

  /* Under each target, a row for each of its buckets, with a filled pip for each reservation. */
  function drawLoads(scene) {
    const { pen } = scene, rows = new Map();
    const shown = scene.frame.buckets.filter((bucket) => {
      const at = aimOf(scene, bucket);
      const z = scene.frame.byId.get(bucket.target)?.z ?? bucket.location?.[2];
      return at && scene.camera.shows(at, 30) && onStorey(scene, z);
    });
    for (const bucket of shown.sort((a, b) => (a.key < b.key ? -1 : 1))) {
      const at = aimOf(scene, bucket), load = bucket.units.length;
      const row = rows.get(bucket.bucket) ?? 0;
      const colour = MapStyle.colour(bucket.team ?? bucket.units[0].profile.team);
      const y = at.y + scene.radius * 1.25 + 4 + row;
      const fitsPips = load <= bucket.limit && bucket.limit <= PIPS_MAX;
      rows.set(bucket.bucket, row + (fitsPips ? 6 : 12));
      if (!fitsPips) {
        const limit = bucket.limit === "unlimited" ? "∞" : bucket.limit;
        label(scene, `${load}/${limit}`, { x: at.x, y: y + 5 }, { weight: 600, always: true });
        continue;
      }
      for (let i = 0; i < bucket.limit; i++) {
        pen.beginPath();
        pen.rect(at.x + (i - bucket.limit / 2) * 5.5 + 1, y, 3.5, 3.5);
        pen.fillStyle = i < load ? colour : colours.floor;
        pen.fill();
        stroke(pen, colour, 0.9);
      }
      scene.taken.push({ x: at.x, y: y + 2, half: bucket.limit * 2.75 });
    }
  }

  /* Its name; its height, if the actors' differ; and how many others it lies over. */
  function captionOf(scene, at, named) {
    const under = MapPicking.stackAt(scene.seen, scene.radius, at).filter(
      ({ actor }) => actor !== at.actor).length;
    return [
      named && MapText.shorten(at.actor.id, NAME_LENGTH_MAX), under && `+${under}`,
      scene.heights && MapStoreys.text(at.actor.z, scene.camera.metre),
    ].filter(Boolean).join(" · ");
  }

  /* These are drawn again, so that a name is never over another actor's symbol. */
  function drawSelection(scene) {
    const { pen, unit, target, radius } = scene;
    const cover = scene.cover && scene.camera.toScreen(...scene.cover);
    const aim = target ? placeOf(scene, target) : cover;
    if (unit && aim) arrow(pen, placeOf(scene, unit), aim, radius + 8, colours.text, 1.5, [4, 4]);
    if (cover) {
      ring(pen, cover, radius + 3);
      stroke(pen, colours.text, 1.25, [4, 3]);
    }
    for (const actor of new Set([unit, target, scene.hovered].filter(Boolean))) {
      const at = { actor, ...placeOf(scene, actor) };
      const stacked = scene.marked.filter((other) => MapPicking.apart(other, at) < radius).length;
      if (stacked && actor !== target) continue;
      scene.marked.push(at);
      if (!stacked) drawBody(scene, actor, at);
      ring(pen, at, radius + 6);
      stroke(pen, colours.text, actor === unit ? 2 : 1.25, actor === target ? [4, 3] : []);
      label(scene, captionOf(scene, at, true), { x: at.x, y: at.y - radius - 15 - 13 * stacked },
        { weight: 700, always: true });
    }
  }

  /* Only the top of a stack has a caption. */
  function drawLabels(scene) {
    const { camera, radius, seen, hidden } = scene;
    for (const { squad, centre, top, colour } of scene.squads) {
      const text = `${MapText.shorten(squad.name, NAME_LENGTH_MAX)} · ${squad.intent}`;
      [28, 41, 54].some((above) =>
        label(scene, text, { x: centre.x, y: top - radius - above }, { colour, weight: 700 }));
    }
    const named = !hidden.has("names") && camera.pixelsPerMetre >= NAME_PIXELS_MIN;
    if (seen.length > NAMES_MAX || !(named || scene.heights)) return;
    scene.taken.push(...seen.map(({ x, y }) => ({ x, y, half: radius })));
    const name = (text, { x, y }) =>
      label(scene, text, { x, y: y - radius * 1.25 - 12 }, { colour: colours.muted });
    const over = [...scene.marked];
    for (const at of seen.filter(({ actor }) => !actor.dead).reverse()) {
      const covered = over.some((other) => MapPicking.apart(other, at) < radius);
      if (!covered) name(captionOf(scene, at, named), at);
      over.push(at);
    }
    for (const object of named && !hidden.has("objects") ? scene.objects.slice(0, NAMES_MAX) : []) {
      name(MapText.shorten(object.id, NAME_LENGTH_MAX), camera.toScreen(...object.position));
    }
  }

  /* Each squad that has a living member, with where its members are. */
  function squadsOf(scene) {
    const members = new Map(scene.frame.squads.map((squad) => [squad.name, []]));
    for (const actor of scene.actors) {
      if (!actor.dead) members.get(actor.profile.squad)?.push(actor);
    }
    return scene.frame.squads.filter((squad) => members.get(squad.name).length).map((squad) => {
      const own = members.get(squad.name), places = own.map((actor) => placeOf(scene, actor));
      const mean = (axis) => places.reduce((sum, at) => sum + at[axis], 0) / places.length;
      return {
        squad, centre: { x: mean("x"), y: mean("y") }, colour: MapStyle.colour(own[0].profile.team),
        top: places.reduce((least, at) => Math.min(least, at.y), Infinity),
      };
    });
  }

  function sceneOf(given) {
    const { camera, frame, hidden } = given, placed = placeActors(given);
    const here = (actor) => onStorey(given, actor.z);
    const scene = {
      ...given, radius: radiusOf(camera), taken: [], marked: [], actors: frame.actors.filter(here),
      seen: placed.filter(({ actor }) => here(actor)),
      elsewhere: placed.filter(({ actor }) => !here(actor)),
      objects: frame.objects.filter(({ position }) => onStorey(given, position[2])),
    };
    scene.lines = hidden.has("assignments") ? [] : linesOf(scene);
    scene.crowded = isCrowd(scene.seen, scene.lines);
    scene.close = camera.pixelsPerMetre >= DETAIL_PIXELS_MIN && !scene.crowded;
    scene.heights = MapStoreys.differ(scene.actors, camera.metre);
    scene.squads = scene.close && !hidden.has("squads") ? squadsOf(scene) : [];
    return scene;
  }

  /* Says whether there was a crowd, for which details were left out. */
  function draw(given) {
    const scene = sceneOf(given), { pen, hidden, close } = scene;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    if (!hidden.has("level")) drawObstacles(scene);
    if (!hidden.has("objects")) drawObjects(scene);
    if (close && !hidden.has("claims")) drawClaims(scene);
    drawSquadGoals(scene);
    drawActors(scene);
    if (close && !hidden.has("load")) drawLoads(scene);
    drawSelection(scene);
    drawLabels(scene);
    return scene.crowded;
  }

  /* The actors of the storey that are at a point of the screen, the top one first. */
  function stackAt(scene, at) {
    const placed = placeActors(scene).filter(({ actor }) => onStorey(scene, actor.z));
    return MapPicking.stackAt(placed, radiusOf(scene.camera), at);
  }

  return { draw, stackAt, radiusOf };
})();
