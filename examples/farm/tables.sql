-- Muster's history, from many daemons. load.py runs this file, and fills the tables.
--
-- Query the views. A row may be loaded twice, as when an assignment is open and later ends,
-- so each view takes the last of each key from its table. `id` and `session_id` count within a
-- world's store, so join on `world_uuid` too. A location is in x, y and z, and JSON is text.

CREATE TABLE IF NOT EXISTS loaded_files (
    world_uuid String, list String, name String, digest String, load_id UInt64
) ENGINE = MergeTree ORDER BY (world_uuid, list, name);

CREATE TABLE IF NOT EXISTS worlds_rows (
    world_uuid String, id Int64, name Nullable(String), labels String,
    status String, tick Int64, first_tick Int64, recorded_tick Int64, time Float64, hash String,
    created_at String, last_tick_at String, rules_version Int64, plugins String, seed Int64,
    pinned UInt8, running UInt8, origin_uuid Nullable(String), fork_tick Nullable(Int64),
    pruned_at Nullable(String), pruned_by Nullable(String), set_aside Nullable(String),
    set_aside_detail Nullable(String)
) ENGINE = ReplacingMergeTree ORDER BY world_uuid;
CREATE VIEW IF NOT EXISTS worlds AS SELECT * FROM worlds_rows FINAL;

CREATE TABLE IF NOT EXISTS sessions_rows (
    world_uuid String, id Int64, number Int64, name String, context Nullable(String),
    controller Nullable(String), squad Nullable(String), status String, reason Nullable(String),
    start_tick Int64, end_tick Nullable(Int64), last_update Nullable(String),
    replan_count Int64, assignment_count Int64
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, number);
CREATE VIEW IF NOT EXISTS sessions AS SELECT * FROM sessions_rows FINAL;

CREATE TABLE IF NOT EXISTS evaluations_rows (
    world_uuid String, session_id Int64, session String, tick Int64, seq Int64, time Float64,
    result String, context Nullable(String), replan_count Int64, unit_count Int64,
    target_count Int64, pairs Int64, candidates Int64, selected Int64
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, tick, seq);
CREATE VIEW IF NOT EXISTS evaluations AS SELECT * FROM evaluations_rows FINAL;

CREATE TABLE IF NOT EXISTS candidates_rows (
    world_uuid String, session_id Int64, session String, tick Int64, batch String, unit String,
    command Nullable(String), variant Nullable(Int64), target Nullable(String),
    x Nullable(Float64), y Nullable(Float64), z Nullable(Float64), source_tag Nullable(String),
    verdict String, reason Nullable(String), score Nullable(Float64),
    term_distance Nullable(Float64), term_source Nullable(Float64), term_pair Nullable(Float64),
    term_bias Nullable(Float64), term_keep_current Nullable(Float64),
    term_unit Nullable(Float64), term_target Nullable(Float64),
    term_names Array(String), term_values Array(Float64), selected UInt8,
    target_position Nullable(Int64)
) ENGINE = ReplacingMergeTree
ORDER BY (world_uuid, tick, session_id, batch, unit, ifNull(target_position, -1));
CREATE VIEW IF NOT EXISTS candidates AS SELECT * FROM candidates_rows FINAL;

CREATE TABLE IF NOT EXISTS commits_rows (
    world_uuid String, session_id Int64, session String, tick Int64, seq Int64, rank Int64,
    batch String, unit Nullable(String), command Nullable(String), variant Nullable(Int64),
    target Nullable(String), x Nullable(Float64), y Nullable(Float64), z Nullable(Float64),
    outcome String, reason Nullable(String)
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, tick, seq, rank);
CREATE VIEW IF NOT EXISTS commits AS SELECT * FROM commits_rows FINAL;

CREATE TABLE IF NOT EXISTS assignments_rows (
    world_uuid String, id Int64, session_id Int64, session String, batch String, unit String,
    command Nullable(String), variant Nullable(Int64), target Nullable(String),
    x Nullable(Float64), y Nullable(Float64), z Nullable(Float64), execution Int64,
    score Float64, start_tick Int64, end_tick Nullable(Int64), end_reason Nullable(String)
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, id);
CREATE VIEW IF NOT EXISTS assignments AS SELECT * FROM assignments_rows FINAL;

CREATE TABLE IF NOT EXISTS executions_rows (
    world_uuid String, execution Int64, unit String, command Nullable(String),
    variant Nullable(Int64), target Nullable(String), x Nullable(Float64), y Nullable(Float64),
    z Nullable(Float64), session_id Nullable(Int64), session Nullable(String), start_tick Int64,
    end_tick Nullable(Int64), result Nullable(String), reason Nullable(String)
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, execution);
CREATE VIEW IF NOT EXISTS executions AS SELECT * FROM executions_rows FINAL;

