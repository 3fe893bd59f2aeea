-- A world's digest, and the notes that are kept about it. ?1 is always the world.

-- Whatever held on the tick ?2 began on this tick or later.
-- name: trend_epoch
SELECT tick + 1 FROM checkpoint_blobs WHERE world_id = ?1 AND tick < ?2 ORDER BY tick DESC LIMIT 1;

-- name: trend_moment
SELECT time, played_at FROM ticks WHERE world_id = ?1 AND tick = ?2;

-- The last pool of units of each session that was running as the tick ?2 began, as in trend_work.
-- name: trend_first_pools
SELECT ?2 AS tick, seq AS number,
       (SELECT members_worded FROM pool_spans p
        WHERE p.world_id = ?1 AND p.session = s.seq AND p.tick < ?2 AND kind_word =
            (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'unit')
        ORDER BY p.tick DESC LIMIT 1) AS who, 2 AS kind
FROM session_rows s WHERE world_id = ?1 AND s.tick < ?2 AND ifnull(end_tick, ?2) >= ?2;

-- What began on the ticks from ?2 to ?3.

-- name: trend_holdings
SELECT tick, ifnull(until, 1 << 62) AS until FROM unpacked_holdings
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3;

-- When each actor was alive (0) and had a command (1); each session's pools (2) and its end (3).
-- `number` is when an actor's span ended, or which session it is.
-- name: trend_work
SELECT tick, ifnull(until, 1 << 62) AS number, unit AS who, 0 AS kind FROM spelled_lives
WHERE world_id = ?1 AND NOT dead AND tick BETWEEN ?2 AND ?3
UNION ALL
SELECT tick, ifnull(until, 1 << 62), unit, 1 FROM spelled_orders
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3 AND command_word IS NOT NULL
UNION ALL
SELECT tick, session, members_worded, 2 FROM pool_spans
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3
  AND kind_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'unit')
  AND session IN (SELECT seq FROM session_rows
                  WHERE world_id = ?1 AND tick <= ?3 AND ifnull(end_tick, ?2) >= ?2)
UNION ALL
SELECT end_tick, seq, NULL, 3 FROM session_rows
WHERE world_id = ?1 AND tick <= ?3 AND end_tick BETWEEN ?2 AND ?3
ORDER BY 1;

-- Each with the name of the count that it adds to, or NULL for a bookmark.
-- name: trend_events
SELECT tick, iif(assignment IS NULL, result, 'switches') AS counted,
       substr(rest ->> 'text', 1, 200) AS text
FROM spelled_events
WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3
  AND (type_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'command_ended')
       OR type_word = (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'bookmark')
       OR type_word =
           (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'assignment_ended')
           AND reason_word =
               (SELECT number FROM word_rows WHERE world_id = ?1 AND word = 'reassigned'))
ORDER BY tick, pack_seq, place;

-- A tick needs its row and its journal entry. Every ?4th has a checkpoint, and a world that lacks
-- the journal's first ticks begins from one.
-- name: digest_recording
SELECT ?3 - ?2 + 1 - min(
           (SELECT count(*) FROM tick_rows WHERE world_id = ?1 AND tick BETWEEN ?2 AND ?3),
           (SELECT ifnull(sum(min(last_tick, ?3) - max(tick, ?2) + 1), 0) FROM journal_blobs
            WHERE world_id = ?1 AND tick <= ?3 AND last_tick >= ?2)) AS missing_ticks,
       count(*) AS checkpoints,
       ?3 / ?4 - max(?2 - 1, 0) / ?4
           - count(*) FILTER (WHERE tick >= max(?2, 1) AND tick % ?4 = 0)
           + (?2 > 0 AND ifnull(min(tick) > ?2, true) AND NOT EXISTS (
               SELECT 1 FROM journal_blobs WHERE world_id = ?1 AND tick = 0))
           AS missing_checkpoints,
       ?2 AS cut_ticks
FROM checkpoint_blobs WHERE world_id = ?1 AND tick <= ?3;

-- name: digest_refusals
SELECT seq AS count, tick, refused_at, code, message FROM refusals WHERE world_id = ?1
ORDER BY seq DESC LIMIT 1;

-- name: digest_note
SELECT note FROM note_rows WHERE world_id = ?1 AND kind = 'digest';

-- The world may have been deleted meanwhile.
-- name: keep_digest
INSERT OR REPLACE INTO note_rows SELECT id, 'digest', ?2, ?3, ?4 FROM world_rows WHERE id = ?1;

-- name: overview_size
SELECT max(bytes, 0) FROM size_rows WHERE world_id = ?1;

-- name: overview_replay
SELECT note ->> 'verdict' AS verdict, note ->> 'from' AS from_tick, tick,
       strftime('%Y-%m-%dT%H:%M:%fZ', wall_ms / 1e3, 'unixepoch') AS replayed_at,
       note ->> '$.divergence.tick' AS diverged_tick, note ->> '$.divergence.stage' AS stage
FROM note_rows WHERE world_id = ?1 AND kind = 'replay' AND json_valid(note);

-- name: overview_origin
SELECT w.origin_uuid AS uuid, o.id, o.name, nullif(t.cut_short, 0) AS cut_short,
       iif(w.imported, 'clip', iif(t.world_id IS NULL, 'fork', 'tape')) AS kind
FROM world_rows w LEFT JOIN world_rows o ON o.uuid = w.origin_uuid
LEFT JOIN tape_rows t ON t.world_id = w.id
WHERE w.id = ?1 AND (w.origin_uuid IS NOT NULL OR t.world_id IS NOT NULL);
