-- Clips: making one, checking one, and copying a run of a world's ticks into or out of one.

-- A scratch file is thrown away if anything fails, so it needs no journal. Freed pages are zeroed
-- so that they compress.
-- name: prepare_scratch
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -16384;
PRAGMA cell_size_check = ON;

-- Copying. Each clip_ query reads the rows of world ?1 that began on ticks ?2 to ?3, for a clip of
-- ticks ?4 to ?5. Its columns are the parameters of the query that writes them.

-- name: clip_scenario
SELECT * FROM scenario_blobs WHERE world_id = ?1;

-- name: clip_ticks
SELECT * FROM tick_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3;

-- name: clip_checkpoints
SELECT * FROM checkpoint_blobs WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3;

-- name: clip_pair_chunks
SELECT * FROM pair_chunks WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND last_tick >= ?4;

-- name: clip_track_chunks
SELECT world_id, 0, tick, last_tick, codec, data FROM track_chunks
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND last_tick >= ?4;

-- name: clip_words
SELECT world_id, number, word, first_tick, min(last_tick, ?5 + 1) FROM word_rows
WHERE world_id = ?1 AND first_tick <= ?3 AND last_tick >= ?2;

-- name: clip_refusals
SELECT * FROM refusal_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3;

-- name: put_refusal
INSERT INTO refusal_rows VALUES (?, ?, ?, ?, ?, ?, ?);

-- No view can be used in a clip.
-- name: clip_prior_evaluations
SELECT s.world_id, s.seq, ifnull(e.deferred, p.deferred),
       iif(e.tick IS NULL, p.context,
           (SELECT word FROM word_rows WHERE world_id = ?1 AND number = e.context_word)),
       ifnull(e.replan_count, p.replan_count)
FROM session_rows s
LEFT JOIN evaluation_rows e ON e.world_id = ?1 AND e.session = s.seq AND e.tick =
    (SELECT max(tick) FROM evaluation_rows WHERE world_id = ?1 AND session = s.seq AND tick <= ?3)
LEFT JOIN prior_evaluation_rows p ON p.world_id = ?1 AND p.session = s.seq
WHERE s.world_id = ?1 AND s.tick BETWEEN ?2 AND ?3 AND ifnull(e.deferred, p.deferred) IS NOT NULL;

-- name: put_prior_evaluation
INSERT INTO prior_evaluation_rows VALUES (?, ?, ?, ?, ?);

-- name: clip_sessions
SELECT world_id, tick, seq, name, context, controller, squad, iif(end_tick > ?5, NULL, end_tick),
       iif(end_tick > ?5, NULL, status), iif(end_tick > ?5, NULL, reason), id
FROM session_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 ORDER BY tick, seq;

-- name: put_clipped_session
INSERT INTO session_rows (world_id, tick, seq, name, context, controller, squad, end_tick, status,
                          reason, id)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: clip_world
SELECT id, uuid, name, labels, plugins, seed, rules_version, created_ms, ?4, ?5, origin_uuid,
       fork_tick, patched_ops, diverged_tick, partial OR NOT finished OR ?5 < tick
FROM world_rows WHERE id = ?1;

-- name: put_clipped_world
INSERT INTO world_rows (id, uuid, name, labels, plugins, seed, rules_version, created_ms,
                        first_tick, tick, recorded_tick, origin_uuid, fork_tick, patched_ops,
                        diverged_tick, partial, finished)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?10, ?11, ?12, ?13, ?14, ?15, 1);

-- Importing. The world counts as deleted until it is whole, so a crash leaves nothing behind.

-- name: reserve_world
INSERT INTO world_rows (uuid, labels, seed, rules_version, created_ms) VALUES ('', '{}', 0, 0, 0)
RETURNING id;

-- name: begin_import
DELETE FROM world_rows WHERE id = ?1;
INSERT INTO removal_rows VALUES (?1, -1, ?2 + 1);

-- name: put_imported_world
INSERT INTO world_rows (id, origin_uuid, name, labels, plugins, seed, rules_version, created_ms,
                        first_tick, tick, recorded_tick, fork_tick, patched_ops, diverged_tick,
                        partial, finished, imported, uuid)
SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?10, ?12, ?13, ?14, ?15, 1, 1,
       printf('%s-%s-4%s-%x%s-%s', substr(digits, 1, 8), substr(digits, 9, 4),
              substr(digits, 13, 3), 8 + (random() & 3), substr(digits, 16, 3),
              substr(digits, 19, 12))
FROM (SELECT lower(hex(randomblob(15))) AS digits);
DELETE FROM removal_rows WHERE world_id = ?1;

-- name: note_import
INSERT INTO import_rows VALUES (?, ?, ?);

-- name: abandon_import
UPDATE removal_rows SET tick = 0 WHERE world_id = ?1;

-- Taking the rows out of a file that anyone may have written.

-- name: count_triggers
SELECT count(*) FROM sqlite_schema WHERE type = 'trigger';

-- name: prepare_given
PRAGMA query_only = ON;
PRAGMA ignore_check_constraints = ON;
PRAGMA cell_size_check = ON;

-- For each of our own tables, the statements that fill it from the file's. Unlike integrity_check,
-- quick_check works out no index's keys.
-- name: plan_clip_tables
SELECT t.name, printf('PRAGMA table_xinfo("%w")', t.name) AS describing,
       printf('PRAGMA quick_check("%w")', t.name) AS checking,
       printf('SELECT %s FROM "%w" NOT INDEXED', group_concat(printf('"%w"', c.name)), t.name)
           AS reading,
       printf('DELETE FROM "%w"', t.name) AS clearing,
       printf('INSERT INTO "%w" (%s) VALUES (%s)', t.name, group_concat(printf('"%w"', c.name)),
              group_concat('?')) AS writing
FROM sqlite_schema t, pragma_table_info(t.name) c
WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*'
    AND t.name NOT IN ('inspection_rows', 'episode_rows', 'measure_rows', 'summary_rows',
                       'pack_places')
GROUP BY t.name;

-- name: has_default
SELECT 1 FROM pragma_table_info(?1) WHERE name = ?2 COLLATE NOCASE AND dflt_value = ?3;

-- Checking.

-- name: only_world
SELECT iif(count(*) = 1, id, 0) FROM world_rows;

-- name: completed_evaluations
SELECT session, tick FROM evaluation_rows WHERE world_id = ? AND NOT deferred ORDER BY tick, seq;

-- The most that a blob unpacks to is in its first bytes.
-- name: packed_heads
SELECT substr(data, 1, 18) AS head FROM journal_blobs WHERE codec <> 'raw'
UNION ALL SELECT substr(data, 1, 18) FROM checkpoint_blobs WHERE codec <> 'raw'
UNION ALL SELECT substr(data, 1, 18) FROM scenario_blobs WHERE codec <> 'raw'
UNION ALL SELECT substr(data, 1, 18) FROM track_chunks;

-- Each of these gives a row for each thing that is wrong.

-- name: find_world_faults
SELECT 'its world has impossible ticks' AS fault FROM world_rows
WHERE NOT (first_tick BETWEEN 0 AND tick AND tick = recorded_tick AND tick < 1 << 31)
UNION ALL SELECT 'its patch has an impossible size' FROM world_rows WHERE patched_ops < 0
UNION ALL SELECT 'a checkpoint has an impossible tick' FROM checkpoint_blobs WHERE tick < 0
UNION ALL SELECT 'its world has a malformed uuid' FROM world_rows
WHERE length(uuid) <> 36 OR uuid NOT LIKE '________-____-____-____-____________'
    OR uuid GLOB '*[^0-9a-f-]*'
UNION ALL SELECT 'its world has malformed labels or plug-ins'
FROM (SELECT labels AS object FROM world_rows UNION ALL SELECT plugins FROM world_rows)
WHERE iif(json_valid(object), json_type(object) <> 'object'
          OR EXISTS (SELECT 1 FROM json_each(object) WHERE type <> 'text'), 1)
UNION ALL SELECT 'it has an impossible time'
FROM (SELECT created_ms AS ms FROM world_rows UNION ALL SELECT wall_ms FROM tick_rows
      UNION ALL SELECT wall_ms FROM refusal_rows)
