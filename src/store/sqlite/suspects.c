#include "store/sqlite/suspects.h"

#include "base/memory.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MARKS = 96, /* with more threads than this computing at once, the rest go unmarked */
    RECORDS = 64,
    CRASHES_MAX = 2,
    KILLS_MAX = 4,
};

/* In each of these, a `world` of 0 is a free place. */
typedef struct {
    _Atomic int64_t world;
    volatile int64_t tick, crashed;
} mark;

typedef struct {
    int64_t world, tick;
    uint32_t crashes, kills;
} record;

typedef struct {
    mark marks[MARKS];       /* of the running process */
    record records[RECORDS]; /* of those before it */
} page;

struct suspects {
    page *page, unmapped;
};

static _Thread_local mark *own_mark;

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static struct sigaction earlier_actions[COUNT_OF(crash_signals)];

static void note_crash(void) {
    if (own_mark)
        own_mark->crashed = true;
}

void memory_note_exhaustion(void) {
    note_crash();
}

/* The signal then does what it would have: a fault comes again by itself. */
static void note_signal(int number, siginfo_t *about, void *unused) {
    (void)unused;
    bool sent = about->si_code <= 0;
    if (!sent || about->si_pid == getpid())
        note_crash();
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        if (crash_signals[i] == number)
            sigaction(number, &earlier_actions[i], NULL);
    if (sent || number == SIGTRAP)
        raise(number);
}

static void watch_for_crashes(void) {
    struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &action, &earlier_actions[i]);
    atexit(note_crash); /* a plug-in's exit() */
}

/* The world's record, else a free one, else NULL. */
static record *record_of(page *page, int64_t world) {
    record *spare = NULL;
    for (record *each = page->records; each < page->records + RECORDS; each++) {
        if (each->world == world)
            return each;
        spare = spare || each->world ? spare : each;
    }
    if (spare)
        *spare = (record){world};
    return spare;
}

static bool was_computing(const page *page, const record *record) {
    for (const mark *each = page->marks; each < page->marks + MARKS; each++)
        if (each->world == record->world && each->tick == record->tick)
            return true;
    return false;
}

static void count_kills(page *page) {
    for (record *each = page->records; each < page->records + RECORDS; each++) {
        each->kills = was_computing(page, each) ? each->kills + 1 : 0;
        each->world = each->kills || each->crashes ? each->world : 0;
    }
    for (const mark *each = page->marks; each < page->marks + MARKS; each++) {
        record *known = each->world ? record_of(page, each->world) : NULL;
        if (known && !known->kills)
            *known = (record){each->world, each->tick, known->crashes, 1};
    }
}

/* Says whether any thread had crashed, which clears the others. */
static bool count_crashes(page *page) {
    bool any = false, counted[RECORDS] = {0}; /* two threads may have had one world */
    for (const mark *each = page->marks; each < page->marks + MARKS; each++) {
        record *known = each->world && each->crashed ? record_of(page, each->world) : NULL;
        if (!known || counted[known - page->records])
            continue;
        *known = (record){each->world, each->tick, known->crashes + 1};
        any = counted[known - page->records] = true;
    }
    return any;
}

suspects *suspects_open(int file) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_crashes);
    suspects *opened = NEW(suspects);
    void *mapped = posix_fallocate(file, 0, sizeof(page))
                       ? MAP_FAILED
                       : mmap(NULL, sizeof(page), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    opened->page = mapped == MAP_FAILED ? &opened->unmapped : mapped;
    if (!count_crashes(opened->page))
        count_kills(opened->page);
    suspects_excuse_all(opened);
    return opened;
}

void suspects_close(suspects *suspects) {
    if (suspects && suspects->page != &suspects->unmapped)
        munmap(suspects->page, sizeof(page));
    free(suspects);
}

bool suspects_take_culprit(suspects *suspects, culprit *out) {
    record *records = suspects->page->records;
    for (record *each = records; each < records + RECORDS; each++) {
        if (each->world && (each->crashes >= CRASHES_MAX || each->kills >= KILLS_MAX)) {
            *out = (culprit){each->world, each->tick, each->crashes >= CRASHES_MAX};
            *each = (record){0};
            return true;
        }
    }
    return false;
}

void suspects_begin(suspects *suspects, int64_t world, int64_t tick) {
    for (int64_t tries = 0; !own_mark && tries < MARKS; tries++) {
        mark *next = &suspects->page->marks[(world + tries) % MARKS];
        int64_t vacant = 0;
        if (atomic_compare_exchange_strong(&next->world, &vacant, world)) {
            next->tick = tick;
            next->crashed = false;
            own_mark = next;
        }
    }
}

void suspects_end(void) {
    if (own_mark)
        own_mark->world = 0;
    own_mark = NULL;
}

void suspects_excuse_all(suspects *suspects) {
    for (int i = 0; i < MARKS; i++)
        suspects->page->marks[i].world = 0;
}
