-- Forks and comparisons.

-- Fork ?1 begins on tick ?3 of world ?2.
-- name: mark_fork
UPDATE world_rows
SET (origin_uuid, plugins) = (SELECT uuid, plugins FROM world_rows WHERE id = ?2),
    forking = 1, fork_tick = ?3, first_tick = ?3, tick = ?3, recorded_tick = ?3 - 1
WHERE id = ?1;
INSERT INTO tick_rows SELECT ?1, tick, time_us, hash, wall_ms FROM tick_rows
WHERE world_id = ?2 AND tick = ?3 - 1;
INSERT INTO session_rows (world_id, tick, seq, name, context, controller, squad, end_tick, status,
                          reason)
SELECT ?1, tick, seq, name, context, controller, squad, iif(end_tick < ?3, end_tick, NULL),
       iif(end_tick < ?3, status, NULL), iif(end_tick < ?3, reason, NULL)
FROM session_rows WHERE world_id = ?2 AND tick < ?3 ORDER BY tick, seq;
INSERT INTO setup_rows SELECT ?1, tick, seq, session, codec, setup FROM setup_rows
WHERE world_id = ?2 AND tick < ?3;
INSERT INTO sector_rows SELECT ?1, tick, seq, number, codec, data FROM sector_rows s
WHERE world_id = ?2 AND tick < ?3 AND NOT EXISTS (
    SELECT 1 FROM sector_rows
    WHERE world_id = ?2 AND number = s.number AND tick > s.tick AND tick < ?3);
INSERT INTO cover_rows SELECT ?1, tick, seq, number, codec, data FROM cover_rows s
WHERE world_id = ?2 AND tick < ?3 AND NOT EXISTS (
    SELECT 1 FROM cover_rows
    WHERE world_id = ?2 AND number = s.number AND tick > s.tick AND tick < ?3);

-- name: end_fork
UPDATE world_rows SET forking = 0 WHERE id = ?;

-- name: find_half_made_worlds
SELECT id FROM world_rows WHERE forking UNION SELECT world_id FROM removal_rows WHERE tick < 0;

-- name: fork_execution
INSERT INTO execution_rows
SELECT ?1, tick, seq, session, unit, command, variant, target, x, y, z, NULL, NULL, NULL
FROM execution_rows WHERE world_id = ?2 AND tick = ?3 AND seq = ?4;

-- name: fork_assignment
INSERT INTO assignment_rows
SELECT ?1, tick, seq, session, batch, unit, command, variant, target, x, y, z, execution, score,
       NULL, NULL
FROM assignment_rows WHERE world_id = ?2 AND tick = ?3 AND seq = ?4;

-- name: fork_claim
INSERT INTO claim_rows
SELECT ?1, tick, seq, session, unit, cover, generation, object, slot, x, y, z, origin, run,
       NULL, NULL
FROM claim_rows WHERE world_id = ?2 AND tick = ?3 AND seq = ?4;

-- name: fork_request
SELECT command, variant, target, x, y, z FROM execution_rows
WHERE world_id = ?1 AND unit = ?2 AND tick <= ?3 AND seq = ?4 ORDER BY tick DESC LIMIT 1;

-- Numbers of executions and assignments are left out: they shift after any difference.
-- name: compare_decisions
SELECT tick, type, session, batch, unit, command, variant, target, location, result, reason
FROM events
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3
    AND type IN ('command_started', 'command_ended', 'assignment_started', 'assignment_ended')
ORDER BY tick, seq;

-- name: compare_evaluations
SELECT count(*), total(deferred), total(units), total(selected) FROM evaluation_rows
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3;

-- name: compare_outcomes
SELECT type = 'command_ended', iif(type = 'command_ended', result, reason), sum(events)
FROM (SELECT type, result, reason, count(*) AS events FROM spelled_events
      WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND +type_word IN (
          SELECT number FROM word_rows
          WHERE world_id = ?1 AND word IN ('command_ended', 'assignment_ended'))
      GROUP BY type_word, result_word, reason_word)
GROUP BY 1, 2;

-- name: fork_completions
SELECT count(*) FROM spelled_requests
WHERE world_id = ? AND origin = 'posted' AND op = 'complete' AND result = 'ok';

-- name: expect_actor
SELECT EXISTS (SELECT 1 FROM actor_spans WHERE world_id = ?1 AND unit = ?2);

-- name: expect_session
SELECT EXISTS (SELECT 1 FROM session_rows WHERE world_id = ?1 AND name = ?2);
