-- Opening a store, and transactions.

-- These aren't table-valued functions, whose names a clip could give to tables of its own.
-- name: get_application
PRAGMA application_id;

-- name: get_format
PRAGMA user_version;

-- name: count_objects
SELECT count(*) FROM sqlite_schema;

-- In exclusive mode SQLite keeps the log's index in its own memory, and needs no -shm file.
-- name: prepare_frozen
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA wal_autocheckpoint = 0;
PRAGMA query_only = ON;

-- name: begin_frozen_change
PRAGMA query_only = OFF;
BEGIN;

-- name: end_frozen_change
COMMIT;
PRAGMA query_only = ON;

-- auto_vacuum counts only in an empty file, and only before the journal mode is set. It always
-- writes, and a store must open on a full disk.
-- name: prepare_empty
PRAGMA auto_vacuum = INCREMENTAL;

-- Writes go to the ends of tables and indexes, so a larger cache only fills with cold pages.
-- SQLite syncs around checkpoints, and store/sqlite/syncer.h syncs commits.
-- name: prepare_writer
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 67108864;
PRAGMA cache_size = -2048;
PRAGMA secure_delete = OFF;
PRAGMA synchronous = NORMAL;

-- 0x4d555354 is "MUST".
-- name: mark_format
PRAGMA application_id = 1297437524;
PRAGMA user_version = 2;

-- ?1 is a file of views.
-- name: list_view_drops
SELECT printf('DROP VIEW "%w";', name) AS statement FROM sqlite_schema
WHERE type = 'view' AND instr(CAST(?1 AS TEXT), 'CREATE VIEW ' || name || ' AS');

-- name: begin_read
BEGIN;

-- name: begin_write
BEGIN IMMEDIATE;

-- name: commit
COMMIT;

-- name: rollback
ROLLBACK;

-- name: page_size
PRAGMA page_size;

-- name: count_pages
PRAGMA page_count;

-- name: count_free_pages
PRAGMA freelist_count;

-- name: grow_world
INSERT INTO size_rows SELECT ?1, ?2 * page_size FROM pragma_page_size WHERE true
ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;

-- About as much as a tick writes, and it leaves nothing.
-- name: try_writing
INSERT INTO note_rows VALUES (0, 'trial', 0, 0, hex(zeroblob(8192)));
DELETE FROM note_rows WHERE world_id = 0;
