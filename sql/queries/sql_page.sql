-- SQL over HTTP. People read the page's examples, and tests/daemon/test_sql_http.py runs them.

-- For a connection that runs a user's SQL.
-- name: prepare_guest
PRAGMA temp_store = MEMORY;
PRAGMA query_only = ON;

-- The views of docs/sql.md, without those that they are built from; and the virtual tables.
-- name: shown_views
WITH shown (name, chunked) AS (
    SELECT name, NULL FROM sqlite_schema
    WHERE type = 'view' AND name NOT GLOB 'spelled_*' AND name NOT GLOB 'unpacked_*'
        AND name NOT GLOB 'listed_*'
        AND name NOT IN ('spanned_evaluations', 'evaluation_pools', 'totalled_episodes')
    UNION ALL VALUES ('candidates', 1), ('positions', 1), ('deaths', 1))
SELECT name, chunked FROM shown ORDER BY name;

-- name: view_columns
SELECT name FROM pragma_table_info(?1) ORDER BY cid;

-- name: example_worlds
SELECT id, name, labels, status, tick, created_at
FROM worlds ORDER BY id DESC LIMIT 100

-- name: example_builds
SELECT o.name AS outcome, w.labels ->> :label AS label,
       count(o.value) AS matches, round(avg(o.value), 3) AS mean,
       min(o.value) AS least, max(o.value) AS most
FROM outcomes o JOIN worlds w ON w.id = o.world_id
WHERE w.status = 'finished' AND w.fork_tick IS NULL
GROUP BY 1, 2 ORDER BY 1, 2

-- name: example_commands
SELECT command, result, reason, count(*) AS times,
       round(avg(end_tick - start_tick), 1) AS mean_ticks
FROM executions WHERE world_id = :world
GROUP BY 1, 2, 3 ORDER BY times DESC

-- name: example_batches
SELECT session, batch, result, count(*) AS evaluations
FROM batch_counts WHERE world_id = :world
GROUP BY 1, 2, 3 ORDER BY evaluations DESC

-- name: example_pairs
SELECT tick, batch, unit, target, verdict, score,
       terms ->> 'distance' AS distance
FROM candidates
WHERE world_id = :world AND tick <= :until
  AND NOT selected AND score IS NOT NULL
ORDER BY score DESC LIMIT 20

-- name: example_places
SELECT round(x / :square) * :square AS x,
       round(y / :square) * :square AS y,
       count(*) AS actor_ticks, count(DISTINCT actor) AS actors
FROM positions WHERE world_id = :world AND tick <= :until
GROUP BY 1, 2 ORDER BY actor_ticks DESC LIMIT 20
