/* The page on which a browser trades the token for a cookie. */
#pragma once

#include "http/common/route.h"

extern const route sign_in_pages[];

/* Whether a request is for that page, or for what it is drawn with, and so needs no token. */
bool sign_in_is_open_to_all(const exchange *exchange);
/* Answers 401 with the form, which leads back to the page that was asked for. */
void sign_in_ask(exchange *exchange);
