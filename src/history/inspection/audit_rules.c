#include "history/inspection/audit_rules.h"

#include "base/nearest.h"
#include "history/inspection/inspector_parts.h"

#include <stdio.h>

static status read_threshold(const named_threshold *given, finding_thresholds *into, error *error) {
    arena home = {0};
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", (double)given->value / AMOUNT_SCALE);
    nearest near = {.given = given->key->text};
    bool named;
    status status =
        list_read_threshold((parameter){near.given, digits}, &home, into, &near, &named, error);
    if (!status && !named)
        status = REFUSE(error, "unknown_key", "unknown threshold \"%s\"%s", near.given,
                        nearest_hint(&near));
    arena_free(&home);
    return error_within(error, status, given->key->text);
}

static status check_mute(const audit_mute *given, error *error) {
    int kind = shape_find_word(&finding_kind_shape, given->kind->text);
    nearest near = {.given = given->kind->text};
    for (finding_id each = 0; each < FINDING_CHECK; each++)
        nearest_offer(&near, finding_kinds[each].name);
    if (kind < 0 || kind >= FINDING_CHECK)
        return error_within(error,
                            REFUSE(error, "unknown_value", "\"%s\" is no kind that can be muted%s",
                                   near.given, nearest_hint(&near)),
                            "kind");
    const char *fields = finding_kinds[kind].fields,
               *lacked = given->batch && !text_lists(fields, "batch")       ? "batch"
                         : given->command && !text_lists(fields, "command") ? "command"
                                                                            : NULL;
    return lacked ? error_within(error,
                                 REFUSE(error, "conflicting_keys", "a finding of %s has no %s",
                                        near.given, lacked),
                                 lacked)
                  : STATUS_OK;
}

static status check_sql(const audit *given, error *error) {
    database *db;
    TRY(database_open_empty(&db, error));
    status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < given->checks.count; i++) {
        rows prepared;
        if (!(status = audit_prepare_check(db, given->checks.items[i].sql->text, &prepared, error)))
            status = rows_end(&prepared, error);
        error_within_item(error, error_within(error, status, "sql"), i);
    }
    database_close(db);
    return status;
}

status audit_validate(const audit *given, error *error) {
    finding_thresholds read = {0};
    EACH (each, given->thresholds)
        TRY(error_within(error, read_threshold(each, &read, error), "thresholds"));
    for (uint32_t i = 0; i < given->mute.count; i++)
        TRY(error_within(
            error, error_within_item(error, check_mute(&given->mute.items[i], error), i), "mute"));
    return given->checks.count ? error_within(error, check_sql(given, error), "checks") : STATUS_OK;
}

void audit_thresholds(const finding_request *request, const audit *own,
                      int64_t out[FINDING_KINDS][THRESHOLDS_MAX]) {
    finding_thresholds read = {0};
    EACH (each, (request->audit ? request->audit : own)->thresholds)
        read_threshold(each, &read, &(error){0}); /* one from a later release is passed over */
    for (finding_id kind = 0; kind < FINDING_KINDS; kind++) {
        for (int i = 0; i < THRESHOLDS_MAX; i++) {
            cell asked = request->thresholds ? request->thresholds->given[kind][i] : NULL_CELL;
            out[kind][i] = asked.kind                 ? asked.integer
                           : read.given[kind][i].kind ? read.given[kind][i].integer
                                                      : finding_kinds[kind].thresholds[i].fallback;
        }
    }
}

void rules_begin(inspector *inspector, const audit *own) {
    const audit *given = inspector->request->audit ? inspector->request->audit : own;
    audit_thresholds(inspector->request, own, inspector->state.thresholds);
    EACH (each, given->mute) {
        records *all = &inspector->tables[TABLE_OF_MUTES];
        mute *added = records_add(all, all->all.count + 1, sizeof *added);
        *added = (mute){added->key, shape_find_word(&finding_kind_shape, each->kind->text),
                        name_hash(each->session), name_hash(each->batch), name_hash(each->command)};
    }
    EACH (each, given->checks) {
        own_check *added =
            records_add(&inspector->tables[TABLE_OF_CHECKS], each->name->hash, sizeof *added);
        *added =
            (own_check){inspector_name(inspector, each->name), inspector_name(inspector, each->sql),
                        inspector_name(inspector, each->hint),
                        inspector_name(inspector, each->setting), each->harm};
    }
}
