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

  /* Hides the link if there is no address. */
  function link(element, address) {
    element.hidden = !address;
    if (address) element.href = address;
  }

  const count = (number) => number.toLocaleString("en");
  const amount = (number) => String(Number(number.toFixed(2)));
  const words = (code) => code.replaceAll("_", " ");
  const point = ([x, y]) => `(${amount(x)}, ${amount(y)})`;
  const two = (number) => String(number).padStart(2, "0");

  /* Game time, such as 1:02:03.25. */
  function duration(seconds, decimals = 2) {
    const [digits, fraction] = seconds.toFixed(decimals).split(".");
    const whole = Number(digits);
    const hours = Math.floor(whole / 3600), minutes = Math.floor(whole / 60) % 60;
    const head = hours ? `${hours}:${two(minutes)}` : minutes;
    return `${head}:${two(whole % 60)}${fraction ? `.${fraction}` : ""}`;
  }

  /* What a datetime-local input holds, in the reader's zone. */
  function localTime(ms) {
    return new Date(ms - new Date(ms).getTimezoneOffset() * 60000).toISOString().slice(0, 19);
  }

  function request({ command, target, location }) {
    const aim = target ?? (location && point(location));
    return aim ? `${command} → ${aim}` : command;
  }

  /* The least of 1, 2, 5, 10, 20... that is at least this. */
  function roundUp(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return [1, 2, 5, 10].map((each) => each * power).find((each) => each >= least);
  }

  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

  return {
    part, make, put, link, count, amount, words, point, duration, localTime, request, roundUp,
    clamp,
  };
})();
