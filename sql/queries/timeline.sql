-- A unit's timeline: ?1 is the world, ?2 the unit, ?3 and ?4 the first and last ticks, and ?5 a
-- limit. A unit has one of each kind at a time, so none that overlaps the range began before the
-- last to begin ahead of it.

-- name: timeline_assignments
SELECT start_tick, end_tick, session_id, session, batch, execution, command, variant, target,
       location, score, end_reason AS result
FROM assignments
WHERE world_id = ?1 AND unit = ?2 AND ifnull(end_tick, ?3) >= ?3 AND start_tick BETWEEN ifnull(
    (SELECT max(tick) FROM assignment_rows WHERE world_id = ?1 AND unit = ?2 AND tick < ?3), ?3)
    AND ?4
ORDER BY start_tick, id LIMIT ?5;

-- name: timeline_commands
SELECT start_tick, end_tick, session_id, session, execution, command, variant, target, location,
       result, reason
FROM executions
WHERE world_id = ?1 AND unit = ?2 AND ifnull(end_tick, ?3) >= ?3 AND start_tick BETWEEN ifnull(
    (SELECT max(tick) FROM execution_rows WHERE world_id = ?1 AND unit = ?2 AND tick < ?3), ?3)
    AND ?4
ORDER BY start_tick, execution LIMIT ?5;

-- name: timeline_claims
SELECT start_tick, end_tick, session_id, session, location, cover, generation, object, slot, run,
       end_reason AS result
FROM claims
WHERE world_id = ?1 AND unit = ?2 AND ifnull(end_tick, ?3) >= ?3 AND start_tick BETWEEN ifnull(
    (SELECT max(tick) FROM claim_rows WHERE world_id = ?1 AND unit = ?2 AND tick < ?3), ?3)
    AND ?4
ORDER BY start_tick, id LIMIT ?5;

-- When it was in the world, and whether it was dead. Here ?5 is the last checkpoint before ?3.
-- name: timeline_presence
SELECT max(tick, ?3) AS start_tick, min(ifnull(until, 1 << 62), ?4 + 1) AS end_tick, dead
FROM spelled_lives
WHERE world_id = ?1 AND tick > ?5 AND tick <= ?4 AND unit = ?2 AND ifnull(until, 1 << 62) > ?3;

-- name: timeline_neighbours
SELECT (SELECT max(tick) FROM execution_rows WHERE world_id = ?1 AND unit = ?2 AND tick < ?3
            AND tick >= (SELECT first_tick FROM world_rows WHERE id = ?1)) AS previous_command_tick,
       (SELECT min(tick) FROM execution_rows WHERE world_id = ?1 AND unit = ?2 AND tick > ?4
            AND tick <= (SELECT recorded_tick FROM world_rows WHERE id = ?1)) AS next_command_tick;
