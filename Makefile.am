FEATURES = -D_DEFAULT_SOURCE
AM_CPPFLAGS = -I$(srcdir)/src $(FEATURES) $(DEPS_CFLAGS) $(CMOCKA_CFLAGS)
# Determinism needs -ffp-contract=off: a fused multiply-add rounds differently. Tables leave most
# of their members zero, so missing initializers aren't warned of. The program and the shared library
# are made of the same objects.
AM_CFLAGS = -std=c17 -ffp-contract=off -fno-math-errno -ftree-vectorize -pthread -Wall -Wextra \
	-Wpedantic -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers -fPIC -fno-semantic-interposition
AM_CXXFLAGS = -std=c++17 -fno-exceptions -fno-rtti -isystem $(RECAST_INCLUDE) -Wall -Wextra \
	-Wpedantic
LDADD = libdaemon.a libengine.a $(DEPS_LIBS) -lRecast -lstdc++ -lm
ARFLAGS = cr

bin_PROGRAMS = muster
include_HEADERS = src/muster.h src/muster_plugin.h
# Plug-ins call the program's own functions. It exports those of the header, and no others.
# Nothing else refers to the file that has muster_tick.
muster_LDFLAGS = -Wl,--export-dynamic-symbol='muster_*' -Wl,--undefined=muster_tick
noinst_LIBRARIES = libengine.a libdaemon.a libgame.a

# Each folder lists its own files. libengine.a is base, schema, engine and tape, which need no library.
libengine_a_SOURCES =
libgame_a_SOURCES =
libdaemon_a_SOURCES =
muster_SOURCES =
EMBEDDED = fixtures/ambush.json
include src/bake/files.am
include src/base/files.am
include src/cli/files.am
include src/engine/assign/files.am
include src/engine/command/files.am
include src/engine/expression/files.am
include src/engine/level/files.am
include src/engine/sim/files.am
include src/engine/tactics/files.am
include src/engine/state/files.am
include src/engine/tick/files.am
include src/fork/files.am
include src/format/files.am
include src/history/checks/files.am
include src/history/cohorts/files.am
include src/history/common/files.am
include src/history/detectors/files.am
include src/history/findings/files.am
include src/history/inspection/files.am
include src/history/lists/files.am
include src/history/playback/files.am
include src/history/state/files.am
include src/history/why/files.am
include src/host/files.am
include src/http/api/files.am
include src/http/common/files.am
include src/http/pages/files.am
include src/http/server/files.am
include src/library/files.am
include src/os/files.am
include src/replay/files.am
include src/report/files.am
include src/schema/files.am
include src/store/clips/files.am
include src/store/codecs/files.am
include src/store/facts/files.am
include src/store/sqlite/files.am
include src/store/worlds/files.am
include src/tape/files.am
include sql/files.am
include www/files.am

nodist_libdaemon_a_SOURCES = embedded.c
embedded.c: src/embed.sh $(EMBEDDED) Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/embed.sh $(srcdir) $(EMBEDDED) >$@.part && mv $@.part $@

# libmuster is one object: src/library, and what that uses of the engine, with every symbol but the
# headers' made local. So the archive can't clash with a game's own names, any more than the .so can.
SONAME = libmuster.so.0
lib_LIBRARIES = libmuster.a
libmuster_a_SOURCES =
libmuster_a_LIBADD = libmuster.o
libmuster.o: libgame.a libengine.a
	$(AM_V_GEN)$(LD) -r -u muster_tick -o $@.part --whole-archive libgame.a --no-whole-archive libengine.a
	$(AM_V_at)$(OBJCOPY) --wildcard --keep-global-symbol='muster_*' $@.part $@ && rm $@.part
$(SONAME): libmuster.o
	$(AM_V_GEN)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$@,--exclude-libs,ALL -o $@ libmuster.o -lm
	$(AM_V_at)ln -sf $@ libmuster.so
all-local: $(SONAME)
install-exec-local: $(SONAME)
	$(MKDIR_P) "$(DESTDIR)$(libdir)"
	$(INSTALL_PROGRAM) $(SONAME) "$(DESTDIR)$(libdir)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(libdir)/libmuster.so"
	test -n "$(DESTDIR)" || PATH="$$PATH:/sbin" ldconfig 2>/dev/null || true

# What is installed beside the program. It prints its own manual page and completions.
pkgconfigdir = $(datadir)/pkgconfig
systemdunitdir = $(prefix)/lib/systemd/system
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
nodist_man1_MANS = muster.1
nodist_pkgconfig_DATA = muster.pc
libpkgconfigdir = $(libdir)/pkgconfig
nodist_libpkgconfig_DATA = libmuster.pc
nodist_systemdunit_DATA = muster.service
nodist_bashcompletion_DATA = completions/muster
nodist_zshcompletion_DATA = completions/_muster
CLEANFILES = embedded.c muster.1 muster.pc muster.service completions/muster completions/_muster \
	libmuster.o libmuster.pc libmuster.so $(SONAME)
