-- Reading one thing from the record.

-- name: world_row
SELECT * FROM worlds WHERE id = ?;

-- name: session_row
SELECT * FROM sessions WHERE id = ?;

-- Neither of the next two counts an actor that had gone by the world's first tick, whose rows stay
-- until they are swept.

-- Profiles have no index by id, so it looks first in the epoch where rows first named the actor.
-- name: had_actor
SELECT 1 FROM word_rows w WHERE w.world_id = ?1 AND w.word = ?2 AND (
    SELECT 1 FROM actor_spans
    WHERE world_id = ?1 AND unit = ?2 AND tick <= w.first_tick
        AND tick > (SELECT ifnull(max(tick), -1) FROM checkpoint_blobs
                    WHERE world_id = ?1 AND tick < w.first_tick)
        AND ifnull(until, 1 << 62) > (SELECT first_tick FROM world_rows WHERE id = ?1)
    ORDER BY tick DESC LIMIT 1)
UNION ALL SELECT 1 FROM actor_spans WHERE world_id = ?1 AND unit = ?2
    AND ifnull(until, 1 << 62) > (SELECT first_tick FROM world_rows WHERE id = ?1)
LIMIT 1;

-- name: known_actors
SELECT DISTINCT unit AS name FROM actor_spans
WHERE world_id = ?1 AND ifnull(until, 1 << 62) > (SELECT first_tick FROM world_rows WHERE id = ?1);

-- name: known_sessions
SELECT count(*) AS count, min(id) AS first, max(id) AS last, (SELECT group_concat(id, ', ') FROM (
    SELECT id FROM session_rows ORDER BY id LIMIT ?1)) AS listed
FROM session_rows;

-- name: locate_session
SELECT world_id, seq, tick, ifnull(end_tick, 1 << 62) AS end_tick FROM session_rows WHERE id = ?;

-- name: name_session
SELECT id, name FROM session_rows WHERE world_id = ? AND seq = ?;

-- name: session_setup
SELECT setup, tick FROM setup_rows WHERE world_id = ? AND session = ? AND tick <= ?
ORDER BY tick DESC, seq DESC LIMIT 1;

-- name: running_sessions
SELECT seq, name FROM session_rows
WHERE world_id = ?1 AND tick <= ?2 AND ifnull(end_tick, 1 << 62) > ?2 ORDER BY tick, seq;

-- name: standing_definitions
SELECT * FROM definition_rows d
WHERE world_id = ?1 AND tick <= ?2 AND NOT EXISTS (
    SELECT 1 FROM definition_rows
    WHERE world_id = ?1 AND kind = d.kind AND name IS d.name AND (tick, seq) > (d.tick, d.seq)
        AND tick <= ?2)
ORDER BY tick, seq;

-- One evaluation: ?1 is the session's id, and ?2 the tick.

-- name: evaluation_row
SELECT * FROM evaluations WHERE session_id = ?1 AND tick = ?2;

-- name: evaluation_sources
SELECT kind, number, type, emitted, kept FROM source_counts
WHERE session_id = ?1 AND tick = ?2 ORDER BY kind DESC, number;

-- name: evaluation_units
SELECT actor, source FROM pool_members
WHERE session_id = ?1 AND tick = ?2 AND kind = 'unit' ORDER BY position;

-- name: evaluation_targets
SELECT actor AS target, location, source_tag, source, tags, cover, generation, object, slot
FROM pool_members
WHERE session_id = ?1 AND tick = ?2 AND kind = 'target' ORDER BY position;

-- name: evaluation_drops
SELECT kind, source, actor, location, source_tag, reason FROM pool_drops
WHERE session_id = ?1 AND tick = ?2 ORDER BY kind DESC, source;

-- name: evaluation_batches
SELECT name, intent, allocator, claimed, units_before, units_after, targets_before, targets_after,
       pairs, candidates, selected, result
FROM batch_counts WHERE session_id = ?1 AND tick = ?2 ORDER BY number;

-- name: evaluation_filters
SELECT kind, number, type, before, after, dropped FROM filter_counts
WHERE session_id = ?1 AND tick = ?2 AND batch = ?3 ORDER BY kind DESC, number;