WHERE ms NOT BETWEEN 0 AND 253402300799999
UNION ALL SELECT 'a refusal has an impossible number' FROM refusal_rows
WHERE seq NOT BETWEEN 0 AND 1 << 53;

-- name: find_object_faults
WITH objects (name, object) AS (
    SELECT 'a pool''s members', members_worded FROM pool_spans
    UNION ALL SELECT 'a batch''s steps', word FROM word_rows
    WHERE number IN (SELECT funnel_word FROM batch_spans)
    UNION ALL SELECT 'an event''s fields', rest FROM event_rows WHERE rest IS NOT NULL)
SELECT name || ' are malformed' AS fault FROM objects
WHERE iif(json_valid(object), json_type(object) <> 'object', 1);

-- `nested` lists hold only lists. The views take these apart, and would fail on anything else.
-- name: find_list_faults
WITH lists (name, list, nested) AS (
    SELECT 'a pool''s sources', word, 1 FROM word_rows
    WHERE number IN (SELECT sources_word FROM pool_spans)
    UNION ALL SELECT 'a pool''s members', b.value, 1 FROM pool_spans, json_each(members_worded) b
    UNION ALL SELECT 'a pool''s drops', dropped, 1 FROM pool_spans
    UNION ALL SELECT 'a pool''s spots', spots, 1 FROM pool_spans WHERE spots IS NOT NULL
    UNION ALL SELECT 'a batch''s steps', word -> 'steps', 1 FROM word_rows
    WHERE number IN (SELECT funnel_word FROM batch_spans)
    UNION ALL SELECT 'an actor''s tags', tags, 0 FROM actor_spans
    UNION ALL SELECT 'a smart object''s slots', slots, 1 FROM object_spans
    UNION ALL SELECT 'a smart object''s user entries', user_entries, 1 FROM object_spans
    UNION ALL SELECT 'a unit''s queued commands', queue, 1 FROM order_spans WHERE queue IS NOT NULL
    UNION ALL SELECT 'a request''s skipped items', skipped, 0 FROM request_rows
    WHERE skipped IS NOT NULL)
SELECT name || ' are malformed' AS fault FROM lists
WHERE iif(json_valid(list), json_type(list) <> 'array'
          OR nested AND EXISTS (SELECT 1 FROM json_each(list) WHERE type <> 'array'), 1);

-- name: find_member_faults
SELECT 'a pool''s members are malformed' AS fault
FROM pool_spans p, json_each(p.members_worded) b, json_each(b.value) r,
     json_each(r.value, '$[3]') m
WHERE m.type NOT IN ('integer', 'array') AND (m.type <> 'text' OR m.key IS NOT NULL);

-- name: find_run_faults
SELECT 'a query run''s points are missing' AS fault FROM run_rows r
WHERE detail_age < 0 OR NOT EXISTS (
    SELECT 1 FROM run_detail_rows
    WHERE world_id = r.world_id AND tick = r.tick - r.detail_age AND seq = r.detail
        AND tick > (SELECT ifnull(max(tick), -1) FROM checkpoint_blobs
                    WHERE world_id = r.world_id AND tick < r.tick));

-- The first world that was imported from the same ticks as world ?1, with its labels, in the same kind of file.
-- name: find_duplicated_world
SELECT o.id FROM world_rows w JOIN import_rows i ON i.world_id = w.id
LEFT JOIN tape_rows wt ON wt.world_id = w.id
JOIN world_rows o ON o.id < w.id AND o.origin_uuid IS w.origin_uuid AND o.imported = w.imported
    AND (o.first_tick, o.tick) = (w.first_tick, w.tick) AND o.labels = w.labels AND NOT o.forking
JOIN import_rows oi ON oi.world_id = o.id
LEFT JOIN tape_rows ot ON ot.world_id = o.id
WHERE w.id = ?1 AND (ot.opening, ot.cut_short) IS (wt.opening, wt.cut_short)
    AND (SELECT hash FROM tick_rows WHERE world_id = o.id AND tick = o.tick) =
        (SELECT hash FROM tick_rows WHERE world_id = w.id AND tick = w.tick)
ORDER BY o.id LIMIT 1;
