FEATURES = -D_DEFAULT_SOURCE
AM_CPPFLAGS = -I$(srcdir)/src $(FEATURES) $(DEPS_CFLAGS) $(CMOCKA_CFLAGS)
# Determinism needs -ffp-contract=off: a fused multiply-add rounds differently. Tables leave most
# of their members zero, so missing initializers aren't warned of.
AM_CFLAGS = -std=c17 -ffp-contract=off -fno-math-errno -ftree-vectorize -pthread -Wall -Wextra \
	-Wpedantic -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers
AM_CXXFLAGS = -std=c++17 -fno-exceptions -fno-rtti -isystem $(RECAST_INCLUDE) -Wall -Wextra \
	-Wpedantic
LDADD = libmuster.a libengine.a $(DEPS_LIBS) -lRecast -lstdc++ -lm
ARFLAGS = cr

bin_PROGRAMS = muster
include_HEADERS = src/muster_plugin.h
# Plug-ins call the program's own functions. It exports those of the header, and no others.
# Nothing else refers to the file that has muster_tick.
muster_LDFLAGS = -Wl,--export-dynamic-symbol='muster_*' -Wl,--undefined=muster_tick
noinst_LIBRARIES = libengine.a libmuster.a

# base and engine, which need no other library.
libengine_a_SOURCES = \
	src/base/arena.c \
	src/base/arena.h \
	src/base/array.h \
	src/base/budget.c \
	src/base/budget.h \
	src/base/codec.c \
	src/base/codec.h \
	src/base/embedded.h \
	src/base/error.c \
	src/base/error.h \
	src/base/extension.c \
	src/base/extension.h \
	src/base/hash.c \
	src/base/hash.h \
	src/base/index.c \
	src/base/index.h \
	src/base/json_tokens.c \
	src/base/json_tokens.h \
	src/base/memory.c \
	src/base/memory.h \
	src/base/names.c \
	src/base/names.h \
	src/base/nearest.c \
	src/base/nearest.h \
	src/base/point.h \
	src/base/progress.h \
	src/base/random.h \
	src/base/shape.c \
	src/base/shape.h \
	src/base/shape_codec.c \
	src/base/shape_codec.h \
	src/base/vector.h \
	src/engine/assign/allocation.c \
	src/engine/assign/allocator.h \
	src/engine/assign/assignment.c \
	src/engine/assign/assignment.h \
	src/engine/assign/capacity.c \
	src/engine/assign/capacity.h \
	src/engine/assign/commit.c \
	src/engine/assign/evaluate.c \
	src/engine/assign/evaluate.h \
	src/engine/assign/evaluation.h \
	src/engine/assign/filter.c \
	src/engine/assign/filter.h \
	src/engine/assign/gather.c \
	src/engine/assign/greedy.c \
	src/engine/assign/heap.h \
	src/engine/assign/judge.c \
	src/engine/assign/ledger.c \
	src/engine/assign/ledger.h \
	src/engine/assign/narrow.c \
	src/engine/assign/optimal.c \
	src/engine/assign/pair_table.c \
	src/engine/assign/pair_table.h \
	src/engine/assign/plan.c \
	src/engine/assign/plan.h \
	src/engine/assign/quota.c \
	src/engine/assign/resolve.c \
	src/engine/assign/resolve.h \
	src/engine/assign/select.c \
	src/engine/assign/session.c \
	src/engine/assign/session.h \
	src/engine/assign/session_ops.c \
	src/engine/assign/sheet.c \
	src/engine/assign/sheet.h \
	src/engine/assign/source.c \
	src/engine/assign/source.h \
	src/engine/assign/spread.c \
	src/engine/assign/target.c \
	src/engine/assign/target.h \
	src/engine/assign/views.c \
	src/engine/assign/workspace.h \
	src/engine/command/command.c \
	src/engine/command/command.h \
	src/engine/command/command_ops.c \
	src/engine/command/command_ops.h \
	src/engine/command/dispatch.c \
	src/engine/command/execution.h \
	src/engine/command/queue.c \
	src/engine/command/queue.h \
	src/engine/command/request.c \
	src/engine/command/request.h \
	src/engine/level/cover.c \
	src/engine/level/cover.h \
	src/engine/level/cover_groups.c \
	src/engine/level/cover_probe.c \
	src/engine/level/footing.c \
	src/engine/level/funnel.c \
	src/engine/level/geometry.c \
	src/engine/level/geometry.h \
	src/engine/level/geometry_shapes.c \
	src/engine/level/level.c \
	src/engine/level/level.h \
	src/engine/level/level_snapshot.c \
	src/engine/level/level_spec.c \
	src/engine/level/level_spec.h \
	src/engine/level/level_state.h \
	src/engine/level/links.c \
	src/engine/level/search.c \
	src/engine/level/sector.c \
	src/engine/level/sector.h \
	src/engine/level/sectors.c \
	src/engine/level/sets.h \
	src/engine/level/sight.c \
	src/engine/level/tree.c \
	src/engine/level/tree.h \
	src/engine/sim/combat.c \
	src/engine/sim/director.c \
	src/engine/sim/director.h \
	src/engine/sim/director_spec.c \
	src/engine/sim/executor.c \
	src/engine/sim/executor.h \
	src/engine/sim/flow.c \
	src/engine/sim/movement.c \
	src/engine/sim/movement.h \
	src/engine/sim/positioning.c \
	src/engine/sim/script.c \
	src/engine/sim/script.h \
	src/engine/sim/step_api.c \
	src/engine/sim/wave_ops.c \
	src/engine/tactics/agent.h \
	src/engine/tactics/angle.c \
	src/engine/tactics/angle.h \
	src/engine/tactics/claim.c \
	src/engine/tactics/claim.h \
	src/engine/tactics/claim_ops.c \
	src/engine/tactics/intent.c \
	src/engine/tactics/knowledge.c \
	src/engine/tactics/level_ops.c \
	src/engine/tactics/obstacles.h \
	src/engine/tactics/query.h \
	src/engine/tactics/query_generators.c \
	src/engine/tactics/query_ops.c \
	src/engine/tactics/query_parts.h \
	src/engine/tactics/query_run.c \
	src/engine/tactics/query_run.h \
	src/engine/tactics/query_spec.c \
	src/engine/tactics/query_tests.c \
	src/engine/tactics/route.c \
	src/engine/tactics/route.h \
	src/engine/tactics/smart_object.c \
	src/engine/tactics/smart_object.h \
	src/engine/tactics/sources.c \
	src/engine/tactics/spot.h \
	src/engine/tactics/squad.c \
	src/engine/tactics/squad.h \
	src/engine/tactics/squad_parts.h \
	src/engine/tactics/squad_spec.c \
	src/engine/tactics/tactics.c \
	src/engine/tactics/tactics.h \
	src/engine/tactics/tactics_check.c \
	src/engine/tactics/tactics_snapshot.c \
	src/engine/tactics/tactics_snapshot.h \
	src/engine/tactics/tokens.c \
	src/engine/tactics/use.c \
	src/engine/world/actor.c \
	src/engine/world/actor.h \
	src/engine/world/actor_ops.c \
	src/engine/world/actor_spec.c \
	src/engine/world/actor_spec.h \
	src/engine/world/define.c \
	src/engine/world/define.h \
	src/engine/world/definition.c \
	src/engine/world/definition.h \
	src/engine/world/event.c \
	src/engine/world/event.h \
	src/engine/world/expectation.c \
	src/engine/world/expectation.h \
	src/engine/world/facts.c \
	src/engine/world/facts.h \
	src/engine/world/footprint.c \
	src/engine/world/footprint.h \
	src/engine/world/invariants.c \
	src/engine/world/match.c \
	src/engine/world/match.h \
	src/engine/world/op.c \
	src/engine/world/op.h \
	src/engine/world/restore.c \
	src/engine/world/snapshot_reader.c \
	src/engine/world/snapshot_reader.h \
	src/engine/world/squad_index.c \
	src/engine/world/squad_index.h \
	src/engine/world/rota.c \
	src/engine/world/rota.h \
	src/engine/world/scenario.c \
	src/engine/world/scenario.h \
	src/engine/world/scenario_references.c \
	src/engine/world/snapshot.c \
	src/engine/world/state.h \
	src/engine/world/team.c \
	src/engine/world/team.h \
	src/engine/world/tick.c \
	src/engine/world/tick_hash.c \
	src/engine/world/tick_hash.h \
	src/engine/world/vicinity.c \
	src/engine/world/vicinity.h \
	src/engine/world/world.c \
	src/engine/world/world.h \
	src/engine/world/world_api.c \
	src/engine/world/world_ops.c \
	src/muster_plugin.h

