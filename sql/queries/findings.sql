-- What the detectors of findings read. ?1 is always the world.

-- name: finding_played_at
SELECT played_at FROM ticks WHERE world_id = ?1 AND tick = ?2;

-- The world that was really played: this one, or the one that it is a fork of, however distantly.
-- It must still have tick ?2.
-- name: finding_recording
WITH RECURSIVE line (id, origin_uuid, fork_tick, first_tick) AS (
    SELECT id, origin_uuid, fork_tick, first_tick FROM world_rows WHERE id = ?1
    UNION SELECT w.id, w.origin_uuid, w.fork_tick, w.first_tick FROM line JOIN world_rows w
    ON w.uuid = line.origin_uuid AND line.fork_tick IS NOT NULL)
SELECT id FROM line WHERE fork_tick IS NULL AND first_tick <= ?2;

-- The longest part of ticks ?3 to ?4 in which unit ?2 ran that same request.
-- name: finding_same_request
SELECT max(tick, ?3) AS first, min(ifnull(end_tick, ?4), ?4) AS last
FROM execution_rows INDEXED BY execution_rows_by_unit
WHERE world_id = ?1 AND unit = ?2 AND tick <= ?4 AND ifnull(end_tick, ?3) >= ?3
    AND tick >= ifnull((SELECT max(tick) FROM execution_rows
                        WHERE world_id = ?1 AND unit = ?2 AND tick <= ?3), 0)
    AND command = ?5 AND target IS ?6 AND x IS ?7 AND y IS ?8 AND z IS ?9
ORDER BY last - first DESC LIMIT 1;

-- name: finding_same_rejection
SELECT 1 FROM spelled_requests
WHERE world_id = ?1 AND tick = ?2 AND op = ?3 AND unit = ?4 AND reason = 'not_current';

-- What an execution of ?2 that began on tick ?3 ran under on tick ?4.
-- name: finding_command
SELECT * FROM definition_rows
WHERE world_id = ?1 AND kind = 'commands' AND name = ?2 AND tick <= ?4 AND (tick <= ?3 OR at_once)
ORDER BY tick DESC, seq DESC LIMIT 1;

-- name: finding_is_clip
SELECT imported FROM world_rows WHERE id = ?1;

-- name: finding_lifetime
SELECT min(tick) AS first, max(ifnull(until, 1 << 62)) AS last FROM actor_spans
WHERE world_id = ?1 AND ?2 IS NOT NULL AND unit = ?2;

-- name: finding_evaluated
SELECT count(*) AS count, min(tick) AS first FROM evaluation_rows
WHERE world_id = ?1 AND session = ?2 AND tick BETWEEN ?3 AND ?4 AND NOT deferred;

-- name: finding_any_success
SELECT 1 FROM execution_rows
WHERE world_id = ?1 AND command = ?2 AND result = 'succeeded' AND end_tick >= ?3 LIMIT 1;

-- name: finding_assignment_at
SELECT tick, end_tick, batch FROM assignment_rows INDEXED BY assignment_rows_by_unit
WHERE world_id = ?1 AND unit = ?2 AND tick <= ?3 ORDER BY tick DESC, seq DESC LIMIT 1;

-- Whether a unit's command got a fair run between two ticks.
-- name: finding_fair_run
SELECT 1 FROM execution_rows INDEXED BY execution_rows_by_unit
WHERE world_id = ?1 AND unit = ?2 AND command = ?3 AND target IS ?4 AND tick >= ?5 AND tick < ?6
  AND end_tick > ?5 AND result != 'failed' AND reason IS NOT 'replaced'
LIMIT 1;

-- Passes over a whole world, in the order of its tables. ?2 is its last recorded tick, ?3 the one
-- actor that is wanted, or NULL, and ?5 the first tick that is judged. What ended before that is
-- left out, as it is from a clip.

-- name: finding_times
SELECT time_us FROM tick_rows WHERE world_id = ?1 AND tick BETWEEN ?3 AND ?2 ORDER BY tick;

-- name: finding_sessions
SELECT seq, id, tick, end_tick, name, min(tick) OVER (PARTITION BY name) AS name_tick
FROM session_rows WHERE world_id = ?1 AND +tick <= ?2 ORDER BY seq;

-- name: finding_switches
SELECT unit, tick, iif(end_reason = 'reassigned', end_tick, -1) AS reassigned_tick, target,
       x, y, z, session, batch
FROM assignment_rows
WHERE world_id = ?1 AND tick <= ?2 AND (?3 IS NULL OR unit = ?3) AND ifnull(end_tick, ?5) >= ?5
ORDER BY tick, seq;

-- name: finding_attention
SELECT session, target, tick, end_tick FROM assignment_rows
WHERE world_id = ?1 AND tick <= ?2 AND target = ifnull(?3, target) AND ifnull(end_tick, ?5) >= ?5
ORDER BY tick, seq;

