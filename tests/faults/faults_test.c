/* Plays script.c once for each write, sync and allocation that it makes, and fails that one. Each
 * run is a process of its own. Alone, this takes a seeded sample; `faults_test PART PARTS
 * [PATTERN]` takes one of so many equal shares of them all, in the tests that match. */
#include "../unit/support.h"
#include "base/hash.h"
#include "script.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SAMPLES = 4, /* of each sweep */
    SAMPLE_PROBES = 20,
    REFUSAL_RUNS = 16, /* are enough to be sure of one */
    HANG_SECONDS = 120,
    EXIT_OUT_OF_MEMORY = 3,
};

static bool every;
static int64_t share, shares;     /* of every call, counted from 0 */
static script_progress *progress; /* shared with each run */

typedef struct {
    int64_t runs, failed, refused, exited;
} sweep_counts;

/* Gives the run's exit status, or its signal and 128. With no fault, it resumes. */
static int run_apart(const char *path, const fault *planned, FILE *log) {
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child) {
        static const int caught_by_cmocka[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
        for (size_t i = 0; i < COUNT_OF(caught_by_cmocka); i++)
            signal(caught_by_cmocka[i], SIG_DFL);
        dup2(fileno(log), STDERR_FILENO);
        alarm(HANG_SECONDS);
        if (planned)
            script_play(path, *planned, progress);
        else
            script_resume(path, progress);
        exit(EXIT_SUCCESS); /* which is when a sanitizer looks for leaks */
    }
    int how;
    assert_int_equal(waitpid(child, &how, 0), child);
    return WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
}

static void run(fault planned, sweep_counts *counts) {
    scratch_store store = scratch_store_create();
    FILE *log = tmpfile();
    assert_non_null(log);
    *progress = (script_progress){0};
    int status = run_apart(store.path, &planned, log);
    counts->runs++;
    counts->failed += progress->tally.failed > 0;
    counts->refused += progress->refusals > 0;
    if (status == EXIT_OUT_OF_MEMORY && planned.cause == ENOMEM) {
        counts->exited++;
        status = run_apart(store.path, NULL, log);
    }
    rewind(log);
    for (char line[1024]; status && fgets(line, sizeof line, log);)
        fputs(line, stderr);
    fclose(log);
    if (status)
        fail_msg("status %d at step %u, with number %" PRId64 " failing; the store is %s", status,
                 progress->step, planned.number, store.path);
    static const char *const endings[] = {"-lock", "-undo", "-ticks"}; /* which probing leaves */
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char path[sizeof store.path + 8];
        snprintf(path, sizeof path, "%s%s", store.path, endings[i]);
        unlink(path);
    }
    scratch_store_remove(&store);
}

static int64_t count_calls(fault_kind kind) {
    static int64_t known[FAULT_KINDS];
    if (!known[kind]) {
        run((fault){kind}, &(sweep_counts){0});
        for (fault_kind each = 0; each < FAULT_KINDS; each++)
            known[each] = progress->tally.seen[each];
    }
    assert_true(known[kind] > SAMPLES);
    return known[kind];
}

/* One from each equal part of the run. */
static int64_t sample(const fault *planned, int64_t calls, int64_t part) {
    const char *seed = getenv("SEED");
    uint64_t dice = hash_add(hash_add(seed ? strtoull(seed, NULL, 10) : 1, (uint64_t)part),
                             2 * (uint64_t)planned->cause + planned->lasts);
    return 1 + part * calls / SAMPLES + (int64_t)(dice % (uint64_t)(calls / SAMPLES));
}

static void a_failing_disk_loses_nothing(void **state) {
    fault planned = *(const fault *)*state;
    sweep_counts counts = {0};
    int64_t calls = count_calls(planned.kind);
    if (share >= calls)
        return;
    for (int64_t i = share; i < (every ? calls : SAMPLES); i += shares) {
        planned.number = every ? i + 1 : sample(&planned, calls, i);
        run(planned, &counts);
    }
    print_message("%" PRId64 " calls; %" PRId64 " runs, %" PRId64 " with a failure, %" PRId64
                  " with a refusal\n",
                  calls, counts.runs, counts.failed, counts.refused);
    assert_true(counts.failed > counts.runs / 2);
    /* The store gets over one failed sync by itself. */
    assert_true(counts.refused || !every || counts.runs < REFUSAL_RUNS ||
                (planned.kind == FAULT_SYNC && !planned.lasts));
}

