-- The documented views. They hold no data, so they are made again whenever the format changes.
-- They use only what SQLite itself has, so any client can read them. Each leaves out what is before
-- its world's first_tick, since a pruned world has such rows until they are swept away.

CREATE VIEW worlds AS
SELECT w.id, w.uuid, w.name, w.labels, iif(w.finished, 'finished', 'live') AS status,
       w.tick, w.first_tick, w.recorded_tick, t.time_us / 1e6 AS time,
       printf('%016x', t.hash) AS hash,
       strftime('%Y-%m-%dT%H:%M:%fZ', w.created_ms / 1e3, 'unixepoch') AS created_at,
       strftime('%Y-%m-%dT%H:%M:%fZ', t.wall_ms / 1e3, 'unixepoch') AS last_tick_at,
       w.rules_version, w.plugins, w.seed, w.pinned,
       w.clock_speed IS NOT NULL AND w.set_aside IS NULL AS running,
       w.origin_uuid, w.fork_tick,
       strftime('%Y-%m-%dT%H:%M:%fZ', c.wall_ms / 1e3, 'unixepoch') AS pruned_at,
       c.cause AS pruned_by, w.set_aside, w.set_aside_detail
FROM world_rows w
JOIN tick_rows t ON t.world_id = w.id AND t.tick = w.tick
LEFT JOIN cut_rows c ON c.world_id = w.id;

CREATE VIEW ticks AS
SELECT t.world_id, t.tick, t.time_us / 1e6 AS time, printf('%016x', t.hash) AS hash,
       strftime('%Y-%m-%dT%H:%M:%fZ', t.wall_ms / 1e3, 'unixepoch') AS played_at
FROM tick_rows t
JOIN world_rows w ON w.id = t.world_id
WHERE +t.tick >= w.first_tick;

CREATE VIEW refusals AS
SELECT world_id, tick, seq,
       strftime('%Y-%m-%dT%H:%M:%fZ', wall_ms / 1e3, 'unixepoch') AS refused_at,
       code, message, pointer
FROM refusal_rows r WHERE +tick >= (SELECT first_tick FROM world_rows WHERE id = r.world_id);

CREATE VIEW sessions AS
SELECT s.id, s.world_id, s.seq AS number, s.name,
       ifnull(s.context, iif(e.tick IS NULL, p.context, e.context)) AS context,
       s.controller, s.squad, ifnull(s.status, 'running') AS status, s.reason,
       s.tick AS start_tick, s.end_tick,
       CASE ifnull(e.deferred, p.deferred) WHEN 1 THEN 'deferred' WHEN 0 THEN 'completed' END
           AS last_update,
       coalesce(e.replan_count, p.replan_count, 0) AS replan_count,
       (SELECT count(*) FROM assignment_rows a INDEXED BY assignment_rows_open
        WHERE a.world_id = s.world_id AND a.session = s.seq AND a.end_tick IS NULL)
           AS assignment_count
FROM session_rows s
LEFT JOIN prior_evaluation_rows p ON p.world_id = s.world_id AND p.session = s.seq
LEFT JOIN spelled_evaluations e ON e.world_id = s.world_id AND e.session = s.seq AND e.tick =
    (SELECT max(tick) FROM evaluation_rows WHERE world_id = s.world_id AND session = s.seq);

CREATE VIEW evaluations AS
SELECT e.world_id, s.id AS session_id, s.name AS session, e.tick, e.seq, t.time_us / 1e6 AS time,
       iif(e.deferred, 'deferred', 'completed') AS result, e.context, e.replan_count,
       e.units AS unit_count, e.targets AS target_count, e.pairs, e.candidates, e.selected
FROM spelled_evaluations e
JOIN session_rows s ON s.world_id = e.world_id AND s.seq = e.session
JOIN tick_rows t ON t.world_id = e.world_id AND t.tick = e.tick
JOIN world_rows w ON w.id = e.world_id AND +e.tick >= w.first_tick;