CREATE TABLE IF NOT EXISTS requests_rows (
    world_uuid String, tick Int64, seq Int64, origin String, op Nullable(String),
    position Nullable(Int64), session_id Nullable(Int64), session Nullable(String),
    unit Nullable(String), command Nullable(String), variant Nullable(Int64),
    target Nullable(String), x Nullable(Float64), y Nullable(Float64), z Nullable(Float64),
    result String, reason Nullable(String), execution Nullable(Int64), skipped Nullable(String)
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, tick, seq);
CREATE VIEW IF NOT EXISTS requests AS SELECT * FROM requests_rows FINAL;

CREATE TABLE IF NOT EXISTS claims_rows (
    world_uuid String, id Int64, unit String, kind String, cover Nullable(Int64),
    generation Nullable(Int64), object Nullable(String), slot Nullable(Int64),
    x Nullable(Float64), y Nullable(Float64), z Nullable(Float64), origin String,
    session_id Nullable(Int64), session Nullable(String), run Nullable(Int64), start_tick Int64,
    end_tick Nullable(Int64), end_reason Nullable(String)
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, id);
CREATE VIEW IF NOT EXISTS claims AS SELECT * FROM claims_rows FINAL;

CREATE TABLE IF NOT EXISTS query_runs_rows (
    world_uuid String, id Int64, tick Int64, origin String, asked_by Nullable(String),
    query Nullable(String), unit Nullable(String), session_id Nullable(Int64),
    session Nullable(String), execution Nullable(Int64), position Nullable(String),
    threat Nullable(String), threat_position Nullable(String), generator Nullable(String),
    result String, generated Int64, candidates Int64, passed Int64, result_count Int64,
    target Nullable(String), x Nullable(Float64), y Nullable(Float64), z Nullable(Float64),
    score Nullable(Float64)
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, id);
CREATE VIEW IF NOT EXISTS query_runs AS SELECT * FROM query_runs_rows FINAL;

CREATE TABLE IF NOT EXISTS events_rows (
    world_uuid String, tick Int64, seq Int64, type String, session_id Nullable(Int64),
    session Nullable(String), unit Nullable(String), command Nullable(String),
    variant Nullable(Int64), target Nullable(String), x Nullable(Float64), y Nullable(Float64),
    z Nullable(Float64), execution Nullable(Int64), assignment Nullable(Int64),
    batch Nullable(String), result Nullable(String), reason Nullable(String),
    waiting Nullable(Int64), team Nullable(String), name Nullable(String),
    text Nullable(String), state Nullable(String), previous Nullable(String),
    transition Nullable(Int64), claim Nullable(Int64), cover Nullable(Int64),
    generation Nullable(Int64), object Nullable(String), slot Nullable(Int64),
    handled Nullable(UInt8), squad Nullable(String), intent Nullable(String),
    confidence Nullable(Float64), rank Nullable(Float64), sectors Nullable(Int64)
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, tick, seq);
CREATE VIEW IF NOT EXISTS events AS SELECT * FROM events_rows FINAL;

CREATE TABLE IF NOT EXISTS refusals_rows (
    world_uuid String, tick Int64, seq Int64, refused_at String, code String, message String,
    pointer Nullable(String)
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, seq);
CREATE VIEW IF NOT EXISTS refusals AS SELECT * FROM refusals_rows FINAL;

-- Findings have no lasting key: each export of a world finds them afresh. So each load is numbered,
-- and the view takes a world's latest.
CREATE TABLE IF NOT EXISTS findings_rows (
    world_uuid String, kind String, severity String, harm Float64, summary String,
    hint Nullable(String), session_id Nullable(Int64), session Nullable(String),
    unit Nullable(String), target Nullable(String), batch Nullable(String),
    command Nullable(String), reason Nullable(String), count Int64, episodes Int64,
    start_tick Int64, end_tick Nullable(Int64), worst_tick Nullable(Int64),
    worst_at Nullable(String), setting Nullable(String), evidence Nullable(String),
    problem Nullable(String),
    load_id UInt64, line UInt64
) ENGINE = ReplacingMergeTree ORDER BY (world_uuid, load_id, line);
CREATE VIEW IF NOT EXISTS findings AS SELECT * FROM findings_rows FINAL
WHERE (world_uuid, load_id) IN (
    SELECT world_uuid, max(load_id) FROM loaded_files WHERE list = 'findings' GROUP BY world_uuid);

CREATE TABLE IF NOT EXISTS outcomes_rows (
    world_uuid String, name String, value Nullable(Float64), better Nullable(String),
    tick Nullable(Int64), missing Nullable(String), load_id UInt64
) ENGINE = ReplacingMergeTree(load_id) ORDER BY (world_uuid, name);
CREATE VIEW IF NOT EXISTS outcomes AS SELECT * FROM outcomes_rows FINAL;

CREATE TABLE IF NOT EXISTS earlier_findings_rows AS findings_rows;
CREATE VIEW IF NOT EXISTS earlier_findings AS SELECT * FROM earlier_findings_rows FINAL
WHERE (world_uuid, load_id) IN (
    SELECT world_uuid, max(load_id) FROM loaded_files WHERE list = 'earlier_findings'
    GROUP BY world_uuid, name);
