#include "format/json_size.h"

status json_check_size(bytes text, error *error) {
    if (text.size <= JSON_CONTAINERS_MAX)
        return STATUS_OK;
    size_t containers = 0, values = 1;
    for (size_t at = 0; at < text.size && containers <= JSON_CONTAINERS_MAX; at++) {
        uint8_t c = text.data[at];
        containers += c == '{' || c == '[';
        values += c == ',';
        if (c == '"')
            while (++at < text.size && text.data[at] != '"')
                at += text.data[at] == '\\';
    }
    if (containers > JSON_CONTAINERS_MAX || values > JSON_VALUES_MAX)
        return FAIL(error, STATUS_TOO_LARGE, "too_many_values",
                    "the limit is %d objects and lists, and %d values, in one JSON document",
                    JSON_CONTAINERS_MAX, JSON_VALUES_MAX);
    return STATUS_OK;
}
