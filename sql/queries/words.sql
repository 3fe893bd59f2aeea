-- A world's words. ?1 is always the world.

-- name: find_word
SELECT number, first_tick, last_tick FROM word_rows WHERE world_id = ?1 AND word = ?2;

-- name: get_word
SELECT word, first_tick, last_tick FROM word_rows WHERE world_id = ?1 AND number = ?2;

-- name: next_id_number
SELECT max(ifnull(max(number), 0), 0) + 1 FROM word_rows WHERE world_id = ?1;

-- The near numbers are from -1 down to ?2, and the far ones are below that.

-- name: next_near_number
SELECT min(ifnull(min(number), 0), 0) - 1 FROM word_rows WHERE world_id = ?1 AND number >= ?2;

-- name: next_far_number
SELECT min(ifnull(min(number), 0), ?2) - 1 FROM word_rows WHERE world_id = ?1;

-- name: add_word
INSERT INTO word_rows VALUES (?, ?, ?, ?, ?);

-- name: widen_word
UPDATE word_rows SET first_tick = min(first_tick, ?3), last_tick = max(last_tick, ?4)
WHERE world_id = ?1 AND number = ?2;

-- The ticks on which rows may name ?2. A span since the last checkpoint may still be open.
-- name: word_ticks
SELECT first_tick,
       iif(last_tick <= (SELECT max(tick) FROM checkpoint_blobs WHERE world_id = ?1), last_tick,
           1 << 62) AS last_tick
FROM word_rows WHERE world_id = ?1 AND word = ?2;