-- Not documented: the evaluations that spans hold for. Past recorded_tick, a span that has ended
-- may still look open.
CREATE VIEW spanned_evaluations AS
SELECT e.world_id, s.id AS session_id, s.name AS session_name, e.session, e.tick, e.seq,
       e.pool_age, e.batch_age, e.commit_age
FROM evaluation_rows e
JOIN session_rows s ON s.world_id = e.world_id AND s.seq = e.session
JOIN world_rows w ON w.id = e.world_id
WHERE NOT e.deferred AND +e.tick BETWEEN w.first_tick AND w.recorded_tick;

-- Not documented: each completed evaluation's two pools.
CREATE VIEW evaluation_pools AS
SELECT e.world_id, e.session_id, e.session_name AS session, e.tick,
       p.kind, p.sources, p.dropped
FROM spanned_evaluations e
JOIN spelled_pools p ON p.world_id = e.world_id AND p.session = e.session
    AND p.tick BETWEEN e.tick - e.pool_age AND e.tick
    AND e.tick >= p.tick AND e.tick < ifnull(p.until, 1 << 62);

CREATE VIEW source_counts AS
SELECT p.world_id, p.session_id, p.session, p.tick, p.kind, s.key AS number,
       s.value ->> 0 AS type, s.value ->> 1 AS emitted, s.value ->> 2 AS kept
FROM evaluation_pools p, json_each(p.sources) s;

CREATE VIEW pool_members AS
SELECT e.world_id, e.session_id, e.session_name AS session, e.tick, p.kind, p.position, p.source,
       p.actor,
       iif(p.place ->> 1 IS NULL, NULL,
           json_array((p.place ->> 1) / 1e3, (p.place ->> 2) / 1e3, (p.place ->> 3) / 1e3))
           AS location,
       p.source_tag, ifnull(json_remove(p.place, '$[0]', '$[0]', '$[0]', '$[0]'), '[]') AS tags,
       s.value ->> 1 AS cover, s.value ->> 2 AS generation, s.value ->> 3 AS object,
       s.value ->> 4 AS slot
FROM spanned_evaluations e
JOIN spelled_pool_members p ON p.world_id = e.world_id AND p.session = e.session
    AND p.tick BETWEEN e.tick - e.pool_age AND e.tick
    AND e.tick >= p.tick AND e.tick < ifnull(p.until, 1 << 62)
LEFT JOIN json_each(p.spots) s ON s.value ->> 0 = p.position;

CREATE VIEW pool_drops AS
SELECT p.world_id, p.session_id, p.session, p.tick, p.kind, d.value ->> 0 AS source,
       iif(json_type(d.value, '$[3]') = 'text', d.value ->> 3, d.value ->> '$[3][0]') AS actor,
       iif(d.value ->> '$[3][1]' IS NULL, NULL, json_array((d.value ->> '$[3][1]') / 1e3,
           (d.value ->> '$[3][2]') / 1e3, (d.value ->> '$[3][3]') / 1e3)) AS location,
       d.value ->> 2 AS source_tag, d.value ->> 1 AS reason
FROM evaluation_pools p, json_each(p.dropped) d;

CREATE VIEW batch_counts AS
SELECT e.world_id, e.session_id, e.session_name AS session, e.tick,
       CAST(b.number AS INTEGER) AS number, b.batch AS name, b.batch,
       b.funnel ->> 'intent' AS intent, b.funnel ->> 'allocator' AS allocator,
       b.funnel ->> '$.units[0]' AS units_before, b.funnel ->> '$.units[1]' AS units_after,
       b.funnel ->> '$.targets[0]' AS targets_before, b.funnel ->> '$.targets[1]' AS targets_after,
       (SELECT dropped FROM spelled_steps
        WHERE world_id = b.world_id AND session = b.session AND pack_tick = b.pack_tick
            AND tick = b.tick AND seq = b.seq AND kind = 'claimed') AS claimed,
       CAST(b.pairs AS INTEGER) AS pairs, CAST(b.candidates AS INTEGER) AS candidates,
       CAST(b.selected AS INTEGER) AS selected, b.result
