-- Muster's own views, which give a row for each fact of a table that has packs (store/facts/pack.h).
--
-- A row whose `pack` is NULL is one fact. Otherwise the pack's first character is how many it has,
-- and then comes each field in turn, with a character for each fact. Character 1 is NULL, and any
-- other is 2 more than how far the value is past its base:
--
-- - The base of `until` and of `tick` is the row's tick. The row's own `until` is the latest.
-- - The base of `seq` is 0. If it isn't a field, the facts' numbers count up from the row's.
-- - `marks` or `rest` has all the facts' texts. Two fields give each one's first byte and size.
--   Marks are ASCII.
-- - The base of any other is in its column.
--
-- What a fact has is slow to test, so a query should first rule rows out by what they have:
-- `pack_tick`, which is at most 7 before a fact's where the two differ; and `pack_until`.

CREATE VIEW unpacked_members AS
SELECT world_id, tick, seq + place AS seq, seq AS pack_seq, place,
       ifnull(until, 1 << 62) AS pack_until,
       iif(facts = 1, until, tick +
           nullif(unicode(substr(pack, place + 2, 1)), 1) - 2) AS until,
       squad + iif(facts = 1, 0, unicode(substr(pack, facts + place + 2, 1)) - 2) AS squad,
       actor + iif(facts = 1, 0, unicode(substr(pack, 2 * facts + place + 2, 1)) - 2) AS actor,
       unit_word + iif(facts = 1, 0,
           unicode(substr(pack, 3 * facts + place + 2, 1)) - 2) AS unit_word,
       token + iif(facts = 1, 0, unicode(substr(pack, 4 * facts + place + 2, 1)) - 2) AS token,
       moving + iif(facts = 1, 0, unicode(substr(pack, 5 * facts + place + 2, 1)) - 2) AS moving,
       target_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 6 * facts + place + 2, 1)), 1) - 2) AS target_word,
       confidence + iif(facts = 1, 0,
           unicode(substr(pack, 7 * facts + place + 2, 1)) - 2) AS confidence,
       exposed + iif(facts = 1, 0, unicode(substr(pack, 8 * facts + place + 2, 1)) - 2) AS exposed
FROM member_spans CROSS JOIN pack_places ON facts = ifnull(unicode(pack), 1);

CREATE VIEW unpacked_batches AS
SELECT world_id, tick AS pack_tick, ifnull(until, 1 << 62) AS pack_until, session,
       iif(facts = 1, until, tick +
           nullif(unicode(substr(pack, place + 2, 1)), 1) - 2) AS until,
       tick + iif(facts = 1, 0, unicode(substr(pack, facts + place + 2, 1)) - 2) AS tick,
       iif(facts = 1, seq, unicode(substr(pack, 2 * facts + place + 2, 1)) - 2) AS seq,
       number + iif(facts = 1, 0, unicode(substr(pack, 3 * facts + place + 2, 1)) - 2) AS number,
       batch_word + iif(facts = 1, 0,
           unicode(substr(pack, 4 * facts + place + 2, 1)) - 2) AS batch_word,
       funnel_word + iif(facts = 1, 0,
           unicode(substr(pack, 5 * facts + place + 2, 1)) - 2) AS funnel_word,
       iif(facts = 1, marks, substr(marks,
           nullif(unicode(substr(pack, 6 * facts + place + 2, 1)), 1) - 1,
           unicode(substr(pack, 7 * facts + place + 2, 1)) - 2)) AS marks,
       pairs + iif(facts = 1, 0, unicode(substr(pack, 8 * facts + place + 2, 1)) - 2) AS pairs,
       candidates + iif(facts = 1, 0,
           unicode(substr(pack, 9 * facts + place + 2, 1)) - 2) AS candidates,
       selected + iif(facts = 1, 0,
           unicode(substr(pack, 10 * facts + place + 2, 1)) - 2) AS selected,
       result_word + iif(facts = 1, 0,
           unicode(substr(pack, 11 * facts + place + 2, 1)) - 2) AS result_word
