/* Shapes of replies. A reply is built as JSON and has no struct, so its shape only describes it:
 * to OpenAPI, and to history/common/columns.h, which makes JSON of SQL's values.
 *
 *     const shape holder_reply = {REPLY("Holder", "Who holds a share.",
 *         {"unit", NAME}, {"session_id", WHOLE, OR_NULL}, {"tags", MANY(TEXT), MAYBE})};
 */
#pragma once

#include "schema/shape.h"

/* With `.item`, it has that reply's fields before its own. */
#define REPLY(its_name, its_help, ...)                                                             \
    .kind = SHAPE_OBJECT, .name = (its_name), .help = (its_help),                                  \
    .fields = ((const field[]){__VA_ARGS__, {0}})

#define FLAG (&flag_shape)
#define WHOLE (&whole_shape)
#define REAL (&real_shape)
#define NAME (&name_shape)
#define TEXT (&text_shape)
#define POINT (&point_shape)
#define ANY (&any_shape)
#define WORD(words) (&(const shape){WORD_OF(words)})
#define MANY(its_item) (&(const shape){SHAPE_LIST, .item = (its_item)})
#define BY_NAME(its_item) (&(const shape){SHAPE_MAP, .key = NAME, .item = (its_item)})
#define DETAILS BY_NAME(ANY) /* an object whose fields depend on the case */

#define OR_NULL .nullable = true
#define MAYBE .presence = 1 /* it may be left out */

// clang-format off
#define REPLY_SESSION {"session_id", WHOLE, OR_NULL}, {"session", NAME, OR_NULL}
#define REPLY_AIM {"target", NAME, OR_NULL}, {"location", POINT, OR_NULL}
#define REPLY_REQUEST {"command", NAME, OR_NULL}, {"variant", WHOLE, OR_NULL}, REPLY_AIM
#define REPLY_SPOT                                                                                 \
    {"cover", WHOLE, OR_NULL}, {"generation", WHOLE, OR_NULL}, {"object", NAME, OR_NULL},          \
    {"slot", WHOLE, OR_NULL}
// clang-format on
