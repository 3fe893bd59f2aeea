/* The list of actors, which is how the keyboard selects. Focus stays in the search box while the
 * arrows move through the list. Rows are reused, so that playback doesn't disturb a click.
 * A search also lists the actors of other ticks, and choosing one goes to its life. */
/* global MapStoreys, MapStyle, MapText */
/* exported MapList */
"use strict";

const MapList = (() => {
  const { part, make, put, putCut, count } = MapText;
  const ROWS_MAX = 200;
  const TYPING_MS = 150; // other ticks are searched once the typing pauses
  const byName = new Intl.Collator("en", { numeric: true }).compare;

  /* Exact names, then those that begin or end with the text, then any that have it. */
  function rankOf(id, typed) {
    const name = id.toLowerCase(), wanted = typed.toLowerCase();
    return [id === typed, name === wanted, name.startsWith(wanted) || name.endsWith(wanted),
      name.includes(wanted), true].indexOf(true);
  }

  function describe({ actor, life }) {
    if (life) return MapText.lifetime(life);
    return actor.dead ? "dead" : actor.orders?.command ? MapText.request(actor.orders) : "";
  }

  function makeRow(index) {
    const row = make("li", "");
    row.id = `map-row-${index}`;
    row.setAttribute("role", "option");
    row.append(MapStyle.glyph(null), make("span", "name map-cut"), make("span", "height"),
      make("span", "doing map-cut"));
    return row;
  }

  class List {
    constructor(app) {
      Object.assign(this, { app, list: part("list"), search: part("search") });
      Object.assign(this, { shown: [], active: null, drawn: [], order: new Map() });
      Object.assign(this, { lives: [], asked: "", answered: "", sought: null, timer: 0 });
      this.search.addEventListener("input", () => {
        this.active = null;
        this.draw(app.player.frame);
      });
      this.search.addEventListener("keydown", (event) => this.key(event));
      this.list.addEventListener("click", (event) => {
        const entry = this.shown[[...this.list.children].indexOf(event.target.closest("li"))];
        if (entry) this.choose(entry, event.shiftKey);
      });
    }

    get typed() {
      return this.search.value.trim();
    }

    get activeIndex() {
      return Math.max(this.shown.findIndex(({ id }) => id === this.active), 0);
    }

    choose({ id, life }, asTarget) {
      const { app } = this;
      this.active = id;
      if (life && !app.goTo(life.from)) return;
      if (asTarget && app.source.online && app.unit !== null) app.select(app.unit, { target: id });
      else app.find(id);
    }

    /* Other ticks may not have been searched yet. If they have a better match, that takes over. */
    async chooseActive(asTarget) {
      const { app, typed } = this, first = this.shown[this.activeIndex], moved = this.active;
      if (first) this.choose(first, asTarget);
      if (moved !== null || first?.id === typed) return;
      const { unit, target } = app;
      await this.searchLives();
      const [best] = this.shown, same = unit === app.unit && target === app.target;
      if (same && typed === this.typed && best && best.id !== first?.id) {
        this.choose(best, asTarget);
      }
    }

    key(event) {
      const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
      if (event.isComposing) return;
      if (by && this.shown.length) {
        const to = MapText.clamp(this.activeIndex + by, 0, this.shown.length - 1);
        this.active = this.shown[to].id;
        this.list.children[to].scrollIntoView({ block: "nearest" });
        this.draw(this.app.player.frame);
      } else if (event.key === "Enter") {
        this.chooseActive(event.shiftKey);
      } else {
        return;
      }
      event.preventDefault();
    }

    searchLives() {
      const { typed, app: { source, player, watch, failed } } = this;
      if (typed === this.asked) return this.sought;
      this.asked = typed;
      const found = typed && !watch.gone ? source.lives(typed, player.tick) : Promise.resolve([]);
      return (this.sought = found.then((lives) => {
        if (typed !== this.asked) return;
        Object.assign(this, { lives, answered: typed });
        this.draw(player.frame);
      }, failed));
    }

    /* Sorting by name is slow, so each name's place is kept until a new name comes. */
    byOrder(frame) {
      if (!frame.actors.every(({ id }) => this.order.has(id))) {
        const kept = [...this.order.keys()].filter((id) => frame.byId.has(id));
        const ids = [...new Set([...kept, ...frame.byId.keys()])].sort(byName);
        this.order = new Map(ids.map((id, place) => [id, place]));
      }
      return [...this.order.keys()].map((id) => frame.byId.get(id)).filter(Boolean);
    }

    entriesOf(frame) {
      const { typed } = this, wanted = typed.toLowerCase(), actors = this.byOrder(frame);
      const entryOf = (actor) => ({ id: actor.id, actor });
      if (!typed) return actors.slice(0, ROWS_MAX).map(entryOf);
      const fits = (text) => text?.toLowerCase().includes(wanted);
      const here = actors.filter(({ id, profile, orders }) =>
        [id, profile.team, profile.squad, orders?.command].some(fits));
      const away = this.lives.filter(({ id }) => fits(id) && !frame.byId.has(id));
      return [...here.map(entryOf), ...away.map((life) => ({ id: life.id, life }))]
        .map((entry) => ({ ...entry, rank: rankOf(entry.id, typed) }))
        .sort((a, b) => a.rank - b.rank).slice(0, ROWS_MAX);
    }

    fillRow(row, entry, active, withHeight) {
      const { app } = this, { id, actor } = entry, [symbol, name, height, doing] = row.children;
      const state = [actor?.profile.team, actor?.dead, id === app.unit, id === app.target, active];
      putCut(name, id);
      put(height, withHeight && actor ? MapStoreys.text(actor.z, app.level.metre) : "");
      putCut(doing, describe(entry));
      MapStyle.glyph(actor?.profile.team, actor?.dead, symbol);
      if (row.state === (row.state = state.join())) return;
      row.setAttribute("aria-selected", id === app.unit);
      row.classList.toggle("target", id === app.target);
      row.classList.toggle("active", active);
      row.classList.toggle("away", !actor);
    }

    draw(frame) {
      const { typed } = this, { unit, target, level } = this.app;
      const drawn = [frame, typed, this.active, unit, target, this.lives, this.asked, level.metre];
      if (!frame || drawn.every((each, i) => each === this.drawn[i])) return;
      if (typed !== this.asked && (typed !== this.drawn[1] || this.asked !== this.drawn[6])) {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.searchLives(), TYPING_MS);
      }
      this.drawn = drawn;
      const shown = (this.shown = this.entriesOf(frame)), rows = this.list.children;
      const active = this.activeIndex, heights = MapStoreys.differ(frame.actors, level.metre);
      const here = shown.filter(({ actor }) => actor).length;
      while (rows.length > shown.length) this.list.lastChild.remove();
      while (rows.length < shown.length) this.list.append(makeRow(rows.length));
      shown.forEach((entry, i) => this.fillRow(rows[i], entry, i === active, heights));
      this.search.setAttribute("aria-activedescendant", rows[active]?.id ?? "");
      put(part("count"), here === frame.actors.length ? count(here)
        : `${here} of ${count(frame.actors.length)}`);
      part("no-match").hidden = shown.length > 0 || !typed || this.answered !== typed;
    }
  }

  return { List };
})();
