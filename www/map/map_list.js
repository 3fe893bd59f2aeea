/* The list of actors, which is how the keyboard selects. Focus stays in the search box while the
 * arrows move through the list. Rows are reused, so that playback doesn't disturb a click. */
/* global MapStyle, MapText */
/* exported MapList */
"use strict";

const MapList = (() => {
  const { part, make, put } = MapText;
  const ROWS_MAX = 200;
  const byName = new Intl.Collator("en", { numeric: true }).compare;

  function makeRow(index) {
    const row = make("li", "");
    row.id = `map-row-${index}`;
    row.setAttribute("role", "option");
    row.append(MapStyle.glyph(null), make("span", "name"), make("span", "doing"));
    return row;
  }

  class List {
    constructor(app) {
      Object.assign(this, { app, list: part("list"), search: part("search") });
      Object.assign(this, { ids: [], active: null, drawn: [] });
      this.search.addEventListener("input", () => {
        this.active = null;
        this.draw(app.player.frame);
      });
      this.search.addEventListener("keydown", (event) => this.key(event));
      this.list.addEventListener("click", (event) => {
        const id = this.ids[[...this.list.children].indexOf(event.target.closest("li"))];
        if (id !== undefined) this.choose(id, event.shiftKey);
      });
    }

    choose(id, asTarget) {
      const { app } = this;
      this.active = id;
      if (asTarget && app.source.online && app.unit !== null) app.select(app.unit, id);
      else app.find(id);
    }

    key(event) {
      const at = Math.max(this.ids.indexOf(this.active), 0);
      const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
      if (event.isComposing || !this.ids.length) return;
      if (by) {
        const to = MapText.clamp(at + by, 0, this.ids.length - 1);
        this.active = this.ids[to];
        this.list.children[to].scrollIntoView({ block: "nearest" });
        this.draw(this.app.player.frame);
      } else if (event.key === "Enter") {
        this.choose(this.ids[at], event.shiftKey);
      } else {
        return;
      }
      event.preventDefault();
    }

    fillRow(row, actor, active) {
      const [symbol, name, doing] = row.children;
      MapStyle.glyph(actor.profile.team, actor.dead, symbol);
      put(name, actor.id);
      put(doing, actor.dead ? "dead" : actor.orders?.command ? MapText.request(actor.orders) : "");
      row.setAttribute("aria-selected", actor.id === this.app.unit);
      row.classList.toggle("target", actor.id === this.app.target);
      row.classList.toggle("active", active);
    }

    draw(frame) {
      const wanted = this.search.value.trim().toLowerCase(), { unit, target } = this.app;
      const drawn = [frame, wanted, this.active, unit, target];
      if (!frame || drawn.every((each, i) => each === this.drawn[i])) return;
      this.drawn = drawn;
      const fits = ({ id, profile, orders }) => [id, profile.team, profile.squad, orders?.command]
        .some((text) => text?.toLowerCase().includes(wanted));
      const found = frame.actors.filter(fits).sort((a, b) => byName(a.id, b.id));
      const shown = found.slice(0, ROWS_MAX), rows = this.list.children;
      this.ids = shown.map((actor) => actor.id);
      const active = Math.max(this.ids.indexOf(this.active), 0);
      while (rows.length > shown.length) this.list.lastChild.remove();
      while (rows.length < shown.length) this.list.append(makeRow(rows.length));
      shown.forEach((actor, i) => this.fillRow(rows[i], actor, i === active));
      this.search.setAttribute("aria-activedescendant", rows[active]?.id ?? "");
      put(part("count"), shown.length === frame.actors.length ? MapText.count(shown.length)
        : `${shown.length} of ${MapText.count(frame.actors.length)}`);
      part("no-match").hidden = found.length > 0 || !frame.actors.length;
    }
  }

  return { List };
})();
