-- Format 1: the tables. They are Muster's own; other programs read the views.
--
-- Lengths are thousandths, scores ten-thousandths, and hashes the 64 bits as a signed integer.
-- `session` is a session's number in its world, which is `seq` in session_rows.

CREATE TABLE world_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    name TEXT,
    labels TEXT NOT NULL,                       -- a JSON object
    plugins TEXT NOT NULL DEFAULT '{}',         -- JSON: the version of each that it has used
    seed INTEGER NOT NULL,
    rules_version INTEGER NOT NULL,
    created_ms INTEGER NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    finished INTEGER NOT NULL DEFAULT 0,
    imported INTEGER NOT NULL DEFAULT 0,        -- it came from a clip
    forking INTEGER NOT NULL DEFAULT 0,         -- a fork that hasn't had all of its journal yet
    first_tick INTEGER NOT NULL DEFAULT 0,
    tick INTEGER NOT NULL DEFAULT -1,           -- the last that the journal holds
    recorded_tick INTEGER NOT NULL DEFAULT -1,  -- the last whose facts are all written
    clock_speed INTEGER,                        -- in thousandths; NULL unless the clock runs
    clock_until INTEGER,                        -- the tick at which it stops
    origin_uuid TEXT,                           -- the world that it was imported or forked from
    fork_tick INTEGER                           -- NULL unless it is a fork
) STRICT;

-- Worlds that have been deleted, while their rows from `tick` on are still being removed.
-- A world that is being imported is here too, with a `tick` of -1, which keeps its rows.
CREATE TABLE removal_rows (
    world_id INTEGER PRIMARY KEY, tick INTEGER NOT NULL, last_tick INTEGER NOT NULL
) STRICT;

-- The last cut of each world that has been pruned, or that a limit has removed whole. A later cut
-- has a higher `id`.
CREATE TABLE cut_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    world_id INTEGER NOT NULL UNIQUE,
    cause TEXT NOT NULL,                        -- request, max_size or keep
    wall_ms INTEGER NOT NULL,
    sweep_tick INTEGER                          -- rows from here to first_tick await removal
) STRICT;
CREATE INDEX cut_rows_unswept ON cut_rows (id) WHERE sweep_tick IS NOT NULL;

-- When each imported world arrived, since its ticks keep the times at which they were played.
CREATE TABLE import_rows (world_id INTEGER PRIMARY KEY, wall_ms INTEGER NOT NULL) STRICT;

-- How much the file grew as each world was written. Worlds share pages, so a small one's is rough.
CREATE TABLE size_rows (world_id INTEGER PRIMARY KEY, bytes INTEGER NOT NULL) STRICT;

-- What was last worked out about a world, through `tick`: its digest, or a replay's verdict. Notes
-- are no part of the record, so clips leave them out and any may be deleted.
CREATE TABLE note_rows (
    world_id INTEGER NOT NULL, kind TEXT NOT NULL,
    tick INTEGER NOT NULL, wall_ms INTEGER NOT NULL,
    note TEXT NOT NULL,                         -- JSON
    UNIQUE (world_id, kind)
) STRICT;

-- The journal -------------------------------------------------------------------------------------

CREATE TABLE scenario_blobs (
    world_id INTEGER PRIMARY KEY,
    codec TEXT NOT NULL,
    data BLOB NOT NULL
) STRICT;

CREATE TABLE tick_rows (
    world_id INTEGER, tick INTEGER,
    time_us INTEGER NOT NULL, hash INTEGER NOT NULL,
    wall_ms INTEGER NOT NULL,                   -- never less than the tick before
    PRIMARY KEY (world_id, tick)
) STRICT, WITHOUT ROWID;

-- Each tick's input and reply: a row a tick at first, and compressed runs after a checkpoint.
CREATE TABLE journal_blobs (
    world_id INTEGER NOT NULL, tick INTEGER NOT NULL, last_tick INTEGER NOT NULL,
    codec TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (world_id, tick)
) STRICT;

