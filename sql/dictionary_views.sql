-- Muster's own views, which spell out the words of a table. A word is looked up only if it is used,
-- and never changes how the table is searched.

CREATE VIEW spelled_evaluations AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = context_word)
           AS context
FROM evaluation_rows t;

CREATE VIEW spelled_requests AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = origin_word) AS origin,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = op_word) AS op,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = session_name_word)
           AS session_name,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = unit_word) AS unit,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = command_word)
           AS command,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = target_word) AS target,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = result_word) AS result,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = reason_word) AS reason
FROM unpacked_requests t;

CREATE VIEW spelled_events AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = type_word) AS type,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = unit_word) AS unit,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = command_word)
           AS command,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = target_word) AS target,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = batch_word) AS batch,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = result_word) AS result,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = reason_word) AS reason
FROM unpacked_events t;

CREATE VIEW spelled_pools AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = kind_word) AS kind,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = sources_word)
           AS sources
FROM pool_spans t;

CREATE VIEW spelled_batches AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = batch_word) AS batch,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = funnel_word) AS funnel,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = result_word) AS result
FROM unpacked_batches t;

CREATE VIEW spelled_commits AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = batch_word) AS batch,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = unit_word) AS unit,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = command_word)
           AS command,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = target_word) AS target,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = outcome_word)
           AS outcome,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = reason_word) AS reason
FROM unpacked_commits t;

CREATE VIEW spelled_orders AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = unit_word) AS unit,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = command_word)
           AS command,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = target_word) AS target,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = last_command_word)
           AS last_command,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = last_result_word)
           AS last_result,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = last_reason_word)
           AS last_reason
FROM unpacked_orders t;

CREATE VIEW spelled_holdings AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = unit_word) AS unit,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = target_word) AS target,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = team_word) AS team
FROM unpacked_holdings t;

CREATE VIEW spelled_members AS
SELECT t.*,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = unit_word) AS unit,
       (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = target_word) AS target
FROM unpacked_members t;

-- Each member of each span of a pool. `place` is [id, x, y, z, tag, ...], unless it has only an id.
-- `ids` is its run's string, if it has one, and the last json_each then only counts.
CREATE VIEW spelled_pool_members AS
SELECT *, (SELECT word FROM word_rows WHERE world_id = t.world_id AND number = actor_word) AS actor
FROM (SELECT p.*, (r.value ->> 0) + m.key AS position, r.value ->> 1 AS source,
             r.value ->> 2 AS source_tag, iif(m.type = 'array', m.value, NULL) AS place,
             b.key AS base, iif(json_type(r.value, '$[3]') = 'text', r.value ->> 3, NULL) AS ids,
             b.key - CASE m.type WHEN 'null' THEN unicode(substr(r.value ->> 3, m.key + 1, 1)) - 35
                                 WHEN 'array' THEN m.value ->> 0 ELSE m.value END AS actor_word
      FROM spelled_pools p, json_each(p.members_worded) b, json_each(b.value) r,
           json_each(iif(json_type(r.value, '$[3]') = 'text',
               '[' || replace(hex(zeroblob(length(r.value ->> 3) - 1)), '00', 'null,') || 'null]',
               r.value -> 3)) m) t;

-- Each step of each span of a batch, with the positions that it dropped. The inner json_each only
-- counts, up to the number of bits in the set.
CREATE VIEW spelled_steps AS
SELECT b.world_id, b.session, b.tick, b.seq, b.until, b.pack_tick, b.pack_until, b.batch,
       s.value ->> 0 AS kind,
       s.value ->> 1 AS number, s.value ->> 2 AS type, s.value ->> 3 AS before,
       s.value ->> 4 AS after,
       (SELECT json_group_array(bit.key)
        FROM (SELECT substr(CAST(b.marks AS BLOB), s.value ->> 5, s.value ->> 6) AS digits LIMIT 1),
             json_each('[' || replace(hex(zeroblob(6 * length(digits))), '00', '0,') || '0]') bit
        WHERE (unicode(substr(digits, bit.key / 6 + 1, 1)) - 48) >> (bit.key % 6) & 1) AS dropped
FROM spelled_batches b, json_each(b.funnel, '$.steps') s;

-- Tags ignore ASCII case, as LIKE does, and State.Dead.Burnt satisfies State.Dead.
CREATE VIEW spelled_lives AS
SELECT world_id, tick, until, actor, unit, team, tags,
       tags LIKE '%"State.Dead"%' OR tags LIKE '%"State.Dead.%' AS dead
FROM actor_spans;
