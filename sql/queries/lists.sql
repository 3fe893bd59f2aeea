-- The lists. A line that names a parameter is left out unless that parameter is given.
--
-- Each reads one world's rows between two keys. The `key_` columns are a row's place in the list.

-- name: next_world
SELECT id FROM world_rows WHERE id >= ? ORDER BY id LIMIT 1;

-- name: previous_world
SELECT id FROM world_rows WHERE id <= ? ORDER BY id DESC LIMIT 1;

-- julianday() would carry a 30th of February, or an hour 24, into a later day.
-- name: parse_time
SELECT CAST(round((julianday(?1) - 2440587.5) * 86400000) AS INTEGER) AS ms
WHERE date(substr(?1, 1, 19), '+0 days') = substr(?1, 1, 10);

-- Every word of a search must match. A colon here would begin a parameter, so it is char(58).
-- Any space after one is left out on both sides, so that a label can be typed with or without it.
-- name: list_worlds
SELECT 0 AS key_tick, 0 AS key_seq, 0 AS key_part, * FROM worlds
WHERE id = :world
  AND tick >= :from
  AND lower(:uuid) IN (uuid, replace(uuid, '-', ''))
  AND name = :name
  AND NOT EXISTS (SELECT 1 FROM json_each('[' || replace(json_quote(replace( -- :search
          lower(replace(replace(:search, char(9), ' '), char(160), ' ')),
          char(58, 32), char(58))), ' ', '","') || ']') word -- :search
      WHERE word.value NOT IN ('', CAST(worlds.id AS TEXT)) -- :search
        AND NOT (length(word.value) >= 4 AND 1 IN ( -- :search
            instr(uuid, word.value), instr(replace(uuid, '-', ''), word.value))) -- :search
        AND NOT EXISTS (SELECT 1 FROM (SELECT name AS text UNION ALL -- :search
                SELECT key || char(58) || value FROM json_each(labels)) -- :search
            WHERE instr(replace(lower(text), char(58, 32), char(58)), word.value))) -- :search
  AND status = :status
  AND pinned = :pinned
  AND running = :running
  AND rules_version = :rules_version
;

-- name: list_sessions
SELECT start_tick AS key_tick, number AS key_seq, 0 AS key_part, * FROM sessions
WHERE world_id = :world
  AND (start_tick, number) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND ifnull(end_tick, 1 << 62) >= :from
  AND id = :id
  AND name = :name
  AND context = :context
  AND controller = :controller
  AND squad = :squad
  AND status = :status
  AND reason = :reason
  AND last_update = :last_update
ORDER BY 1, 2; -- :ascending
ORDER BY 1 DESC, 2 DESC; -- :descending

-- name: list_evaluations
SELECT tick AS key_tick, seq AS key_seq, 0 AS key_part, * FROM evaluations
WHERE world_id = :world
  AND (tick, seq) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND session_id = :session_id
  AND session = :session
  AND result = :result
  AND context = :context
ORDER BY 1, 2; -- :ascending
ORDER BY 1 DESC, 2 DESC; -- :descending

-- Few sessions name any one actor, so those are found first.
-- No span is longer than an epoch, of 601 ticks at most.
-- name: list_commits
SELECT tick AS key_tick, seq AS key_seq, rank AS key_part, * FROM commits
WHERE world_id = :world
  AND (tick, seq) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND session_id = :session_id
  AND session = :session
  AND batch = :batch
  AND unit = :unit
  AND command = :command
  AND variant = :variant
  AND target = :target
  AND +session_id IN (SELECT s.id FROM word_rows w CROSS JOIN session_rows s -- :unit
      WHERE w.world_id = :world AND w.word = :unit AND s.world_id = :world
        AND s.tick <= :high_tick AND ifnull(s.end_tick, :low_tick) >= :low_tick -- :unit
        AND EXISTS (SELECT 1 FROM unpacked_commits -- :unit
            WHERE world_id = :world AND session = s.seq AND unit_word = w.number -- :unit
              AND pack_tick BETWEEN max(w.first_tick - 7, :low_tick - 601) AND :high_tick -- :unit
              AND pack_until > :low_tick)) -- :unit
  AND +session_id IN (SELECT s.id FROM word_rows w CROSS JOIN session_rows s -- :target
      WHERE w.world_id = :world AND w.word = :target AND s.world_id = :world
        AND s.tick <= :high_tick AND ifnull(s.end_tick, :low_tick) >= :low_tick -- :target
        AND EXISTS (SELECT 1 FROM unpacked_commits -- :target
            WHERE world_id = :world AND session = s.seq AND target_word = w.number -- :target
              AND pack_tick BETWEEN max(w.first_tick - 7, :low_tick - 601) AND :high_tick -- :target
              AND pack_until > :low_tick)) -- :target
  AND outcome = :outcome
  AND reason = :reason
