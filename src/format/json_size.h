/* A parsed document can take 78 times its text, so its parts are counted before it is parsed. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

enum {
    JSON_CONTAINERS_MAX = 1000000,
    JSON_VALUES_MAX = 4000000,
};

/* Refuses a text with too many objects and lists, or too many values. It needn't be valid JSON. */
status json_check_size(bytes text, error *error);