FROM spanned_evaluations e
JOIN spelled_batches b ON b.world_id = e.world_id AND b.session = e.session
    AND b.pack_tick BETWEEN e.tick - e.batch_age - 7 AND e.tick AND e.tick < b.pack_until
    AND e.tick >= b.tick AND e.tick < ifnull(b.until, 1 << 62);

CREATE VIEW filter_counts AS
SELECT e.world_id, e.session_id, e.session_name AS session, e.tick, f.batch, f.kind, f.number,
       f.type, f.before, f.after, f.dropped
FROM spanned_evaluations e
JOIN spelled_steps f ON f.world_id = e.world_id AND f.session = e.session
    AND f.pack_tick BETWEEN e.tick - e.batch_age - 7 AND e.tick AND e.tick < f.pack_until
    AND e.tick >= f.tick AND e.tick < ifnull(f.until, 1 << 62)
WHERE f.kind <> 'claimed';

CREATE VIEW commits AS
SELECT e.world_id, e.session_id, e.session_name AS session, e.tick, e.seq,
       CAST(c.rank AS INTEGER) AS rank, c.batch, c.unit, c.command,
       CAST(c.variant AS INTEGER) AS variant, c.target,
       iif(c.x IS NULL, NULL, json_array(c.x / 1e3, c.y / 1e3, c.z / 1e3)) AS location,
       c.outcome, c.reason
FROM spanned_evaluations e
JOIN spelled_commits c ON c.world_id = e.world_id AND c.session = e.session
    AND c.pack_tick BETWEEN e.tick - e.commit_age - 7 AND e.tick AND e.tick < c.pack_until
    AND e.tick >= c.tick AND e.tick < ifnull(c.until, 1 << 62);

CREATE VIEW assignments AS
SELECT a.seq AS id, a.world_id, s.id AS session_id, s.name AS session, a.batch, a.unit,
       a.command, a.variant, a.target,
       iif(a.x IS NULL, NULL, json_array(a.x / 1e3, a.y / 1e3, a.z / 1e3)) AS location,
       a.execution, a.score / 1e4 AS score, a.tick AS start_tick, a.end_tick, a.end_reason
FROM assignment_rows a
JOIN session_rows s ON s.world_id = a.world_id AND s.seq = a.session
JOIN world_rows w ON w.id = a.world_id AND ifnull(a.end_tick, 1 << 62) >= w.first_tick;

CREATE VIEW executions AS
SELECT e.world_id, e.seq AS execution, e.unit, e.command, e.variant, e.target,
       iif(e.x IS NULL, NULL, json_array(e.x / 1e3, e.y / 1e3, e.z / 1e3)) AS location,
       s.id AS session_id, s.name AS session, e.tick AS start_tick, e.end_tick, e.result, e.reason
FROM execution_rows e
JOIN world_rows w ON w.id = e.world_id AND ifnull(e.end_tick, 1 << 62) >= w.first_tick
LEFT JOIN session_rows s ON s.world_id = e.world_id AND s.seq = e.session;

-- Not documented: requests, with what a list sorts them by.
CREATE VIEW listed_requests AS
SELECT r.pack_seq, r.place, r.unit_word, r.world_id, r.tick, CAST(r.seq AS INTEGER) AS seq, r.origin,
       r.op, CAST(r.position AS INTEGER) AS position, s.id AS session_id, r.session_name AS session,
       r.unit, r.command, CAST(r.variant AS INTEGER) AS variant, r.target,
       iif(r.x IS NULL, NULL, json_array(r.x / 1e3, r.y / 1e3, r.z / 1e3)) AS location,
       r.result, r.reason, CAST(r.execution AS INTEGER) AS execution, r.skipped
FROM spelled_requests r
JOIN world_rows w ON w.id = r.world_id AND +r.tick >= w.first_tick
LEFT JOIN session_rows s ON s.world_id = r.world_id AND s.seq = r.session;