ORDER BY 1, 2, 3; -- :ascending
ORDER BY 1 DESC, 2 DESC, 3 DESC; -- :descending

-- name: list_assignments
SELECT start_tick AS key_tick, id AS key_seq, 0 AS key_part, * FROM assignments
WHERE world_id = :world
  AND (start_tick, id) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND ifnull(end_tick, 1 << 62) >= :from
  AND id = :id
  AND session_id = :session_id
  AND session = :session
  AND batch = :batch
  AND unit = :unit
  AND command = :command
  AND variant = :variant
  AND target = :target
  AND execution = :execution
  AND end_reason = :end_reason
ORDER BY 1, 2; -- :ascending
ORDER BY 1 DESC, 2 DESC; -- :descending

-- name: list_executions
SELECT start_tick AS key_tick, execution AS key_seq, 0 AS key_part, * FROM executions
WHERE world_id = :world
  AND (start_tick, execution) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND ifnull(end_tick, 1 << 62) >= :from
  AND execution = :execution
  AND session_id = :session_id
  AND session = :session
  AND unit = :unit
  AND command = :command
  AND variant = :variant
  AND target = :target
  AND result = :result
  AND reason = :reason
ORDER BY 1, 2; -- :ascending
ORDER BY 1 DESC, 2 DESC; -- :descending

-- name: list_requests
SELECT tick AS key_tick, seq AS key_seq, 0 AS key_part, world_id, tick, seq, origin, op, position,
       session_id, session, unit, command, variant, target, location, result, reason, execution,
       skipped
FROM listed_requests
WHERE world_id = :world
  AND (tick, pack_seq) BETWEEN (:low_tick, :low_seq - 31) AND (:high_tick, :high_seq)
  AND origin = :origin
  AND op = :op
  AND session_id = :session_id
  AND session = :session
  AND unit_word = (SELECT number FROM word_rows WHERE world_id = :world AND word = :unit)
  AND command = :command
  AND variant = :variant
  AND target = :target
  AND result = :result
  AND reason = :reason
  AND execution = :execution
ORDER BY tick, pack_seq, place; -- :ascending
ORDER BY tick DESC, pack_seq DESC, place DESC; -- :descending

-- name: list_claims
SELECT start_tick AS key_tick, id AS key_seq, 0 AS key_part, * FROM claims
WHERE world_id = :world
  AND (start_tick, id) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND ifnull(end_tick, 1 << 62) >= :from
  AND id = :id
  AND unit = :unit
  AND kind = :kind
  AND cover = :cover
  AND generation = :generation
  AND object = :object
  AND slot = :slot
  AND origin = :origin
  AND session_id = :session_id
  AND session = :session
  AND run = :run
  AND end_reason = :end_reason
ORDER BY 1, 2; -- :ascending
ORDER BY 1 DESC, 2 DESC; -- :descending

-- name: list_query_runs
SELECT tick AS key_tick, id AS key_seq, 0 AS key_part, * FROM query_runs
WHERE world_id = :world
  AND (tick, id) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND id = :id
  AND origin = :origin
  AND asked_by = :asked_by
  AND query = :query
  AND unit = :unit
  AND session_id = :session_id
  AND session = :session
  AND execution = :execution
  AND threat = :threat
  AND generator = :generator
  AND result = :result
  AND target = :target
ORDER BY 1, 2; -- :ascending
ORDER BY 1 DESC, 2 DESC; -- :descending

-- The first line for an actor passes over the packs that lack it, and over any facts before it.
-- The view would unpack an event's `rest` again for each column that comes of it. So those columns
-- are repeated here, over a subquery that its OFFSET keeps SQLite from merging.
-- name: list_events
SELECT tick AS key_tick, seq AS key_seq, 0 AS key_part, world_id, tick, seq, type, session_id,
       session, unit, command, variant, target,
       iif(rest ->> 'x' IS NULL, NULL,
           json_array((rest ->> 'x') / 1e3, (rest ->> 'y') / 1e3, (rest ->> 'z') / 1e3))
           AS location,
       execution, assignment, batch, result, reason, rest ->> 'waiting' AS waiting,
       rest ->> 'team' AS team, rest ->> 'name' AS name, rest ->> 'text' AS text,
       rest ->> 'state' AS state, rest ->> 'previous' AS previous,
       rest ->> 'transition' AS transition, rest ->> 'claim' AS claim, rest ->> 'cover' AS cover,
       rest ->> 'generation' AS generation, rest ->> 'object' AS object, rest ->> 'slot' AS slot,
       rest ->> 'handled' AS handled, rest ->> 'squad' AS squad, rest ->> 'intent' AS intent,
       (rest ->> 'confidence') / 1e4 AS confidence, (rest ->> 'rank') / 1e4 AS rank,
       rest ->> 'sectors' AS sectors
