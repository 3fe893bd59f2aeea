-- What world ?1 has had of each kind of thing, for telling whether the name or number ?2 is one.

-- name: expect_sessions
SELECT DISTINCT name FROM session_rows WHERE world_id = ?1;

-- name: expect_commands
SELECT DISTINCT command AS name FROM execution_rows WHERE world_id = ?1;

-- name: expect_batches
SELECT word AS name FROM word_rows
WHERE world_id = ?1 AND number IN (SELECT batch_word FROM unpacked_batches WHERE world_id = ?1)
UNION ALL SELECT DISTINCT batch FROM assignment_rows WHERE world_id = ?1;

-- name: expect_squads
SELECT DISTINCT squad AS name FROM actor_spans WHERE world_id = ?1;

-- name: expect_teams
SELECT DISTINCT team AS name FROM actor_spans WHERE world_id = ?1;

-- name: expect_objects
SELECT DISTINCT id AS name FROM object_spans WHERE world_id = ?1;

-- name: expect_queries
SELECT DISTINCT query AS name FROM run_rows WHERE world_id = ?1;

-- name: expect_states
SELECT DISTINCT state AS name FROM director_spans WHERE world_id = ?1;

-- name: expect_source_tags
SELECT DISTINCT r.value ->> 2 AS name
FROM pool_spans p, json_each(p.members_worded) b, json_each(b.value) r WHERE p.world_id = ?1;

-- name: expect_session_ids
SELECT id AS name FROM session_rows WHERE world_id = ?1;

-- name: expect_executions
SELECT seq AS name FROM execution_rows WHERE world_id = ?1 AND seq = CAST(?2 AS INTEGER);

-- name: expect_assignments
SELECT seq AS name FROM assignment_rows WHERE world_id = ?1 AND seq = CAST(?2 AS INTEGER);

-- name: expect_claims
SELECT seq AS name FROM claim_rows WHERE world_id = ?1 AND seq = CAST(?2 AS INTEGER);

-- name: expect_runs
SELECT seq AS name FROM run_rows WHERE world_id = ?1 AND seq = CAST(?2 AS INTEGER);

-- name: expect_event_names
SELECT DISTINCT rest ->> 'name' AS name
FROM unpacked_events WHERE world_id = ?1 AND rest IS NOT NULL;

-- name: expect_askers
SELECT DISTINCT asked_by AS name FROM run_rows WHERE world_id = ?1;

-- name: expect_generators
SELECT DISTINCT generator AS name FROM run_rows WHERE world_id = ?1;
