-- The journal, checkpoints and chunks.

-- name: add_tick
INSERT INTO tick_rows VALUES (?1, ?2, ?3, ?4, ?5, ?6);

-- Apart from that, since a query of several statements is parsed each time.
-- name: note_clock_step
INSERT INTO clock_step_rows SELECT ?1, ?2, wall_ms, ?3 FROM tick_rows
WHERE world_id = ?1 AND tick = ?2 - 1 AND wall_ms > ?3;

-- name: get_tick
SELECT time_us, hash, wall_ms FROM tick_rows WHERE world_id = ? AND tick = ?;

-- name: add_journal
INSERT INTO journal_blobs VALUES (?, ?, ?, ?, ?);

-- name: get_journal
SELECT tick, last_tick, codec, data FROM journal_blobs
WHERE world_id = ? AND tick <= ? ORDER BY tick DESC LIMIT 1;

-- name: get_raw_journal
SELECT tick, data FROM journal_blobs
WHERE world_id = ? AND tick BETWEEN ? AND ? AND codec = 'raw' ORDER BY tick;

-- name: delete_journal
DELETE FROM journal_blobs WHERE world_id = ? AND tick BETWEEN ? AND ?;

-- name: put_checkpoint
REPLACE INTO checkpoint_blobs VALUES (?, ?, ?, ?, ?);

-- name: get_checkpoint
SELECT hash, codec, data FROM checkpoint_blobs WHERE world_id = ? AND tick = ?;

-- name: find_checkpoint_before
SELECT ifnull(max(tick), -1) FROM checkpoint_blobs WHERE world_id = ? AND tick < ?;

-- name: find_checkpoint_after
SELECT tick FROM checkpoint_blobs WHERE world_id = ? AND tick > ? ORDER BY tick LIMIT 1;

-- name: put_pair_chunk
REPLACE INTO pair_chunks VALUES (?, ?, ?, ?, ?, ?);

-- name: get_pair_chunk
SELECT codec, data FROM pair_chunks
WHERE world_id = ? AND session = ? AND tick <= ? ORDER BY tick DESC LIMIT 1;

-- name: put_track_chunk
REPLACE INTO track_chunks VALUES (?1, ?3, ?4, ?5, ?6);

-- name: get_track_chunk
SELECT codec, data FROM track_chunks WHERE world_id = ? AND tick <= ? ORDER BY tick DESC LIMIT 1;

-- Chunks may end on other ticks when the journal is played again, so recovery can't overwrite them.
-- ?2 is the checkpoint, and the new chunks go through ?3.
-- name: rewind_world
DELETE FROM pair_chunks WHERE world_id = ?1 AND tick > ?2;
DELETE FROM track_chunks WHERE world_id = ?1 AND tick > ?2;
UPDATE world_rows SET recorded_tick = min(recorded_tick, ?3) WHERE id = ?1;