libmuster_a_SOURCES = \
	src/bake/bake.c \
	src/bake/bake.h \
	src/bake/bake_state.h \
	src/bake/facets.c \
	src/bake/facets.h \
	src/bake/grid_boxes.c \
	src/bake/mesh_polygons.c \
	src/bake/mesh_polygons.h \
	src/bake/outlines.c \
	src/bake/pieces.c \
	src/bake/plots.c \
	src/bake/recast.cpp \
	src/bake/recast.h \
	src/bake/rectangles.c \
	src/bake/survey.c \
	src/format/compressed.c \
	src/format/compressed.h \
	src/format/csv.c \
	src/format/csv.h \
	src/format/custom_json.c \
	src/format/custom_json.h \
	src/format/json_packed.c \
	src/format/json_packed.h \
	src/format/json_pieces.c \
	src/format/json_pieces.h \
	src/format/json_size.c \
	src/format/json_size.h \
	src/format/json_text.c \
	src/format/json_text.h \
	src/format/junit.c \
	src/format/junit.h \
	src/format/lines.c \
	src/format/lines.h \
	src/format/moving_ai.c \
	src/format/moving_ai.h \
	src/format/obj.c \
	src/format/obj.h \
	src/format/reply_text.c \
	src/format/reply_text.h \
	src/format/shape_json.h \
	src/format/shape_read.c \
	src/format/shape_schema.c \
	src/format/shape_schema.h \
	src/format/shape_write.c \
	src/history/candidate.c \
	src/history/candidate.h \
	src/history/capacity.h \
	src/history/columns.c \
	src/history/columns.h \
	src/history/compare.c \
	src/history/compare.h \
	src/history/pruned.c \
	src/history/pruned.h \
	src/history/definitions.c \
	src/history/definitions.h \
	src/history/digest.c \
	src/history/digest.h \
	src/history/evaluation.c \
	src/history/expectation_names.c \
	src/history/expectation_names.h \
	src/history/expectations.c \
	src/history/expectations.h \
	src/history/finding.h \
	src/history/finding_causes.c \
	src/history/finding_claims.c \
	src/history/finding_crowding.c \
	src/history/finding_evidence.c \
	src/history/finding_kinds.c \
	src/history/finding_neglect.c \
	src/history/finding_neglect.h \
	src/history/finding_repeats.c \
	src/history/finding_rows.c \
	src/history/finding_search.c \
	src/history/finding_search.h \
	src/history/finding_sessions.c \
	src/history/finding_stuck.c \
	src/history/finding_sweep.c \
	src/history/finding_table.c \
	src/history/finding_table.h \
	src/history/finding_watch.c \
	src/history/finding_watch.h \
	src/history/frames.c \
	src/history/frames.h \
	src/history/history.h \
	src/history/level.c \
	src/history/list.c \
	src/history/list.h \
	src/history/list_groups.c \
	src/history/list_kinds.c \
	src/history/list_parse.c \
	src/history/query_run.c \
	src/history/query_why.c \
	src/history/records.c \
	src/history/scan.c \
	src/history/scan.h \
	src/history/scenery.c \
	src/history/scenery.h \
	src/history/state.c \
	src/history/state.h \
	src/history/state_parts.h \
	src/history/state_rows.c \
	src/history/subjects.c \
	src/history/subjects.h \
	src/history/tactics.h \
	src/history/ticks.c \
	src/history/timeline.c \
	src/history/timeline.h \
	src/history/trends.c \
	src/history/trends.h \
	src/history/user_sql.c \
	src/history/user_sql.h \
	src/history/virtual_tables.c \
	src/history/virtual_tables.h \
	src/history/wall_time.c \
	src/history/wall_time.h \
	src/history/why.c \
	src/history/why.h \
	src/history/why_buckets.c \
	src/history/why_cause.c \
	src/history/why_cause.h \
	src/history/why_changes.c \
	src/history/why_choice.c \
	src/history/why_pairs.c \
	src/history/why_parts.h \
	src/history/why_pools.c \
	src/history/why_present.c \
	src/history/why_present.h \
	src/history/why_question.c \
	src/history/why_rules.c \
	src/history/why_subjects.c \
	src/history/why_trial.c \
	src/history/why_trial.h \
	src/history/why_words.c \
	src/http/address.c \
	src/http/address.h \
	src/http/api.c \
	src/http/api_audit.c \
	src/http/api_clips.c \
	src/http/api_digest.c \
	src/http/api_jobs.c \
	src/http/api_lists.c \
	src/http/api_playback.c \
	src/http/api_prune.c \
	src/http/api_stream.c \
	src/http/api_tables.c \
	src/http/api_tables.h \
	src/http/request_reader.c \
	src/http/request_reader.h \
	src/http/response_writer.c \
	src/http/response_writer.h \
	src/http/exchange.c \
	src/http/exchange.h \
	src/http/form.c \
	src/http/form.h \
	src/http/guard.c \
	src/http/guard.h \
	src/http/work_queue.c \
	src/http/work_queue.h \
	src/http/monitoring.c \
	src/http/openapi.c \
	src/http/openapi.h \
	src/http/pages.c \
	src/http/pages.h \
	src/http/pages_history.c \
	src/http/pages_map.c \
	src/http/pages_reference.c \
	src/http/pages_replay.c \
	src/http/pages_world.c \
	src/http/reply_forms.c \
	src/http/reply_forms.h \
	src/http/reply_schema.c \
	src/http/reply_schema.h \
	src/http/client_list.c \
	src/http/client_list.h \
	src/http/route.c \
	src/http/route.h \
	src/http/server.c \
	src/http/server.h \
	src/http/sign_in.c \
	src/http/sign_in.h \
	src/http/token.c \
	src/http/token.h \
	src/http/traffic.c \
	src/http/traffic.h \
	src/report/formatter.c \
	src/report/formatter.h \
	src/report/grid.c \
	src/report/grid.h \
	src/report/grid_overview.c \
	src/report/level_picture.c \
	src/report/level_picture.h \
	src/report/level_summary.c \
	src/report/map_data.c \
	src/report/map_data.h \
	src/report/model_evaluation.c \
	src/report/model_query_run.c \
	src/report/model_replay.c \
	src/report/model_replay.h \
	src/report/model_session.c \
	src/report/model_state.c \
	src/report/model_timeline.c \
	src/report/model_why.c \
	src/report/model_world.c \
	src/report/models.h \
	src/report/offline.c \
	src/report/offline.h \
	src/report/page.c \
	src/report/page.h \
	src/report/plot.c \
	src/report/plot.h \
	src/report/spots.c \
	src/report/spots.h \
	src/report/template.c \
	src/report/template.h \
	src/report/terms.c \
	src/report/terms.h \
	src/run/age_clock.c \
	src/run/age_clock.h \
	src/run/clips.c \
	src/run/clips.h \
	src/run/compare_chunks.c \
	src/run/compare_level.c \
	src/run/compare_rows.c \
	src/run/difference.c \
	src/run/difference.h \
	src/run/digests.c \
	src/run/digests.h \
	src/run/expand.c \
	src/run/expand.h \
	src/run/fork.c \
	src/run/fork.h \
	src/run/fork_edits.c \
	src/run/fork_edits.h \
	src/run/fork_scenario.c \
	src/run/fork_scenario.h \
	src/run/fork_start.c \
	src/run/fork_start.h \
	src/run/health.c \
	src/run/health.h \
	src/run/host.c \
	src/run/host.h \
	src/run/job_kinds.c \
	src/run/job_kinds.h \
	src/run/jobs.c \
	src/run/jobs.h \
	src/run/live.c \
	src/run/live.h \
	src/run/log.c \
	src/run/log.h \
	src/run/meters.c \
	src/run/meters.h \
	src/run/pacer.c \
	src/run/plugins.c \
	src/run/plugins.h \
	src/run/post_ticks.c \
	src/run/prune.c \
	src/run/prune.h \
	src/run/recovery.c \
	src/run/replay.c \
	src/run/replay.h \
	src/run/replay_clips.c \
	src/run/replay_clips.h \
	src/run/replay_epoch.c \
	src/run/replay_epoch.h \
	src/run/residency.c \
	src/run/residency.h \
	src/run/retention.c \
	src/run/retention.h \
	src/run/same_content.c \
	src/run/same_content.h \
	src/run/scenario_file.h \
	src/run/senders.c \
	src/run/senders.h \
	src/run/set_aside.c \
	src/run/settle.c \
	src/run/tick_log.c \
	src/run/tick_log.h \
	src/run/uuid.c \
	src/run/uuid.h \
	src/run/warnings.c \
	src/run/warnings.h \
	src/run/worlds.c \
	src/store/backup.c \
	src/store/backup.h \
	src/store/blob.c \
	src/store/blob.h \
	src/store/bulk.c \
	src/store/bulk.h \
	src/store/catalogue.c \
	src/store/catalogue.h \
	src/store/cell.h \
	src/store/changes.h \
	src/store/clip.c \
	src/store/clip.h \
	src/store/clip_check.c \
	src/store/clip_check.h \
	src/store/clip_copy.c \
	src/store/clip_copy.h \
	src/store/clip_rebuild.c \
	src/store/clip_rebuild.h \
	src/store/clock.h \
	src/store/database.c \
	src/store/database.h \
	src/store/definition_rows.c \
	src/store/definition_rows.h \
	src/store/fact_queries.c \
	src/store/fact_tables.c \
	src/store/fact_tables.h \
	src/store/file_error.h \
	src/store/folder.c \
	src/store/folder.h \
	src/store/frozen_store.c \
	src/store/frozen_store.h \
	src/store/journal.c \
	src/store/journal.h \
	src/store/series.c \
	src/store/series.h \
	src/store/level_rows.c \
	src/store/level_rows.h \
	src/store/list_text.c \
	src/store/list_text.h \
	src/store/member_ids.c \
	src/store/member_ids.h \
	src/store/pair_chunk.c \
	src/store/pair_chunk.h \
	src/store/pair_layout.h \
	src/store/pair_reader.c \
	src/store/pair_reader.h \
	src/store/pair_slots.c \
	src/store/pair_slots.h \
	src/store/pair_writer.c \
	src/store/pair_writer.h \
	src/store/point_steps.h \
	src/store/pruning.c \
	src/store/pruning.h \
	src/store/recorder.c \
	src/store/recorder.h \
	src/store/removal.c \
	src/store/removal.h \
	src/store/reserve.c \
	src/store/reserve.h \
	src/store/row.c \
	src/store/row.h \
	src/store/run_detail.c \
	src/store/run_detail.h \
	src/store/schema.c \
	src/store/schema.h \
	src/store/scratch.c \
	src/store/scratch.h \
	src/store/scribe.c \
	src/store/scribe.h \
	src/store/scribe_actor.c \
	src/store/scribe_evaluation.c \
	src/store/scribe_parts.h \
	src/store/scribe_tactics.c \
	src/store/side_file.h \
	src/store/open_reads.c \
	src/store/open_reads.h \
	src/store/span.c \
	src/store/dictionary_reader.c \
	src/store/dictionary_reader.h \
	src/store/spool.c \
	src/store/spool.h \
	src/store/store.c \
	src/store/store.h \
	src/store/suspects.c \
	src/store/suspects.h \
	src/store/sweep.c \
	src/store/sweep.h \
	src/store/syncer.c \
	src/store/syncer.h \
	src/store/track_reader.c \
	src/store/track_reader.h \
	src/store/track_writer.c \
	src/store/track_writer.h \
	src/store/fair_lock.c \
	src/store/fair_lock.h \
	src/store/undo_file.h \
	src/store/undo_reader.c \
	src/store/undo_reader.h \
	src/store/undo_writer.c \
	src/store/undo_writer.h \
	src/store/wal.c \
	src/store/wal.h \
	src/store/wal_file.c \
	src/store/wal_file.h \
	src/store/dictionary_writer.c \
	src/store/dictionary_writer.h \
	src/store/writer_lock.c \
	src/store/writer_lock.h

