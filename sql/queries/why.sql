-- What why reads, some of it for findings too. ?1 is the world, unless a query says otherwise.

-- Each session that ran on tick ?2, with its last evaluation by then, its last completed one, when
-- spans were last cut before that, and whether it had any before the world's first tick.
-- With a unit ?3 come its word, and the members of the pool of units unless that dropped any.
-- name: why_sessions
SELECT s.id, s.seq, s.name,
       (SELECT max(tick) FROM evaluation_rows
        WHERE world_id = ?1 AND session = s.seq AND tick BETWEEN w.first_tick AND ?2) AS last_tick,
       e.tick AS completed_tick, e.tick - e.age AS cut_tick,
       EXISTS (SELECT 1 FROM prior_evaluation_rows WHERE world_id = ?1 AND session = s.seq)
           AS began_earlier,
       (SELECT number FROM word_rows WHERE world_id = ?1 AND word = ?3) AS key_unit_word,
       (SELECT iif(dropped = '[]', members_worded, NULL) FROM pool_spans p
        WHERE ?3 IS NOT NULL AND world_id = ?1 AND session = s.seq
            AND p.tick BETWEEN e.tick - e.age AND e.tick AND ifnull(until, 1 << 62) > e.tick
            AND kind_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'unit')
        ORDER BY p.tick DESC LIMIT 1) AS key_members
FROM session_rows s JOIN world_rows w ON w.id = ?1
LEFT JOIN evaluation_rows e ON e.world_id = ?1 AND e.session = s.seq AND e.tick =
    (SELECT tick FROM evaluation_rows
     WHERE world_id = ?1 AND session = s.seq AND tick BETWEEN w.first_tick AND ?2
         AND NOT deferred ORDER BY tick DESC LIMIT 1)
WHERE s.world_id = ?1 AND s.tick <= ?2 AND ifnull(s.end_tick, 1 << 62) > ?2 ORDER BY s.tick, s.seq;

-- The session that last assigned unit ?3, if it has ended by tick ?2.
-- name: why_ended_session
SELECT s.id, s.name, s.status, s.reason, s.end_tick FROM session_rows s
WHERE s.world_id = ?1 AND s.end_tick <= ?2 AND s.seq =
    (SELECT session FROM assignment_rows WHERE world_id = ?1 AND unit = ?3 AND tick <= ?2
         AND ifnull(end_tick, 1 << 62) >= (SELECT first_tick FROM world_rows WHERE id = ?1)
     ORDER BY tick DESC, seq DESC LIMIT 1);

-- How the assignment that unit ?2 had from the evaluation on tick ?3 ended, if it had by tick ?4.
-- name: why_ending
SELECT a.end_tick, a.end_reason, e.reason
FROM (SELECT * FROM assignment_rows WHERE world_id = ?1 AND unit = ?2 AND tick <= ?3
      ORDER BY tick DESC, seq DESC LIMIT 1) a
LEFT JOIN execution_rows e ON e.world_id = ?1 AND (e.tick, e.seq) =
    (SELECT tick, seq FROM execution_rows
     WHERE world_id = ?1 AND unit = ?2 AND tick <= a.tick AND seq = a.execution
     ORDER BY tick DESC LIMIT 1)
WHERE a.end_tick <= ?4;

-- One evaluation: ?2 is the session's number, ?3 the tick, ?4 when spans were last cut, and ?5 the
-- kind of pool.

-- ?6 is the one actor that is wanted, or NULL.
-- name: pool_positions
SELECT actor, position FROM spelled_pool_members
WHERE world_id = ?1 AND session = ?2 AND (?6 IS NULL OR actor_word = (
    SELECT number FROM word_rows WHERE world_id = ?1 AND word = ?6))
  AND (?6 IS NULL OR ids IS NULL OR instr(ids, char(35 + base -
    (SELECT number FROM word_rows WHERE world_id = ?1 AND word = ?6))))
  AND (tick, seq) = (
    SELECT tick, seq FROM pool_spans
    WHERE world_id = ?1 AND session = ?2 AND tick BETWEEN ?4 AND ?3 AND ifnull(until, 1 << 62) > ?3
      AND kind_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = ?5)
    ORDER BY tick DESC LIMIT 1);

