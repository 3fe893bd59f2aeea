#include "cli/quantities.h"

#include <strings.h>

#define KIB 1024.0
#define QUANTITY_MAX 4e18

typedef struct {
    const char *name;
    double worth;
} measure;

typedef struct {
    const measure *measures;
    bool any_case;
    double least;
    const char *flag, *expected;
} quantity;

/* As in coreutils: a letter alone is a power of 1024. */
static const measure bytes_in[] = {
    {"B", 1},
    {"K", KIB},
    {"KiB", KIB},
    {"kB", 1e3},
    {"M", KIB *KIB},
    {"MiB", KIB *KIB},
    {"MB", 1e6},
    {"G", KIB *KIB *KIB},
    {"GiB", KIB *KIB *KIB},
    {"GB", 1e9},
    {"T", KIB *KIB *KIB *KIB},
    {"TiB", KIB *KIB *KIB *KIB},
    {"TB", 1e12},
    {0},
};

/* In lower case only, so that 6M isn't taken for six minutes by someone who meant months. */
static const measure milliseconds_in[] = {
    {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}, {"w", 7 * 86400e3}, {0},
};

static const quantity size = {bytes_in, true, KIB *KIB, "--max-size",
                              "a size of at least 1M, with its unit, such as 20G or 500MiB"};
static const quantity duration = {
    milliseconds_in, false, 1e3, "--keep",
    "a duration of at least 1s, in s, m, h, d or w, such as 36h or 14d"};

/* A bare number is refused, since a wrong guess at its unit would delete history. */
static status read_quantity(const quantity *kind, const char *text, int64_t *out, error *error) {
    static const char digits[] = "0123456789";
    if (!text)
        return STATUS_OK;
    size_t length = strspn(text, digits);
    if (length && text[length] == '.' && strspn(text + length + 1, digits))
        length += 1 + strspn(text + length + 1, digits);
    for (const measure *unit = kind->measures; length && unit->name; unit++) {
        if ((kind->any_case ? strcasecmp : strcmp)(text + length, unit->name) != 0)
            continue;
        double amount = strtod(text, NULL) * unit->worth;
        if (amount < kind->least || amount > QUANTITY_MAX)
            break;
        *out = (int64_t)amount;
        return STATUS_OK;
    }
    return REFUSE(error, "usage", "%s: expected %s, got \"%.64s\"", kind->flag, kind->expected,
                  text);
}

status cli_read_limits(const arguments *given, retention_limits *out, error *error) {
    *out = (retention_limits){0};
    TRY(read_quantity(&size, given->texts[FLAG_MAX_SIZE], &out->max_bytes, error));
    return read_quantity(&duration, given->texts[FLAG_KEEP], &out->keep_ms, error);
}
