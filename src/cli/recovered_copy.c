#include "cli/recovered_copy.h"

#include "cli/temporary_store.h"
#include "host/host.h"
#include "store/sqlite/backup.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/statvfs.h>

/* These wait while the copy has a name, and then end the process as they would have. */
static const int stops[] = {SIGINT, SIGTERM, SIGHUP};

static void hold_stops(sigset_t *before) {
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, stops[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, before);
}

static bool is_wanted(int64_t done, int64_t total) {
    (void)done, (void)total;
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (sigismember(&pending, stops[i]))
            return false;
    return true;
}

/* Finding out by filling that disk could make a daemon on it refuse ticks. */
static status check_room(database *source, const char *folder, error *error) {
    int64_t size = 0;
    struct statvfs disk;
    TRY(database_integer(source, "store_bytes", NO_CELLS, &size, error));
    if (statvfs(folder, &disk) || (uint64_t)size < (uint64_t)disk.f_bavail * disk.f_frsize)
        return STATUS_OK;
    return FAIL(error, STATUS_NO_SPACE, "out_of_space", "TMPDIR lacks room for %" PRId64 " MiB",
                (size >> 20) + 1);
}

static status make(database *source, const extensions *extensions, temporary_store *copy,
                   error *error) {
    host *recovering;
    TRY(temporary_store_create(copy, error));
    TRY(check_room(source, copy->folder, error));
    TRY(backup_copy(source, copy->path, is_wanted, &(backup_summary){0}, error));
    TRY(host_open((host_options){copy->path, .extensions = extensions}, &recovering, error));
    return host_close(recovering, error);
}

status recovered_copy_open(database *source, const extensions *extensions, database **out,
                           error *error) {
    temporary_store copy = {0};
    sigset_t before;
    hold_stops(&before);
    status status = make(source, extensions, &copy, error);
    if (!status)
        status = database_open_frozen(copy.path, FORMAT_UPGRADED, out, error);
    temporary_store_remove(&copy);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}