FROM batch_spans CROSS JOIN pack_places ON facts = ifnull(unicode(pack), 1);

CREATE VIEW unpacked_commits AS
SELECT world_id, tick AS pack_tick, ifnull(until, 1 << 62) AS pack_until, session, x, y, z,
       iif(facts = 1, until, tick +
           nullif(unicode(substr(pack, place + 2, 1)), 1) - 2) AS until,
       tick + iif(facts = 1, 0, unicode(substr(pack, facts + place + 2, 1)) - 2) AS tick,
       iif(facts = 1, seq, unicode(substr(pack, 2 * facts + place + 2, 1)) - 2) AS seq,
       rank + iif(facts = 1, 0, unicode(substr(pack, 3 * facts + place + 2, 1)) - 2) AS rank,
       batch_word + iif(facts = 1, 0,
           unicode(substr(pack, 4 * facts + place + 2, 1)) - 2) AS batch_word,
       unit_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 5 * facts + place + 2, 1)), 1) - 2) AS unit_word,
       command_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 6 * facts + place + 2, 1)), 1) - 2) AS command_word,
       variant + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 7 * facts + place + 2, 1)), 1) - 2) AS variant,
       target_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 8 * facts + place + 2, 1)), 1) - 2) AS target_word,
       outcome_word + iif(facts = 1, 0,
           unicode(substr(pack, 9 * facts + place + 2, 1)) - 2) AS outcome_word,
       reason_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 10 * facts + place + 2, 1)), 1) - 2) AS reason_word
FROM commit_spans CROSS JOIN pack_places ON facts = ifnull(unicode(pack), 1);

CREATE VIEW unpacked_holdings AS
SELECT world_id, tick, seq + place AS seq, seq AS pack_seq, place,
       ifnull(until, 1 << 62) AS pack_until,
       cell_x, cell_y, cell_z, cover, generation, object, slot,
       iif(facts = 1, until, tick +
           nullif(unicode(substr(pack, place + 2, 1)), 1) - 2) AS until,
       actor + iif(facts = 1, 0, unicode(substr(pack, facts + place + 2, 1)) - 2) AS actor,
       unit_word + iif(facts = 1, 0,
           unicode(substr(pack, 2 * facts + place + 2, 1)) - 2) AS unit_word,
       session + iif(facts = 1, 0, unicode(substr(pack, 3 * facts + place + 2, 1)) - 2) AS session,
       start_tick + iif(facts = 1, 0,
           unicode(substr(pack, 4 * facts + place + 2, 1)) - 2) AS start_tick,
       assignment + iif(facts = 1, 0,
           unicode(substr(pack, 5 * facts + place + 2, 1)) - 2) AS assignment,
       target_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 6 * facts + place + 2, 1)), 1) - 2) AS target_word,
       team_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 7 * facts + place + 2, 1)), 1) - 2) AS team_word,
       capacity + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 8 * facts + place + 2, 1)), 1) - 2) AS capacity
FROM holding_spans CROSS JOIN pack_places ON facts = ifnull(unicode(pack), 1);

CREATE VIEW unpacked_orders AS
SELECT world_id, tick, seq + place AS seq, seq AS pack_seq, place,
       ifnull(until, 1 << 62) AS pack_until,
       x, y, z, queue,
       iif(facts = 1, until, tick +
           nullif(unicode(substr(pack, place + 2, 1)), 1) - 2) AS until,
       actor + iif(facts = 1, 0, unicode(substr(pack, facts + place + 2, 1)) - 2) AS actor,
       unit_word + iif(facts = 1, 0,
           unicode(substr(pack, 2 * facts + place + 2, 1)) - 2) AS unit_word,
       command_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 3 * facts + place + 2, 1)), 1) - 2) AS command_word,
       variant + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 4 * facts + place + 2, 1)), 1) - 2) AS variant,
       target_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 5 * facts + place + 2, 1)), 1) - 2) AS target_word,
       execution + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 6 * facts + place + 2, 1)), 1) - 2) AS execution,
       last_execution + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 7 * facts + place + 2, 1)), 1) - 2) AS last_execution,
       last_command_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 8 * facts + place + 2, 1)), 1) - 2) AS last_command_word,
       last_result_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 9 * facts + place + 2, 1)), 1) - 2) AS last_result_word,
       last_reason_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 10 * facts + place + 2, 1)), 1) - 2) AS last_reason_word