CREATE VIEW requests AS
SELECT world_id, tick, seq, origin, op, position, session_id, session, unit, command, variant,
       target, location, result, reason, execution, skipped
FROM listed_requests;

-- Not documented: events, with what a list finds and sorts them by.
CREATE VIEW listed_events AS
SELECT e.pack_seq, e.place, e.least_unit, e.pack_units, e.least_target, e.pack_targets, e.type_word,
       e.unit_word, e.target_word, e.world_id, e.tick, CAST(e.seq AS INTEGER) AS seq, e.type,
       s.id AS session_id, s.name AS session,
       e.unit, e.command, CAST(e.variant AS INTEGER) AS variant, e.target,
       iif(rest ->> 'x' IS NULL, NULL,
           json_array((rest ->> 'x') / 1e3, (rest ->> 'y') / 1e3, (rest ->> 'z') / 1e3))
           AS location,
       CAST(e.execution AS INTEGER) AS execution, CAST(e.assignment AS INTEGER) AS assignment,
       e.batch, e.result, e.reason, rest ->> 'waiting' AS waiting,
       rest ->> 'team' AS team, rest ->> 'name' AS name, rest ->> 'text' AS text,
       rest ->> 'state' AS state, rest ->> 'previous' AS previous,
       rest ->> 'transition' AS transition, rest ->> 'claim' AS claim, rest ->> 'cover' AS cover,
       rest ->> 'generation' AS generation, rest ->> 'object' AS object, rest ->> 'slot' AS slot,
       rest ->> 'handled' AS handled, rest ->> 'squad' AS squad, rest ->> 'intent' AS intent,
       (rest ->> 'confidence') / 1e4 AS confidence, (rest ->> 'rank') / 1e4 AS rank,
       rest ->> 'sectors' AS sectors
FROM spelled_events e
JOIN world_rows w ON w.id = e.world_id AND +e.tick >= w.first_tick
LEFT JOIN session_rows s ON s.world_id = e.world_id AND s.seq = e.session;

CREATE VIEW events AS
SELECT world_id, tick, seq, type, session_id, session, unit, command, variant, target, location,
       execution, assignment, batch, result, reason, waiting, team, name, text, state, previous,
       transition, claim, cover, generation, object, slot, handled, squad, intent, confidence, rank,
       sectors
FROM listed_events;

CREATE VIEW claims AS
SELECT c.seq AS id, c.world_id, c.unit, iif(c.object IS NULL, 'cover', 'slot') AS kind,
       c.cover, c.generation, c.object, c.slot,
       json_array(c.x / 1e3, c.y / 1e3, c.z / 1e3) AS location, c.origin,
       s.id AS session_id, s.name AS session, c.run, c.tick AS start_tick, c.end_tick, c.end_reason
FROM claim_rows c
JOIN world_rows w ON w.id = c.world_id AND ifnull(c.end_tick, 1 << 62) >= w.first_tick
LEFT JOIN session_rows s ON s.world_id = c.world_id AND s.seq = c.session;

CREATE VIEW query_runs AS
SELECT r.seq AS id, r.world_id, r.tick, r.origin, r.asked_by, r.query, r.unit,
       s.id AS session_id, s.name AS session, r.execution,
       iif(r.unit_x IS NULL, NULL, json_array(r.unit_x / 1e3, r.unit_y / 1e3, r.unit_z / 1e3))
           AS position,
       r.threat,
       iif(r.threat_x IS NULL, NULL,
           json_array(r.threat_x / 1e3, r.threat_y / 1e3, r.threat_z / 1e3)) AS threat_position,
       r.generator, r.result, r.generated, r.candidates, r.passed,
       r.results AS result_count, r.target,
       iif(r.x IS NULL, NULL, json_array(r.x / 1e3, r.y / 1e3, r.z / 1e3)) AS location,
       r.score / 1e4 AS score
FROM run_rows r
JOIN world_rows w ON w.id = r.world_id AND +r.tick >= w.first_tick
LEFT JOIN session_rows s ON s.world_id = r.world_id AND s.seq = r.session;