-- name: evaluation_commits
SELECT * FROM commits WHERE session_id = ?1 AND tick = ?2 ORDER BY rank;

-- name: state_played_at
SELECT played_at FROM ticks WHERE world_id = ? AND tick = ?;

-- A state: ?1 is the world, ?2 the tick, and ?3 the last checkpoint before it.

-- name: state_profiles
SELECT actor AS key_actor, unit AS id, team, team_source, squad, role, json(tags) AS tags,
       commandable, authority, controller, pawn,
       iif(x IS NULL, NULL, json_array(x / 1e3, y / 1e3, z / 1e3)) AS desired_location
FROM actor_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2 ORDER BY actor;

-- name: state_dead
SELECT unit FROM spelled_lives
WHERE world_id = ?1 AND dead AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2
  AND tick > ifnull((SELECT max(tick) FROM checkpoint_blobs WHERE world_id = ?1 AND tick < ?2), -1);

-- ?4 is the number of the one actor that is wanted, or NULL.
-- name: state_queues
SELECT actor AS key_actor,
       (SELECT json_group_array(json_object(
           'command', value ->> 0, 'variant', value ->> 1, 'target', value ->> 3,
           'location', iif(value ->> 4 IS NULL, NULL,
               json_array((value ->> 4) / 1e3, (value ->> 5) / 1e3, (value ->> 6) / 1e3)),
           'replacement', json(iif(value ->> 2, 'true', 'false'))))
        FROM json_each(o.queue)) AS queue
FROM unpacked_orders o
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND o.queue IS NOT NULL AND pack_until > ?2
    AND (?4 IS NULL OR actor = ?4) AND ifnull(until, 1 << 62) > ?2
ORDER BY actor;

-- name: state_sessions
SELECT s.id, s.world_id, s.seq AS number, s.name,
       ifnull(s.context, iif(e.tick IS NULL, p.context, e.context)) AS context,
       s.controller, s.squad, iif(s.end_tick <= ?2, s.status, 'running') AS status,
       iif(s.end_tick <= ?2, s.reason, NULL) AS reason, s.tick AS start_tick,
       iif(s.end_tick <= ?2, s.end_tick, NULL) AS end_tick,
       CASE ifnull(e.deferred, p.deferred) WHEN 1 THEN 'deferred' WHEN 0 THEN 'completed' END
           AS last_update,
       coalesce(e.replan_count, p.replan_count, 0) AS replan_count, 0 AS assignment_count
FROM session_rows s
LEFT JOIN prior_evaluation_rows p ON p.world_id = ?1 AND p.session = s.seq
LEFT JOIN spelled_evaluations e ON e.world_id = ?1 AND e.session = s.seq AND e.tick =
    (SELECT max(tick) FROM evaluation_rows WHERE world_id = ?1 AND session = s.seq AND tick <= ?2)
WHERE s.world_id = ?1 AND s.tick <= ?2 ORDER BY s.tick, s.seq;

-- name: state_directors
SELECT name, state, entered_tick FROM director_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2 ORDER BY number;

-- As it was while it lasted. Here ?2 is the tick that it began on, and ?3 its id.
-- name: state_assignment
SELECT id, world_id, session_id, session, batch, unit, command, variant, target, location,
       execution, score, start_tick, NULL AS end_tick, NULL AS end_reason
FROM assignments WHERE world_id = ?1 AND start_tick = ?2 AND id = ?3;

-- name: state_claims
SELECT c.id, c.world_id, c.unit, c.kind, c.cover, c.generation, c.object, c.slot, c.location,
       c.origin, c.session_id, c.session, c.run, c.start_tick, NULL AS end_tick, NULL AS end_reason
FROM agent_spans a
CROSS JOIN claims c ON c.world_id = ?1 AND c.start_tick = a.claim_tick AND c.id = a.claim
WHERE a.world_id = ?1 AND a.tick > ?3 AND a.tick <= ?2 AND ifnull(a.until, 1 << 62) > ?2
ORDER BY a.claim;