FROM (
SELECT world_id, tick, seq, type, session_id, session, unit, command, variant, target, execution,
       assignment, batch, result, reason,
       (SELECT rest FROM unpacked_events
        WHERE world_id = e.world_id AND tick = e.tick AND pack_seq = e.pack_seq AND place = e.place)
           AS rest
FROM listed_events e
WHERE world_id = :world
  AND (tick, pack_seq) BETWEEN (:low_tick, :low_seq - 31) AND (:high_tick, :high_seq)
  AND type_word = (SELECT number FROM word_rows WHERE world_id = :world AND word = :type)
  AND session_id = :session_id
  AND session = :session
  AND place >= nullif(instr(ifnull(pack_units, char(2)), char(2 - least_unit + -- :unit
      (SELECT number FROM word_rows WHERE world_id = :world AND word = :unit))), 0) - 1
  AND unit_word = (SELECT number FROM word_rows WHERE world_id = :world AND word = :unit)
  AND command = :command
  AND variant = :variant
  AND place >= nullif(instr(ifnull(pack_targets, char(2)), char(2 - least_target + -- :target
      (SELECT number FROM word_rows WHERE world_id = :world AND word = :target))), 0) - 1
  AND target_word = (SELECT number FROM word_rows WHERE world_id = :world AND word = :target)
  AND execution = :execution
  AND assignment = :assignment
  AND batch = :batch
  AND result = :result
  AND reason = :reason
  AND team = :team
  AND name = :name
  AND state = :state
  AND squad = :squad
  AND claim = :claim
  AND object = :object
  AND intent = :intent
ORDER BY tick, pack_seq, place -- :ascending
ORDER BY tick DESC, pack_seq DESC, place DESC -- :descending
LIMIT -1 OFFSET 0);

-- name: list_refusals
SELECT tick AS key_tick, seq AS key_seq, 0 AS key_part, * FROM refusals
WHERE world_id = :world
  AND (tick, seq) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND round((julianday(refused_at) - 2440587.5) * 86400000) >= :since_ms
  AND round((julianday(refused_at) - 2440587.5) * 86400000) <= :until_ms
  AND code = :code
ORDER BY 1, 2; -- :ascending
ORDER BY 1 DESC, 2 DESC; -- :descending

-- The evaluations whose pairs are then read from chunks.
-- name: list_candidates
SELECT e.tick AS key_tick, e.seq AS key_seq, e.session, s.id, s.name FROM evaluation_rows e
JOIN session_rows s ON s.world_id = e.world_id AND s.seq = e.session
WHERE e.world_id = :world AND e.pairs > 0
  AND (e.tick, e.seq) BETWEEN (:low_tick, :low_seq) AND (:high_tick, :high_seq)
  AND s.id = :session_id
  AND s.name = :session
ORDER BY 1, 2; -- :ascending
ORDER BY 1 DESC, 2 DESC; -- :descending

-- The first start of the spans that were open at the end of tick ?2, or else the tick after it.
-- ?3 is the last checkpoint before that tick, and ?4 a unit or NULL.

-- name: earliest_assignment
SELECT ifnull(min(start_tick), ?2 + 1) FROM spelled_holdings
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND pack_until > ?2
    AND ifnull(until, 1 << 62) > ?2
    AND unit = ifnull(?4, unit);

-- name: earliest_execution
SELECT ifnull(min((SELECT max(tick) FROM execution_rows
                   WHERE world_id = ?1 AND unit = o.unit AND tick <= ?2)), ?2 + 1)
FROM spelled_orders o
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND pack_until > ?2
    AND ifnull(until, 1 << 62) > ?2
    AND execution IS NOT NULL AND unit = ifnull(?4, unit);

-- name: earliest_claim
SELECT ifnull(min(claim_tick), ?2 + 1) FROM agent_spans
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2
    AND unit = ifnull(?4, unit);