muster_SOURCES = \
	src/cli/backup.c \
	src/cli/check.c \
	src/cli/cli.c \
	src/cli/cli.h \
	src/cli/clip.c \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/compare.c \
	src/cli/completion.c \
	src/cli/pruned_notes.c \
	src/cli/pruned_notes.h \
	src/cli/demo.c \
	src/cli/expect.c \
	src/cli/expect.h \
	src/cli/export.c \
	src/cli/export_list.c \
	src/cli/export_list.h \
	src/cli/export_mark.c \
	src/cli/export_mark.h \
	src/cli/findings.c \
	src/cli/fork.c \
	src/cli/help.c \
	src/cli/import.c \
	src/cli/level.c \
	src/cli/level_file.c \
	src/cli/level_file.h \
	src/cli/level_problems.c \
	src/cli/level_problems.h \
	src/cli/main.c \
	src/cli/output_file.c \
	src/cli/output_file.h \
	src/cli/prune.c \
	src/cli/quantities.c \
	src/cli/quantities.h \
	src/cli/reader.c \
	src/cli/reader.h \
	src/cli/recovered_copy.c \
	src/cli/recovered_copy.h \
	src/cli/replay.c \
	src/cli/report.c \
	src/cli/run.c \
	src/cli/schema.c \
	src/cli/serve.c \
	src/cli/sql.c \
	src/cli/temporary_store.c \
	src/cli/temporary_store.h \
	src/cli/why.c

