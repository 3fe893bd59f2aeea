-- The pages of replays and forks.

-- name: keep_verdict
REPLACE INTO note_rows SELECT id, 'replay', ?2, ?3, ?4 FROM world_rows WHERE id = ?1;

-- name: last_verdict
SELECT strftime('%Y-%m-%dT%H:%M:%fZ', wall_ms / 1e3, 'unixepoch') AS at, note
FROM note_rows WHERE world_id = ? AND kind = 'replay';

-- Some of those that run as tick ?2 begins, and go on past it.
-- name: sessions_to_fork
SELECT seq, name FROM session_rows
WHERE world_id = ?1 AND tick < max(?2, 1) AND ifnull(end_tick, 1 << 62) > ?2 ORDER BY seq LIMIT 50;
