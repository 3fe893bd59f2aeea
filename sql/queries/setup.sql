-- What the page of a world's settings reads. ?1 is the world, and ?2 a session's name.

-- The tick nearest to ?3 at whose end such a session was running.
-- name: setup_nearest_tick
SELECT max(min(?3, ifnull(s.end_tick - 1, w.recorded_tick)), s.tick, w.first_tick) AS nearest
FROM session_rows s JOIN world_rows w ON w.id = ?1
WHERE s.world_id = ?1 AND s.name = ?2 AND s.tick <= w.recorded_tick
    AND ifnull(s.end_tick, 1 << 62) > max(s.tick, w.first_tick)
ORDER BY abs(nearest - ?3) LIMIT 1;

-- The last tick, from ?4 to ?5, on which each value was given to a session's setup; or if ?3 isn't
-- NULL, to the definition of that kind whose name is ?2.
-- name: setup_versions
SELECT max(tick) AS tick FROM definition_rows
WHERE world_id = ?1 AND kind = ?3 AND name IS ?2 AND tick BETWEEN ?4 AND ?5 GROUP BY data
UNION
SELECT max(u.tick) FROM session_rows s JOIN setup_rows u ON u.world_id = ?1 AND u.session = s.seq
WHERE ?3 IS NULL AND s.world_id = ?1 AND s.name = ?2 AND u.tick BETWEEN ?4 AND ?5 GROUP BY setup
ORDER BY tick DESC LIMIT 64;
