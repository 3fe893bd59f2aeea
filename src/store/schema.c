#include "store/schema.h"

#include "base/embedded.h"

status schema_identify(database *db, bool may_be_empty, int *format, error *error) {
    int64_t application = 0, objects = 0;
    rows found = database_rows(db, "identify", NO_CELLS);
    *format = 0;
    if (rows_next(&found)) {
        application = rows_integer(&found, 0);
        *format = (int)rows_integer(&found, 1);
        objects = rows_integer(&found, 2);
    }
    TRY(rows_end(&found, error));
    if (!application && !*format && !objects)
        return may_be_empty ? STATUS_OK
                            : REFUSE(error, "foreign_store", "it is empty, not a Muster store");
    if (application != APPLICATION_ID || *format < 1)
        return REFUSE(error, "foreign_store",
                      "it is another program's SQLite database, not a Muster store");
    if (*format > FORMAT_VERSION)
        return REFUSE(error, "newer_store",
                      "its format is %d, and this Muster reads up to %d; use a newer one", *format,
                      FORMAT_VERSION);
    return STATUS_OK;
}

status schema_migrate(database *db, int format, error *error) {
    static const char folder[] = "sql/migrations/";
    if (format == FORMAT_VERSION)
        return STATUS_OK;
    for (const embedded_file *file = embedded_files; file->path; file++)
        if (strncmp(file->path, folder, sizeof folder - 1) == 0 &&
            strtol(file->path + sizeof folder - 1, NULL, 10) > format)
            TRY(database_run_text(db, file->content, NO_CELLS, error));
    TRY(database_run_text(db, embedded_find("sql/views.sql"), NO_CELLS, error));
    return database_run(db, "mark_format", NO_CELLS, error);
}
