/* The command line. Each subcommand is a `subcommand` in a file of its own, listed in commands.c.
 */
#pragma once

#include "format/json_text.h"
#include "format/junit.h"
#include "host/host.h"
#include "host/retention.h"
#include "http/common/address.h"
#include "schema/extension.h"

enum {
    EXIT_DIFFERS = 1, /* a replay diverged, or an expectation failed */
    EXIT_BAD_INPUT = 2,
    EXIT_SYSTEM = 3,
};

#define DEFAULT_DB "muster.db"
#define CUT_SHORT_NOTE "the tape was cut short, and these are all its whole ticks"

typedef enum {
    FLAG_DB,
    FLAG_LISTEN,
    FLAG_TOKEN_FILE,
    FLAG_ALLOW_HOST,
    FLAG_ALLOW_ORIGIN,
    FLAG_TIMEOUT,
    FLAG_MAX_LOG,
    FLAG_WORLD_MEMORY,
    FLAG_SYNC,
    FLAG_MAX_SIZE,
    FLAG_KEEP,
    FLAG_LOG_LEVEL,
    FLAG_TICKS,
    FLAG_SEED,
    FLAG_SEEDS,
    FLAG_SET,
    FLAG_LABEL,
    FLAG_FORKS,
    FLAG_BY,
    FLAG_BASELINE,
    FLAG_CANDIDATE,
    FLAG_HIGHER,
    FLAG_LOWER,
    FLAG_IGNORE,
    FLAG_GATE,
    FLAG_WORLD,
    FLAG_SESSION,
    FLAG_FROM,
    FLAG_TO,
    FLAG_SINCE,
    FLAG_UNTIL,
    FLAG_TICK,
    FLAG_AT,
    FLAG_BEFORE,
    FLAG_UNIT,
    FLAG_TARGET,
    FLAG_LOCATION,
    FLAG_COVER,
    FLAG_GENERATION,
    FLAG_OBJECT,
    FLAG_SLOT,
    FLAG_KIND,
    FLAG_THRESHOLDS,
    FLAG_AUDIT,
    FLAG_PATCH,
    FLAG_SCENARIO,
    FLAG_EXPECT,
    FLAG_JUNIT,
    FLAG_UP,
    FLAG_SCALE,
    FLAG_LEFT_HANDED,
    FLAG_AS_NAVMESH,
    FLAG_SCEN,
    FLAG_OUTPUT,
    FLAG_FORMAT,
    FLAG_CANDIDATES,
    FLAG_PLUGIN,
    FLAG_JSON,
    FLAGS,
} flag_id;

typedef struct {
    const char *texts[FLAGS]; /* NULL unless given */
    int64_t numbers[FLAGS];   /* of those that take one; -1 unless given */
    LIST(const char *) operands;
    ARRAY(const char *) settings, labels; /* each `--set` and `--label` */
    extensions plugins;
    retention_limits limits;
} arguments;

typedef struct {
    const char *name;
    const char *operands;           /* for the usage line */
    const char *summary, *examples; /* one to a line */
    uint64_t flags;                 /* a bit for each flag_id that it takes */
    uint32_t fewest_operands, most_operands;
    int (*run)(const arguments *arguments);
} subcommand;

#define TAKES(flag) (UINT64_C(1) << FLAG_##flag)
/* What cli_serve reads. */
#define TAKES_SERVING                                                                              \
    (TAKES(LISTEN) | TAKES(TOKEN_FILE) | TAKES(ALLOW_HOST) | TAKES(TIMEOUT) | TAKES(MAX_LOG) |     \
     TAKES(ALLOW_ORIGIN) | TAKES(WORLD_MEMORY) | TAKES(LOG_LEVEL))

/* Reports a failure on standard error, and gives the exit status for it. `file` may be NULL. */
int cli_fail(const char *file, const error *error);
/* Prints a value on standard output. */
void cli_print_json(const json_t *value);
/* Prints one line on standard output, with a user's control characters replaced. */
__attribute__((format(printf, 1, 2))) void cli_print_line(const char *format, ...);
/* Shows how far long work has come, if standard error is a terminal; `done` of -1 clears it. */
void cli_progress(int64_t done, int64_t total);
/* The same, as a progress_report. */
bool cli_show_progress(void *unused, int64_t done, int64_t total);
/* Prints a `first_difference`, with a label for each side. */
void cli_print_difference(const json_t *difference, const char *a, const char *b);
/* Likewise a comparison's figures, and the findings that only one side has. */
void cli_print_totals(const json_t *comparison, const char *a_label, const char *b_label);

/* Writes the cases to `--junit`, if that was given. */
status cli_write_junit(const arguments *arguments, const char *suite, const junit_case *cases,
                       size_t count, error *error);

/* Whether a path has a lower-case ending, in any case. */
bool cli_path_ends(const char *path, const char *ending);
/* Appends a file of at most 128 MiB. */
status cli_read_file(const char *path, buffer *out, error *error);
status cli_write_file(const char *path, bytes content, error *error);
/* Reads a JSON file, or standard input for "-". */
status cli_read_json(const char *path, json_t **out, error *error);
const char *cli_db_path(const arguments *arguments);

/* What `serve` and `demo` share: serves until SIGTERM or SIGINT. `prepare`, if set, runs before the
 * address is printed, and may give a path to print with it. */
typedef struct {
    host_options host;
    const char *listen;
    bool any_port_will_do; /* if that one is taken */
    status (*prepare)(host *host, char *path, size_t size, error *error);
    retention_limits limits;
} service;

int cli_serve(const service *service, const arguments *given);