CREATE TABLE checkpoint_blobs (
    world_id INTEGER NOT NULL, tick INTEGER NOT NULL,
    hash INTEGER NOT NULL,                      -- of the whole state
    codec TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (world_id, tick)
) STRICT;

CREATE TABLE refusal_rows (
    world_id INTEGER, seq INTEGER,
    tick INTEGER NOT NULL,                      -- the number that the tick would have had
    wall_ms INTEGER NOT NULL, code TEXT NOT NULL, message TEXT NOT NULL, pointer TEXT,
    PRIMARY KEY (world_id, seq)
) STRICT, WITHOUT ROWID;

-- Chunks ------------------------------------------------------------------------------------------

CREATE TABLE pair_chunks (
    world_id INTEGER NOT NULL, session INTEGER NOT NULL,
    tick INTEGER NOT NULL, last_tick INTEGER NOT NULL,
    codec TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (world_id, session, tick)
) STRICT;

CREATE TABLE track_chunks (
    world_id INTEGER NOT NULL, tick INTEGER NOT NULL, last_tick INTEGER NOT NULL,
    codec TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (world_id, tick)
) STRICT;

-- Facts -------------------------------------------------------------------------------------------
-- Each is keyed by its world, the tick on which it began, and `seq`. Playing the journal again
-- gives the same keys, so recovery overwrites rows and replay finds the one to compare with.

-- The tables that grow fastest hold each text once: a column whose name ends in _word has its
-- number here. Actors' ids count up from 1 and other words down from -1, which keeps the commonest
-- numbers short. No row that has a word begins before its first_tick, or ends after its last_tick.
CREATE TABLE word_rows (
    world_id INTEGER, number INTEGER,
    word TEXT NOT NULL, first_tick INTEGER NOT NULL, last_tick INTEGER NOT NULL,
    PRIMARY KEY (world_id, number)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX word_rows_by_word ON word_rows (world_id, word);

-- Things with a life of their own. `seq` is their number, and the columns from end_tick on are NULL
-- until they end.

CREATE TABLE session_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    world_id INTEGER NOT NULL, tick INTEGER NOT NULL, seq INTEGER NOT NULL,
    name TEXT NOT NULL, context TEXT, controller TEXT, squad TEXT,
    end_tick INTEGER, status TEXT, reason TEXT,
    UNIQUE (world_id, seq)
) STRICT;
CREATE INDEX session_rows_by_tick ON session_rows (world_id, tick, seq);

CREATE TABLE execution_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    session INTEGER, unit TEXT NOT NULL,
    command TEXT NOT NULL, variant INTEGER NOT NULL, target TEXT, x INTEGER, y INTEGER, z INTEGER,
    end_tick INTEGER, result TEXT, reason TEXT,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX execution_rows_by_unit ON execution_rows (world_id, unit, tick, seq);

CREATE TABLE assignment_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    session INTEGER NOT NULL, batch TEXT NOT NULL, unit TEXT NOT NULL,
    command TEXT NOT NULL, variant INTEGER NOT NULL, target TEXT, x INTEGER, y INTEGER, z INTEGER,
    execution INTEGER NOT NULL, score INTEGER NOT NULL,
    end_tick INTEGER, end_reason TEXT,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX assignment_rows_by_unit ON assignment_rows (world_id, unit, tick, seq);
CREATE INDEX assignment_rows_by_session ON assignment_rows (world_id, session, tick, seq);
CREATE INDEX assignment_rows_open ON assignment_rows (world_id, session) WHERE end_tick IS NULL;

-- A spot is a cover point's index and generation, or a smart object's id and a slot.
CREATE TABLE claim_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    session INTEGER, unit TEXT NOT NULL,
    cover INTEGER, generation INTEGER, object TEXT, slot INTEGER,
    x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL, origin TEXT NOT NULL, run INTEGER,
    end_tick INTEGER, end_reason TEXT,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX claim_rows_by_unit ON claim_rows (world_id, unit, tick, seq);

-- Things that happen on one tick. `seq` is their order within it.

CREATE TABLE setup_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    session INTEGER NOT NULL, codec TEXT NOT NULL, setup BLOB NOT NULL,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX setup_rows_by_session ON setup_rows (world_id, session, tick, seq);

