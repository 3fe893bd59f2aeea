-- Reading findings, and weighing what it means to find none. ?1 is always the world.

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

-- name: finding_is_clip
SELECT imported OR id IN (SELECT world_id FROM tape_rows WHERE place IS NULL)
FROM world_rows WHERE id = ?1;

-- name: finding_lifetime
SELECT min(tick) AS first, max(ifnull(until, 1 << 62)) AS last FROM actor_spans
WHERE world_id = ?1 AND ?2 IS NOT NULL AND unit = ?2;

-- name: finding_evaluated
SELECT count(*) AS count, min(tick) AS first FROM evaluation_rows
WHERE world_id = ?1 AND session = ?2 AND tick BETWEEN ?3 AND ?4 AND NOT deferred;

-- From tick ?2, and counting no further than ?3.
-- name: finding_some_evaluations
SELECT count(*) FROM (
    SELECT 1 FROM evaluation_rows WHERE world_id = ?1 AND tick >= ?2 AND NOT deferred LIMIT ?3);

-- name: finding_time
SELECT time_us FROM tick_rows WHERE world_id = ?1 AND tick <= ?2 ORDER BY tick DESC LIMIT 1;

-- name: finding_sessions
SELECT seq, id, tick, ifnull(end_tick, ?2) AS end_tick, name,
       min(tick) OVER (PARTITION BY name) AS name_tick
FROM session_rows WHERE world_id = ?1 AND +tick <= ?2 ORDER BY seq;
