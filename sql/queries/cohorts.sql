-- Many worlds at once: their labels, their outcomes and their summaries.

-- Those from id ?1 to ?2 whose labels include the object ?3. With ?4, no fork, and no import of a world
-- that is here too.
-- name: wanted_worlds
SELECT id, labels, seed, name, scripted, finished AND NOT partial AS finished, forking, first_tick,
       -- A game's own tape has no uuid, so its imports are known by how they end.
       coalesce(origin_uuid, (SELECT hex(hash) FROM import_rows i JOIN tick_rows t USING (world_id)
                              WHERE world_id = w.id AND t.tick = w.tick), uuid) AS recording,
       created_ms AS first_ms,
       (SELECT wall_ms FROM tick_rows WHERE world_id = w.id AND tick = w.tick) AS last_ms
FROM world_rows w
WHERE id BETWEEN ?1 AND ?2
    AND NOT (?4 AND (fork_tick IS NOT NULL OR EXISTS (
        SELECT 1 FROM world_rows WHERE uuid = w.origin_uuid)))
    AND (?3 IS NULL OR NOT EXISTS (
        SELECT 1 FROM json_each(?3) wanted WHERE NOT EXISTS (
            SELECT 1 FROM json_each(w.labels) WHERE key = wanted.key AND value = wanted.value)))
ORDER BY id;

-- Every key; or with ?1, every value of that one.
-- name: known_labels
SELECT DISTINCT iif(?1 IS NULL, key, value) AS text FROM world_rows, json_each(labels)
WHERE ?1 IS NULL OR key = ?1;

-- name: label_keys
SELECT key, count(DISTINCT value) AS value_count, count(*) AS worlds
FROM world_rows, json_each(labels) GROUP BY key ORDER BY key LIMIT 200;

-- name: get_label
SELECT value FROM world_rows w, json_each(w.labels) WHERE w.id = ?1 AND key = ?2;

-- name: get_outcomes
SELECT name, value, tick, missing FROM outcomes WHERE world_id = ?;

-- Its parameters are an outcome's columns.
-- name: put_measured_outcome
REPLACE INTO measure_rows VALUES (?1, ?2, ?3, ?6);

-- name: mark_scripted
UPDATE world_rows SET scripted = 1 WHERE id = ?;

-- The one from tick ?3; but with ?4, rather the one from tick 0.
-- name: get_summary
SELECT first_tick, data FROM summary_rows
WHERE world_id = ?1 AND version = ?2 AND (first_tick = ?3 OR ?4 AND first_tick = 0) ORDER BY first_tick;

-- name: put_summary
DELETE FROM summary_rows WHERE world_id = ?1 AND first_tick > 0;
REPLACE INTO summary_rows VALUES (?1, ?3, ?2, ?4);
