-- Writing facts, and reading them back for replay to compare. A row's cells are its table's
-- columns, in order. Each get_ reads the keys from (?2, ?3) to (?4, ?5), in its table's order.

-- A session that has an id gives it, or AUTOINCREMENT would use one up even though it only updates.
-- name: put_session_rows
INSERT INTO session_rows (id, world_id, tick, seq, name, context, controller, squad, end_tick,
                          status, reason)
VALUES ((SELECT id FROM session_rows WHERE world_id = ?1 AND seq = ?3),
        ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
ON CONFLICT (world_id, seq) DO UPDATE
SET end_tick = excluded.end_tick, status = excluded.status, reason = excluded.reason;

-- name: get_session_rows
SELECT world_id, tick, seq, name, context, controller, squad, end_tick, status, reason
FROM session_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_execution_rows
REPLACE INTO execution_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_execution_rows
SELECT * FROM execution_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_assignment_rows
REPLACE INTO assignment_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_assignment_rows
SELECT * FROM assignment_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_setup_rows
REPLACE INTO setup_rows VALUES (?, ?, ?, ?, ?, ?);

-- name: get_setup_rows
SELECT * FROM setup_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_definition_rows
REPLACE INTO definition_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_definition_rows
SELECT * FROM definition_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_evaluation_rows
REPLACE INTO evaluation_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_evaluation_rows
SELECT * FROM evaluation_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_request_rows
REPLACE INTO request_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_request_rows
SELECT * FROM request_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_event_rows
REPLACE INTO event_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_event_rows
SELECT * FROM event_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_pool_spans
REPLACE INTO pool_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_pool_spans
SELECT * FROM pool_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) AND session IN (
    SELECT seq FROM session_rows WHERE world_id = ?1 AND tick <= ?4 AND ifnull(end_tick, ?2) >= ?2);

-- name: put_batch_spans
REPLACE INTO batch_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_batch_spans
SELECT * FROM batch_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) AND session IN (
    SELECT seq FROM session_rows WHERE world_id = ?1 AND tick <= ?4 AND ifnull(end_tick, ?2) >= ?2);

-- name: put_commit_spans
REPLACE INTO commit_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_commit_spans
SELECT * FROM commit_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) AND session IN (
    SELECT seq FROM session_rows WHERE world_id = ?1 AND tick <= ?4 AND ifnull(end_tick, ?2) >= ?2);

-- name: put_actor_spans
REPLACE INTO actor_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_actor_spans
SELECT * FROM actor_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_order_spans
REPLACE INTO order_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_order_spans
SELECT * FROM order_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_holding_spans
REPLACE INTO holding_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_holding_spans
SELECT * FROM holding_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_director_spans
REPLACE INTO director_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_director_spans
SELECT * FROM director_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_claim_rows
REPLACE INTO claim_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_claim_rows
SELECT * FROM claim_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_run_rows
REPLACE INTO run_rows
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_run_rows
SELECT * FROM run_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_run_detail_rows
REPLACE INTO run_detail_rows VALUES (?, ?, ?, ?, ?);

-- name: get_run_detail_rows
SELECT * FROM run_detail_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_sector_rows
REPLACE INTO sector_rows VALUES (?, ?, ?, ?, ?, ?);

-- name: get_sector_rows
SELECT * FROM sector_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_cover_rows
REPLACE INTO cover_rows VALUES (?, ?, ?, ?, ?, ?);

-- name: get_cover_rows
SELECT * FROM cover_rows
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_obstacle_spans
REPLACE INTO obstacle_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_obstacle_spans
SELECT * FROM obstacle_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_object_spans
REPLACE INTO object_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_object_spans
SELECT * FROM object_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_squad_spans
REPLACE INTO squad_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_squad_spans
SELECT * FROM squad_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_member_spans
REPLACE INTO member_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_member_spans
SELECT * FROM member_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;

-- name: put_agent_spans
REPLACE INTO agent_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: get_agent_spans
SELECT * FROM agent_spans
WHERE world_id = ?1 AND (tick, seq) BETWEEN (?2, ?3) AND (?4, ?5) ORDER BY tick, seq;
