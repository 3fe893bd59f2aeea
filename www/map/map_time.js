// @ts-check
/* Times as people type them, and the ticks that they name. A time that the recording doesn't have
 * names no tick: the answer is then a sentence with the times that it does have. */
/* global MapText */
/* exported MapTime */
"use strict";

/** @typedef {{tick: number, time_us: number, wall_ms: number}} Moment */
/** @typedef {{moment(which: {tick?: number, time_us?: number, at?: string}): Promise<Moment>,
 *     noun: string}} Clocks */
/** @typedef {{first: number, last: number}} Ticks */
/** @typedef {{tick?: number, note?: string}} Finding with no tick, the note says why not */

const MapTime = (() => {
  const DAY_MS = 86400000;
  const SHOWN_US = 5000; // game time is shown to a hundredth of a second
  const GAP_MS = 5000; // a tick that is older than this isn't "at" a time
  const GAME_TIME = /^(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?|\.\d+)$/;
  const CLOCK =
    /^(?:(\d{4}-\d\d-\d\d)[T ]+)?(\d\d?):(\d\d)(:\d\d(?:\.\d+)?)? *(Z|UTC|[+-]\d\d:\d\d)?$/i;

  /** @type {(moment: Moment) => string} */
  const gameTime = (moment) => MapText.duration(moment.time_us / 1e6);

  /** @type {(source: Clocks, world: Ticks) => Promise<Moment[]>} */
  const endsOf = (source, { first, last }) =>
    Promise.all([first, last].map((tick) => source.moment({ tick })));

  /** Seconds, m:ss or h:mm:ss, with any fraction.
   * @type {(text: string, source: Clocks, world: Ticks) => Promise<Finding>} */
  async function findGameTime(text, source, world) {
    const parts = GAME_TIME.exec(text);
    if (!parts) return { note: `“${text}” isn't a game time, such as 90, 1:30 or 1:02:03.5.` };
    const [hours, minutes, seconds] = parts.slice(1).map((part) => Number(part ?? 0));
    const us = Math.round(((hours * 60 + minutes) * 60 + seconds) * 1e6);
    const [start, end] = await endsOf(source, world);
    if (us < start.time_us - SHOWN_US || us > end.time_us + SHOWN_US) {
      return { note: `${text} isn't in this ${source.noun}, whose game time runs from ` +
        `${gameTime(start)} to ${gameTime(end)}.` };
    }
    return source.moment({ time_us: MapText.clamp(us + SHOWN_US, start.time_us, end.time_us) });
  }

  /** When a clock's text might begin. With no date, that is on any day about those given.
   * @type {(parts: RegExpExecArray, about: number[]) => number[]} */
  function instantsOf([, date, hour, minute, second = ":00", zone = ""], about) {
    const days = date ? [date] : about.flatMap((ms) =>
      [-1, 0, 1].map((day) => MapText.localTime(ms + day * DAY_MS).slice(0, 10)));
    const time = `${hour.padStart(2, "0")}:${minute}${second}${zone.replace(/utc|z/i, "Z")}`;
    return days.map((day) => Date.parse(`${day}T${time}`)).filter((ms) => !Number.isNaN(ms));
  }

  /** A minute means its start, and a second its end. Without a date, the day is the one that has
   * that time in the recording, nearest to `now`.
   * @type {(text: string, source: Clocks, world: Ticks, now: number) => Promise<Finding>} */
  async function findClock(text, source, world, now) {
    const parts = CLOCK.exec(text), unit = parts?.[4] ? 1000 : 60000;
    const [start, end] = await endsOf(source, world);
    const instants = parts ? instantsOf(parts, [now, start.wall_ms, end.wall_ms]) : [];
    if (!instants.length) {
      return { note: `“${text}” isn't a time, such as 02:13 or 2026-01-31 02:13:05.` };
    }
    // The wall clock may have stepped back, so the ends needn't be the earliest and the latest.
    const known = [start.wall_ms, now, end.wall_ms];
    const earliest = Math.min(...known), latest = Math.max(...known);
    const [found] = instants.filter((ms) => ms + unit > earliest && ms <= latest)
      .sort((a, b) => Math.abs(a - now) - Math.abs(b - now));
    if (found === undefined) {
      return { note: `${text} isn't in this ${source.noun}, which was played from ` +
        `${MapText.localTime(earliest)} to ${MapText.localTime(latest)}.` };
    }
    const ms = MapText.clamp(found + (parts?.[4]?.includes(".") ? 0 : 999), earliest, latest);
    const { tick, wall_ms: played } = await source.moment({ at: new Date(ms).toISOString() });
    if (ms - played <= GAP_MS) return { tick };
    return { tick, note: `Nothing was played at ${text}. This is the last tick before it.` };
  }

  return { findGameTime, findClock };
})();
