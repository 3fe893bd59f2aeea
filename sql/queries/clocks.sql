-- The wall clock, and the age clock.

-- name: clock_steps
SELECT tick FROM clock_step_rows WHERE world_id = ?1 AND tick > ?2 AND tick <= ?3 ORDER BY tick;

-- A world's ticks, and the earliest and the latest of their times.
-- name: recorded_times
SELECT w.first_tick, w.tick, w.finished,
       min(a.wall_ms, ifnull(min(s.to_ms), a.wall_ms)) AS earliest_ms,
       strftime('%Y-%m-%dT%H:%M:%fZ', min(a.wall_ms, ifnull(min(s.to_ms), a.wall_ms)) / 1e3,
                'unixepoch') AS earliest,
       strftime('%Y-%m-%dT%H:%M:%fZ', max(z.wall_ms, ifnull(max(s.from_ms), z.wall_ms)) / 1e3,
                'unixepoch') AS latest
FROM world_rows w
CROSS JOIN tick_rows a ON a.world_id = w.id AND a.tick = w.first_tick
CROSS JOIN tick_rows z ON z.world_id = w.id AND z.tick = w.tick
LEFT JOIN clock_step_rows s ON s.world_id = w.id AND s.tick > w.first_tick
WHERE w.id = ? GROUP BY w.id;

-- name: last_boot
SELECT began_ms, boot_id, uptime_ms, (SELECT min(began_ms) FROM boot_rows) AS first_ms
FROM boot_rows ORDER BY began_ms DESC LIMIT 1;

-- name: add_boot
INSERT INTO boot_rows VALUES (?1, ?2, ?3, ?4, ?4);

-- name: last_boot_skew
SELECT least_skew_ms FROM boot_rows ORDER BY began_ms DESC LIMIT 1;

-- name: lower_boot_skew
UPDATE boot_rows SET least_skew_ms = ? WHERE began_ms = (SELECT max(began_ms) FROM boot_rows);

-- The latest that the age clock is known to have read. In a store that has never had one, it takes
-- up from the latest tick, but from no later than the present, ?1.
-- name: latest_age_stamp
SELECT coalesce(max(wall_ms - skew_ms), min(max(wall_ms), ?1), ?1) FROM (
    SELECT wall_ms, skew_ms FROM import_rows
    UNION ALL SELECT began_ms, 0 FROM boot_rows
    UNION ALL SELECT t.wall_ms, t.skew_ms FROM world_rows w
    CROSS JOIN tick_rows t ON t.world_id = w.id AND t.tick = w.tick WHERE NOT w.imported);

-- The least skew since the last boot that began by wall time ?1, or NULL if none did.
-- name: lasting_skew
SELECT min(least_skew_ms) AS skew_ms FROM boot_rows
WHERE began_ms >= (SELECT max(began_ms) FROM boot_rows WHERE began_ms + skew_ms <= ?1);

-- The skew of the boot in which the age clock read ?1. Time off only adds to the skew, so a boot
-- with less than the one before had its clock behind, and takes the most of its neighbours'.
-- name: skew_of_boot
SELECT iif(skew_ms < before_ms, max(before_ms, ifnull(after_ms, before_ms)), skew_ms)
FROM (SELECT began_ms, skew_ms, lag(skew_ms) OVER boots AS before_ms,
             lead(skew_ms) OVER boots AS after_ms
      FROM boot_rows WINDOW boots AS (ORDER BY began_ms))
WHERE began_ms <= ?1 ORDER BY began_ms DESC LIMIT 1;