-- A sector or a group of cover points, which stands until the next row of its number.

CREATE TABLE sector_rows (
    world_id INTEGER NOT NULL, tick INTEGER NOT NULL, seq INTEGER NOT NULL,
    number INTEGER NOT NULL, codec TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (world_id, tick, seq)
) STRICT;
CREATE INDEX sector_rows_by_number ON sector_rows (world_id, number, tick);

CREATE TABLE cover_rows (
    world_id INTEGER NOT NULL, tick INTEGER NOT NULL, seq INTEGER NOT NULL,
    number INTEGER NOT NULL, codec TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (world_id, tick, seq)
) STRICT;
CREATE INDEX cover_rows_by_number ON cover_rows (world_id, number, tick);

-- `seq` is the run's number.
CREATE TABLE run_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    origin TEXT NOT NULL, query TEXT, unit TEXT, asked_by TEXT, session INTEGER, execution INTEGER,
    unit_x INTEGER, unit_y INTEGER, unit_z INTEGER,
    threat TEXT, threat_x INTEGER, threat_y INTEGER, threat_z INTEGER,
    generator TEXT, result TEXT NOT NULL,
    generated INTEGER NOT NULL, candidates INTEGER NOT NULL, passed INTEGER NOT NULL,
    results INTEGER NOT NULL,
    target TEXT, x INTEGER, y INTEGER, z INTEGER, score INTEGER,    -- of the best result
    detail_age INTEGER NOT NULL, detail INTEGER NOT NULL,           -- its key in run_detail_rows
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX run_rows_by_number ON run_rows (world_id, seq);
CREATE INDEX run_rows_by_unit ON run_rows (world_id, unit, tick, seq);

-- A run's tests and points, under the key of the first run since the last checkpoint that had them.
CREATE TABLE run_detail_rows (
    world_id INTEGER NOT NULL, tick INTEGER NOT NULL, seq INTEGER NOT NULL,
    codec TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (world_id, tick, seq)
) STRICT;

CREATE TABLE evaluation_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    session INTEGER NOT NULL,
    age INTEGER NOT NULL,                       -- ticks since spans were last cut
    deferred INTEGER NOT NULL, context_word INTEGER, replan_count INTEGER NOT NULL,
    units INTEGER NOT NULL, targets INTEGER NOT NULL,
    pairs INTEGER NOT NULL, candidates INTEGER NOT NULL, selected INTEGER NOT NULL,
    -- Ticks since its oldest span of each kind began, so that the views look no further back.
    pool_age INTEGER NOT NULL, batch_age INTEGER NOT NULL, commit_age INTEGER NOT NULL,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX evaluation_rows_by_session ON evaluation_rows (world_id, session, tick);

-- What each session's last evaluation said, in a world that lacks the ticks before first_tick.
CREATE TABLE prior_evaluation_rows (
    world_id INTEGER, session INTEGER,
    deferred INTEGER NOT NULL, context TEXT, replan_count INTEGER NOT NULL,
    PRIMARY KEY (world_id, session)
) STRICT, WITHOUT ROWID;

CREATE TABLE request_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    origin_word INTEGER NOT NULL, op_word INTEGER, position INTEGER,
    session INTEGER, session_name_word INTEGER, unit_word INTEGER,
    command_word INTEGER, variant INTEGER, target_word INTEGER, x INTEGER, y INTEGER, z INTEGER,
    result_word INTEGER NOT NULL, reason_word INTEGER, execution INTEGER,
    skipped TEXT,                               -- a JSON array
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE event_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    type_word INTEGER NOT NULL, session INTEGER, unit_word INTEGER,
    command_word INTEGER, variant INTEGER, target_word INTEGER,
    execution INTEGER, assignment INTEGER, batch_word INTEGER,
    result_word INTEGER, reason_word INTEGER,
    rest TEXT,                                  -- a JSON object of its other fields, if it has any
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