-- name: state_uses
SELECT unit AS key_unit, use AS status, object, slot, reason, started_us / 1e6 AS start_time
FROM agent_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2
  AND use IS NOT NULL;

-- name: state_objects
SELECT id, type, json_array(x / 1e3, y / 1e3, z / 1e3) AS position, use_range / 1e3 AS use_range,
       use_us / 1e6 AS use_duration, handled,
       (SELECT json_group_object(ifnull(value ->> 0, ''), (value ->> 1) / 1e4)
        FROM json_each(user_entries)) AS user_entries,
       (SELECT json_group_array(json_object(
           'slot', key,
           'location', json_array((value ->> 0) / 1e3, (value ->> 1) / 1e3, (value ->> 2) / 1e3),
           'facing', json_array((value ->> 3) / 1e4, (value ->> 4) / 1e4, 0), 'holder', NULL))
        FROM json_each(slots)) AS slots,
       added_tick
FROM object_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2 ORDER BY number;

-- name: state_obstacles
SELECT id, json_array(min_x / 1e3, min_y / 1e3, min_z / 1e3) AS min,
       json_array(max_x / 1e3, max_y / 1e3, max_z / 1e3) AS max, layer, walkable, added_tick
FROM obstacle_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2 ORDER BY number;

-- name: state_squads
SELECT number AS key_squad, name, intent, intent_tick, size, peak, target,
       iif(x IS NULL, NULL, json_array(x / 1e3, y / 1e3, z / 1e3)) AS location
FROM squad_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2 ORDER BY number;

-- Of the sectors, or the groups of cover, that stood on tick ?2: the next after number ?3.

-- name: state_next_sector
SELECT number, codec, data FROM sector_rows
WHERE world_id = ?1 AND tick <= ?2 AND number = (
    SELECT number FROM sector_rows WHERE world_id = ?1 AND number > ?3 AND +tick <= ?2
    ORDER BY number LIMIT 1)
ORDER BY tick DESC LIMIT 1;

-- name: state_next_cover
SELECT number, codec, data FROM cover_rows
WHERE world_id = ?1 AND tick <= ?2 AND number = (
    SELECT number FROM cover_rows WHERE world_id = ?1 AND number > ?3 AND +tick <= ?2
    ORDER BY number LIMIT 1)
ORDER BY tick DESC LIMIT 1;

-- One query run: ?1 is the world, and ?2 its number.

-- name: run_row
SELECT * FROM query_runs WHERE world_id = ?1 AND id = ?2;

-- name: run_detail
SELECT d.codec, d.data FROM run_rows r
JOIN run_detail_rows d ON d.world_id = ?1 AND d.tick = r.tick - r.detail_age AND d.seq = r.detail
WHERE r.world_id = ?1 AND r.seq = ?2;

-- name: first_run
SELECT seq FROM run_rows
WHERE world_id = ?1 AND tick >= (SELECT first_tick FROM world_rows WHERE id = ?1)
ORDER BY tick, seq LIMIT 1;

-- The virtual tables. Their columns are in the order of candidate_column and position_column.

-- name: declare_candidates
CREATE TABLE x (
    world_id INTEGER, session_id INTEGER, session TEXT, tick INTEGER, batch TEXT, unit TEXT,
    target TEXT, location TEXT, source_tag TEXT, command TEXT, variant INTEGER, verdict TEXT,
    reason TEXT, score REAL, terms TEXT, selected INTEGER, target_position INTEGER);

-- name: declare_positions
CREATE TABLE x (
    world_id INTEGER, tick INTEGER, actor TEXT, x REAL, y REAL, z REAL, attributes TEXT);

-- Of worlds ?1 and ?2, or of all if ?1 is NULL, up to tick ?3. Nothing of a fork is acknowledged
-- until it is made.
-- name: lagging_worlds
SELECT id, min(tick, ?3) AS tick, recorded_tick, set_aside, set_aside_detail FROM world_rows
WHERE (?1 IS NULL OR id IN (?1, ?2)) AND recorded_tick < min(tick, ?3) AND NOT forking ORDER BY id;

-- name: get_recorded_tick
SELECT recorded_tick FROM world_rows WHERE id = ?;
