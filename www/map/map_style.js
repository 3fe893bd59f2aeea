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
  const looks = new Map();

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

  /* Gives each team that is new a look, which it keeps. */
  function meetTeams(actors) {
    const named = (team) => NAMED.get(team.toLowerCase());
    const fresh = [...new Set(actors.map((actor) => actor.profile.team))]
      .filter((team) => team !== null && !looks.has(team)).sort();
    const taken = new Set([...looks.values()].map((look) => look.place));
    for (const team of fresh.sort((a, b) => (named(a) ?? HUES) - (named(b) ?? HUES))) {
      let place = named(team) ?? 0;
      while (taken.has(place)) place++;
      taken.add(place);
      const shape = (place + Math.floor(place / HUES)) % HUES;
      looks.set(team, { ...lookOf(`hue-${place % HUES + 1}`, shape), place });
    }
  }

  const look = (team) => looks.get(team) ?? teamless;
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

  return { colours, readColours, meetTeams, look, colour, glyph };
})();
