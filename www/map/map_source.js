/* Where the map's data comes from: the daemon's API, or JSON in the page. Nothing else fetches.
 *
 *   online                 whether there is a daemon, for why, links and following
 *   grain                  only every grain-th tick from the first exists
 *   world()                the world's row, with `first` and `last` playable ticks
 *   frames(range, needed)  a reply of /frames; the daemon's starts at range.from
 *   scenery(tick, base)    {whole, pieces}: all the scenery, or what differs from that of `base`
 *   marks(world)           {bookmarks, findings, pending}
 *   tickAt(ms)             the tick with the latest wall-clock time up to that
 *   evaluation(tick, direction, session)  the nearest tick beyond with an evaluation, or null
 *   why(question), lastRun(unit, tick), page(path, query), clip(from, to)  online only */
/* exported MapSource */
"use strict";

const MapSource = (() => {
  const BOOKMARK_TICKS = 3000; // searched by one request, which keeps each short
  const BOOKMARKS_MAX = 2000;
  const STATE_PARTS = "actors,sessions,directors,assignments,reservations,claims,squads," +
    "smart_objects,obstacles,cover";

  function address(path, query = {}) {
    const given = Object.entries(query).filter(([, value]) => (value ?? null) !== null);
    return given.length ? `${path}?${new URLSearchParams(given)}` : path;
  }

  async function get(path, query) {
    const response = await fetch(address(`/api/v1${path}`, query)).catch(() => {
      throw new Error("the daemon isn't answering");
    });
    const body = await response.json();
    if (!response.ok) throw Object.assign(new Error(body.detail), { code: body.code });
    return body;
  }

  class Daemon {
    online = true;
    grain = 1;

    constructor(id) {
      this.id = id;
      this.path = `/worlds/${id}`;
      this.known = { bookmarks: [], through: -1 };
    }

    async world() {
      const row = await get(this.path);
      return { ...row, first: row.first_tick, last: Math.max(row.first_tick, row.recorded_tick) };
    }

    frames(range) {
      return get(`${this.path}/frames`, range);
    }

    async scenery(tick, base) {
      const pieces = [];
      for (let cursor = 0; cursor !== null; cursor = pieces.at(-1).next) {
        pieces.push(await get(`${this.path}/scenery`, { tick, base, cursor }));
      }
      return { whole: base === null, pieces };
    }

    async firstRow(list, filters) {
      for (let cursor; cursor !== null;) {
        const page = await get(`/${list}`, { world_id: this.id, ...filters, limit: 1, cursor });
        if (page.items.length) return page.items[0];
        cursor = page.next;
      }
      return null;
    }

    /* The digest has the findings and the first bookmarks. Later ones are sought in the events. */
    async marks(world) {
      const known = this.known;
      const digest = await get(`${this.path}/digest`);
      if (digest.status === "pending") return { bookmarks: [], findings: [], pending: true };
      if (digest.bookmarks && known.through < 0) {
        const { count, items } = digest.bookmarks;
        known.through = count > items.length ? items.at(-1).tick - 1 : digest.tick;
        known.bookmarks = items.filter((mark) => mark.tick <= known.through);
      }
      await this.findBookmarks(world);
      return { bookmarks: known.bookmarks, findings: digest.findings.worst ?? [], pending: false };
    }

    async findBookmarks({ first, last }) {
      const known = this.known;
      while (known.through < last && known.bookmarks.length < BOOKMARKS_MAX) {
        const from = Math.max(first, known.through + 1);
        const to = Math.min(last, from + BOOKMARK_TICKS - 1);
        const query = { world_id: this.id, type: "bookmark", from, to, limit: 500 }, found = [];
        for (let cursor; cursor !== null && found.length < BOOKMARKS_MAX;) {
          const page = await get("/events", { ...query, cursor });
          found.push(...page.items);
          cursor = page.next;
        }
        Object.assign(known, { bookmarks: known.bookmarks.concat(found), through: to });
      }
    }

    async tickAt(ms) {
      const at = new Date(ms).toISOString();
      return (await get(`${this.path}/state`, { at, omit: STATE_PARTS })).tick;
    }

    async evaluation(tick, direction, session) {
      if (tick + direction < 0) return null;
      const beyond = direction > 0 ? { from: tick + 1 } : { to: tick - 1, order: "desc" };
      return (await this.firstRow("evaluations", { session_id: session, ...beyond }))?.tick ?? null;
    }

    why(question) {
      return get(`${this.path}/why`, question);
    }

    lastRun(unit, tick) {
      return this.firstRow("query_runs", { unit, to: tick, order: "desc" });
    }

    page(path, query) {
      return address(path.startsWith("/") ? path : `${this.path}/${path}`, query);
    }

    clip(from, to) {
      return address(`/api/v1${this.path}/clip`, { from, to });
    }
  }

  class Embedded {
    online = false;

    constructor(data) {
      this.data = data;
      this.grain = data.step;
    }

    async world() {
      return { ...this.data.world, status: "finished", first: this.data.from, last: this.data.to };
    }

    async frames(range, needed) {
      return this.data.frames.findLast((reply) => reply.from <= needed);
    }

    async scenery(tick) {
      return { whole: true, pieces: this.data.scenery.filter((piece) => piece.tick <= tick) };
    }

    async marks() {
      return { bookmarks: this.data.bookmarks, findings: this.data.findings, pending: false };
    }

    async tickAt(ms) {
      let found = this.data.from, latest = -Infinity;
      for (const { from, to, step, wall_ms: changes } of this.data.frames) {
        for (let tick = from, i = 0, wall = 0; tick <= to; tick += step) {
          wall += changes[i++] ?? 0;
          if (wall <= ms && wall >= latest) [found, latest] = [tick, wall];
        }
      }
      return found;
    }

    async evaluation(tick, direction, session) {
      const beyond = this.data.frames.flatMap((reply) => reply.spans.evaluations.rows)
        .filter(([at, , id]) => (at - tick) * direction > 0 && id === (session ?? id));
      return beyond.at(direction > 0 ? 0 : -1)?.[0] ?? null;
    }

    page() {
      return null;
    }

    clip() {
      return null;
    }
  }

  function open(root) {
    const data = document.getElementById("map-data");
    return data ? new Embedded(JSON.parse(data.textContent)) : new Daemon(root.dataset.world);
  }

  return { open };
})();
