/* Where the map's data comes from: the daemon's API, or JSON in the page. Nothing else fetches.
 *
 *   online                 whether there is a daemon, for why, links and following
 *   noun                   what to call it, in a sentence about what it lacks
 *   grain                  only every grain-th tick from the first exists
 *   world()                the world's row, with `first` and `last` playable ticks
 *   frames(range, needed)  a reply of /frames; the daemon's starts at range.from
 *   scenery(tick, base)    {whole, pieces}: all the scenery, or what differs from that of `base`
 *   marks(world)           {bookmarks, findings, pending}
 *   moment(which)          a reply of /moment, for {tick}, {time_us} or {at}
 *   lives(name, tick)      the items of /lives
 *   evaluation(tick, direction, session)  the nearest tick beyond with an evaluation, or null
 *   why(question), lastRun(unit, tick), page(path, query), clip(from, to)  online only */
/* exported MapSource */
"use strict";

const MapSource = (() => {
  const BOOKMARK_TICKS = 3000; // searched by one request, which keeps each short
  const BOOKMARKS_MAX = 2000;
  const LIVES_MAX = 50;

  function address(path, query = {}) {
    const given = Object.entries(query).filter(([, value]) => (value ?? null) !== null);
    return given.length ? `${path}?${new URLSearchParams(given)}` : path;
  }

  async function get(path, query) {
    const silent = () => {
      throw new Error("the daemon isn't answering");
    };
    const response = await fetch(address(`/api/v1${path}`, query)).catch(silent);
    const body = await response.json().catch(silent); // such as a proxy's own error page
    if (!response.ok) throw Object.assign(new Error(body.detail), { code: body.code });
    return body;
  }

  class Daemon {
    online = true;
    noun = "recording";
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

    moment(which) {
      return get(`${this.path}/moment`, which);
    }

    async lives(name, tick) {
      return (await get(`${this.path}/lives`, { name, tick })).items;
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
    noun = "report";

    constructor(data) {
      this.data = data;
      this.grain = data.step;
    }

    async world() {
      return { ...this.data.world, status: "finished", first: this.data.from, last: this.data.to };
    }

    async frames(range, needed) {
      return structuredClone(this.data.frames.findLast((reply) => reply.from <= needed));
    }

    async scenery(tick) {
      return { whole: true, pieces: this.data.scenery.filter((piece) => piece.tick <= tick) };
    }

    async marks() {
      return { bookmarks: this.data.bookmarks, findings: this.data.findings, pending: false };
    }

    *moments() {
      for (const { from, to, step, time_us: times, wall_ms: walls } of this.data.frames) {
        for (let tick = from, i = 0, time = 0, wall = 0; tick <= to; tick += step, i++) {
          yield { tick, time_us: (time += times[i] ?? 0), wall_ms: (wall += walls[i] ?? 0) };
        }
      }
    }

    async moment({ tick, time_us: time, at }) {
      const [key, most] = at ? ["wall_ms", Date.parse(at)]
        : time === undefined ? ["tick", tick] : ["time_us", time];
      let found = null;
      for (const each of this.moments()) {
        if (each[key] <= most && each[key] >= (found?.[key] ?? -Infinity)) found = each;
      }
      return found;
    }

    async lives(name, tick) {
      const lives = new Map(), wanted = name.toLowerCase();
      for (const { from, step, tracks } of this.data.frames) {
        for (const { actor, id, first, frames } of tracks) {
          if (!id.toLowerCase().includes(wanted)) continue;
          const until = from + (first + frames) * step;
          lives.set(actor, { id, from: lives.get(actor)?.from ?? from + first * step,
            until: until > this.data.to ? null : until });
        }
      }
      const away = ({ from, until }) => Math.max(from - tick, tick + 1 - (until ?? Infinity), 0);
      const nearest = new Map([...lives.values()].sort((a, b) => away(b) - away(a))
        .map((life) => [life.id, life]));
      const rank = (life) => (life.id === name ? -1 : away(life) || Number.MAX_VALUE);
      return [...nearest.values()].sort((a, b) => rank(a) - rank(b)).slice(0, LIVES_MAX);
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
