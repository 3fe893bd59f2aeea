/* JUnit XML, which CI systems show as a list of tests. */
#pragma once

#include "base/codec.h"

typedef struct {
    const char *name;
    const char *failure; /* why it failed, or NULL */
    bool broken;         /* it couldn't be run at all: an error, not a failure */
} junit_case;

void junit_write(buffer *out, const char *suite, const junit_case *cases, size_t count);
