/* The subcommands' input and output. */
#include "cli/cli.h"

#include "os/clock.h"
#include "os/log.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PROGRESS_US = 200000,
    FILE_MAX_BYTES = 128 << 20,
};

int cli_fail(const char *file, const error *error) {
    log_line("%s%s%s%s%s", file ? file : "", file ? ": " : "", error->pointer,
             error->pointer[0] ? ": " : "", error->message);
    return error->status <= STATUS_TOO_LARGE ? EXIT_BAD_INPUT : EXIT_SYSTEM;
}

void cli_print_json(const json_t *value) {
    buffer text = {0};
    json_print(&text, value, true);
    array_push(text, '\n');
    fwrite(text.items, 1, text.count, stdout);
    array_free(text);
}

void cli_print_line(const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    log_format(line, sizeof line, format, arguments);
    va_end(arguments);
    puts(line);
}

void cli_progress(int64_t done, int64_t total) {
    static int64_t next_us;
    static bool shown;
    int64_t now_us = clock_steady_us();
    if (done < 0 && shown)
        fputs("\r\033[K", stderr);
    if (done < 0 || now_us < next_us)
        return;
    if (next_us && isatty(STDERR_FILENO)) { /* quick work shows nothing */
        static const char full[] = "##############################";
        int width = sizeof full - 1, filled = (int)(width * fmin((double)done / (double)total, 1));
        fprintf(stderr, "\r[%-*.*s] tick %" PRId64 " of %" PRId64, width, filled, full, done,
                total);
        shown = true;
    }
    next_us = now_us + PROGRESS_US;
}

bool cli_show_progress(void *unused, int64_t done, int64_t total) {
    (void)unused;
    cli_progress(MAX(done, 0), total);
    return true;
}

bool cli_path_ends(const char *path, const char *ending) {
    size_t length = strlen(path);
    return length >= strlen(ending) && shape_word_equal(ending, path + length - strlen(ending));
}

status cli_read_file(const char *path, buffer *out, error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return REFUSE(error, "unreadable", "%s", strerror(errno));
    array_reserve(*out, (size_t)out->count + FILE_MAX_BYTES + 1);
    size_t size = fread(out->items + out->count, 1, FILE_MAX_BYTES + 1, file);
    out->count += (uint32_t)size;
    status status = ferror(file)            ? REFUSE(error, "unreadable", "%s", strerror(errno))
                    : size > FILE_MAX_BYTES ? REFUSE(error, "too_large", "the limit is 128 MiB")
                                            : STATUS_OK;
    fclose(file);
    return status;
}

status cli_write_file(const char *path, bytes content, error *error) {
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(content.data, 1, content.size, file) == content.size;
    written = file && fclose(file) == 0 && written;
    return written ? STATUS_OK
                   : FAIL(error, STATUS_FAILED, "unwritable", "%s: %s", path, strerror(errno));
}

status cli_read_json(const char *path, json_t **out, error *error) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        return REFUSE(error, "unreadable", "%s", strerror(errno));
    uint8_t *text = memory_resize(NULL, JSON_MAX_BYTES + 1, 1);
    size_t size = fread(text, 1, JSON_MAX_BYTES + 1, file);
    status status = ferror(file) ? REFUSE(error, "unreadable", "%s", strerror(errno))
                                 : json_parse((bytes){text, size}, out, error);
    free(text);
    if (file != stdin)
        fclose(file);
    return status;
}

status cli_write_junit(const arguments *arguments, const char *suite, const junit_case *cases,
                       size_t count, error *error) {
    const char *path = arguments->texts[FLAG_JUNIT];
    if (!path)
        return STATUS_OK;
    buffer xml = {0};
    junit_write(&xml, suite, cases, count);
    status status = cli_write_file(path, buffer_bytes(&xml), error);
    array_free(xml);
    return status;
}

const char *cli_db_path(const arguments *arguments) {
    return arguments->texts[FLAG_DB] ? arguments->texts[FLAG_DB] : DEFAULT_DB;
}
