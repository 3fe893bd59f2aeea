/* What the API's replies hold, for its OpenAPI document. A test holds real replies to these.
 *
 * A form's fields stand between spaces. Each is `name`, whose type field_types gives, or
 * `name:TYPE`. A `?` before one says that it may be missing, and `...form` takes in another form's.
 *
 *     TYPE = integer | number | string | boolean | point | object | any | a form or a shape's key
 *          | [TYPE]   a list      | {TYPE}   a map      | TYPE?   or null      | TYPE|TYPE */
#pragma once

typedef struct {
    const char *name, *help, *fields;
    const char
        *list; /* whose columns it has, each of the type that `fields` or field_types gives */
} reply_form;

typedef struct {
    const char *type, *names;
} field_type;

/* Each ends with {0}. */
extern const reply_form reply_forms[];
extern const field_type field_types[];
