#include "store/sqlite/syncer.h"

#include "os/folder.h"
#include "store/sqlite/wal_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void syncer_init(syncer *syncer) {
    *syncer = (struct syncer){.log = -1};
    pthread_mutex_init(&syncer->mutex, NULL);
    pthread_cond_init(&syncer->changed, NULL);
}

/* SQLite keeps no lock on the log's own file, so closing another descriptor of it drops none. */
void syncer_free(syncer *syncer) {
    if (syncer->log >= 0)
        close(syncer->log);
    pthread_mutex_destroy(&syncer->mutex);
    pthread_cond_destroy(&syncer->changed);
}

status syncer_start(syncer *syncer, database *writer, error *error) {
    syncer->writer = writer;
    syncer->path = sqlite3_filename_wal(sqlite3_db_filename(database_handle(writer), "main"));
    syncer->log = open(syncer->path, O_RDWR | O_CLOEXEC);
    return syncer->log >= 0 ? STATUS_OK
                            : FAIL(error, STATUS_FAILED, "storage_failed", "can't open %s: %s",
                                   syncer->path, strerror(errno));
}

void syncer_replace_file(syncer *syncer, const char *path, int file) {
    pthread_mutex_lock(&syncer->mutex);
    while (syncer->busy)
        pthread_cond_wait(&syncer->changed, &syncer->mutex);
    if (syncer->log >= 0)
        close(syncer->log);
    syncer->path = path;
    syncer->log = file;
    syncer->synced = syncer->started = MAX(syncer->started, syncer->needed);
    syncer->folder_synced = false;
    syncer->in_doubt = false;
    pthread_mutex_unlock(&syncer->mutex);
}

void syncer_begin_commit(syncer *syncer) {
    pthread_mutex_lock(&syncer->mutex);
    syncer->commit_edges++;
    pthread_mutex_unlock(&syncer->mutex);
}

void syncer_end_commit(syncer *syncer) {
    pthread_mutex_lock(&syncer->mutex);
    syncer->commit_edges++;
    syncer->needed = syncer->started + 1; /* one that is under way may have missed it */
    pthread_cond_broadcast(&syncer->changed);
    pthread_mutex_unlock(&syncer->mutex);
}

uint64_t syncer_note_write(syncer *syncer) {
    pthread_mutex_lock(&syncer->mutex);
    uint64_t number = syncer->needed = syncer->started + 1;
    pthread_mutex_unlock(&syncer->mutex);
    return number;
}

uint64_t syncer_needed(syncer *syncer) {
    pthread_mutex_lock(&syncer->mutex);
    uint64_t number = syncer->needed;
    pthread_mutex_unlock(&syncer->mutex);
    return number;
}

/* Called with the mutex, which it lets go meanwhile. Gives 0 or an errno. */
static int sync_log(syncer *syncer) {
    syncer->busy = true;
    syncer->started++;
    syncer->unsynced_bytes = 0;
    pthread_mutex_unlock(&syncer->mutex);
    int cause = fdatasync(syncer->log) ? errno : 0;
    if (!cause && !syncer->folder_synced)
        syncer->folder_synced = !(cause = folder_sync(syncer->path));
    pthread_mutex_lock(&syncer->mutex);
    syncer->busy = false;
    pthread_cond_broadcast(&syncer->changed);
    return cause;
}

/* Called with the mutex, which it lets go. */
static bool reach(syncer *syncer, uint64_t number) {
    while (syncer->synced < number && !syncer->in_doubt) {
        if (syncer->busy)
            pthread_cond_wait(&syncer->changed, &syncer->mutex);
        else if (sync_log(syncer))
            syncer->in_doubt = true;
        else if (!syncer->in_doubt)
            syncer->synced = syncer->started;
    }
    bool reached = syncer->synced >= number;
    pthread_mutex_unlock(&syncer->mutex);
    return reached;
}

bool syncer_await(syncer *syncer) {
    pthread_mutex_lock(&syncer->mutex);
    /* Readers see a commit a moment before it ends. */
    for (uint64_t edges = syncer->commit_edges; edges % 2 && edges == syncer->commit_edges;)
        pthread_cond_wait(&syncer->changed, &syncer->mutex);
    return reach(syncer, syncer->needed);
}

bool syncer_flush(syncer *syncer) {
    pthread_mutex_lock(&syncer->mutex);
    return reach(syncer, syncer->started + 1);
}

bool syncer_reach(syncer *syncer, uint64_t number) {
    pthread_mutex_lock(&syncer->mutex);
    return reach(syncer, number);
}

void syncer_doubt(syncer *syncer) {
    pthread_mutex_lock(&syncer->mutex);
    syncer->in_doubt = true;
    syncer->needed = syncer->started + 1;
    pthread_mutex_unlock(&syncer->mutex);
}

status syncer_mend(syncer *syncer, error *error) {
    if (!syncer->in_doubt)
        return STATUS_OK;
    pthread_mutex_lock(&syncer->mutex);
    while (syncer->busy)
        pthread_cond_wait(&syncer->changed, &syncer->mutex);
    sync_log(syncer); /* only to be told now of any failure that is past */
    pthread_mutex_unlock(&syncer->mutex);
    TRY(wal_file_rewrite(syncer->writer, error));
    pthread_mutex_lock(&syncer->mutex);
    int cause = sync_log(syncer);
    if (!cause) {
        syncer->synced = syncer->started;
        syncer->in_doubt = false;
    }
    pthread_mutex_unlock(&syncer->mutex);
    if (cause == ENOSPC || cause == EDQUOT)
        return FAIL(error, STATUS_NO_SPACE, "out_of_space", "the store's disk is full");
    return cause ? FAIL(error, STATUS_FAILED, "storage_failed", "the store can't be synced: %s",
                        strerror(cause))
                 : STATUS_OK;
}
