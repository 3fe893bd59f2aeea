-- Forks and comparisons.

-- Fork ?1 begins on tick ?3 of world ?2. A later patch must follow ?4 of that tick's ops.
-- name: mark_fork
UPDATE world_rows
SET (origin_uuid, plugins) = (SELECT uuid, plugins FROM world_rows WHERE id = ?2),
    forking = 1, fork_tick = ?3, first_tick = ?3, tick = ?3, recorded_tick = ?3 - 1,
    patched_ops = ?4, diverged_tick = ?3
WHERE id = ?1;
INSERT INTO tick_rows SELECT ?1, tick, time_us, hash, wall_ms, skew_ms FROM tick_rows
WHERE world_id = ?2 AND tick = ?3 - 1;
INSERT INTO session_rows (world_id, tick, seq, name, context, controller, squad, end_tick, status,
                          reason)
SELECT ?1, tick, seq, name, context, controller, squad, iif(end_tick < ?3, end_tick, NULL),
       iif(end_tick < ?3, status, NULL), iif(end_tick < ?3, reason, NULL)
FROM session_rows WHERE world_id = ?2 AND tick < ?3 ORDER BY tick, seq;

-- name: end_fork
UPDATE world_rows SET forking = 0, diverged_tick = ?2, partial = ?3 WHERE id = ?1;
DELETE FROM note_rows WHERE world_id = ?1;

-- name: find_half_made_worlds
SELECT id FROM world_rows WHERE forking UNION SELECT world_id FROM removal_rows WHERE tick < 0;

-- name: fork_definition
INSERT INTO definition_rows
SELECT ?1, ?2, ifnull(max(seq), -1) + 1, ?3, ?4, 0, ?5, ?6 FROM definition_rows
WHERE world_id = ?1 AND tick = ?2;

-- The first tick from ?3 on which a session named ?2 runs.
-- name: fork_session_start
SELECT max(start_tick, ?3) FROM sessions
WHERE world_id = ?1 AND name = ?2 AND ifnull(end_tick > ?3, 1) ORDER BY start_tick LIMIT 1;

-- name: fork_request
SELECT command, variant, target, x, y, z FROM execution_rows
WHERE world_id = ?1 AND unit = ?2 AND tick <= ?3 AND seq = ?4 ORDER BY tick DESC LIMIT 1;

-- Numbers of executions, assignments and claims are left out: they shift after any difference.
-- name: compare_decisions
SELECT tick, type, session, batch, unit, command, variant, target, location, result, reason,
       cover, object, slot, squad, intent
FROM events
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3
    AND type IN ('command_started', 'command_ended', 'assignment_started', 'assignment_ended',
                 'claim_started', 'claim_ended', 'intent_changed')
ORDER BY tick, seq;

-- The same columns, for what stood at the end of tick ?2. ?3 is the last checkpoint before it.
-- name: compare_standing
SELECT ?2 AS tick, 'command_running' AS type, NULL AS session, NULL AS batch, unit, command,
       variant, target, iif(x IS NULL, NULL, json_array(x / 1e3, y / 1e3, z / 1e3)) AS location,
       NULL AS result, NULL AS reason, NULL AS cover, NULL AS object, NULL AS slot, NULL AS squad,
       NULL AS intent
FROM spelled_orders
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND pack_until > ?2
    AND ifnull(until, 1 << 62) > ?2
    AND execution IS NOT NULL
UNION ALL
SELECT ?2, 'assignment_held', s.name, a.batch, a.unit, a.command, a.variant, a.target, NULL, NULL,
       NULL, NULL, NULL, NULL, NULL, NULL
FROM unpacked_holdings h
CROSS JOIN assignment_rows a ON a.world_id = ?1 AND a.tick = h.start_tick AND a.seq = h.assignment
CROSS JOIN session_rows s ON s.world_id = ?1 AND s.seq = h.session
WHERE h.world_id = ?1 AND h.tick > ?3 AND h.tick <= ?2 AND h.pack_until > ?2
    AND ifnull(h.until, 1 << 62) > ?2
UNION ALL
SELECT ?2, 'claim_held', NULL, NULL, c.unit, NULL, NULL, NULL,
       json_array(c.x / 1e3, c.y / 1e3, c.z / 1e3), NULL, NULL, c.cover, c.object, c.slot, NULL, NULL
FROM agent_spans h
CROSS JOIN claim_rows c ON c.world_id = ?1 AND c.tick = h.claim_tick AND c.seq = h.claim
WHERE h.world_id = ?1 AND h.tick > ?3 AND h.tick <= ?2 AND ifnull(h.until, 1 << 62) > ?2
UNION ALL
SELECT ?2, 'intent_held', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
       name, intent
FROM squad_spans WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2
ORDER BY type, unit, squad;

-- name: compare_evaluations
SELECT count(*) AS evaluations, total(deferred) AS deferred, total(units) AS units,
       total(selected) AS selected
FROM evaluation_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3;

-- `key` is NULL unless the figure is a group of counts.
-- name: compare_outcomes
SELECT CASE type WHEN 'command_ended' THEN 'outcomes' WHEN 'assignment_ended' THEN 'end_reasons'
                 WHEN 'claim_started' THEN 'claims' ELSE 'intent_changes' END AS figure,
       CASE type WHEN 'command_ended' THEN result WHEN 'assignment_ended' THEN reason END AS key,
       sum(events) AS count
FROM (SELECT type, result, reason, count(*) AS events FROM spelled_events
      WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND +type_word IN (
          SELECT number FROM word_rows
          WHERE world_id = ?1
              AND word IN ('command_ended', 'assignment_ended', 'claim_started', 'intent_changed'))
      GROUP BY type_word, result_word, reason_word)
GROUP BY 1, 2;

-- name: fork_completions
SELECT count(*) FROM spelled_requests
WHERE world_id = ? AND origin = 'posted' AND op = 'complete' AND result = 'ok';