-- Spans: what held from `tick` up to but not including `until`, which is NULL while it still
-- holds. All are cut at each checkpoint, so what held on a tick began after the checkpoint before.
-- A session's spans hold for each of its completed evaluations in that time. They are read a
-- session at a time, so they are kept in that order, and need no index.

CREATE TABLE pool_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    session INTEGER NOT NULL, kind_word INTEGER NOT NULL,
    sources_word INTEGER NOT NULL,  -- JSON: [[type, emitted, kept], ...]
    -- JSON: {base: [[first position, source, source_tag, [member, ...]], ...]}, where a member is
    -- an id, or [id, x, y, z, tag, ...]. An id is given as how far its word is below `base`.
    members_worded TEXT NOT NULL,
    dropped TEXT NOT NULL,  -- JSON: [[source, reason, source_tag, member], ...], with plain ids
    spots TEXT,             -- JSON: [[position, cover, generation, object, slot], ...]
    until INTEGER,
    PRIMARY KEY (world_id, session, tick, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE batch_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    session INTEGER NOT NULL, number INTEGER NOT NULL, batch_word INTEGER NOT NULL,
    -- JSON: {intent, allocator, units: [before, after], targets: [before, after], steps}. The first
    -- step drops the claimed units, and the rest are the filters. Each is [kind, number, type,
    -- before, after, start, length], which ends with where in `marks` it has what it dropped.
    funnel_word INTEGER NOT NULL,
    -- Sets of positions in a pool. Position p is bit p % 6 of character p / 6, less 48.
    marks TEXT,
    pairs INTEGER NOT NULL, candidates INTEGER NOT NULL, selected INTEGER NOT NULL,
    result_word INTEGER NOT NULL,
    until INTEGER,
    PRIMARY KEY (world_id, session, tick, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE commit_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    session INTEGER NOT NULL, rank INTEGER NOT NULL, batch_word INTEGER NOT NULL,
    unit_word INTEGER,                          -- NULL for a pick that named no candidate
    command_word INTEGER, variant INTEGER, target_word INTEGER, x INTEGER, y INTEGER, z INTEGER,
    outcome_word INTEGER NOT NULL, reason_word INTEGER,
    until INTEGER,
    PRIMARY KEY (world_id, session, tick, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE director_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    number INTEGER NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL, entered_tick INTEGER NOT NULL,
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE obstacle_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    number INTEGER NOT NULL, id TEXT NOT NULL,
    min_x INTEGER NOT NULL, min_y INTEGER NOT NULL, min_z INTEGER NOT NULL,
    max_x INTEGER NOT NULL, max_y INTEGER NOT NULL, max_z INTEGER NOT NULL,
    layer TEXT, walkable INTEGER NOT NULL, added_tick INTEGER NOT NULL,
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE object_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    number INTEGER NOT NULL, id TEXT NOT NULL, type TEXT,
    x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL,
    use_range INTEGER NOT NULL, use_us INTEGER NOT NULL, handled INTEGER NOT NULL,
    user_entries TEXT NOT NULL,                 -- JSON: [[attribute, value], ...]
    slots TEXT NOT NULL,                        -- JSON: [[x, y, z, facing x, facing y], ...]
    added_tick INTEGER NOT NULL,
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE squad_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    number INTEGER NOT NULL, name TEXT NOT NULL, intent TEXT NOT NULL, intent_tick INTEGER NOT NULL,
    size INTEGER NOT NULL, peak INTEGER NOT NULL, target TEXT, x INTEGER, y INTEGER, z INTEGER,
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

-- `actor` is an actor's number in spawn order, since an id may pass from one actor to another.

CREATE TABLE actor_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    actor INTEGER NOT NULL, unit TEXT NOT NULL,
    team TEXT, team_source TEXT NOT NULL, squad TEXT, role TEXT,
    tags TEXT NOT NULL,     -- a JSON array
    commandable INTEGER NOT NULL, authority INTEGER NOT NULL, controller TEXT, pawn TEXT,
    x INTEGER, y INTEGER, z INTEGER,            -- its desired location
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE order_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    actor INTEGER NOT NULL, unit_word INTEGER NOT NULL,
    command_word INTEGER, variant INTEGER, target_word INTEGER, x INTEGER, y INTEGER, z INTEGER,
    execution INTEGER,
    queue TEXT,             -- JSON: [[command, variant, replacement, target, x, y, z], ...]
    last_execution INTEGER, last_command_word INTEGER, last_result_word INTEGER,
    last_reason_word INTEGER,
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

-- A live assignment, by its key in assignment_rows, and the reservation that it holds.
CREATE TABLE holding_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    actor INTEGER NOT NULL, unit_word INTEGER NOT NULL, session INTEGER NOT NULL,
    start_tick INTEGER NOT NULL, assignment INTEGER NOT NULL,
    target_word INTEGER, team_word INTEGER, cell_x INTEGER, cell_y INTEGER, cell_z INTEGER,
    cover INTEGER, generation INTEGER, object TEXT, slot INTEGER,
    capacity INTEGER,                           -- -1 is unlimited; NULL with no bucket
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

-- An actor's claim, by its key in claim_rows, and its present or last use of a smart object.
CREATE TABLE agent_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    actor INTEGER NOT NULL, unit TEXT NOT NULL, claim_tick INTEGER, claim INTEGER,
    use TEXT, object TEXT, slot INTEGER, reason TEXT, started_us INTEGER,
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

-- `squad` is a number in squad_spans.
CREATE TABLE member_spans (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    squad INTEGER NOT NULL, actor INTEGER NOT NULL, unit_word INTEGER NOT NULL,
    token INTEGER NOT NULL, moving INTEGER NOT NULL,
    target_word INTEGER, confidence INTEGER NOT NULL, exposed INTEGER NOT NULL,
    until INTEGER,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;

-- What the query planner is to assume, in place of ANALYZE: a table's rows, then how many share
-- each longer prefix of the index. Left to guess, it takes a world for ten rows, and so reads a
-- whole world by the primary key rather than use an index by session or by unit.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES
    ('tick_rows', 'tick_rows', '10000000 1000000 1'),
    ('session_rows', 'session_rows_by_tick', '10000000 1000000 2 1'),
    ('session_rows', 'sqlite_autoindex_session_rows_1', '10000000 1000000 1'),
    ('execution_rows', 'execution_rows', '10000000 1000000 4 1'),
    ('execution_rows', 'execution_rows_by_unit', '10000000 1000000 1000 1 1'),
    ('assignment_rows', 'assignment_rows', '10000000 1000000 4 1'),
    ('assignment_rows', 'assignment_rows_by_unit', '10000000 1000000 1000 1 1'),
    ('assignment_rows', 'assignment_rows_by_session', '10000000 1000000 10000 2 1'),
    ('claim_rows', 'claim_rows', '10000000 1000000 4 1'),
    ('claim_rows', 'claim_rows_by_unit', '10000000 1000000 1000 1 1'),
    ('run_rows', 'run_rows', '10000000 1000000 4 1'),
    ('run_rows', 'run_rows_by_number', '10000000 1000000 1'),
    ('run_rows', 'run_rows_by_unit', '10000000 1000000 1000 1 1'),
    ('sector_rows', 'sqlite_autoindex_sector_rows_1', '100000 10000 4 1'),
    ('sector_rows', 'sector_rows_by_number', '100000 10000 40 1'),
    ('cover_rows', 'sqlite_autoindex_cover_rows_1', '100000 10000 4 1'),
    ('cover_rows', 'cover_rows_by_number', '100000 10000 40 1'),
    ('setup_rows', 'setup_rows', '10000 1000 2 1'),
    ('setup_rows', 'setup_rows_by_session', '10000 1000 2 1 1'),
    ('evaluation_rows', 'evaluation_rows', '10000000 1000000 4 1'),
    ('evaluation_rows', 'evaluation_rows_by_session', '10000000 1000000 10000 1'),
    ('pool_spans', 'pool_spans', '10000000 1000000 10000 2 1'),
    ('batch_spans', 'batch_spans', '10000000 1000000 10000 2 1'),
    ('commit_spans', 'commit_spans', '10000000 1000000 10000 2 1');
