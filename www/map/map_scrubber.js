/* The scrubber: the range of ticks in view, the playhead, and marks for bookmarks and findings.
 * The range is also that of a clip, so once it is chosen, playback never moves it. */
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
      Object.assign(this, { timed: "", timing: false, seconds: null });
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

    /* Takes as much of a range as the world has. If that is nothing, the range is the whole. */
    setRange(from, to) {
      const { first, last } = this.app.player.world;
      const within = { from: Math.max(from, first), to: Math.min(to, last) };
      this.zoomed = within.from <= within.to ? within : null;
      this.app.changed();
    }

    showAll() {
      this.zoomed = null;
    }

    startAt(tick) {
      this.setRange(tick, tick < this.range.to ? this.range.to : Infinity);
    }

    endAt(tick) {
      this.setRange(tick > this.range.from ? this.range.from : 0, tick);
    }

    /* About the playhead. */
    zoomBy(factor) {
      const { from, to } = this.range, { tick, world: { first, last } } = this.app.player;
      const length = Math.max(Math.round((to - from) * factor), TICKS_MIN);
      const share = to > from ? clamp((tick - from) / (to - from), 0, 1) : 0;
      const start = clamp(Math.round(tick - length * share), first, last - length);
      this.zoomed = length < last - first ? { from: start, to: start + length } : null;
      this.app.changed();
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
      if (!app.goTo(mark.tick)) return;
      if (mark.unit) app.find(mark.unit, { target: mark.target });
      else if (mark.target) app.find(mark.target);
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

    /* Finds the range's length in game time. One question is out at a time. */
    async time(from, to) {
      const { source, watch } = this.app;
      if (this.timing || watch.lost || watch.gone || this.timed === `${from} ${to}`) return;
      Object.assign(this, { timing: true, timed: `${from} ${to}` });
      const ends = await Promise.all([from, to].map((tick) => source.moment({ tick })))
        .catch(() => null);
      this.seconds = ends && (ends[1].time_us - ends[0].time_us) / 1e6;
      this.timing = false;
      this.app.changed();
    }

    describe(from, to) {
      const { source, player: { tick } } = this.app;
      // The whole of a live world grows by the moment, and its length would only flicker.
      const known = !this.zoomed || (!this.timing && this.timed === `${from} ${to}`);
      return [
        `Ticks ${count(from)} to ${count(to)}`,
        known && this.seconds !== null && `lasting ${MapText.duration(this.seconds)}`,
        source.grain > 1 && `one in ${source.grain}`,
        (tick < from || tick > to) && `${tick < from ? "after" : "before"} the tick shown`,
      ].filter(Boolean).join(", ");
    }

    draw() {
      const { player, source, watch } = this.app;
      const { from, to } = this.range, width = part("axis").clientWidth;
      const shareOf = (tick) => (tick - from) / Math.max(to - from, 1);
      this.time(from, to);
      if (this.drawn !== (this.drawn = [from, to, width, watch.gone].join())) {
        Object.assign(this.slider, { min: from, max: to });
        this.drawMarks(shareOf, width);
        this.drawAxis(shareOf, width);
        MapText.link(part("clip"), !watch.gone && source.clip(from, to));
      }
      this.slider.value = player.tick;
      this.slider.style.setProperty("--played", `${clamp(shareOf(player.tick), 0, 1) * 100}%`);
      this.slider.classList.toggle("outside", player.tick < from || player.tick > to);
      put(part("range"), this.describe(from, to));
    }
  }

  return { Scrubber };
})();
