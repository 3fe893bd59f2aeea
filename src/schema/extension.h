/* Extensions from plug-ins, and the `choice`s that name them.
 *
 * Such a choice has `custom_shape`, and its settings describe themselves. So the record of a world
 * can be read without its plug-ins: only playing it needs them. */
#pragma once

#include "schema/shape.h"

/* What an extension is called with, built-in or not. */
struct muster_call {
    struct world *world;
    const muster_actor *context;
    const void *settings; /* of its choice */
};

typedef struct {
    const muster_plugin *plugin;
    const muster_extension *table; /* of the size that this build knows */
} extension;

/* All that are loaded. It doesn't change while any world uses it. */
struct extensions {
    ARRAY(extension) all;
};

/* `extensions` may be NULL. The name is compared in any ASCII case. */
const extension *extension_find(const extensions *extensions, muster_kind kind, const char *name);

/* The setting after one, in a list that a plug-in laid out. */
static inline const muster_setting *setting_next(const muster_setting *setting) {
    return (const muster_setting *)(const void *)((const char *)setting + setting->size);
}

typedef struct {
    muster_setting_type type;
    bool given, flag;
    int64_t number;
    const name *text;
    point at;
    name_list items;
} setting_value;

typedef struct {
    const name *key;
    setting_value value;
} named_setting;

typedef struct {
    const name *source_tag; /* first, as in every source's settings */
    const name *type, *plugin, *version;
    LIST(named_setting) values;    /* defaults too, so that the record says what they were */
    const muster_extension *table; /* NULL if it was read without the plug-ins */
} custom;

extern const shape custom_shape;

/* The shape of a setting of that type, and where its value keeps it. */
const shape *setting_shape(muster_setting_type type);
void *setting_member(const setting_value *value);

/* Finds a decoded choice's table. STATUS_UNAVAILABLE says which plug-in is missing. */
status custom_bind(custom *settings, const extensions *extensions, muster_kind kind, error *error);

/* The muster_source, muster_filter and so on that a choice names. */
static inline const void *choice_table(const choice *chosen) {
    return chosen->shape == &custom_shape ? ((const custom *)chosen->settings)->table
                                          : chosen->shape->table;
}

static inline const char *choice_name(const choice *chosen) {
    return chosen->shape == &custom_shape ? ((const custom *)chosen->settings)->type->text
                                          : chosen->shape->name;
}
