-- What an inspection reads, and what it stores. ?1 is always the world.

-- A savepoint is a transaction of its own, or a part of the caller's.
-- name: begin_window
SAVEPOINT inspection;

-- name: end_window
RELEASE inspection;

-- name: inspect_epoch_end
SELECT tick FROM checkpoint_blobs WHERE world_id = ?1 AND tick >= ?2 ORDER BY tick LIMIT 1;

-- name: inspect_times
SELECT tick, time_us FROM tick_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3;

-- The streams. Their first columns are members of a `happening`, by name. Each gives the rows that
-- began from tick ?2 to ?3, and hadn't ended before ?4, the window's first tick. ?5 says that it is
-- the first window, ?6 is the world that a fork came from, and ?7 is the window's last tick.

-- name: inspect_definitions
SELECT tick, seq, kind AS result, name, at_once AS flag,
       kind IN ('commands', 'relations') AS wanted, kind, data
FROM definition_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 ORDER BY tick, seq;

-- name: inspect_profiles
SELECT tick, unit, team AS name, tags AS reason, dead AS flag FROM spelled_lives
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND ifnull(until, 1 << 62) > ?4 ORDER BY tick;

-- name: inspect_tokens
SELECT tick, until AS end_tick, unit FROM spelled_members
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND pack_until > ?4 AND token
  AND ifnull(until, 1 << 62) > ?4
ORDER BY tick;

-- The first request in each queue.
-- name: inspect_queues
SELECT tick, until AS end_tick, unit, queue ->> '$[0][0]' AS command, queue ->> '$[0][3]' AS target,
       queue ->> '$[0][4]' AS x, queue ->> '$[0][5]' AS y, queue ->> '$[0][6]' AS z
FROM spelled_orders
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND queue IS NOT NULL AND ifnull(until, 1 << 62) > ?4
ORDER BY tick;

-- Those that ended before the first tick say which names had begun, and which had failed.
-- name: inspect_sessions
SELECT tick, seq, end_tick, id AS number, name, status AS result, reason
FROM session_rows INDEXED BY session_rows_by_tick
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND (?5 OR ifnull(end_tick, ?4) >= ?4);

-- name: inspect_setups
SELECT tick, seq, session, setup FROM setup_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3
ORDER BY tick, seq;

-- The flag says that the game's `complete` canceled it.
-- name: inspect_executions
SELECT tick, seq, end_tick, session, unit, target, command, variant, x, y, z, result, reason,
       CASE WHEN result = 'canceled' AND reason IS NOT 'replaced' AND reason IS NOT 'stale'
                 AND reason IS NOT 'requirements_lost' THEN (end_tick, unit) IN (
           SELECT r.tick, r.unit FROM spelled_requests r
           WHERE r.world_id = ?1 AND r.tick BETWEEN ?4 AND ?7 AND r.op = 'complete'
             AND r.result = 'ok') END AS flag
FROM execution_rows
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND ifnull(end_tick, ?4) >= ?4;

-- name: inspect_assignments
SELECT tick, seq, end_tick, session, unit, target, command, x, y, z, batch AS name,
       execution AS number, end_reason AS reason
FROM assignment_rows
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND ifnull(end_tick, ?4) >= ?4;

-- A slot comes with its object's use range.
-- name: inspect_claims
SELECT tick, seq, end_tick, session, unit, object AS name, x, y, z, end_reason AS reason,
       iif(object IS NULL, 0, (
           SELECT use_range FROM object_spans o
           WHERE o.world_id = ?1 AND o.id = c.object AND o.tick <= max(c.tick, ?4)
           ORDER BY o.tick DESC LIMIT 1)) AS number
FROM claim_rows c
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND ifnull(end_tick, ?4) >= ?4;

-- When a unit held a slot whose use, under that claim, was done.
-- name: inspect_used_slots
SELECT a.tick, a.claim AS seq, a.until AS end_tick, a.unit, a.started_us AS number
FROM agent_spans a
CROSS JOIN claim_rows c ON c.world_id = ?1 AND c.tick = a.claim_tick AND c.seq = a.claim
LEFT JOIN tick_rows t ON t.world_id = ?1 AND t.tick = c.tick
WHERE a.world_id = ?1 AND a.tick BETWEEN ?2 AND ?3 AND ifnull(a.until, 1 << 62) > ?4
  AND a.use = 'done' AND a.object = c.object AND a.slot = c.slot
  AND a.started_us >= ifnull(t.time_us, 0)
ORDER BY a.tick, a.seq;

-- The flag says that it missed in the recording too.
-- name: inspect_rejections
SELECT tick, seq, session, unit, target, command, reason, op AS name,
       CASE WHEN ?6 != ?1 AND reason = 'not_current' THEN EXISTS (
           SELECT 1 FROM spelled_requests o WHERE o.world_id = ?6 AND o.tick = r.tick
               AND o.op = r.op AND o.unit = r.unit AND o.reason = 'not_current') END AS flag
FROM spelled_requests r
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3
  AND result_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'rejected')
ORDER BY tick, pack_seq, place;

-- `number` is its units, `x` those that were selected, and `variant` the tick from which its spans began.
-- name: inspect_evaluations
SELECT tick, session, deferred AS flag, units AS number, selected AS x, tick - age AS variant
FROM evaluation_rows
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 ORDER BY tick, seq;

-- The spans of session ?2 that held for its evaluation on tick ?3. Its epoch began on ?4.

-- name: inspect_pool
SELECT actor, ifnull(until, 1 << 62) AS until FROM spelled_pool_members
WHERE world_id = ?1 AND session = ?2 AND (tick, seq) = (
    SELECT tick, seq FROM pool_spans
    WHERE world_id = ?1 AND session = ?2 AND tick BETWEEN ?4 AND ?3 AND ifnull(until, 1 << 62) > ?3
      AND kind_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'unit')
    ORDER BY tick DESC LIMIT 1)
