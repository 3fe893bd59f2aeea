/* The routes of the pages. */
#include "http/route.h"

void pages_show_error(exchange *exchange, const error *error) {
    exchange_problem(exchange, error);
}

const route page_routes[] = {{0}};
