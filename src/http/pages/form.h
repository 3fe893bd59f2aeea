/* The fields of a posted HTML form. */
#pragma once

#include "http/common/exchange.h"

/* A field's text, in the exchange's arena; NULL if it is missing or blank. */
const char *form_text(exchange *exchange, const char *key);
/* Every field's text by its name, blank ones too. */
json_t *form_all(exchange *exchange);
/* Sets that member of `into`, if the field is given. It must be a whole number. */
status form_put_number(exchange *exchange, const char *key, json_t *into, error *error);
/* The same, but it may be a time in that world's recording, unless the world is 0. */
status form_put_tick(exchange *exchange, int64_t world, const char *key, json_t *into,
                     error *error);
