/* Fails one write, sync or allocation of this process, from outside the product. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FAULT_WRITE,        /* by SQLite, to any file; or to the `-ticks` file */
    FAULT_POSTED_WRITE, /* only the second, which are few; if it lasts, SQLite's fail too */
    FAULT_SYNC,
    /* By anyone: Muster, SQLite, jansson, zstd, Recast or libc. The asking thread's are counted
     * apart from the host's threads', so that a number means nearly the same one in each run. */
    FAULT_OWN_ALLOCATION,
    FAULT_BACKGROUND_ALLOCATION,
    FAULT_KINDS,
} fault_kind;

typedef struct {
    fault_kind kind;
    int64_t number; /* from 1; 0 fails nothing */
    int cause;      /* an errno */
    bool lasts;     /* every later one fails too, until fault_mend */
    /* Allocations only. Instead of failing this one, probes so many from it on, and exits. */
    int64_t probes;
} fault;

enum {
    FAULT_PROBES_MAX = 500
};

/* A probe forks at an allocation, and fails it in the copy. */
typedef enum {
    PROBE_NOT_REACHED,
    PROBE_EXITED,       /* with status 3, before it wrote or allocated anything more */
    PROBE_EXITED_FIRST, /* the same, and the disk has changed since the probe before */
    PROBE_WENT_ON,      /* anything else */
} probe_outcome;

typedef struct {
    _Atomic int64_t seen[FAULT_KINDS];
    _Atomic int64_t failed;
    probe_outcome probes[FAULT_PROBES_MAX];
} fault_tally;

/* Call it from the asking thread, before any other starts. The tally may be in shared memory. */
void fault_arm(fault planned, fault_tally *tally);
void fault_mend(void);
/* Whether the asking thread is inside the product. The test's own allocations never fail. */
void fault_watch(bool inside);
