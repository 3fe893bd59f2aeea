-- Pruning, and choosing what to prune.

-- name: is_forking
SELECT forking FROM world_rows WHERE id = ?;

-- World ?1 now begins on tick ?2, because of ?3, at time ?4.
-- name: cut_world
REPLACE INTO prior_evaluation_rows
SELECT ?1, s.seq, e.deferred, e.context, e.replan_count FROM session_rows s
CROSS JOIN spelled_evaluations e ON e.world_id = ?1 AND e.session = s.seq AND e.tick =
    (SELECT max(tick) FROM evaluation_rows WHERE world_id = ?1 AND session = s.seq AND tick < ?2)
WHERE s.world_id = ?1
    AND ifnull(s.end_tick, 1 << 62) >= (SELECT first_tick FROM world_rows WHERE id = ?1);
UPDATE world_rows SET first_tick = ?2 WHERE id = ?1;
REPLACE INTO cut_rows (world_id, cause, wall_ms, sweep_tick) VALUES (?1, ?3, ?4, 0);
DELETE FROM note_rows WHERE world_id = ?1 AND kind = 'digest';

-- World ?1 has been removed whole. Only the last ?4 such worlds are remembered.
-- name: note_removed_world
REPLACE INTO cut_rows (world_id, cause, wall_ms) VALUES (?1, ?2, ?3);
DELETE FROM cut_rows WHERE id IN (
    SELECT id FROM cut_rows WHERE world_id NOT IN (SELECT id FROM world_rows)
    ORDER BY id DESC LIMIT -1 OFFSET ?4);

-- name: get_cut
SELECT id, cause, strftime('%Y-%m-%dT%H:%M:%fZ', wall_ms / 1e3, 'unixepoch') AS cut_at
FROM cut_rows WHERE world_id = ?;

-- name: find_removed_world
SELECT world_id FROM cut_rows
WHERE world_id BETWEEN ?1 AND ?2 AND id > ?3 AND world_id NOT IN (SELECT id FROM world_rows)
LIMIT 1;

-- name: latest_cut
SELECT ifnull(max(id), 0) FROM cut_rows;

-- Only lasting rows come before the first in tick_rows, and they are few.
-- name: next_sweep
SELECT c.world_id, c.sweep_tick,
       max(c.sweep_tick, (SELECT min(tick) FROM tick_rows WHERE world_id = c.world_id))
           AS next_tick,
       w.first_tick
FROM cut_rows c INDEXED BY cut_rows_unswept CROSS JOIN world_rows w ON w.id = c.world_id
WHERE c.sweep_tick IS NOT NULL ORDER BY c.id LIMIT 1;

-- Of world ?1, whose first tick is ?4: what began from tick ?2 up to ?3, but for its facts.
-- The checkpoint and the clock of the tick before ?4 stay. Ids are numbered epoch by epoch, so the
-- search for unused words stops at the first id that is new.
-- name: continue_sweep
DELETE FROM pair_chunks WHERE world_id = ?1 AND tick < ?3
    AND session IN (SELECT session FROM evaluation_rows WHERE world_id = ?1 AND tick < ?3);
DELETE FROM word_rows WHERE world_id = ?1 AND last_tick < ?3 AND number < ifnull((
    SELECT number FROM word_rows WHERE world_id = ?1 AND number > 0 AND first_tick >= ?3
    ORDER BY number LIMIT 1), 1 << 62);
DELETE FROM track_chunks WHERE world_id = ?1 AND tick < ?3;
DELETE FROM episode_rows WHERE world_id = ?1 AND ?3 = ?4 AND end_tick < ?4;
DELETE FROM refusal_rows WHERE world_id = ?1 AND tick < ?3;
DELETE FROM journal_blobs WHERE world_id = ?1 AND tick < ?3 AND last_tick < ?4;
DELETE FROM checkpoint_blobs WHERE world_id = ?1 AND tick < min(?3, ?4 - 1);
DELETE FROM tick_rows WHERE world_id = ?1 AND tick < min(?3, ?4 - 1);
UPDATE cut_rows SET sweep_tick = nullif(?3, ?4) WHERE world_id = ?1;

-- name: give_back_pages
PRAGMA incremental_vacuum;

-- name: store_bytes
SELECT page_count * page_size FROM pragma_page_count, pragma_page_size;

