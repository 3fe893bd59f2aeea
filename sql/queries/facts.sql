-- The queries of the fact tables. Each table's entry in fact_tables.c chooses among them, and fills
-- the blanks: {table}; {values}, a parameter for each column; {first}, the first column after the
-- key; and {end}, the one that says when a row ended. ?1 is always the world.

-- Writing a row, whose cells are its table's columns.

-- name: put_fact
REPLACE INTO {table} VALUES ({values});

-- A session that has an id gives it, or AUTOINCREMENT would use one up even though it only updates.
-- name: put_session_rows
INSERT INTO session_rows (id, world_id, tick, seq, name, context, controller, squad, end_tick,
                          status, reason)
VALUES ((SELECT id FROM session_rows WHERE world_id = ?1 AND seq = ?3),
        ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
ON CONFLICT (world_id, seq) DO UPDATE
SET end_tick = excluded.end_tick, status = excluded.status, reason = excluded.reason;

-- Reading the rows whose keys are from (?2, ?3) to (?4, ?5), in the table's order.

-- name: get_facts
SELECT * FROM {table}
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: get_session_spans
SELECT * FROM {table}
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) AND session IN (
    SELECT seq FROM session_rows WHERE world_id = ?1 AND tick <= ?4 AND ifnull(end_tick, ?2) >= ?2);

-- name: get_session_rows
SELECT world_id, tick, seq, name, context, controller, squad, end_tick, status, reason
FROM session_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- The rows that may have spans which hold on tick ?2, where ?3 is the last checkpoint before it.

-- name: get_holding_spans
SELECT * FROM {table}
WHERE world_id = ?1 AND tick > ?3 AND tick <= ?2 AND ifnull(until, 1 << 62) > ?2;

-- For a clip: what began on ticks ?2 to ?3, and lasts into tick ?4.

-- name: get_unended_facts
SELECT * FROM {table} WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND ifnull({end}, ?4) >= ?4;

-- name: get_standing_facts
SELECT * FROM {table} s
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND NOT EXISTS (
    SELECT 1 FROM {table}
    WHERE world_id = ?1 AND {first} = s.{first} AND tick > s.tick AND tick <= ?3);

-- A command's definition also lasts as long as an execution that began under it.
-- name: get_lasting_definitions
SELECT * FROM definition_rows d
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND NOT EXISTS (
    SELECT 1 FROM (SELECT min(tick) AS replaced FROM definition_rows
                   WHERE world_id = ?1 AND kind = d.kind AND name IS d.name AND tick > d.tick)
    WHERE replaced <= ?3 AND (d.kind <> 'commands' OR NOT EXISTS (
        SELECT 1 FROM execution_rows
        WHERE world_id = ?1 AND tick BETWEEN d.tick AND replaced AND command = d.name
            AND ifnull(end_tick, ?4) >= ?4)));

-- Pruning what began from tick ?2 up to ?3, unless it lasts into the world's first tick, ?4.

-- name: prune_facts
DELETE FROM {table} WHERE world_id = ?1 AND tick < ?3;

-- name: prune_session_spans
DELETE FROM {table} WHERE world_id = ?1 AND tick < ?3 AND session IN (
    SELECT seq FROM session_rows WHERE world_id = ?1 AND tick < ?3 AND ifnull(end_tick, ?2) >= ?2);

-- name: prune_ended_facts
DELETE FROM {table} WHERE world_id = ?1 AND tick >= ?2 AND tick < ?3 AND {end} < ?4;

-- name: prune_replaced_facts
DELETE FROM {table} AS s WHERE world_id = ?1 AND tick >= ?2 AND tick < ?3 AND EXISTS (
    SELECT 1 FROM {table}
    WHERE world_id = ?1 AND {first} = s.{first} AND tick > s.tick AND tick < ?4);

-- name: prune_definitions
DELETE FROM definition_rows AS d WHERE world_id = ?1 AND tick >= ?2 AND tick < ?3 AND EXISTS (
    SELECT 1 FROM (SELECT min(tick) AS replaced FROM definition_rows
                   WHERE world_id = ?1 AND kind = d.kind AND name IS d.name AND tick > d.tick)
    WHERE replaced < ?4 AND (d.kind <> 'commands' OR NOT EXISTS (
        SELECT 1 FROM execution_rows
        WHERE world_id = ?1 AND tick BETWEEN d.tick AND replaced AND command = d.name
            AND ifnull(end_tick, ?4) >= ?4)));

-- Of a deleted world: the rows before tick ?2, or about ?3 ticks' worth.

-- name: remove_facts
DELETE FROM {table} WHERE world_id = ?1 AND tick < ?2;

-- name: remove_session_spans
DELETE FROM {table} WHERE world_id = ?1 AND (session, tick, seq) IN (
    SELECT session, tick, seq FROM {table} WHERE world_id = ?1 LIMIT 40 * ?3);
