/* Colours, from the style sheets, and each team's look. A team has a shape as well as a hue. */
/* exported MapStyle */
"use strict";

const MapStyle = (() => {
  const COLOURS = ["card", "text", "muted", "good", "warn", "map-void", "map-grid", "map-floor",
    "map-wall", "map-low", "map-cover", "map-token", "hue-1", "hue-2", "hue-3", "hue-4", "hue-5",
    "hue-6"];
  /* SVG paths of about radius 1. The last is for actors of no team. */
  const SHAPES = [
    "M1 0A1 1 0 0 0-1 0A1 1 0 0 0 1 0Z",
    "M0-1.25L1.25 0 0 1.25-1.25 0Z",
    "M0-1.25L1.2.9H-1.2Z",
    "M-.42-1.1H.42V-.42H1.1V.42H.42V1.1H-.42V.42H-1.1V-.42H-.42Z",
    "M-.88-.88H.88V.88H-.88Z",
    "M0 1.25L1.2-.9H-1.2Z",
    "M.95 0L.48.82H-.48L-.95 0-.48-.82H.48Z",
  ];
  const HUES = 6;
  /* A team that is named for a colour would mislead in any other. */
  const NAMED = new Map([["blue", 0], ["red", 1], ["orange", 1], ["green", 2], ["pink", 3],
    ["purple", 3], ["yellow", 4], ["gold", 4], ["cyan", 5]]);

  const colours = {};
  let looks = new Map(), listed = "";

  function lookOf(hue, shape) {
    return { hue, outline: SHAPES[shape], path: new Path2D(SHAPES[shape]) };
  }

  const teamless = lookOf("muted", SHAPES.length - 1);

  function readColours(root) {
    const computed = getComputedStyle(root);
    for (const name of COLOURS) {
      colours[name.replace("map-", "")] = computed.getPropertyValue(`--${name}`).trim();
    }
    colours.font = computed.fontFamily;
  }

  const mix = (from, to, share) => `color-mix(in srgb, ${from}, ${to} ${share * 100}%)`;

  /* A place is a hue and a shape together. */
  const lookAt = (place) =>
    lookOf(`hue-${place % HUES + 1}`, (place + Math.floor(place / HUES)) % HUES);

  /* Looks follow from the world's list of its first teams, which only grows at its end. So they
   * don't depend on which ticks a viewer has seen. */
  function setTeams(teams) {
    if (listed === (listed = JSON.stringify(teams))) return;
    const named = ({ name }) => NAMED.get(name.toLowerCase()), taken = new Set();
    const inTurn = (a, b) => a.tick - b.tick || (named(a) ?? HUES) - (named(b) ?? HUES);
    looks = new Map([...teams].sort(inTurn).map((team) => {
      let place = named(team) ?? 0;
      while (taken.has(place)) place += named(team) === undefined ? 1 : HUES;
      taken.add(place);
      return [team.name, lookAt(place)];
    }));
  }

  /* A team that the list lacks goes by its name alone, in shapes that the first six don't have. */
  function look(team) {
    if (team === null || team === undefined) return teamless;
    if (!looks.has(team)) {
      const sum = [...team].reduce((all, letter) => (all * 31 + letter.codePointAt(0)) % 65521, 0);
      const hue = NAMED.get(team.toLowerCase()) ?? sum % HUES;
      looks.set(team, lookAt(hue + HUES * (1 + sum % (HUES - 1))));
    }
    return looks.get(team);
  }

  const colour = (team) => colours[look(team).hue];

  /* A team's symbol for the page. Pass one that was made before, to change it. */
  function glyph(team, dead, svg) {
    const space = "http://www.w3.org/2000/svg";
    const made = svg ?? document.createElementNS(space, "svg");
    const classes = `map-glyph ${look(team).hue}${dead ? " dead" : ""}`;
    const outline = dead ? "M-.8-.8L.8.8M-.8.8L.8-.8" : look(team).outline;
    if (made.getAttribute("class") === classes && made.firstChild.getAttribute("d") === outline) {
      return made;
    }
    if (!made.firstChild) made.append(document.createElementNS(space, "path"));
    made.setAttribute("viewBox", "-1.4 -1.4 2.8 2.8");
    made.setAttribute("aria-hidden", "true");
    made.setAttribute("class", classes);
    made.firstChild.setAttribute("d", outline);
    return made;
  }

  return { colours, readColours, mix, setTeams, look, colour, glyph };
})();
