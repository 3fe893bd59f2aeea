-- The pages of replays.

-- name: keep_verdict
REPLACE INTO note_rows SELECT id, 'replay', ?2, ?3, ?4 FROM world_rows WHERE id = ?1;

-- name: last_verdict
SELECT strftime('%Y-%m-%dT%H:%M:%fZ', wall_ms / 1e3, 'unixepoch') AS at, note
FROM note_rows WHERE world_id = ? AND kind = 'replay';
