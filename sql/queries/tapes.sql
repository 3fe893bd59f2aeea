-- Tapes: writing a world as one, and making a world from one.

-- name: tape_names
SELECT uuid, labels FROM world_rows WHERE id = ?;

-- World ?1 begins on tick ?2. One that a game is sending has a place, ?9; an import is half-made.
-- name: mark_taped
UPDATE world_rows
SET first_tick = ?2, tick = ?2, recorded_tick = ?2 - 1, created_ms = ?3, origin_uuid = ?4,
    fork_tick = ?5, patched_ops = ?6, diverged_tick = ?7, forking = ?9 IS NULL
WHERE id = ?1;
INSERT INTO tape_rows VALUES (?1, 0, ?8, ?9);

-- name: end_tape_import
UPDATE world_rows SET forking = 0, partial = ?2 OR ?5 WHERE id = ?1;
UPDATE tape_rows SET cut_short = ?2 WHERE world_id = ?1;
INSERT INTO import_rows SELECT id, ?3, ?4 FROM world_rows WHERE id = ?1;
DELETE FROM note_rows WHERE world_id = ?1;

-- name: get_tape_place
SELECT opening, place FROM tape_rows WHERE world_id = ? AND place IS NOT NULL;

-- name: set_tape_place
UPDATE tape_rows SET place = ?2 WHERE world_id = ?1;
UPDATE world_rows SET partial = 1 WHERE id = ?1 AND ?3;
