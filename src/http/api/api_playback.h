/* The routes that find where to play from, and their replies. */
#pragma once

#include "http/common/route.h"

extern const shape moment_reply, lives_reply;

status api_moment(exchange *exchange, error *error);
status api_lives(exchange *exchange, error *error);
