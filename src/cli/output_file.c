#include "cli/output_file.h"

#include "os/file_error.h"
#include "os/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_replaces(const arguments *given, const char *path) {
    struct stat a, b;
    return stat(given->texts[FLAG_OUTPUT], &a) == 0 && S_ISREG(a.st_mode) &&
           (text_equal(path, "-") ? fstat(STDIN_FILENO, &b) : stat(path, &b)) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

const char *output_misuse(const arguments *given) {
    if (!given->texts[FLAG_OUTPUT])
        return "it needs -o FILE";
    return output_replaces(given, cli_db_path(given)) ? "-o names the store itself" : NULL;
}

status output_open(output_file *out, const char *path, error *error) {
    struct stat about;
    *out = (output_file){path};
    if (lstat(path, &about) != 0 || S_ISREG(about.st_mode))
        out->partial = memory_checked(sqlite3_mprintf("%s.%d.partial", path, (int)getpid()));
    out->file = out->partial ? fopen(out->partial, "wbx") : fopen(path, "wb");
    return out->file ? STATUS_OK : file_cannot_write(out->path, error);
}

status output_write(output_file *output, bytes content, error *error) {
    output->size += (int64_t)content.size;
    return !content.size || fwrite(content.data, 1, content.size, output->file) == content.size
               ? STATUS_OK
               : file_cannot_write(output->path, error);
}

status output_close(output_file *output, status outcome, error *error) {
    /* Synced first, or a power cut could leave its name on nothing. */
    if (!outcome && output->partial && (fflush(output->file) || fsync(fileno(output->file))))
        outcome = file_cannot_write(output->path, error);
    if (output->file && fclose(output->file) && !outcome)
        outcome = file_cannot_write(output->path, error);
    if (!outcome && output->partial && rename(output->partial, output->path))
        outcome = file_cannot_write(output->path, error);
    if (!outcome && output->partial && (errno = folder_sync(output->path)))
        outcome = file_cannot_write(output->path, error);
    if (outcome && output->file && output->partial)
        unlink(output->partial);
    sqlite3_free(output->partial);
    return outcome;
}

void output_print_saved(const arguments *given, const char *noun, clip_range range, int64_t size) {
    const char *path = given->texts[FLAG_OUTPUT];
    if (!given->texts[FLAG_JSON]) {
        cli_print_line("%s: world %" PRId64 ", ticks %" PRId64 " to %" PRId64 ", %" PRId64 " bytes",
                       path, range.world, range.from, range.to, size);
        return;
    }
    json_t *summary = json_pack("{so sI sI sI sI}", noun, json_text(path), "world_id",
                                (json_int_t)range.world, "from", (json_int_t)range.from, "to",
                                (json_int_t)range.to, "bytes", (json_int_t)size);
    cli_print_json(summary);
    json_decref(summary);
}