FROM order_spans CROSS JOIN pack_places ON facts = ifnull(unicode(pack), 1);

CREATE VIEW unpacked_events AS
SELECT world_id, tick, seq + place AS seq, seq AS pack_seq, place,
       unit_word AS least_unit, substr(pack, 2 * unicode(pack) + 2, unicode(pack)) AS pack_units,
       target_word AS least_target,
       substr(pack, 5 * unicode(pack) + 2, unicode(pack)) AS pack_targets,
       type_word + iif(facts = 1, 0, unicode(substr(pack, place + 2, 1)) - 2) AS type_word,
       session + iif(facts = 1, 0,
           nullif(unicode(substr(pack, facts + place + 2, 1)), 1) - 2) AS session,
       unit_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 2 * facts + place + 2, 1)), 1) - 2) AS unit_word,
       command_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 3 * facts + place + 2, 1)), 1) - 2) AS command_word,
       variant + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 4 * facts + place + 2, 1)), 1) - 2) AS variant,
       target_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 5 * facts + place + 2, 1)), 1) - 2) AS target_word,
       execution + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 6 * facts + place + 2, 1)), 1) - 2) AS execution,
       assignment + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 7 * facts + place + 2, 1)), 1) - 2) AS assignment,
       batch_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 8 * facts + place + 2, 1)), 1) - 2) AS batch_word,
       result_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 9 * facts + place + 2, 1)), 1) - 2) AS result_word,
       reason_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 10 * facts + place + 2, 1)), 1) - 2) AS reason_word,
       iif(facts = 1 OR rest IS NULL, rest, CAST(substr(CAST(rest AS BLOB),
           nullif(unicode(substr(pack, 11 * facts + place + 2, 1)), 1) - 1,
           unicode(substr(pack, 12 * facts + place + 2, 1)) - 2) AS TEXT)) AS rest
FROM event_rows CROSS JOIN pack_places ON facts = ifnull(unicode(pack), 1);

CREATE VIEW unpacked_requests AS
SELECT world_id, tick, seq + place AS seq, seq AS pack_seq, place,
       origin_word, op_word, x, y, z, skipped,
       position + iif(facts = 1, 0,
           nullif(unicode(substr(pack, place + 2, 1)), 1) - 2) AS position,
       session + iif(facts = 1, 0,
           nullif(unicode(substr(pack, facts + place + 2, 1)), 1) - 2) AS session,
       session_name_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 2 * facts + place + 2, 1)), 1) - 2) AS session_name_word,
       unit_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 3 * facts + place + 2, 1)), 1) - 2) AS unit_word,
       command_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 4 * facts + place + 2, 1)), 1) - 2) AS command_word,
       variant + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 5 * facts + place + 2, 1)), 1) - 2) AS variant,
       target_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 6 * facts + place + 2, 1)), 1) - 2) AS target_word,
       result_word + iif(facts = 1, 0,
           unicode(substr(pack, 7 * facts + place + 2, 1)) - 2) AS result_word,
       reason_word + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 8 * facts + place + 2, 1)), 1) - 2) AS reason_word,
       execution + iif(facts = 1, 0,
           nullif(unicode(substr(pack, 9 * facts + place + 2, 1)), 1) - 2) AS execution
FROM request_rows CROSS JOIN pack_places ON facts = ifnull(unicode(pack), 1);
