/* The selected unit: what the frame says of it, and what the daemon says of why. The markup stays
 * put and only its text changes, so focus survives playback. */
/* global MapStyle, MapText */
/* exported MapInspector */
"use strict";

const MapInspector = (() => {
  const { part, make, put, link, words, amount, count, point, request } = MapText;
  const WHY_REST_MS = 400; // between questions during playback

  const joined = (...parts) => parts.filter(Boolean).join(", ");

  function describeClaim({ claim }) {
    if (!claim) return "";
    const { cover, object, slot, location } = claim;
    const spot = object === null ? `cover ${cover}` : `${object}, slot ${slot}`;
    return `${spot} at ${point(location)}`;
  }

  function describeSquad({ profile, token }, frame) {
    const squad = frame.squads.find((each) => each.name === profile.squad);
    return joined(profile.squad, squad?.intent, token && "holds an attack token");
  }

  function describeLoad(actor, frame) {
    const own = frame.buckets.filter((each) => each.bucket === `target ${actor.id}`);
    return own.map(({ units, limit, team }) =>
      `${units.length} of ${limit}${team === null ? "" : ` for ${team}`}: ` +
      units.map((unit) => unit.id).join(", ")).join("\n");
  }

  /* By the `data-fact` of each row. One that is empty is hidden. */
  function factsOf(actor, frame) {
    const { profile, orders, assignment, use, health, maxHealth, dead } = actor;
    return {
      team: profile.team === null ? "none" : `${profile.team} (source: ${profile.team_source})`,
      role: profile.role, tags: profile.tags.join(", "), squad: describeSquad(actor, frame),
      health: health !== null &&
        amount(health) + (maxHealth === null ? "" : ` of ${amount(maxHealth)}`),
      position: `(${[actor.x, actor.y, actor.z].map(amount).join(", ")})`,
      command: orders?.command ? request(orders) : dead ? "none: it is dead" : "none",
      queue: orders?.queue?.map(request).join("\n") || (!dead && "empty"),
      last: orders?.last_command ? `${orders.last_command}: ` +
        joined(orders.last_result, orders.last_reason && words(orders.last_reason)) : "none",
      assignment: assignment &&
        `${assignment.session} / ${assignment.batch}, since tick ${count(assignment.start_tick)}`,
      claim: describeClaim(actor),
      use: use && joined(use.object, use.status, use.reason && words(use.reason)),
      load: describeLoad(actor, frame),
    };
  }

  /* The score's terms that aren't 0, for the pair that was asked about and the one that won. */
  function showTerms({ pair, chosen }) {
    const pairs = [pair, chosen].filter((each) => each?.terms), table = part("terms");
    table.hidden = !pairs.length;
    if (!pairs.length) return;
    const rowOf = (tag, name, cellOf) => {
      const row = make("tr", "");
      row.append(make(tag, "", name), ...pairs.map((each) => make(tag, "number", cellOf(each))));
      return row;
    };
    const terms = Object.keys(pairs[0].terms)
      .filter((term) => pairs.some((each) => each.terms[term]));
    table.replaceChildren(
      rowOf("th", "Term", ({ target, location }) => target ?? (location ? point(location) : "")),
      ...terms.map((term) => rowOf("td", words(term), (each) => each.terms[term].toFixed(3))),
      rowOf("td", "score", (each) => each.score.toFixed(3)));
  }

  class Inspector {
    constructor(app) {
      Object.assign(this, { app, subject: "", asked: "", busy: false, answer: null });
      Object.assign(this, { answeredFor: null, missing: "", life: null });
    }

    /* The session whose evaluations are stepped through, or null for all of them. */
    get session() {
      const actor = this.app.player.frame?.byId.get(this.app.unit);
      return actor?.assignment?.session_id ?? this.answer?.session_id ?? null;
    }

    showAnswer(answer, run, tick = null) {
      const { source } = this.app, evaluated = (answer?.evaluation_tick ?? null) !== null;
      Object.assign(this, { answer, answeredFor: tick });
      part("code").hidden = !answer?.code;
      part("code").classList.toggle("assigned", answer?.code === "assigned");
      part("code").classList.toggle("deferred", answer?.code !== "assigned");
      put(part("code"), words(answer?.code ?? ""));
      put(part("summary"), answer?.summary ?? "");
      put(part("setting"), answer?.setting ?? "");
      link(part("setting"), answer?.setting &&
        source.page("fork", { tick, setting: answer.setting, session: answer.session }));
      showTerms(answer ?? {});
      link(part("evaluation"), evaluated &&
        source.page(`/sessions/${answer.session_id}/evaluations/${answer.evaluation_tick}`));
      link(part("run"), run && source.page(`query_runs/${run.id}`));
    }

    /* One question is out at a time. An answer about another unit or target is dropped. */
    async ask(question) {
      const { app, subject } = this, key = JSON.stringify(question);
      if (this.busy || key === this.asked) return;
      Object.assign(this, { busy: true, asked: key });
      const [answer, run] = await Promise.all(
        [app.source.why(question), app.source.lastRun(question.unit, question.tick)],
      ).catch((error) => {
        app.watch.check();
        return [{ summary: `No answer: ${error.message}.` }];
      });
      if (subject === this.subject && this.asked === key) {
        this.showAnswer(answer, run, question.tick);
      }
      app.changed();
      setTimeout(() => {
        this.busy = false;
        app.changed();
      }, app.player.moving ? WHY_REST_MS : 0);
    }

    /* An answer about another tick is hidden. In playback every answer is late, so there it is
     * shown with its tick. */
    showProgress(tick) {
      const late = this.answeredFor !== tick;
      const shown = !late || (this.answer !== null && this.app.player.moving);
      part("why").setAttribute("aria-busy", !shown);
      put(part("asking"),
        !shown ? "Asking…" : late ? `As of tick ${count(this.answeredFor)}` : "");
    }

    showWhy(frame, missing) {
      const { unit, target, cover, source, player, watch } = this.app;
      const question = { unit, target, cover, tick: frame.tick }, actor = frame.byId.get(unit);
      const aim = cover === null ? target : `cover ${cover}`;
      const has = cover === null ? actor?.assignment?.target === target
        : actor?.claim?.cover === cover || actor?.assignment?.bucket?.startsWith(`${aim} `);
      put(part("question"), aim === null ? "Why" : `${has ? "Why" : "Why not"} ${aim}`);
      part("why").hidden = missing === unit;
      part("why-hint").hidden = aim !== null;
      part("target-actions").hidden = aim === null;
      part("swap").hidden = target === null;
      link(part("why-page"), missing === undefined && source.page("why", question));
      if (missing !== undefined) {
        this.asked = "";
        this.showAnswer({}, null, frame.tick);
      } else if (!player.waiting && !watch.gone) {
        this.ask(question);
      }
      this.showProgress(frame.tick);
    }

    /* Says when an actor that this tick lacks was in the world. */
    async showAbsence(id, tick) {
      const { source, watch, failed } = this.app, absent = `${id} isn't in the world on this tick.`;
      part("absence").hidden = id === undefined;
      if (this.missing === (this.missing = id) || id === undefined) return;
      put(part("absence-text"), absent);
      part("lifetime").hidden = true;
      const lives = watch.gone ? null : await source.lives(id, tick).catch(failed);
      if (!lives || id !== this.missing) return;
      this.life = lives.find((life) => life.id === id);
      part("lifetime").hidden = !this.life;
      put(part("absence-text"), this.life ? `${absent} Its life: ${MapText.lifetime(this.life)}.`
        : `This ${source.noun} has no actor named ${id}.`);
    }

    visitLife() {
      const { app } = this;
      if (app.goTo(this.life.from)) app.find(app.unit, { target: app.target, cover: app.cover });
    }

    draw(frame) {
      const { unit, target, cover, source } = this.app, actor = frame.byId.get(unit);
      const missing = [unit, target].find((id) => id !== null && !frame.byId.has(id));
      if (this.subject !== (this.subject = JSON.stringify([unit, target, cover]))) {
        this.asked = "";
        this.showAnswer(null);
      }
      this.showAbsence(missing, frame.tick);
      part("nobody").hidden = unit !== null;
      part("inspector").hidden = unit === null;
      if (unit === null) return;
      put(part("name"), unit);
      MapStyle.glyph(actor?.profile.team, actor?.dead, part("symbol"));
      part("status").hidden = actor && !actor.dead;
      put(part("status"), actor ? "dead" : "absent");
      const facts = actor ? factsOf(actor, frame) : {};
      for (const row of part("facts").children) {
        row.hidden = !facts[row.dataset.fact];
        put(row.lastElementChild, facts[row.dataset.fact] || "");
      }
      link(part("timeline"), source.page("timeline", { unit, tick: frame.tick }));
      link(part("claim-run"), actor?.claim?.run && source.page(`query_runs/${actor.claim.run}`));
      if (source.online) this.showWhy(frame, missing);
    }
  }

  return { Inspector };
})();
