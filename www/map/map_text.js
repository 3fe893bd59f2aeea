/* Words and elements. Names are user text, so they only ever reach the page as textContent. */
/* exported MapText */
"use strict";

const MapText = (() => {
  const part = (name) => document.getElementById(`map-${name}`);

  function make(tag, className, text = "") {
    return Object.assign(document.createElement(tag), { className, textContent: text });
  }

  /* Leaves equal text alone, so that it can be selected, and isn't read out again. */
  function put(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  const TAIL_LETTERS = 8; // generated names differ at their ends

  /* Cuts a long name in its middle. */
  function shorten(name, most) {
    const letters = [...name], tail = Math.max(most >> 1, TAIL_LETTERS);
    return letters.length <= most ? name
      : `${letters.slice(0, most - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
  }

  /* The same for an element of the class map-cut, where the style sheet cuts only what it must. */
  function putCut(element, text) {
    if (element.textContent === text) return;
    const letters = [...text], at = letters.length > 2 * TAIL_LETTERS ? -TAIL_LETTERS : Infinity;
    element.title = text;
    element.replaceChildren(...[letters.slice(0, at), letters.slice(at)]
      .filter((piece) => piece.length).map((piece) => make("span", "", piece.join(""))));
  }

  /* Hides the link if there is no address. */
  function link(element, address) {
    element.hidden = !address;
    if (address) element.href = address;
  }

  const count = new Intl.NumberFormat("en").format;
  const amount = (number) => String(Number(number.toFixed(2)));
  const words = (code) => code.replaceAll("_", " ");
  const point = ([x, y, z]) => `(${(z ? [x, y, z] : [x, y]).map(amount).join(", ")})`;
  const two = (number) => String(number).padStart(2, "0");

  /* Game time, such as 1:02:03.25. */
  function duration(seconds, decimals = 2) {
    const [digits, fraction] = seconds.toFixed(decimals).split(".");
    const whole = Number(digits);
    const hours = Math.floor(whole / 3600), minutes = Math.floor(whole / 60) % 60;
    const head = hours ? `${hours}:${two(minutes)}` : minutes;
    return `${head}:${two(whole % 60)}${fraction ? `.${fraction}` : ""}`;
  }

  /* Such as 2026-01-31 02:13:00, in the reader's zone. */
  function localTime(ms) {
    const shifted = new Date(ms - new Date(ms).getTimezoneOffset() * 60000);
    return shifted.toISOString().slice(0, 19).replace("T", " ");
  }

  function request({ command, target, location }) {
    const aim = target ?? (location && point(location));
    return aim ? `${command} → ${aim}` : command;
  }

  const lifetime = ({ from, until }) =>
    (until === null ? `from tick ${count(from)}` : `ticks ${count(from)} to ${count(until - 1)}`);

  /* The least of 1, 2, 5, 10, 20... that is at least this. */
  function roundUp(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return [1, 2, 5, 10].map((each) => each * power).find((each) => each >= least);
  }

  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

  return {
    part, make, put, shorten, putCut, link, count, amount, words, point, duration, localTime,
    request, lifetime, roundUp, clamp,
  };
})();
