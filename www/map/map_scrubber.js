/* The scrubber: the range of ticks in view, the playhead, and marks for bookmarks and findings. */
/* global MapText */
/* exported MapScrubber */
"use strict";

const MapScrubber = (() => {
  const { part, make, put, count, clamp } = MapText;
  const TICKS_MIN = 10; // in a range that was zoomed to
  const MARK_PIXELS = 7; // of marks of a kind that are closer than this, the first is shown
  const LABEL_PIXELS = 90;

  class Scrubber {
    constructor(app) {
      Object.assign(this, { app, slider: part("slider"), zoomed: null, marks: [], drawn: "" });
      this.slider.addEventListener("input", () => app.player.seek(this.slider.valueAsNumber));
      part("track").addEventListener("wheel", (event) => {
        event.preventDefault();
        if (event.deltaY) this.zoomBy(event.deltaY > 0 ? 1.25 : 0.8);
      }, { passive: false });
    }

    /* Unless it is zoomed, the range is the whole world, and grows with it. */
    get range() {
      const { first, last } = this.app.player.world;
      return this.zoomed ?? { from: first, to: last };
    }

    /* Keeps the length, as far as the world allows. */
    setRange(from, to) {
      const { first, last } = this.app.player.world;
      const length = Math.max(Math.round(to - from), 1);
      const start = clamp(Math.round(from), first, last - length);
      this.zoomed = length >= last - first ? null : { from: start, to: start + length };
      this.app.changed();
    }

    /* About the playhead. */
    zoomBy(factor) {
      const { from, to } = this.range, { tick } = this.app.player;
      const length = Math.max((to - from) * factor, TICKS_MIN);
      const share = to > from ? (tick - from) / (to - from) : 0;
      this.setRange(tick - length * share, tick + length * (1 - share));
    }

    setMarks({ bookmarks, findings }) {
      this.marks = [
        ...findings.map((row) => ({
          kind: "finding", tick: row.worst_tick ?? row.start_tick, unit: row.unit,
          target: row.target, text: `${MapText.words(row.kind)}: ${row.summary}`,
        })),
        ...bookmarks.map(({ tick, text }) =>
          ({ kind: "bookmark", tick, text: text ?? "Bookmark" })),
      ];
      this.drawn = "";
      this.app.changed();
    }

    visit(mark) {
      const { app } = this;
      app.player.stopAt(mark.tick);
      if (mark.unit || mark.target) app.find(mark.unit ?? mark.target, mark.unit && mark.target);
      app.say(mark.text);
    }

    visitNext(direction) {
      const { player, source } = this.app, { first, last } = player.world;
      const beyond = ({ tick }) => (tick - (tick - first) % source.grain - player.tick) * direction;
      const [next] = this.marks.filter((mark) => mark.tick >= first && mark.tick <= last)
        .filter((mark) => beyond(mark) > 0).sort((a, b) => beyond(a) - beyond(b));
      if (next) this.visit(next);
      else this.app.say(`There is no ${direction > 0 ? "later" : "earlier"} bookmark or finding.`);
    }

    /* Buttons are kept from one drawing to the next, so that a live world's can be clicked. */
    drawMarks(shareOf, width) {
      const taken = new Set(), shown = [];
      for (const mark of this.marks) {
        const share = shareOf(mark.tick);
        const place = mark.kind + Math.floor(share * width / MARK_PIXELS);
        if (share < 0 || share > 1 || taken.has(place)) continue;
        taken.add(place);
        mark.button ??= Object.assign(make("button", `map-mark ${mark.kind}`), {
          tabIndex: -1, title: `Tick ${count(mark.tick)}: ${mark.text}`,
          onclick: () => this.visit(mark),
        });
        mark.button.style.left = `${share * 100}%`;
        shown.push(mark.button);
      }
      const holder = part("marks"), same = (button, i) => holder.children[i] === button;
      if (shown.length !== holder.children.length || !shown.every(same)) {
        holder.replaceChildren(...shown);
      }
    }

    drawAxis(shareOf, width) {
      const { from, to } = this.range, labels = [];
      const gap = MapText.roundUp(Math.max(1, (to - from) * LABEL_PIXELS / Math.max(width, 1)));
      for (let tick = Math.ceil(from / gap) * gap; tick <= to; tick += gap) {
        labels.push(make("span", "", count(tick)));
        labels.at(-1).style.left = `${shareOf(tick) * 100}%`;
      }
      part("axis").replaceChildren(...labels);
    }

    /* A playhead that leaves the range takes it along. */
    keepUp(tick) {
      const { from, to } = this.range, length = to - from;
      if (tick < from || tick > to) this.setRange(tick - length / 4, tick + length * 3 / 4);
    }

    draw() {
      const { player, source } = this.app;
      this.keepUp(player.tick);
      const { from, to } = this.range, width = part("axis").clientWidth;
      const shareOf = (tick) => (tick - from) / Math.max(to - from, 1);
      Object.assign(this.slider, { min: from, max: to });
      this.slider.value = player.tick;
      this.slider.style.setProperty("--played", `${shareOf(player.tick) * 100}%`);
      if (this.drawn === (this.drawn = [from, to, width].join())) return;
      this.drawMarks(shareOf, width);
      this.drawAxis(shareOf, width);
      put(part("range"), `Ticks ${count(from)} to ${count(to)}` +
        (source.grain > 1 ? `, one in ${source.grain}` : ""));
      MapText.link(part("clip"), source.clip(from, to));
    }
  }

  return { Scrubber };
})();
