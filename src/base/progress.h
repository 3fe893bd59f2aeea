/* How long work says how far it has come, and hears whether to go on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returning false gives the work up, as STATUS_BUSY. */
typedef bool progress_report(void *context, int64_t done, int64_t total);
