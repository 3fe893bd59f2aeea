-- The catalogue of worlds.

-- name: add_world
INSERT INTO world_rows (uuid, name, labels, seed, rules_version, created_ms)
VALUES (?, ?, ?, ?, ?, ?);

-- name: add_scenario
INSERT INTO scenario_blobs VALUES (?, ?, ?);

-- name: get_scenario
SELECT codec, data FROM scenario_blobs WHERE world_id = ?;

-- name: find_world
SELECT id FROM world_rows WHERE uuid = ?;

-- name: get_world_entry
SELECT w.tick, w.recorded_tick, w.first_tick, w.rules_version, w.finished, w.pinned,
       max(t.wall_ms, ifnull((SELECT max(from_ms) FROM clock_step_rows
                              WHERE world_id = w.id AND tick > w.first_tick), t.wall_ms))
           AS latest_wall_ms,
       ifnull(w.clock_speed, -1) AS clock_speed, ifnull(w.clock_until, -1) AS clock_until,
       w.imported, ifnull(w.fork_tick, -1) AS fork_tick, ifnull(w.sender, -1) AS sender,
       ifnull(w.patched_ops, 1 << 31) AS patched_ops,
       ifnull(w.diverged_tick, 0x7fffffffffffffff) AS diverged_tick,
       p.world_id IS NOT NULL AS taped, p.place IS NOT NULL AS streamed,
       ifnull(p.cut_short, 0) AS cut_short, w.partial,
       EXISTS (SELECT 1 FROM cut_rows WHERE world_id = w.id) AS pruned
FROM world_rows w LEFT JOIN tick_rows t ON t.world_id = w.id AND t.tick = w.tick
LEFT JOIN tape_rows p ON p.world_id = w.id
WHERE w.id = ?;

-- name: known_worlds
SELECT count(*) AS count, min(id) AS first, max(id) AS last, (SELECT group_concat(id, ', ') FROM (
    SELECT id FROM world_rows ORDER BY id LIMIT ?1)) AS listed
FROM world_rows;

-- name: find_unsettled_worlds
SELECT id, recorded_tick < tick AS lacks_facts, set_aside, set_aside_detail FROM world_rows
WHERE recorded_tick < tick OR clock_speed IS NOT NULL OR set_aside IS NOT NULL
ORDER BY id;

-- Or with NULLs, takes it back. The clock of one that crashed stops, as it may have been the cause.
-- name: set_world_aside
UPDATE world_rows SET set_aside = ?2, set_aside_detail = ?3,
    clock_speed = iif(?2 IS 'crashed', NULL, clock_speed),
    clock_until = iif(?2 IS 'crashed', NULL, clock_until)
WHERE id = ?1;

-- name: get_journal_end
SELECT w.uuid, w.finished, w.tick, t.hash
FROM world_rows w LEFT JOIN tick_rows t ON t.world_id = w.id AND t.tick = w.tick WHERE w.id = ?;

-- name: set_world_tick
UPDATE world_rows SET tick = ?2 WHERE id = ?1;

-- name: set_recorded_tick
UPDATE world_rows SET recorded_tick = ?2 WHERE id = ?1;

-- name: set_world_clock
UPDATE world_rows SET clock_speed = nullif(?2, -1), clock_until = nullif(?3, -1) WHERE id = ?1;

-- name: set_world_sender
UPDATE world_rows SET sender = ?2 WHERE id = ?1;

-- name: note_plugins
UPDATE world_rows SET plugins = json_patch(plugins, ?2) WHERE id = ?1;

-- name: finish_world
UPDATE world_rows SET finished = 1, clock_speed = NULL, clock_until = NULL WHERE id = ?;

-- name: patch_world
UPDATE world_rows SET labels = ifnull(?2, labels), pinned = ifnull(?3, pinned) WHERE id = ?1;

-- name: add_refusal
INSERT INTO refusal_rows
SELECT ?1, ifnull((SELECT max(seq) FROM refusal_rows WHERE world_id = ?1), 0) + 1, tick + 1,
       ?2, ?3, ?4, nullif(?5, '')
FROM world_rows WHERE id = ?1;
DELETE FROM refusal_rows
WHERE world_id = ?1 AND seq <= (SELECT max(seq) FROM refusal_rows WHERE world_id = ?1) - ?6;

-- A world is deleted at once, and its rows a few ticks at a time afterwards.

-- name: begin_removal
INSERT INTO removal_rows SELECT id, 0, tick + 1 FROM world_rows WHERE id = ?1;
DELETE FROM world_rows WHERE id = ?1;
DELETE FROM session_rows WHERE world_id = ?1;
DELETE FROM scenario_blobs WHERE world_id = ?1;
DELETE FROM cut_rows WHERE world_id = ?1;
DELETE FROM import_rows WHERE world_id = ?1;
DELETE FROM tape_rows WHERE world_id = ?1;

-- Few rows come before a world's first tick, however late that is.
-- name: next_removal
SELECT world_id,
       max(tick, ifnull((SELECT min(tick) FROM tick_rows WHERE world_id = r.world_id), last_tick))
           AS tick
FROM removal_rows r WHERE r.tick >= 0 LIMIT 1;

-- Of world ?1, the rows before tick ?2, but for its facts. Tables that aren't in order of ticks
-- lose ?3 ticks' worth. ?4 says that some facts have just gone, so that more may be left.
-- name: continue_removal
DELETE FROM prior_evaluation_rows WHERE world_id = ?1;
DELETE FROM track_chunks WHERE world_id = ?1 AND tick < ?2;
DELETE FROM refusal_rows WHERE world_id = ?1 AND tick < ?2;
DELETE FROM checkpoint_blobs WHERE world_id = ?1 AND tick < ?2;
DELETE FROM journal_blobs WHERE world_id = ?1 AND tick < ?2;
DELETE FROM clock_step_rows WHERE world_id = ?1 AND tick < ?2;
DELETE FROM tick_rows WHERE world_id = ?1 AND tick < ?2;
DELETE FROM word_rows WHERE world_id = ?1 AND number IN (
    SELECT number FROM word_rows WHERE world_id = ?1 LIMIT 10 * ?3);
DELETE FROM size_rows WHERE world_id = ?1;
DELETE FROM note_rows WHERE world_id = ?1;
DELETE FROM inspection_rows WHERE world_id = ?1;
DELETE FROM measure_rows WHERE world_id = ?1;
DELETE FROM summary_rows WHERE world_id = ?1;
DELETE FROM episode_rows
WHERE rowid IN (SELECT rowid FROM episode_rows WHERE world_id = ?1 LIMIT 10 * ?3);
DELETE FROM pair_chunks
WHERE rowid IN (SELECT rowid FROM pair_chunks WHERE world_id = ?1 LIMIT 3 * ?3);
UPDATE removal_rows SET tick = ?2 WHERE world_id = ?1;
DELETE FROM removal_rows WHERE world_id = ?1 AND tick > last_tick AND NOT ?4
    AND NOT EXISTS (SELECT 1 FROM pair_chunks WHERE world_id = ?1
                    UNION ALL SELECT 1 FROM episode_rows WHERE world_id = ?1
                    UNION ALL SELECT 1 FROM word_rows WHERE world_id = ?1);