-- Failures, and the cancellations that came of the target or that the game sent.
-- name: finding_restarts
SELECT session, unit, target, command, reason, tick, end_tick, result = 'failed' AS failed, x, y, z
FROM execution_rows e
WHERE world_id = ?1 AND tick <= ?2 AND (?3 IS NULL OR unit = ?3) AND end_tick BETWEEN ?5 AND ?2
  AND (result = 'failed' OR result = 'canceled' AND (
       reason IN ('stale', 'requirements_lost') OR reason = 'requested' AND session IS NOT NULL
       OR reason IS NOT 'replaced' AND EXISTS (
           SELECT 1 FROM spelled_requests r
           WHERE r.world_id = ?1 AND r.tick = e.end_tick AND r.op = 'complete' AND r.unit = e.unit
             AND r.result = 'ok')))
ORDER BY tick, seq;

-- name: finding_rejections
SELECT session, unit, target, command, reason, tick, op FROM spelled_requests
WHERE world_id = ?1 AND tick BETWEEN ?5 AND ?2
  AND result_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'rejected')
  AND (?3 IS NULL OR unit = ?3)
ORDER BY tick, seq;

-- Commands that no session issued, with the session of the command that replaced each.
-- name: finding_overrides
SELECT (SELECT n.session FROM execution_rows n INDEXED BY execution_rows_by_unit
        WHERE n.world_id = ?1 AND n.unit = e.unit AND n.tick = e.end_tick AND n.seq > e.seq
        ORDER BY n.seq LIMIT 1) AS session,
       unit, target, command, NULL AS reason, end_tick
FROM execution_rows e
WHERE world_id = ?1 AND tick <= ?2 AND e.session IS NULL AND e.reason = 'replaced'
  AND end_tick BETWEEN ?5 AND ?2 AND (?3 IS NULL OR unit = ?3)
ORDER BY tick, seq;

-- ?4 is the fewest ticks that could be long enough.
-- name: finding_long_executions
SELECT session, unit, target, command, tick, end_tick, variant, x, y, z FROM execution_rows
WHERE world_id = ?1 AND tick <= ?2 AND ifnull(end_tick, ?2) - tick >= ?4
  AND (?3 IS NULL OR unit = ?3) AND ifnull(end_tick, ?5) >= ?5
ORDER BY tick, seq;

-- ?4 is the fewest ticks that could be long enough.
-- name: finding_long_assignments
SELECT session, tick, end_tick FROM assignment_rows
WHERE world_id = ?1 AND tick <= ?2 AND ifnull(end_tick, ?2) - tick >= ?4
  AND ifnull(end_tick, ?5) >= ?5
ORDER BY tick, seq;

-- ?4 is the fewest ticks that could be long enough. A slot comes with its object's use range.
-- name: finding_long_claims
SELECT session, unit, tick, end_tick, object, x, y, z, iif(object IS NULL, 0, (
    SELECT use_range FROM object_spans o
    WHERE o.world_id = ?1 AND o.id = c.object AND o.tick <= max(c.tick, ?5)
        AND ifnull(o.until, 1 << 62) > max(c.tick, ?5)
    ORDER BY o.tick DESC LIMIT 1)) AS use_range
FROM claim_rows c
WHERE world_id = ?1 AND tick <= ?2 AND ifnull(end_tick, ?2) - tick >= ?4
  AND (?3 IS NULL OR unit = ?3) AND ifnull(end_tick, ?5) >= ?5
ORDER BY tick, seq;

-- name: finding_ended_claims
SELECT session, unit, tick, end_tick, end_reason = 'lapsed' AS lapsed FROM claim_rows
WHERE world_id = ?1 AND tick <= ?2 AND (?3 IS NULL OR unit = ?3) AND end_tick BETWEEN ?5 AND ?2
ORDER BY tick, seq;

-- When a unit held a slot whose use, under that claim, was done.
-- name: finding_used_slots
SELECT c.session, a.unit, a.tick, a.until AS end_tick, a.object, a.claim, a.started_us
FROM agent_spans a
CROSS JOIN claim_rows c ON c.world_id = ?1 AND c.tick = a.claim_tick AND c.seq = a.claim
LEFT JOIN tick_rows t ON t.world_id = ?1 AND t.tick = c.tick
WHERE a.world_id = ?1 AND a.tick <= ?2 AND (?3 IS NULL OR a.unit = ?3)
  AND ifnull(a.until, 1 << 62) > ?5 AND a.use = 'done' AND a.object = c.object AND a.slot = c.slot
  AND a.started_us >= ifnull(t.time_us, 0)
ORDER BY a.tick, a.seq;

-- When each actor was alive, and when it ran a command.
-- name: finding_unit_work
SELECT tick, until, unit, 0 AS is_command FROM spelled_lives
WHERE world_id = ?1 AND NOT dead AND tick <= ?2 AND (?3 IS NULL OR unit = ?3)
  AND ifnull(until, ?5) >= ?5
UNION ALL
SELECT tick, end_tick, unit, 1 FROM execution_rows
WHERE world_id = ?1 AND tick <= ?2 AND (?3 IS NULL OR unit = ?3) AND ifnull(end_tick, ?5) >= ?5
ORDER BY 1;