/* Allocations are too many for a whole run each. Those that exit at once leave the same files until
 * the next write, so one run stands for them all; any other has a run of its own. */
static int64_t probe_allocations(fault planned, int64_t probes, sweep_counts *counts) {
    probe_outcome outcomes[FAULT_PROBES_MAX];
    planned.probes = probes;
    run(planned, &(sweep_counts){0});
    memcpy(outcomes, progress->tally.probes, sizeof outcomes);
    planned.probes = 0;
    int64_t reached = 0;
    for (int64_t i = 0; i < probes; i++, planned.number++) {
        reached += outcomes[i] != PROBE_NOT_REACHED;
        if (outcomes[i] == PROBE_EXITED_FIRST || outcomes[i] == PROBE_WENT_ON)
            run(planned, counts);
    }
    return reached;
}

static void running_out_of_memory_loses_nothing(void **state) {
    fault planned = *(const fault *)*state;
    sweep_counts counts = {0};
    int64_t calls = count_calls(planned.kind), probed = 0;
    for (int64_t i = share; every ? i * FAULT_PROBES_MAX < calls : i < SAMPLES; i += shares) {
        planned.number = every ? 1 + i * FAULT_PROBES_MAX : sample(&planned, calls, i);
        probed += probe_allocations(planned, every ? FAULT_PROBES_MAX : SAMPLE_PROBES, &counts);
    }
    print_message("%" PRId64 " calls; %" PRId64 " failed in a probe; %" PRId64
                  " whole runs, %" PRId64 " with an exit, %" PRId64 " with a refusal\n",
                  calls, probed, counts.runs, counts.exited, counts.refused);
    assert_true(counts.exited);
}

static int learn(void **state) {
    (void)state;
    scratch_store store = scratch_store_create();
    script_learn(store.path);
    scratch_store_remove(&store);
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return progress == MAP_FAILED;
}

static int forget(void **state) {
    (void)state;
    script_forget();
    return munmap(progress, sizeof *progress);
}

#define DISK(name, kind, cause, lasts)                                                             \
    { name, a_failing_disk_loses_nothing, .initial_state = &(fault){kind, 0, cause, lasts}, }
#define MEMORY(name, kind)                                                                         \
    { name, running_out_of_memory_loses_nothing, .initial_state = &(fault){kind, 0, ENOMEM}, }

int main(int count, char **words) {
    json_setup();
    every = count > 2;
    share = every ? strtoll(words[1], NULL, 10) - 1 : 0;
    shares = every ? strtoll(words[2], NULL, 10) : 1;
    if (share < 0 || share >= shares) {
        fputs("usage: faults_test [PART PARTS [PATTERN]], with PART from 1 to PARTS\n", stderr);
        return 2;
    }
    if (count > 3)
        cmocka_set_test_filter(words[3]);
    const struct CMUnitTest tests[] = {
        DISK("write_eio_once", FAULT_WRITE, EIO, false),
        DISK("write_eio_lasting", FAULT_WRITE, EIO, true),
        DISK("write_enospc_once", FAULT_WRITE, ENOSPC, false),
        DISK("write_enospc_lasting", FAULT_WRITE, ENOSPC, true),
        DISK("posted_eio_once", FAULT_POSTED_WRITE, EIO, false),
        DISK("posted_enospc_lasting", FAULT_POSTED_WRITE, ENOSPC, true),
        DISK("sync_eio_once", FAULT_SYNC, EIO, false),
        DISK("sync_eio_lasting", FAULT_SYNC, EIO, true),
        DISK("sync_enospc_once", FAULT_SYNC, ENOSPC, false),
        DISK("sync_enospc_lasting", FAULT_SYNC, ENOSPC, true),
        MEMORY("allocation_own", FAULT_OWN_ALLOCATION),
        MEMORY("allocation_background", FAULT_BACKGROUND_ALLOCATION),
    };
    return cmocka_run_group_tests(tests, learn, forget);
}