-- How far each world's findings reach. `tick` is the one before its first if none has been read.
CREATE VIEW inspections AS
SELECT w.id AS world_id, max(ifnull(i.tick, -1), w.first_tick - 1) AS tick, w.recorded_tick
FROM world_rows w LEFT JOIN inspection_rows i ON i.world_id = w.id;

CREATE VIEW episodes AS
SELECT e.world_id, problem, kind, session_id, session, unit, target, batch, command, reason, setting,
       summary, evidence, count, max(start_tick, w.first_tick) AS start_tick, end_tick,
       harm / 1e3 AS harm, mild
FROM episode_rows e JOIN world_rows w ON w.id = e.world_id
JOIN inspection_rows i ON i.world_id = e.world_id
WHERE end_tick >= w.first_tick AND i.tick >= w.first_tick - 1;

-- Not documented: each episode, with the totals of its finding. history/findings/finding_rows.c
-- works out the same for the API, and a test compares the two.
CREATE VIEW totalled_episodes AS
SELECT e.*, w.first_tick, count(*) OVER whole AS episodes, sum(count) OVER whole AS all_count,
       min(start_tick) OVER whole AS first_start, max(end_tick) OVER whole AS last_end,
       sum(e.time_us) OVER whole AS all_time_us,
       (sum(harm * NOT mild) OVER whole + 50) / 100 AS grave_harm,
       (sum(harm) OVER whole + 50) / 100 AS all_harm,
       row_number() OVER (PARTITION BY e.world_id, finding
                          ORDER BY mild, harm DESC, start_tick, summary) AS place
FROM episode_rows e JOIN world_rows w ON w.id = e.world_id
JOIN inspection_rows i ON i.world_id = e.world_id
WHERE end_tick >= w.first_tick AND i.tick >= w.first_tick - 1
WINDOW whole AS (PARTITION BY e.world_id, finding);

-- Ticks that haven't been read are a row too, so that no query gives a false "none".
CREATE VIEW findings AS
SELECT world_id, kind,
       CASE WHEN grave_harm >= 3000 THEN 'high' WHEN grave_harm >= 300 THEN 'medium' ELSE 'low' END
           AS severity,
       max(grave_harm, min(all_harm, 299)) / 10.0 AS harm,
       summary || iif(episodes > 1, printf('; the worst of %d episodes', episodes), '') ||
           iif(episodes > 1 AND all_time_us > 0, printf(', %d.%d s in all',
               (all_time_us + 50000) / 1000000, (all_time_us + 50000) / 100000 % 10), '') AS summary,
       hint, session_id, session, unit, target, batch, command, reason, all_count AS count, episodes,
       max(first_start, first_tick) AS start_tick, last_end AS end_tick,
       max(worst_tick, first_tick) AS worst_tick,
       (SELECT played_at FROM ticks t
        WHERE t.world_id = e.world_id AND t.tick = max(e.worst_tick, e.first_tick)) AS worst_at,
       setting, evidence, problem
FROM totalled_episodes e WHERE place = 1
UNION ALL
SELECT i.world_id, 'unread', 'low', 0.0,
       printf('ticks %d to %d have not been read for findings yet', i.tick + 1, i.recorded_tick),
       NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, i.tick + 1, i.recorded_tick, i.tick + 1,
       NULL, NULL, NULL, NULL
FROM inspections i WHERE i.tick < i.recorded_tick;

-- What a game reported isn't true of a fork that has left the recording.
CREATE VIEW outcomes AS
SELECT o.world_id, o.name, o.value / 1e4 AS value, o.tick, NULL AS missing
FROM world_rows w JOIN outcome_rows o ON o.world_id = w.id
WHERE w.diverged_tick IS NULL AND NOT EXISTS (
    SELECT 1 FROM outcome_rows WHERE world_id = o.world_id AND name = o.name AND tick > o.tick)
UNION ALL
SELECT m.world_id, m.name, m.value, NULL, m.missing
FROM world_rows w JOIN measure_rows m ON m.world_id = w.id;