-- Each batch, with the step that dropped the member at position ?6, if any did. A batch is
-- `capped` if its allocator may leave both a unit and room unused. A pack spans 8 ticks, so it
-- may begin 7 before the oldest of the evaluation's batches.
-- name: batch_admissions
SELECT number, (
    SELECT CASE WHEN s.value ->> 0 = 'claimed' THEN 'claimed'
                WHEN s.value ->> 2 = 'not_manual' THEN 'not_manual' ELSE 'filter' END
    FROM json_each(funnel, '$.steps') s
    WHERE s.value ->> 0 IN (?5, iif(?5 = 'unit', 'claimed', NULL)) AND ?6 / 6 < s.value ->> 6
      AND (unicode(substr(marks, (s.value ->> 5) + ?6 / 6, 1)) - 48) >> (?6 % 6) & 1)
           AS dropped_by,
       pairs, candidates, funnel ->> '$.targets[1]' AS targets,
       funnel ->> 'allocator' NOT IN ('greedy', 'spread', 'optimal') AS capped
FROM spelled_batches
WHERE world_id = ?1 AND session = ?2 AND pack_tick BETWEEN max(?4, (
        SELECT tick - batch_age - 7 FROM evaluation_rows
        WHERE world_id = ?1 AND session = ?2 AND tick = ?3)) AND ?3
  AND pack_until > ?3 AND ifnull(until, 1 << 62) > ?3 AND tick <= ?3;

-- ?1 is the session's id.
-- name: why_unit_dropped
SELECT 1 FROM pool_drops WHERE session_id = ?1 AND tick = ?2 AND kind = 'unit' AND actor = ?3;

-- Other sessions' assignments as session ?4 saw them on tick ?2. Earlier sessions had evaluated by
-- then, and later ones hadn't. ?3 is the last checkpoint before the tick before. An assignment
-- whose spot went stale ended before any had, and has no commit.
-- name: why_holders
SELECT DISTINCT h.unit, s.name AS session, s.id AS session_id, h.target, h.team,
       json_array(h.cell_x, h.cell_y, h.cell_z) AS cell, h.cover, h.generation, h.object, h.slot
FROM spelled_holdings h
CROSS JOIN session_rows s ON s.world_id = ?1 AND s.seq = h.session
CROSS JOIN assignment_rows a ON a.world_id = ?1 AND a.tick = h.start_tick AND a.seq = h.assignment
WHERE h.world_id = ?1 AND h.tick > ?3 AND h.tick <= ?2 AND h.pack_until >= ?2
    AND ifnull(h.until, 1 << 62) >= ?2
    AND h.session != ?4 AND (h.session < ?4 OR a.tick < ?2)
    AND (ifnull(a.end_tick, 1 << 62) > ?2
         OR (a.end_tick = ?2 AND h.session > ?4 AND (
             a.end_reason = 'reassigned' OR a.end_reason = 'stale' AND EXISTS (
                 SELECT 1 FROM commits WHERE session_id = s.id AND tick = ?2 AND unit = h.unit
                     AND outcome = 'stale'))))
ORDER BY h.assignment;

-- Every assignment at the end of tick ?2. ?3 is the last checkpoint before it.
-- name: why_present_holders
SELECT h.unit, s.name AS session, s.id AS session_id, h.target, h.team,
       json_array(h.cell_x, h.cell_y, h.cell_z) AS cell, h.cover, h.generation, h.object, h.slot
FROM spelled_holdings h CROSS JOIN session_rows s ON s.world_id = ?1 AND s.seq = h.session
WHERE h.world_id = ?1 AND h.tick > ?3 AND h.tick <= ?2 AND h.pack_until > ?2
    AND ifnull(h.until, 1 << 62) > ?2