-- The piece of history that ended longest ago, by the age clock: a world's ticks through the first
-- checkpoint at which it can be cut; or, where there is none, all that is left of the world. An
-- import is only as old as its arrival, and what has no skew is older than ?4.
--
-- Worlds from ?1 on stay, with all their ticks if ?2. So does a world whose clock runs, and an
-- unfinished one that has had a tick since ?3, or is in the JSON array ?5.
-- name: oldest_history
SELECT id, checkpoint, tick, finished, ifnull(wall_ms - skew_ms, min(wall_ms, ?4 - 1)) AS ended_ms,
       wall_ms
FROM (SELECT w.*, ifnull(i.wall_ms, t.wall_ms) AS wall_ms,
             iif(i.wall_ms IS NULL, t.skew_ms, i.skew_ms) AS skew_ms
      FROM (SELECT id, tick, finished, clock_speed,
                   (SELECT min(tick) FROM checkpoint_blobs
                    WHERE world_id = r.id AND tick >= r.first_tick AND tick < r.recorded_tick)
                       AS checkpoint
            FROM world_rows r WHERE NOT pinned AND NOT forking AND NOT (id >= ?1 AND ?2)) w
      CROSS JOIN tick_rows t ON t.world_id = w.id AND t.tick = ifnull(w.checkpoint, w.tick)
      LEFT JOIN import_rows i ON i.world_id = w.id)
WHERE checkpoint IS NOT NULL OR id < ?1 AND (finished OR clock_speed IS NULL AND ended_ms < ?3
    AND id NOT IN (SELECT value FROM json_each(CAST(?5 AS TEXT))))
ORDER BY ended_ms, id LIMIT 1;

-- Unfinished worlds that can't be cut, from the last played back: the time of the last tick of the
-- first that comes after ?1 bytes of the others.
-- name: crowded_out
SELECT ended_ms FROM (
    SELECT t.wall_ms - t.skew_ms AS ended_ms,
           total(s.bytes) OVER (ORDER BY t.wall_ms - t.skew_ms DESC
                                ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS newer_bytes
    FROM world_rows w CROSS JOIN tick_rows t ON t.world_id = w.id AND t.tick = w.tick
    LEFT JOIN size_rows s ON s.world_id = w.id
    WHERE NOT w.finished AND NOT w.pinned AND t.skew_ms IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM checkpoint_blobs
        WHERE world_id = w.id AND tick >= w.first_tick AND tick < w.recorded_tick))
WHERE newer_bytes >= ?1 ORDER BY ended_ms DESC LIMIT 1;

-- name: last_finished_world
SELECT id FROM world_rows w CROSS JOIN tick_rows t ON t.world_id = w.id AND t.tick = w.tick
WHERE finished AND NOT pinned AND NOT imported AND NOT forking
    AND id NOT IN (SELECT world_id FROM import_rows)
ORDER BY t.wall_ms - t.skew_ms DESC, id DESC LIMIT 1;

-- Of worlds ?1 to ?2, those that lack some of the ticks from ?3 on, within the life of session ?4,
-- since time ?5 and at time ?6. Those three may be NULL.
-- name: cuts_in_range
SELECT id AS world_id, first_tick, pruned_at, pruned_by FROM worlds w
WHERE id BETWEEN ?1 AND ?2 AND first_tick > ?3
    AND (?4 IS NULL
         OR first_tick > (SELECT tick FROM session_rows WHERE id = ?4 AND world_id = w.id))
    AND (?5 IS NULL OR NOT EXISTS (
         SELECT 1 FROM tick_rows
         WHERE world_id = w.id AND tick = w.first_tick - 1 AND wall_ms < ?5) OR EXISTS (
         SELECT 1 FROM clock_step_rows
         WHERE world_id = w.id AND tick < w.first_tick AND from_ms >= ?5))
    AND (?6 IS NULL OR NOT EXISTS (
         SELECT 1 FROM tick_rows WHERE world_id = w.id AND tick = w.first_tick AND wall_ms <= ?6
         UNION ALL SELECT 1 FROM clock_step_rows
         WHERE world_id = w.id AND tick > w.first_tick AND to_ms <= ?6) OR EXISTS (
         SELECT 1 FROM clock_step_rows
         WHERE world_id = w.id AND tick <= w.first_tick AND from_ms >= ?6))
ORDER BY id;

-- A backup's copy is thrown away if anything fails, and is synced once it is whole.
-- name: prepare_backup
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;

-- name: count_worlds
SELECT count(*) FROM world_rows;
