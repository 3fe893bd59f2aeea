/* Writes are caught by SQLite's table of system calls. Syncs, allocations and Muster's own writes
 * are caught by defining libc's names in the program, which shared libraries then call too. */
#include "fault.h"

#include <errno.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The loader allocates before a sanitizer has set itself up. */
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))

enum {
    EXIT_OUT_OF_MEMORY = 3,
    EXIT_WENT_ON = 4,
    PROBE_SECONDS = 5,
};

static fault plan;
static fault_tally *tally;
static _Atomic bool mended;
static bool is_copy;
static _Thread_local bool asks, watched;

static int64_t count_call(fault_kind kind) {
    if (is_copy) /* it shares the original's files, so it goes no further */
        _exit(EXIT_WENT_ON);
    return ++tally->seen[kind];
}

static bool is_planned(fault_kind kind, int64_t number) {
    if (kind == FAULT_WRITE && plan.kind == FAULT_POSTED_WRITE)
        return plan.lasts && tally->failed;
    return kind == plan.kind && (plan.lasts ? number >= plan.number : number == plan.number);
}

static bool fails(fault_kind kind, int64_t number) {
    if (mended || !plan.number || plan.probes || !is_planned(kind, number))
        return false;
    tally->failed++;
    errno = plan.cause;
    return true;
}

/* Gives true in the copy. */
static bool probe(int64_t index) {
    static _Atomic int64_t writes_before = -1;
    if (index == plan.probes)
        _exit(EXIT_SUCCESS);
    int64_t writes = tally->seen[FAULT_WRITE];
    pid_t copy = fork();
    if (!copy) {
        alarm(PROBE_SECONDS);
        closefrom(STDERR_FILENO + 1); /* or a read would move the original's place in a file */
        errno = ENOMEM;
        return is_copy = true;
    }
    int how = 0;
    bool exited = copy > 0 && waitpid(copy, &how, 0) == copy && WIFEXITED(how) &&
                  WEXITSTATUS(how) == EXIT_OUT_OF_MEMORY;
    tally->probes[index] = !exited                   ? PROBE_WENT_ON
                           : writes == writes_before ? PROBE_EXITED
                                                     : PROBE_EXITED_FIRST;
    writes_before = writes;
    return false;
}

UNSANITIZED static bool allocation_fails(void) {
    if (!tally || (asks && !watched))
        return false;
    fault_kind kind = asks ? FAULT_OWN_ALLOCATION : FAULT_BACKGROUND_ALLOCATION;
    int64_t number = count_call(kind), index = number - plan.number;
    if (fails(kind, number))
        return true;
    return plan.probes && kind == plan.kind && index >= 0 && index <= plan.probes && probe(index);
}

/* The allocator behind ours: a sanitizer's if there is one, and else libc's. */
__attribute__((weak)) void *sanitizer_malloc(size_t) __asm__("__interceptor_malloc");
__attribute__((weak)) void *sanitizer_calloc(size_t, size_t) __asm__("__interceptor_calloc");
__attribute__((weak)) void *sanitizer_realloc(void *, size_t) __asm__("__interceptor_realloc");
void *libc_malloc(size_t) __asm__("__libc_malloc");
void *libc_calloc(size_t, size_t) __asm__("__libc_calloc");
void *libc_realloc(void *, size_t) __asm__("__libc_realloc");

UNSANITIZED void *malloc(size_t size) {
    return allocation_fails() ? NULL : (sanitizer_malloc ? sanitizer_malloc : libc_malloc)(size);
}

UNSANITIZED void *calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL
                              : (sanitizer_calloc ? sanitizer_calloc : libc_calloc)(count, size);
}

UNSANITIZED void *realloc(void *memory, size_t size) {
    return allocation_fails()
               ? NULL
               : (sanitizer_realloc ? sanitizer_realloc : libc_realloc)(memory, size);
}

/* No power is cut here, so a sync that succeeds needn't do anything. */
int fsync(int file) {
    (void)file;
    return tally && fails(FAULT_SYNC, count_call(FAULT_SYNC)) ? -1 : 0;
}

int fdatasync(int file) {
    return fsync(file);
}

static ssize_t write_at(int file, const void *data, size_t size, int64_t offset) {
    return fails(FAULT_WRITE, count_call(FAULT_WRITE))
               ? -1
               : syscall(SYS_pwrite64, file, data, size, offset);
}

static bool is_tick_file(int file) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "-ticks");
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
    if (!tally || !is_tick_file(file))
        return syscall(SYS_pwrite64, file, data, size, offset);
    return fails(FAULT_POSTED_WRITE, count_call(FAULT_POSTED_WRITE))
               ? -1
               : write_at(file, data, size, offset);
}

void fault_arm(fault planned, fault_tally *counts) {
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    if (files->xSetSystemCall(files, "pwrite64", (sqlite3_syscall_ptr)write_at))
        abort();
    plan = planned;
    asks = true;
    tally = counts;
}

void fault_mend(void) {
    mended = true;
}

void fault_watch(bool inside) {
    watched = inside;
}