ORDER BY h.assignment;

-- The definitions that on tick ?3 aren't as they were on ?2.
-- name: why_redefinitions
SELECT kind, name FROM (
    SELECT kind, name, data, max(tick << 32 | seq) FROM definition_rows
    WHERE world_id = ?1 AND tick > ?2 AND tick <= ?3 GROUP BY kind, name) d
WHERE data IS NOT (SELECT data FROM definition_rows
                   WHERE world_id = ?1 AND kind = d.kind AND name IS d.name AND tick <= ?2
                   ORDER BY tick DESC, seq DESC LIMIT 1);

-- The last claim on a spot by tick ?2.
-- name: why_last_claim
SELECT unit, tick, iif(end_tick <= ?2, end_tick, NULL) AS end_tick FROM claim_rows
WHERE world_id = ?1 AND tick <= ?2
    AND cover IS ?3 AND generation IS ?4 AND object IS ?5 AND slot IS ?6
ORDER BY tick DESC, seq DESC LIMIT 1;

-- Who had claimed a spot when sessions evaluated on tick ?2.
-- name: why_claimant
SELECT unit, seq AS claim, origin FROM claim_rows
WHERE world_id = ?1 AND tick <= ?2 AND ifnull(end_tick, ?2) >= ?2
    AND (tick < ?2 OR origin != 'session')
    AND cover IS ?3 AND generation IS ?4 AND object IS ?5 AND slot IS ?6
ORDER BY tick DESC, seq DESC LIMIT 1;

-- Actors on tick ?2. ?3 is the last checkpoint before it.

-- name: why_actor
SELECT actor, team, squad, role, tags, commandable, authority,
       (SELECT dead FROM spelled_lives l
        WHERE l.world_id = ?1 AND l.tick = a.tick AND l.unit = ?4 AND l.until IS a.until) AS dead
FROM actor_spans a
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2 AND unit = ?4
ORDER BY tick DESC LIMIT 1;

-- name: why_roles
SELECT unit, role FROM actor_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2
    AND role IS NOT NULL;

-- Of an actor ?3 that wasn't there on tick ?2: when it had left, and whether dead; or else when it
-- came. There is no row if the world never has it.
-- name: why_absence
SELECT iif(tick <= ?2, until, NULL) AS despawn_tick, iif(tick > ?2, tick, NULL) AS spawn_tick, dead
FROM spelled_lives
WHERE world_id = ?1 AND unit = ?3
    AND ifnull(until, 1 << 62) > (SELECT first_tick FROM world_rows WHERE id = ?1)
ORDER BY tick > ?2, abs(tick - ?2) LIMIT 1;

-- name: why_object_names
SELECT DISTINCT id AS name FROM object_spans
WHERE world_id = ?1 AND ifnull(until, 1 << 62) > (SELECT first_tick FROM world_rows WHERE id = ?1);

-- The next two begin with the row that stood on tick ?2, and go on to the nearest others.

-- name: why_object_slots
SELECT json_array_length(slots) AS count, s.value ->> 0 AS x, s.value ->> 1 AS y, s.value ->> 2 AS z
FROM object_spans o LEFT JOIN json_each(slots) s ON s.key = ?4
WHERE world_id = ?1 AND o.id = ?3
    AND ifnull(until, 1 << 62) > (SELECT first_tick FROM world_rows WHERE id = ?1)
ORDER BY s.key IS NULL, tick > ?2, abs(tick - ?2) LIMIT 1;

-- name: why_cover_groups
SELECT codec, data FROM cover_rows WHERE world_id = ?1 AND number = ?3
ORDER BY tick > ?2, abs(tick - ?2);

-- Unit ?2, by tick ?3.

