-- What the map plays back.

-- A frame's clocks, and the tick on which the level last changed. ?3 is the world's first tick: a
-- fork or a clip inherits a level that is older.
-- name: frame_clocks
SELECT time_us, wall_ms,
       max(?3, ifnull((SELECT max(tick) FROM sector_rows WHERE world_id = ?1 AND tick <= ?2), 0),
           ifnull((SELECT max(tick) FROM cover_rows WHERE world_id = ?1 AND tick <= ?2), 0))
           AS level_tick
FROM tick_rows WHERE world_id = ?1 AND tick = ?2;

-- The first ?3 teams, in the order that they came. Only the world's first ?2 spans are read, so the
-- cost is bounded, and the list grows only at its end.
-- name: frame_teams
SELECT team AS name, min(tick) AS tick
FROM (SELECT team, tick FROM actor_spans WHERE world_id = ?1 ORDER BY tick, seq LIMIT ?2)
WHERE team IS NOT NULL GROUP BY team ORDER BY 2, 1 LIMIT ?3;

-- The spans that hold on some frame, in the order that they began. The frames are every ?5th tick
-- from ?2 to ?4, and ?3 is the last checkpoint before them. A span holds on a frame if it outlasts
-- the first one since it began.

-- name: frame_profiles
SELECT tick AS "from", until, actor, team, team_source, squad, role, tags
FROM actor_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?4
    AND ifnull(until, 1 << 62) > ?2 + max(tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY tick, seq;

-- name: frame_orders
SELECT tick AS "from", until, actor, command, target,
       iif(x IS NULL, NULL, json_array(x / 1e3, y / 1e3, z / 1e3)) AS location,
       iif(queue IS NULL, NULL, (SELECT json_group_array(json_object(
           'command', value ->> 0, 'target', value ->> 3,
           'location', iif(value ->> 4 IS NULL, NULL,
               json_array((value ->> 4) / 1e3, (value ->> 5) / 1e3, (value ->> 6) / 1e3))))
        FROM json_each(queue))) AS queue,
       last_command, last_result, last_reason
FROM spelled_orders
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?4 AND pack_until > ?2
    AND ifnull(until, 1 << 62) > ?2 + max(tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY tick, pack_seq, place;

-- name: frame_assignments
SELECT h.tick AS "from", h.until, h.actor, s.id AS session_id, s.name AS session, a.batch, a.target,
       iif(a.x IS NULL, NULL, json_array(a.x / 1e3, a.y / 1e3, a.z / 1e3)) AS location,
       a.score / 1e4 AS score, h.start_tick,
       CASE WHEN h.capacity IS NULL THEN NULL
            WHEN h.object IS NOT NULL THEN format('slot %d %s', h.slot, h.object)
            WHEN h.cover IS NOT NULL THEN format('cover %d %d', h.cover, h.generation)
            WHEN h.cell_x IS NOT NULL THEN format('cell %d %d %d', h.cell_x, h.cell_y, h.cell_z)
            ELSE 'target ' || h.target END AS bucket,
       h.team,
       CASE h.capacity WHEN -1 THEN 'unlimited' WHEN 0 THEN 'blocked' ELSE h.capacity END AS "limit"
FROM spelled_holdings h
CROSS JOIN assignment_rows a ON a.world_id = ?1 AND a.tick = h.start_tick AND a.seq = h.assignment
CROSS JOIN session_rows s ON s.world_id = ?1 AND s.seq = h.session
WHERE h.world_id = ?1 AND h.tick > ?3 AND h.tick <= ?4 AND h.pack_until > ?2
    AND ifnull(h.until, 1 << 62) > ?2 + max(h.tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY h.tick, h.pack_seq, h.place;

-- name: frame_claims
SELECT a.tick AS "from", a.until, a.actor, c.cover, c.object, c.slot,
       json_array(c.x / 1e3, c.y / 1e3, c.z / 1e3) AS location, c.run, c.tick AS start_tick
FROM agent_spans a
CROSS JOIN claim_rows c ON c.world_id = ?1 AND c.tick = a.claim_tick AND c.seq = a.claim
WHERE a.world_id = ?1 AND a.tick > ?3 AND a.tick <= ?4
    AND ifnull(a.until, 1 << 62) > ?2 + max(a.tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY a.tick, a.seq;

-- name: frame_uses
SELECT tick AS "from", until, actor, use AS status, object, slot, reason
FROM agent_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?4 AND use IS NOT NULL
    AND ifnull(until, 1 << 62) > ?2 + max(tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY tick, seq;

-- name: frame_squads
SELECT tick AS "from", until, number AS squad, name, intent, target,
       iif(x IS NULL, NULL, json_array(x / 1e3, y / 1e3, z / 1e3)) AS location
FROM squad_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?4
    AND ifnull(until, 1 << 62) > ?2 + max(tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY tick, seq;

-- name: frame_tokens
SELECT tick AS "from", until, actor, squad
FROM unpacked_members
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?4 AND pack_until > ?2 AND token
    AND ifnull(until, 1 << 62) > ?2 + max(tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY tick, pack_seq, place;

-- name: frame_objects
SELECT tick AS "from", until, id, type, json_array(x / 1e3, y / 1e3, z / 1e3) AS position,
       (SELECT json_group_array(
           json_array((value ->> 0) / 1e3, (value ->> 1) / 1e3, (value ->> 2) / 1e3))
        FROM json_each(slots)) AS slots
FROM object_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?4
    AND ifnull(until, 1 << 62) > ?2 + max(tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY tick, seq;

-- name: frame_obstacles
SELECT tick AS "from", until, id, json_array(min_x / 1e3, min_y / 1e3, min_z / 1e3) AS min,
       json_array(max_x / 1e3, max_y / 1e3, max_z / 1e3) AS max
FROM obstacle_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?4
    AND ifnull(until, 1 << 62) > ?2 + max(tick - ?2 + ?5 - 1, 0) / ?5 * ?5
ORDER BY tick, seq;

-- name: frame_evaluations
SELECT e.tick AS "from", e.tick + 1 AS until, s.id AS session_id
FROM evaluation_rows e
CROSS JOIN session_rows s ON s.world_id = ?1 AND s.seq = e.session
WHERE e.world_id = ?1 AND e.tick BETWEEN ?2 AND ?4 AND (e.tick - ?2) % ?5 = 0
ORDER BY e.tick, e.seq;

-- The sector, or the group of cover, that is next after number ?4 in all the world's history: its
-- row on tick ?2, if it had one, and whether that was also its row on tick ?3.

-- name: scenery_next_sector
SELECT n.number, r.codec, r.data, r.tick IS (
    SELECT max(tick) FROM sector_rows WHERE world_id = ?1 AND number = n.number AND tick <= ?3)
    AS unchanged
FROM (SELECT min(number) AS number FROM sector_rows WHERE world_id = ?1 AND number > ?4) n
LEFT JOIN sector_rows r ON r.world_id = ?1 AND r.number = n.number AND r.tick = (
    SELECT max(tick) FROM sector_rows WHERE world_id = ?1 AND number = n.number AND tick <= ?2)
WHERE n.number IS NOT NULL;

-- name: scenery_next_cover
SELECT n.number, r.codec, r.data, r.tick IS (
    SELECT max(tick) FROM cover_rows WHERE world_id = ?1 AND number = n.number AND tick <= ?3)
    AS unchanged
FROM (SELECT min(number) AS number FROM cover_rows WHERE world_id = ?1 AND number > ?4) n
LEFT JOIN cover_rows r ON r.world_id = ?1 AND r.number = n.number AND r.tick = (
    SELECT max(tick) FROM cover_rows WHERE world_id = ?1 AND number = n.number AND tick <= ?2)
WHERE n.number IS NOT NULL;

-- name: map_bookmarks
SELECT tick, rest ->> 'text' AS text FROM unpacked_events
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3
    AND type_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'bookmark')
ORDER BY tick, pack_seq, place LIMIT ?4;

-- name: map_last_assignment
SELECT tick FROM assignment_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3
ORDER BY tick DESC LIMIT 1;

-- The ids that contain ?2, each with its life that is nearest to tick ?3. After an exact match come
-- those that the tick lacks, the nearest first. The world has ticks ?4 to ?6.
-- name: map_lives
WITH lives AS (
    SELECT unit AS id, max(min(tick), ?4) AS "from",
           iif(count(until) = count(*) AND max(until) <= ?6, max(until), NULL) AS until
    FROM actor_spans
    WHERE world_id = ?1 AND ifnull(until, 1 << 62) > ?4 AND instr(lower(unit), lower(?2))
    GROUP BY actor)
SELECT id, "from", until, min(max("from" - ?3, ?3 + 1 - ifnull(until, 1 << 62), 0)) AS key_away
FROM lives GROUP BY id
ORDER BY id <> ?2, lower(id) <> lower(?2), key_away = 0, key_away, id LIMIT ?5;