EMBEDDED = \
	sql/migrations/001-tables.sql \
	sql/migrations/002-definitions-and-forks.sql \
	sql/queries/audit.sql \
	sql/queries/clips.sql \
	sql/queries/clocks.sql \
	sql/queries/connection.sql \
	sql/queries/digest.sql \
	sql/queries/expectations.sql \
	sql/queries/facts.sql \
	sql/queries/findings.sql \
	sql/queries/history.sql \
	sql/queries/journal.sql \
	sql/queries/lists.sql \
	sql/queries/map.sql \
	sql/queries/replays.sql \
	sql/queries/retention.sql \
	sql/queries/timeline.sql \
	sql/queries/why.sql \
	sql/queries/words.sql \
	sql/queries/worlds.sql \
	sql/dictionary_views.sql \
	sql/views.sql \
	www/detail.css \
	www/icon.svg \
	www/import.js \
	www/map.css \
	www/map_address.js \
	www/map_camera.js \
	www/map_controls.js \
	www/map_frames.js \
	www/map_inspector.js \
	www/map_level.js \
	www/map_list.js \
	www/map_main.js \
	www/map_player.js \
	www/map_scene.js \
	www/map_scrubber.js \
	www/map_source.js \
	www/map_stage.js \
	www/map_style.js \
	www/map_text.js \
	www/muster.css \
	www/overview.css \
	www/pages/compare.html \
	www/pages/error.html \
	www/pages/evaluation.html \
	www/pages/findings.html \
	www/pages/fork.html \
	www/pages/level_picture.html \
	www/pages/map.html \
	www/pages/query_run.html \
	www/pages/query_runs.html \
	www/pages/reference.html \
	www/pages/replay.html \
	www/pages/report.html \
	www/pages/session.html \
	www/pages/sign_in.html \
	www/pages/state.html \
	www/pages/timeline.html \
	www/pages/why.html \
	www/pages/world.html \
	www/pages/worlds.html \
	www/parts/aim.html \
	www/parts/bar.html \
	www/parts/batch.html \
	www/parts/batch_advice.html \
	www/parts/batch_result.html \
	www/parts/bookmarks.html \
	www/parts/capacity.html \
	www/parts/choice.html \
	www/parts/command.html \
	www/parts/compared_findings.html \
	www/parts/detail_top.html \
	www/parts/digest_notice.html \
	www/parts/end_reason.html \
	www/parts/evaluation_export.html \
	www/parts/exports.html \
	www/parts/field_table.html \
	www/parts/finding.html \
	www/parts/finding_actors.html \
	www/parts/finding_columns.html \
	www/parts/finding_map.html \
	www/parts/findings_api.html \
	www/parts/foot.html \
	www/parts/grid.html \
	www/parts/grid_overview.html \
	www/parts/head.html \
	www/parts/holder.html \
	www/parts/job.html \
	www/parts/job_head.html \
	www/parts/labels.html \
	www/parts/last_replay.html \
	www/parts/map.html \
	www/parts/map_at.html \
	www/parts/map_help.html \
	www/parts/map_inspector.html \
	www/parts/map_layers.html \
	www/parts/map_transport.html \
	www/parts/more.html \
	www/parts/morning.html \
	www/parts/narrowing.html \
	www/parts/no_findings.html \
	www/parts/pairs.html \
	www/parts/place.html \
	www/parts/pool.html \
	www/parts/prose_piece.html \
	www/parts/recording.html \
	www/parts/request.html \
	www/parts/roll.html \
	www/parts/roll_more.html \
	www/parts/run_link.html \
	www/parts/run_plot.html \
	www/parts/run_result.html \
	www/parts/severity_counts.html \
	www/parts/slice_range.html \
	www/parts/span_evaluation.html \
	www/parts/span_label.html \
	www/parts/span_map.html \
	www/parts/span_why.html \
	www/parts/spot.html \
	www/parts/state.html \
	www/parts/state_export.html \
	www/parts/step.html \
	www/parts/term_bar.html \
	www/parts/term_cells.html \
	www/parts/term_heads.html \
	www/parts/terms.html \
	www/parts/timeline_href.html \
	www/parts/timeline_picture.html \
	www/parts/top.html \
	www/parts/trend.html \
	www/parts/trends.html \
	www/parts/type_piece.html \
	www/parts/unit_link.html \
	www/parts/verdict.html \
	www/parts/verdict_mark.html \
	www/parts/why_asked.html \
	www/parts/why_target.html \
	www/parts/world_facts.html \
	www/parts/world_name.html \
	www/parts/world_sessions.html \
	www/parts/world_status.html \
	www/parts/worlds_wanted.html \
	www/parts/worst_findings.html \
	www/reference.css \
	www/replay.css \
	fixtures/ambush.json