-- Its latest command. That is manual if no session issued it, and none is holding it.
-- name: why_command
SELECT execution, command, variant, target, location, start_tick,
       iif(end_tick <= ?3, end_tick, NULL) AS end_tick,
       iif(end_tick <= ?3, result, NULL) AS result, iif(end_tick <= ?3, reason, NULL) AS reason,
       session IS NULL AND execution IS NOT (
           SELECT iif(end_tick <= ?3, NULL, execution) FROM assignment_rows
           WHERE world_id = ?1 AND unit = ?2 AND tick <= ?3
           ORDER BY tick DESC, seq DESC LIMIT 1) AS manual
FROM executions WHERE world_id = ?1 AND unit = ?2 AND start_tick <= ?3
ORDER BY start_tick DESC, execution DESC LIMIT 1;

-- What came of its orders from tick ?4 to ?3, the latest first: every command that it began, and
-- the manual orders that were dropped or rejected. `lost` is true of those, and of a manual command
-- that was cut short.
-- name: why_orders
SELECT command, variant, target, location, tick, result, reason, lost FROM (
    SELECT r.command, r.variant, r.target, r.location, r.tick, r.result, r.reason, 1 AS lost, r.seq
    FROM listed_requests r
    WHERE r.world_id = ?1 AND r.tick BETWEEN ?4 AND ?3
        AND r.unit_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = ?2)
        AND r.origin != 'session' AND r.result IN ('dropped', 'rejected')
        AND r.command IS NOT NULL AND ifnull(r.op, '') NOT IN ('complete', 'cancel')
    UNION ALL
    SELECT command, variant, target, location, min(ifnull(end_tick, ?3), ?3), result, reason,
           session IS NULL AND end_tick <= ?3 AND result != 'succeeded', execution
    FROM executions
    WHERE world_id = ?1 AND unit = ?2 AND start_tick <= ?3 AND start_tick >= ifnull(
        (SELECT max(tick) FROM execution_rows WHERE world_id = ?1 AND unit = ?2 AND tick < ?4), 0)
        AND ifnull(end_tick, ?3) >= ?4)
ORDER BY tick DESC, result IS 'dropped' DESC, seq DESC;

-- Its last assignment from session ?5, to command ?6 and target ?7, that had failed by tick ?4; and
-- how long ago that was.
-- name: why_failure
SELECT a.batch, max(a.tick, w.first_tick) AS setup_tick,
       (SELECT time_us FROM tick_rows WHERE world_id = ?1 AND tick = ?3)
       - (SELECT time_us FROM tick_rows WHERE world_id = ?1 AND tick = a.end_tick) AS age_us
FROM assignment_rows a JOIN world_rows w ON w.id = ?1
WHERE a.world_id = ?1 AND a.unit = ?2 AND a.tick <= ?4 AND a.end_tick BETWEEN w.first_tick AND ?4
    AND a.session = ?5 AND a.command = ?6 AND a.target IS ?7 AND a.end_reason = 'failed'
ORDER BY a.tick DESC, a.seq DESC LIMIT 1;

-- Its own latest query runs, which are those that no session asked for.
-- name: why_own_runs
SELECT id FROM query_runs
WHERE world_id = ?1 AND unit = ?2 AND tick <= ?3 AND origin != 'session'
ORDER BY tick DESC, id DESC LIMIT 8;

-- ?2 is a session's number.
-- name: why_next_evaluation
SELECT tick FROM evaluation_rows
WHERE world_id = ?1 AND session = ?2 AND tick > ?3 AND NOT deferred
    AND tick <= (SELECT recorded_tick FROM world_rows WHERE id = ?1)
ORDER BY tick LIMIT 1;

-- The runs of a session's query sources on tick ?3, in the order of those. ?2 is its id.
-- name: why_source_runs
SELECT id FROM query_runs
WHERE world_id = ?1 AND tick = ?3 AND session_id = ?2 AND origin = 'session' ORDER BY id;

-- name: why_deferral
SELECT reason FROM events
WHERE world_id = ?1 AND tick = ?3 AND type = 'deferred' AND session_id = ?2
    AND reason <> 'reentrant';