-- The same, but for the commands that a session gave it with no actor for a target.
-- name: finding_aimed_work
SELECT tick, until, unit, 0 AS is_command FROM spelled_lives
WHERE world_id = ?1 AND NOT dead AND tick <= ?2 AND (?3 IS NULL OR unit = ?3)
  AND ifnull(until, ?5) >= ?5
UNION ALL
SELECT tick, end_tick, unit, 1 FROM execution_rows
WHERE world_id = ?1 AND tick <= ?2 AND (?3 IS NULL OR unit = ?3) AND ifnull(end_tick, ?5) >= ?5
  AND (target IS NOT NULL OR session IS NULL)
ORDER BY 1;

-- The same, with the commands that were aimed at it.
-- name: finding_target_work
SELECT tick, until, unit, 0 AS is_command FROM spelled_lives
WHERE world_id = ?1 AND NOT dead AND tick <= ?2 AND (?3 IS NULL OR unit = ?3)
  AND ifnull(until, ?5) >= ?5
UNION ALL
SELECT tick, end_tick, target, 1 FROM execution_rows
WHERE world_id = ?1 AND tick <= ?2 AND target = ifnull(?3, target) AND ifnull(end_tick, ?5) >= ?5
ORDER BY 1;

-- name: finding_deferrals
SELECT session, tick, replan_count FROM evaluation_rows
WHERE world_id = ?1 AND tick BETWEEN ?5 AND ?2 AND deferred ORDER BY tick, seq;

-- Each with the tick on which a session of its name next started.
-- name: finding_failures
SELECT seq, reason, end_tick, restart FROM (
    SELECT seq, status, reason, end_tick,
           lead(tick) OVER (PARTITION BY name ORDER BY seq) AS restart
    FROM session_rows WHERE world_id = ?1 AND tick <= ?2)
WHERE status = 'failed' AND end_tick <= ?2 ORDER BY seq;

-- The ticks between which each session's plan and sources stayed the same.
-- name: finding_setups
SELECT session, tick, lead(tick) OVER (PARTITION BY session ORDER BY tick) AS until FROM (
    SELECT session, tick FROM setup_rows WHERE world_id = ?1 AND tick <= ?2
    UNION SELECT seq, tick FROM session_rows WHERE world_id = ?1 AND tick <= ?2)
ORDER BY 1, 2;

-- One session, whose number is ?2, around the tick ?3.
-- The first two look no further back than ?4.

-- name: finding_moment
SELECT deferred, tick, tick - age AS cut_tick, selected FROM evaluation_rows
WHERE world_id = ?1 AND session = ?2 AND tick BETWEEN ?4 AND ?3 ORDER BY tick DESC LIMIT 1;

-- name: finding_last_units
SELECT units FROM evaluation_rows
WHERE world_id = ?1 AND session = ?2 AND tick BETWEEN ?4 AND ?3 AND NOT deferred
ORDER BY tick DESC LIMIT 1;

-- name: finding_next_completed
SELECT tick FROM evaluation_rows
WHERE world_id = ?1 AND session = ?2 AND tick >= ?3 AND NOT deferred ORDER BY tick LIMIT 1;

-- name: finding_next_change
SELECT tick FROM batch_spans WHERE world_id = ?1 AND session = ?2 AND tick > ?3
ORDER BY tick LIMIT 1;

-- One session's spans that began from ?3 to ?4, and still held on ?5.

-- A source works if it adds to the pool, or would have but for an earlier source.
-- name: finding_sources
SELECT printf('%s source %d (%s)', p.kind, s.key, s.value ->> 0) AS part,
       s.value ->> 2 > 0 OR EXISTS (SELECT 1 FROM json_each(p.dropped) d
                                    WHERE d.value ->> 0 = s.key AND d.value ->> 1 = 'duplicate')
           AS worked,
       iif(s.value ->> 1 > 0, 'all_dropped', 'nothing_emitted') AS reason, p.tick, p.until
FROM spelled_pools p, json_each(p.sources) s
WHERE p.world_id = ?1 AND p.session = ?2 AND p.tick BETWEEN ?3 AND ?4
  AND ifnull(p.until, 1 << 62) > ?5
ORDER BY p.tick;

-- A batch isn't at fault when it is emptied by a filter that follows the state of the fight.
-- name: finding_batches
SELECT batch AS part, selected > 0 AS worked,
       iif(result IN ('no_command', 'no_valid_candidate')
           OR result IN ('units_filtered', 'targets_filtered') AND EXISTS (
               SELECT 1 FROM json_each(funnel, '$.steps') f
               WHERE f.value ->> 3 > 0 AND f.value ->> 4 = 0
                 AND f.value ->> 0 = iif(result = 'units_filtered', 'unit', 'target')
                 AND (f.value ->> 2 IN ('role', 'source_tag', 'has_actor')
                      OR f.value ->> 2 = 'match' AND result = 'units_filtered')),
           result, NULL) AS reason,
       tick, until
FROM spelled_batches
WHERE world_id = ?1 AND session = ?2 AND tick BETWEEN ?3 AND ?4 AND ifnull(until, 1 << 62) > ?5
ORDER BY tick;
