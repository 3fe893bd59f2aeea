-- Format 2.

-- A definition, which stands until the next row of its kind and name. `kind` is a field of the
-- `define` op, and `name` is NULL for a kind of which a world has one. One that is `at_once` also
-- reached running commands. A world under rules 1 has rows only for those.
CREATE TABLE definition_rows (
    world_id INTEGER NOT NULL, tick INTEGER NOT NULL, seq INTEGER NOT NULL,
    kind TEXT NOT NULL, name TEXT, at_once INTEGER NOT NULL,
    codec TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (world_id, tick, seq)
) STRICT;
CREATE INDEX definition_rows_by_name ON definition_rows (world_id, kind, name, tick, seq);
INSERT INTO sqlite_stat1 VALUES
    ('definition_rows', 'sqlite_autoindex_definition_rows_1', '100000 10000 4 1'),
    ('definition_rows', 'definition_rows_by_name', '100000 10000 1000 4 1 1');

-- What a game reported of its match, which stands until the next row of that name.
CREATE TABLE outcome_rows (
    world_id INTEGER, tick INTEGER, seq INTEGER,
    name TEXT NOT NULL, value INTEGER NOT NULL,
    PRIMARY KEY (world_id, tick, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX outcome_rows_by_name ON outcome_rows (world_id, name, tick);
INSERT INTO sqlite_stat1 VALUES
    ('outcome_rows', 'outcome_rows', '100000 100 4 1'),
    ('outcome_rows', 'outcome_rows_by_name', '100000 100 20 1');

-- Of a fork: how many of its first tick's ops a later patch must follow. NULL is all of them.
ALTER TABLE world_rows ADD COLUMN patched_ops INTEGER;
-- Of a fork: the first tick on which it, or a fork that it came from, decided something that the
-- recording hadn't. NULL if there is none.
ALTER TABLE world_rows ADD COLUMN diverged_tick INTEGER;
UPDATE world_rows SET diverged_tick = fork_tick;

-- From this format on, a tick's wall_ms is what the clock said. These are the ticks on which that
-- was earlier than on the tick before. A prune leaves them, as they tell which times it took.
CREATE TABLE clock_step_rows (
    world_id INTEGER, tick INTEGER, from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL,
    PRIMARY KEY (world_id, tick)
) STRICT, WITHOUT ROWID;

-- How far the wall clock was ahead of the age clock (host/age_clock.h), or NULL from before there
-- was one.
ALTER TABLE tick_rows ADD COLUMN skew_ms INTEGER;
ALTER TABLE import_rows ADD COLUMN skew_ms INTEGER;

-- Each boot of a machine on which the store was written, and the clocks as it was first opened.
CREATE TABLE boot_rows (
    began_ms INTEGER PRIMARY KEY,               -- by the age clock
    boot_id TEXT NOT NULL, uptime_ms INTEGER NOT NULL, skew_ms INTEGER NOT NULL,
    least_skew_ms INTEGER NOT NULL              -- that has been seen since
) STRICT;

-- NULL unless the world's creation was repeated. Then, which connection last played it, or 0.
ALTER TABLE world_rows ADD COLUMN sender INTEGER;

-- Why a world can't be played for now: damaged, unavailable or crashed; and the same as a sentence.
ALTER TABLE world_rows ADD COLUMN set_aside TEXT;
ALTER TABLE world_rows ADD COLUMN set_aside_detail TEXT;

-- The record stops before its match did: it is of a clip, a ring or a crash.
ALTER TABLE world_rows ADD COLUMN partial INTEGER NOT NULL DEFAULT 0;
-- `muster run` played it, so its scenario and its seed decided all that happened.
ALTER TABLE world_rows ADD COLUMN scripted INTEGER NOT NULL DEFAULT 0;

-- Each world that came from a tape.
CREATE TABLE tape_rows (
    world_id INTEGER PRIMARY KEY,
    cut_short INTEGER NOT NULL,                 -- of an import: the tape lacked its end
    opening INTEGER NOT NULL,                   -- its checksum, through its first tick
    place BLOB                                  -- of one that a game sends: where its reader stands
) STRICT;

-- Findings, as far as they have been worked out. They are no part of the record: clips leave them
-- out, and if a world's row in inspection_rows is deleted they are worked out again.
CREATE TABLE inspection_rows (
    world_id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,                   -- of the detectors
    tick INTEGER NOT NULL,                      -- the last that has been read
    state BLOB,                                 -- to go on from; NULL once there is no more
    -- Its activity so far (history/inspection/inspection.h).
    time_us INTEGER NOT NULL, offered INTEGER NOT NULL, unselected INTEGER NOT NULL,
    switches INTEGER NOT NULL,
    succeeded INTEGER NOT NULL, failed INTEGER NOT NULL, canceled INTEGER NOT NULL
) STRICT;

CREATE TABLE episode_rows (
    world_id INTEGER NOT NULL, number INTEGER NOT NULL,
    finding INTEGER NOT NULL,                   -- the same for the episodes of one finding
    problem TEXT NOT NULL, kind TEXT NOT NULL,
    session_id INTEGER, session TEXT, unit TEXT, target TEXT, batch TEXT, command TEXT, reason TEXT,
    setting TEXT, summary TEXT NOT NULL, hint TEXT, evidence TEXT NOT NULL,
    count INTEGER NOT NULL,
    start_tick INTEGER NOT NULL, end_tick INTEGER NOT NULL, worst_tick INTEGER NOT NULL,
    time_us INTEGER NOT NULL,
    harm INTEGER NOT NULL,                      -- in thousandths of a unit-second
    mild INTEGER NOT NULL,
    UNIQUE (world_id, number)
) STRICT;
INSERT INTO sqlite_stat1 VALUES ('episode_rows', 'sqlite_autoindex_episode_rows_1', '100000 100 1');

-- Likewise of a finished world: the outcomes that its scenario's SQL gave, which outlast a prune; and
-- its summary (history/findings/summary.h).
CREATE TABLE measure_rows (
    world_id INTEGER, name TEXT,
    value REAL, missing TEXT,                   -- a value, or why there is none
    PRIMARY KEY (world_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE summary_rows (
    world_id INTEGER, first_tick INTEGER,       -- the one from tick 0 outlasts a prune too
    version INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (world_id, first_tick)
) STRICT;

-- Format 1's digests hold findings of their own.
DELETE FROM note_rows WHERE kind IN ('digest', 'digest_totals');

-- A row of these tables may stand for several facts (pack_views.sql).
ALTER TABLE member_spans ADD COLUMN pack TEXT;
ALTER TABLE batch_spans ADD COLUMN pack TEXT;
ALTER TABLE commit_spans ADD COLUMN pack TEXT;
ALTER TABLE holding_spans ADD COLUMN pack TEXT;
ALTER TABLE order_spans ADD COLUMN pack TEXT;
ALTER TABLE request_rows ADD COLUMN pack TEXT;
ALTER TABLE event_rows ADD COLUMN pack TEXT;
CREATE TABLE pack_places (facts INTEGER, place INTEGER, PRIMARY KEY (facts, place))
STRICT, WITHOUT ROWID;
WITH RECURSIVE places (place) AS (SELECT 0 UNION ALL SELECT place + 1 FROM places WHERE place < 31)
INSERT INTO pack_places SELECT last.place + 1, p.place FROM places last, places p
WHERE p.place <= last.place;

-- A run of a pool's members that has nothing but ids may now have a string in place of their list.
-- Each character is 35 more than the number that the list would have.
