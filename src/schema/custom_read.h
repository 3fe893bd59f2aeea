/* A plug-in's settings, which read like a built-in choice's. */
#pragma once

#include "schema/extension.h"
#include "schema/shape_read.h"

/* Reads the settings that the extension declares from an object, and runs its `validate`. */
status custom_read(const datum *given, shape_home home, const extension *extension, choice *out,
                   error *error);
