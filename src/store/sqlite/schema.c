#include "store/sqlite/schema.h"

#include "base/embedded.h"

status schema_identify(database *db, bool may_be_empty, int *format, error *error) {
    int64_t application = 0, version = 0, objects = 0;
    TRY(database_integer(db, "count_objects", NO_CELLS, &objects, error));
    TRY(database_integer(db, "get_application", NO_CELLS, &application, error));
    TRY(database_integer(db, "get_format", NO_CELLS, &version, error));
    *format = (int)version;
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

status schema_migrate_tables(database *db, int from, int to, error *error) {
    static const char folder[] = "sql/migrations/";
    for (const embedded_file *file = embedded_files; file->path; file++) {
        long number = strncmp(file->path, folder, sizeof folder - 1) == 0
                          ? strtol(file->path + sizeof folder - 1, NULL, 10)
                          : 0;
        if (number > from && number <= to)
            TRY(database_run_text(db, file->content, NO_CELLS, error));
    }
    return STATUS_OK;
}

/* One that a user has added is theirs, and stays. */
static status drop_views(database *db, bytes views, error *error) {
    buffer drops = {0};
    rows found = database_rows(db, "list_view_drops", CELLS(blob_cell(views)));
    while (rows_next(&found))
        put_raw(&drops, rows_text(&found, "statement"), rows_cell(&found, "statement").size);
    status status = rows_end(&found, error);
    if (!status)
        status = database_run_text(db, buffer_bytes(&drops), NO_CELLS, error);
    array_free(drops);
    return status;
}

status schema_migrate(database *db, int format, error *error) {
    const bytes views[] = {embedded_find("sql/pack_views.sql"),
                           embedded_find("sql/dictionary_views.sql"),
                           embedded_find("sql/views.sql")};
    if (format == FORMAT_VERSION)
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(views); i++)
        TRY(drop_views(db, views[i], error));
    TRY(schema_migrate_tables(db, format, FORMAT_VERSION, error));
    for (size_t i = 0; i < COUNT_OF(views); i++)
        TRY(database_run_text(db, views[i], NO_CELLS, error));
    return database_run(db, "mark_format", NO_CELLS, error);
}
