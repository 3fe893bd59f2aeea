#include "http/route.h"

status api_get_clip(exchange *exchange, error *error) {
    (void)exchange;
    return REFUSE(error, "todo", "todo");
}
status api_get_session_clip(exchange *exchange, error *error) {
    (void)exchange;
    return REFUSE(error, "todo", "todo");
}
status api_post_clip(exchange *exchange, error *error) {
    (void)exchange;
    return REFUSE(error, "todo", "todo");
}