ORDER BY position;

-- A source works if it adds to the pool, or would have but for an earlier source.
-- name: inspect_sources
SELECT printf('%s source %d (%s)', p.kind, s.key, s.value ->> 0) AS part,
       s.value ->> 2 > 0 OR EXISTS (SELECT 1 FROM json_each(p.dropped) d
                                    WHERE d.value ->> 0 = s.key AND d.value ->> 1 = 'duplicate')
           AS worked,
       iif(s.value ->> 1 > 0, 'all_dropped', 'nothing_emitted') AS reason,
       ifnull(p.until, 1 << 62) AS until
FROM spelled_pools p, json_each(p.sources) s
WHERE p.world_id = ?1 AND p.session = ?2 AND p.tick BETWEEN ?4 AND ?3
  AND ifnull(p.until, 1 << 62) > ?3;

-- A batch isn't at fault when it is emptied by a filter that follows the state of the fight.
-- name: inspect_batches
SELECT batch AS part, selected > 0 AS worked,
       iif(result IN ('no_command', 'no_valid_candidate')
           OR result IN ('units_filtered', 'targets_filtered') AND EXISTS (
               SELECT 1 FROM json_each(funnel, '$.steps') f
               WHERE f.value ->> 3 > 0 AND f.value ->> 4 = 0
                 AND f.value ->> 0 = iif(result = 'units_filtered', 'unit', 'target')
                 AND (f.value ->> 2 IN ('role', 'source_tag', 'has_actor')
                      OR f.value ->> 2 = 'match' AND result = 'units_filtered')),
           result, NULL) AS reason,
       ifnull(until, 1 << 62) AS until
FROM spelled_batches
WHERE world_id = ?1 AND session = ?2 AND pack_tick BETWEEN ?4 AND ?3 AND pack_until > ?3
  AND ifnull(until, 1 << 62) > ?3 AND tick <= ?3;

-- What is stored.

-- name: get_inspection
SELECT time_us, offered, unselected, switches, succeeded, failed, canceled, tick, state
FROM inspection_rows WHERE world_id = ?1 AND version = ?2;

-- name: put_inspection
REPLACE INTO inspection_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: is_inspectable
SELECT 1 FROM world_rows WHERE id = ?1 AND NOT forking;

-- name: forget_inspection
DELETE FROM episode_rows WHERE world_id = ?1;
DELETE FROM summary_rows
WHERE world_id = ?1 AND first_tick = (SELECT first_tick FROM world_rows WHERE id = ?1);

-- name: get_episodes
SELECT number, finding, problem, kind, session_id, session, unit, target, batch, command, reason,
       setting, summary, hint, evidence, count, start_tick, end_tick, worst_tick, time_us, harm, mild
FROM episode_rows WHERE world_id = ?1;

-- name: put_episode
REPLACE INTO episode_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: drop_episode
DELETE FROM episode_rows WHERE world_id = ?1 AND number = ?2;

-- Those with ticks that version ?2 hasn't inspected, or that are finished and not summed up: first
-- any that are being kept up with, and then the shortest. ?1 is the only one wanted, or 0.
-- name: find_uninspected_worlds
SELECT w.id, i.tick IS NOT NULL AND NOT w.finished AS followed
FROM world_rows w LEFT JOIN inspection_rows i ON i.world_id = w.id AND i.version = ?2
WHERE ?1 IN (0, w.id) AND NOT w.forking
    AND (w.recorded_tick > max(ifnull(i.tick, -1), w.first_tick - 1)
         OR w.finished AND w.recorded_tick = w.tick AND (typeof(i.state) = 'blob' OR NOT EXISTS (
             SELECT 1 FROM summary_rows
             WHERE world_id = w.id AND version = ?2 AND first_tick = w.first_tick)))
ORDER BY followed DESC, w.recorded_tick - ifnull(i.tick, w.first_tick);

-- The table `deaths`: of ticks ?2 to ?3, where ?4 is the last checkpoint before the tick before.
-- Each comes before the spans that begin on its tick, so teams are still those of the tick before.
-- name: find_deaths
SELECT tick, 1 AS is_span, unit, team, dead FROM spelled_lives
WHERE world_id = ?1 AND tick BETWEEN ?4 + 1 AND ?3
UNION ALL
SELECT until, 0, unit, NULL, 1 FROM (
    SELECT until, actor, unit FROM spelled_lives
    WHERE world_id = ?1 AND tick BETWEEN ?4 + 1 AND ?3 AND until BETWEEN ?2 AND ?3 AND NOT dead
    EXCEPT SELECT tick, actor, unit FROM spelled_lives
    WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND NOT dead)
ORDER BY 1, 2;

-- What unit ?2 was doing at the end of tick ?3.
-- name: find_last_command
SELECT command, target FROM (
    SELECT * FROM execution_rows INDEXED BY execution_rows_by_unit
    WHERE world_id = ?1 AND unit = ?2 AND tick <= ?3 ORDER BY tick DESC, seq DESC LIMIT 1)
WHERE ifnull(end_tick, 1 << 62) > ?3;

-- name: find_relations
SELECT * FROM definition_rows
WHERE world_id = ?1 AND kind = 'relations' AND name IS NULL AND tick <= ?2
ORDER BY tick DESC, seq DESC LIMIT 1;

-- name: declare_deaths
CREATE TABLE x (
    world_id INTEGER, tick INTEGER, unit TEXT, team TEXT, x REAL, y REAL, z REAL, command TEXT,
    target TEXT, target_distance REAL, enemy TEXT, enemy_distance REAL);