nodist_libmuster_a_SOURCES = embedded.c
embedded.c: src/embed.sh $(EMBEDDED) Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/embed.sh $(srcdir) $(EMBEDDED) >$@.part && mv $@.part $@

# What is installed beside the program. It prints its own manual page and completions.
pkgconfigdir = $(datadir)/pkgconfig
systemdunitdir = $(prefix)/lib/systemd/system
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
nodist_man1_MANS = muster.1
nodist_pkgconfig_DATA = muster.pc
nodist_systemdunit_DATA = muster.service
nodist_bashcompletion_DATA = completions/muster
nodist_zshcompletion_DATA = completions/_muster
CLEANFILES = embedded.c muster.1 muster.pc muster.service completions/muster completions/_muster
FILL_IN = sed -e 's|@prefix[@]|$(prefix)|; s|@bindir[@]|$(bindir)|; s|@includedir[@]|$(includedir)|' \
	-e 's|@VERSION[@]|$(VERSION)|'
# Both are made each time, since `make install` may be given another prefix.
.PHONY: muster.pc muster.service
muster.pc: src/muster.pc.in
	$(AM_V_GEN)$(FILL_IN) $(srcdir)/src/muster.pc.in >$@
muster.service: src/muster.service.in
	$(AM_V_GEN)$(FILL_IN) $(srcdir)/src/muster.service.in >$@