FILL_IN = sed -e 's|@prefix[@]|$(prefix)|; s|@bindir[@]|$(bindir)|; s|@includedir[@]|$(includedir)|' \
	-e 's|@libdir[@]|$(libdir)|; s|@VERSION[@]|$(VERSION)|'
# These are made each time, since `make install` may be given another prefix.
.PHONY: libmuster.pc muster.pc muster.service
libmuster.pc: src/libmuster.pc.in
	$(AM_V_GEN)$(FILL_IN) $(srcdir)/src/libmuster.pc.in >$@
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
	rm -f "$(DESTDIR)$(libdir)/$(SONAME)" "$(DESTDIR)$(libdir)/libmuster.so"
	cd $(srcdir) && for file in $(MANUAL); do rm -f "$(DESTDIR)$(docdir)/$$file"; done

# `make check` runs the unit tests. `./dev test` adds those of the daemon and the pages.
UNIT_TESTS = \
	tests/unit/access_test \
	tests/unit/allocator_test \
	tests/unit/base_test \
	tests/unit/budget_test \
	tests/unit/faults_test \
	tests/unit/fact_tables_test \
	tests/unit/indexes_test \
	tests/unit/json_pieces_test \
	tests/unit/json_print_test \
	tests/unit/pack_test \
	tests/unit/json_scan_test \
	tests/unit/level_bake_test \
	tests/unit/level_cover_test \
	tests/unit/level_test \
	tests/unit/library_test \
	tests/unit/pair_chunk_test \
	tests/unit/shortcuts_test \
	tests/unit/simulation_test \
	tests/unit/tactics_test \
	tests/unit/tamper_test \
	tests/unit/tape_test \
	tests/unit/wal_test \
	tests/unit/frozen_test \
	tests/unit/why_test
check_PROGRAMS = $(UNIT_TESTS) tests/reference examples/plugin/example.so tests/faulty.so
examples_plugin_example_so_SOURCES = \
	examples/plugin/assignment.c \
	examples/plugin/commands.c \
	examples/plugin/example.h \
	examples/plugin/plugin.c \
	examples/plugin/policies.c
examples_plugin_example_so_LDFLAGS = -shared
examples_plugin_example_so_LDADD =
tests_faulty_so_SOURCES = tests/faulty_plugin.c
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
tests_unit_indexes_test_LDADD = $(TEST_LIBS)
tests_unit_json_pieces_test_LDADD = $(TEST_LIBS)
tests_unit_json_print_test_LDADD = $(TEST_LIBS)
tests_unit_pack_test_LDADD = $(TEST_LIBS)
tests_unit_json_scan_test_LDADD = $(TEST_LIBS)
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
tests_unit_library_test_SOURCES = tests/unit/library_test.c $(examples_plugin_example_so_SOURCES)
tests_unit_library_test_LDADD = libmuster.a $(CMOCKA_LIBS) -lm
tests_unit_pair_chunk_test_LDADD = $(TEST_LIBS)
tests_unit_shortcuts_test_LDADD = $(TEST_LIBS)
tests_unit_simulation_test_LDADD = $(TEST_LIBS)
tests_unit_tactics_test_LDADD = $(TEST_LIBS)
tests_unit_tamper_test_LDADD = $(TEST_LIBS)
tests_unit_tape_test_LDADD = $(TEST_LIBS)
tests_unit_wal_test_LDADD = $(TEST_LIBS)
tests_unit_frozen_test_LDADD = $(TEST_LIBS)
tests_unit_why_test_LDADD = $(TEST_LIBS)
SCRIPT_TESTS = tests/unit/engine_symbols.sh tests/unit/reference_is_current.sh
TESTS = $(UNIT_TESTS) $(SCRIPT_TESTS)

# `./dev bench` builds and runs these. Detour, LEMON and LuaJIT are only peers to compare with.
EXTRA_PROGRAMS = tests/bench/greedy_bench tests/bench/level_bench tests/bench/optimal_bench \
	tests/bench/library_bench tests/bench/query_bench tests/bench/record_bench \
	tests/bench/soak_bench tests/bench/terms_bench
tests_bench_soak_bench_LDADD = libmuster.a -lm
tests_bench_library_bench_LDADD = libmuster.a -lm
tests_bench_terms_bench_LDADD = $(LDADD) -lluajit-5.1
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
	tests/fuzz/stored.c \
	tests/fuzz/tapes.c
tests_fuzz_fuzz_LDADD = $(TEST_LIBS)
tests_fuzz_fuzz_LDFLAGS = -fsanitize=fuzzer \
	-Wl,--wrap=ZSTD_compress2,--wrap=ZSTD_decompress,--wrap=ZSTD_getFrameContentSize

EXTRA_DIST = .ci .clang-format .clang-tidy .eslint.config.js .flake8 CHANGELOG.md README.md dev docs \
	examples fixtures src/embed.sh src/libmuster.pc.in src/library/cross.sh src/muster.pc.in \
	src/muster.service.in tests $(EMBEDDED)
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
