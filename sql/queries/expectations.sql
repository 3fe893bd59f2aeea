-- What world ?1 has had of each kind of thing, for telling whether the name or number ?2 is one.

-- name: expect_sessions
SELECT DISTINCT name FROM session_rows WHERE world_id = ?1;

-- name: expect_commands
SELECT DISTINCT command FROM execution_rows WHERE world_id = ?1;

-- name: expect_batches
SELECT word FROM word_rows
WHERE world_id = ?1 AND number IN (SELECT batch_word FROM batch_spans WHERE world_id = ?1)
UNION ALL SELECT DISTINCT batch FROM assignment_rows WHERE world_id = ?1;

-- name: expect_squads
SELECT DISTINCT squad FROM actor_spans WHERE world_id = ?1;

-- name: expect_teams
SELECT DISTINCT team FROM actor_spans WHERE world_id = ?1;

-- name: expect_objects
SELECT DISTINCT id FROM object_spans WHERE world_id = ?1;

-- name: expect_queries
SELECT DISTINCT query FROM run_rows WHERE world_id = ?1;

-- name: expect_states
SELECT DISTINCT state FROM director_spans WHERE world_id = ?1;

-- name: expect_source_tags
SELECT DISTINCT r.value ->> 2
FROM pool_spans p, json_each(p.members_worded) b, json_each(b.value) r WHERE p.world_id = ?1;

-- name: expect_session_ids
SELECT id FROM session_rows WHERE world_id = ?1;

-- name: expect_executions
SELECT seq FROM execution_rows WHERE world_id = ?1 AND seq = CAST(?2 AS INTEGER);

-- name: expect_assignments
SELECT seq FROM assignment_rows WHERE world_id = ?1 AND seq = CAST(?2 AS INTEGER);

-- name: expect_claims
SELECT seq FROM claim_rows WHERE world_id = ?1 AND seq = CAST(?2 AS INTEGER);

-- name: expect_runs
SELECT seq FROM run_rows WHERE world_id = ?1 AND seq = CAST(?2 AS INTEGER);

-- name: expect_event_names
SELECT DISTINCT rest ->> 'name' FROM event_rows WHERE world_id = ?1 AND rest IS NOT NULL;

-- name: expect_askers
SELECT DISTINCT asked_by FROM run_rows WHERE world_id = ?1;

-- name: expect_generators
SELECT DISTINCT generator FROM run_rows WHERE world_id = ?1;