muster.1: muster$(EXEEXT)
	$(AM_V_GEN)./muster$(EXEEXT) manual >$@.part && mv $@.part $@
completions/muster: muster$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completions && ./muster$(EXEEXT) completion bash >$@
completions/_muster: muster$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completions && ./muster$(EXEEXT) completion zsh >$@

# The manual, with the examples and scenarios that it refers to.
MANUAL = CHANGELOG.md README.md docs/*.md docs/*.png examples/*/*.* fixtures/*.json fixtures/bugs/*.json
install-data-local:
	cd $(srcdir) && for file in $(MANUAL); do \
		case $$file in *.o | *.so) continue ;; esac; \
		echo $$file; \
	done | while read -r file; do \
		$(MKDIR_P) "$(DESTDIR)$(docdir)/$$(dirname $$file)" && \
		$(INSTALL_DATA) $$file "$(DESTDIR)$(docdir)/$$file" || exit; \
	done
uninstall-local:
	cd $(srcdir) && for file in $(MANUAL); do rm -f "$(DESTDIR)$(docdir)/$$file"; done

# `make check` runs the unit tests. `./dev test` adds those of the daemon and the pages.
UNIT_TESTS = \
	tests/unit/access_test \
	tests/unit/allocator_test \
	tests/unit/base_test \
	tests/unit/budget_test \
	tests/unit/faults_test \
	tests/unit/fact_tables_test \
	tests/unit/json_pieces_test \
	tests/unit/level_bake_test \
	tests/unit/level_cover_test \
	tests/unit/level_test \
	tests/unit/pair_chunk_test \
	tests/unit/shortcuts_test \
	tests/unit/simulation_test \
	tests/unit/tactics_test \
	tests/unit/tamper_test \
	tests/unit/wal_test \
	tests/unit/frozen_test \
	tests/unit/why_test
check_PROGRAMS = $(UNIT_TESTS) tests/reference examples/plugin/example.so tests/faulty.so
PLUGIN_CFLAGS = $(AM_CFLAGS) -fPIC
examples_plugin_example_so_SOURCES = \
	examples/plugin/assignment.c \
	examples/plugin/commands.c \
	examples/plugin/example.h \
	examples/plugin/plugin.c \
	examples/plugin/policies.c
examples_plugin_example_so_CFLAGS = $(PLUGIN_CFLAGS)
examples_plugin_example_so_LDFLAGS = -shared
examples_plugin_example_so_LDADD =
tests_faulty_so_SOURCES = tests/faulty_plugin.c
tests_faulty_so_CFLAGS = $(PLUGIN_CFLAGS)
tests_faulty_so_LDFLAGS = -shared
tests_faulty_so_LDADD =
check_LIBRARIES = libsupport.a
libsupport_a_SOURCES = \
	tests/unit/random_battle.c \
	tests/unit/random_battle.h \
	tests/unit/random_level.c \
	tests/unit/random_level.h \
	tests/unit/random_world.c \
	tests/unit/random_world.h \
	tests/unit/support.c \
	tests/unit/support.h
TEST_LIBS = libsupport.a $(LDADD) $(CMOCKA_LIBS)
tests_unit_access_test_LDADD = $(TEST_LIBS)
tests_unit_allocator_test_LDADD = $(TEST_LIBS)
tests_unit_base_test_LDADD = $(TEST_LIBS)
tests_unit_budget_test_LDADD = $(TEST_LIBS)
tests_unit_json_pieces_test_LDADD = $(TEST_LIBS)
tests_unit_fact_tables_test_LDADD = $(TEST_LIBS)
tests_unit_faults_test_LDADD = $(TEST_LIBS)
tests_unit_faults_test_SOURCES = \
	tests/faults/client.c \
	tests/faults/client.h \
	tests/faults/fault.c \
	tests/faults/fault.h \
	tests/faults/faults_test.c \
	tests/faults/script.c \
	tests/faults/script.h
tests_unit_level_bake_test_LDADD = $(TEST_LIBS)
tests_unit_level_cover_test_LDADD = $(TEST_LIBS)
tests_unit_level_test_LDADD = $(TEST_LIBS)
tests_unit_pair_chunk_test_LDADD = $(TEST_LIBS)
tests_unit_shortcuts_test_LDADD = $(TEST_LIBS)
tests_unit_simulation_test_LDADD = $(TEST_LIBS)
tests_unit_tactics_test_LDADD = $(TEST_LIBS)
tests_unit_tamper_test_LDADD = $(TEST_LIBS)
tests_unit_wal_test_LDADD = $(TEST_LIBS)
tests_unit_frozen_test_LDADD = $(TEST_LIBS)
tests_unit_why_test_LDADD = $(TEST_LIBS)
SCRIPT_TESTS = tests/unit/engine_symbols.sh tests/unit/reference_is_current.sh
TESTS = $(UNIT_TESTS) $(SCRIPT_TESTS)

# `./dev bench` builds and runs these. Detour and LEMON are only peers to compare with.
EXTRA_PROGRAMS = tests/bench/greedy_bench tests/bench/level_bench tests/bench/optimal_bench \
	tests/bench/query_bench tests/bench/record_bench
tests_bench_optimal_bench_SOURCES = \
	tests/bench/bench.h \
	tests/bench/field.h \
	tests/bench/lemon_peer.cpp \
	tests/bench/lemon_peer.h \
	tests/bench/optimal_bench.c
tests_bench_optimal_bench_CXXFLAGS = $(AM_CXXFLAGS) -fexceptions
tests_bench_level_bench_SOURCES = \
	tests/bench/detour_peer.cpp \
	tests/bench/detour_peer.h \
	tests/bench/level_bench.c \
	tests/bench/map_file.h
tests_bench_level_bench_LDADD = $(LDADD) -lDetour

# `./dev fuzz` builds it, with Clang. tests/fuzz/main.c says why zstd is wrapped.
EXTRA_PROGRAMS += tests/fuzz/fuzz
tests_fuzz_fuzz_SOURCES = \
	tests/fuzz/documents.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/main.c \
	tests/fuzz/queries.c \
	tests/fuzz/stored.c
tests_fuzz_fuzz_LDADD = $(TEST_LIBS)
tests_fuzz_fuzz_LDFLAGS = -fsanitize=fuzzer \
	-Wl,--wrap=ZSTD_compress2,--wrap=ZSTD_decompress,--wrap=ZSTD_getFrameContentSize

EXTRA_DIST = .ci .clang-format .clang-tidy .eslint.config.js .flake8 CHANGELOG.md README.md dev docs \
	examples fixtures src/embed.sh src/muster.pc.in src/muster.service.in tests $(EMBEDDED)
# Whole folders bring along what was built or run in them.
dist-hook:
	cd $(distdir) && find examples tests -depth \( -name '*.o' -o -name '*.so' -o -name '*.log' \
		-o -name '*.trs' -o -name '.d*' -o -name '*_cache' -o -name __pycache__ -o -name .import \
		-o -name '*_test' -o -name '*_bench' -o -name reference \) -exec rm -rf {} +

# For the linters.
.PHONY: print-flags print-cxx-flags
print-flags:
	@echo -I$(abs_srcdir)/src -DPACKAGE_VERSION='"$(PACKAGE_VERSION)"' $(FEATURES) $(DEPS_CFLAGS) $(AM_CFLAGS)
print-cxx-flags:
	@echo -I$(abs_srcdir)/src $(FEATURES) $(AM_CXXFLAGS) -fexceptions
