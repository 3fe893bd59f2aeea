-- What the page of a world's settings reads. ?1 is the world, and ?2 a session's name.

-- The tick nearest to ?3 at whose end such a session was running.
-- name: setup_nearest_tick
SELECT max(min(?3, ifnull(s.end_tick - 1, w.recorded_tick)), s.tick, w.first_tick) AS nearest
FROM session_rows s JOIN world_rows w ON w.id = ?1
WHERE s.world_id = ?1 AND s.name = ?2 AND s.tick <= w.recorded_tick
    AND ifnull(s.end_tick, 1 << 62) > max(s.tick, w.first_tick)
ORDER BY abs(nearest - ?3) LIMIT 1;
