/* A plug-in's settings as JSON: they read and write like a built-in choice's. */
#pragma once

#include "format/json_text.h"
#include "schema/extension.h"
#include "schema/shape_codec.h"

/* Reads the settings that the extension declares, and runs its `validate`. */
status custom_read(const json_t *json, shape_home home, const extension *extension, choice *out,
                   error *error);
json_t *custom_write(const custom *settings);
