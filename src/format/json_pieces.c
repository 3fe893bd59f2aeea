/* One pass over the brackets finds the long containers. jansson then parses each of their members,
 * and only the commas and colons between those are checked here. jansson also words every refusal:
 * it is given the text from the fault on, after a few bytes that put it in the same state.
 *
 * Each member is parsed twice, since a syntax error anywhere comes before any other refusal. */
#include "format/json_pieces.h"

#include "base/hash.h"
#include "base/index.h"

enum {
    PIECE_MAX_BYTES = 128 << 10,
    OPENED_MAX = 4096,
};

typedef struct {
    uint32_t start, end, count;
} container;

typedef struct json_outline {
    bytes text;
    LIST(container) long_ones; /* by start */
} outline;

/* A stand-in's only member is a string of these bytes. */
typedef struct {
    char mark[2];
    container span;
    const outline *within;
} reference;

static const char mark[] = {'\0', 's'};

static int byte_at(const outline *in, size_t at) {
    return at < in->text.size ? in->text.data[at] : -1;
}

static size_t skip_space(const outline *in, size_t at) {
    for (int c; (c = byte_at(in, at)) == ' ' || c == '\t' || c == '\r' || c == '\n';)
        at++;
    return at;
}

static int compare_starts(const void *left, const void *right) {
    uint32_t a = ((const container *)left)->start, b = ((const container *)right)->start;
    return (a > b) - (a < b);
}

/* One that reaches jansson's greatest depth counts as long, as a piece wouldn't know its own. */
static outline *find_long_ones(arena *home, bytes text) {
    outline *made = arena_copy(home, &(outline){text}, 1, sizeof *made);
    ARRAY(container) open = {0}, found = {0};
    size_t last_deep = 0;
    for (size_t at = 0; at < text.size || open.count; at++) {
        int c = at < text.size ? text.data[at] : ']';
        if (c == '"') {
            while (++at < text.size && text.data[at] != '"')
                at += text.data[at] == '\\';
        } else if (c == '[' || c == '{') {
            int first = byte_at(made, skip_space(made, at + 1));
            array_push(open, (container){(uint32_t)at, .count = first != ']' && first != '}'});
            last_deep = open.count >= JSON_PARSER_MAX_DEPTH ? at + 1 : last_deep;
        } else if (c == ',' && open.count) {
            array_last(open)->count++;
        } else if ((c == ']' || c == '}') && open.count) {
            container closed = open.items[--open.count];
            closed.end = (uint32_t)MIN(at + 1, text.size);
            if (closed.end - closed.start > PIECE_MAX_BYTES || last_deep > closed.start)
                array_push(found, closed);
        }
    }
    made->long_ones.items = arena_copy(home, found.items, found.count, sizeof(container));
    made->long_ones.count = found.count;
    qsort(made->long_ones.items, found.count, sizeof(container), compare_starts);
    array_free(open);
    array_free(found);
    return made;
}

static const container *long_one_at(const outline *in, size_t at) {
    return bsearch(&(container){(uint32_t)at}, in->long_ones.items, in->long_ones.count,
                   sizeof(container), compare_starts);
}

/* Parses the value at a place, and moves past it. NULL if jansson finds any fault. */
static json_t *load(const outline *in, size_t *at) {
    json_error_t fault;
    json_t *value =
        json_loadb((const char *)in->text.data + *at, in->text.size - *at,
                   JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &fault);
    if (!value || fault.text[0]) {
        json_decref(value);
        return NULL;
    }
    *at += (size_t)fault.position;
    return value;
}

/* How far the check of one long container has come. */
typedef struct {
    const outline *in;
    size_t depth;
    bool object;
    size_t sound;    /* its text is sound up to here, which is after its bracket or a member */
    bool has_member; /* before that */
    bytes key;       /* one that it has had, with its quotes */
    hash_index keys; /* their places */
} syntax_check;

/* `lead` puts jansson in the state that the text before `from` would. */
static status refuse_from(const outline *in, buffer *lead, size_t from, error *error) {
    size_t lead_size = lead->count;
    json_error_t fault;
    put_raw(lead, in->text.data + from, in->text.size - from);
    json_decref(json_loadb((const char *)lead->items, lead->count, JSON_REJECT_DUPLICATES, &fault));
    array_free(*lead);
    size_t position = from + MAX((size_t)fault.position, lead_size) - lead_size;
    fault.position = (int)position;
    fault.line = 1;
    fault.column = 0;
    for (const uint8_t *c = in->text.data; c < in->text.data + position; c++) {
        fault.line += *c == '\n';
        fault.column = *c == '\n' ? 0 : fault.column + ((*c & 0xc0) != 0x80);
    }
    return json_refuse(in->text, &fault, error);
}

static status refuse(const syntax_check *check, error *error) {
    buffer lead = {0};
    for (size_t level = 1; level < check->depth; level++)
        array_push(lead, '[');
    array_push(lead, check->object ? '{' : '[');
    if (check->has_member) {
        put_raw(&lead, check->key.data, check->key.size);
        put_raw(&lead, ":", check->object);
        put_raw(&lead, "\"\"", 2);
    }
    return refuse_from(check->in, &lead, check->sound, error);
}

/* Moves past a key and its colon, if they are there and the key is new. */
static bool check_key(syntax_check *check, size_t *at) {
    size_t start = *at;
    json_t *key = byte_at(check->in, start) == '"' ? load(check->in, at) : NULL;
    if (!key)
        return false;
    uint64_t hash = hash_bytes(json_string_value(key), json_string_length(key), 0);
    index_probe probe = index_find(&check->keys, hash);
    bool repeated = false;
    for (size_t earlier; !repeated && (earlier = index_next(&probe)) != NO_INDEX;) {
        json_t *other = load(check->in, &earlier);
        repeated = json_equal(key, other);
        json_decref(other);
    }
    json_decref(key);
    index_add(&check->keys, hash, (uint32_t)start);
    if (repeated || !check->has_member)
        check->key = (bytes){check->in->text.data + start, *at - start};
    *at = skip_space(check->in, *at);
    return !repeated && byte_at(check->in, (*at)++) == ':';
}

static status check_long_one(const outline *in, size_t *at, size_t depth, error *error);

static status check_member(syntax_check *check, size_t *at, error *error) {
    *at = skip_space(check->in, *at);
    if ((check->object && !check_key(check, at)) || check->depth == JSON_PARSER_MAX_DEPTH)
        return refuse(check, error);
    *at = skip_space(check->in, *at);
    if (long_one_at(check->in, *at))
        return check_long_one(check->in, at, check->depth + 1, error);
    json_t *value = load(check->in, at);
    if (!value)
        return refuse(check, error);
    json_decref(value);
    return STATUS_OK;
}

static status check_members(syntax_check *check, size_t *at, error *error) {
    int closer = check->object ? '}' : ']';
    for (; byte_at(check->in, *at = skip_space(check->in, check->sound)) != closer;
         check->has_member = true) {
        if (check->has_member && byte_at(check->in, (*at)++) != ',')
            return refuse(check, error);
        TRY(check_member(check, at, error));
        check->sound = *at;
    }
    ++*at;
    return STATUS_OK;
}

/* Moves past the long container at a place, if it is sound. */
static status check_long_one(const outline *in, size_t *at, size_t depth, error *error) {
    syntax_check check = {in, depth, byte_at(in, *at) == '{', .sound = *at + 1};
    status status = check_members(&check, at, error);
    index_free(&check.keys);
    return status;
}

static json_t *stand_in(const outline *in, container span) {
    bool object = byte_at(in, span.start) == '{';
    if (!span.count)
        return object ? json_object() : json_array();
    reference to = {{mark[0], mark[1]}, span, in};
    json_t *member = json_stringn_nocheck((const char *)&to, sizeof to);
    return object ? json_pack("{so}", "", member) : json_pack("[o]", member);
}

/* It is `within` nothing unless the value is a stand-in. */
static reference reference_of(const json_t *value) {
    const json_t *member = json_object_size(value) == 1  ? json_object_get(value, "")
                           : json_array_size(value) == 1 ? json_array_get(value, 0)
                                                         : NULL;
    reference to = {0};
    if (json_string_length(member) == sizeof to &&
        memcmp(json_string_value(member), mark, sizeof mark) == 0)
        memcpy(&to, json_string_value(member), sizeof to);
    return to;
}

status json_parse_in_pieces(arena *home, bytes whole, json_t **out, error *error) {
    if (whole.size <= PIECE_MAX_BYTES)
        return json_parse(whole, out, error);
    bytes text = whole;
    TRY(json_screen(&text, error));
    const outline *in = find_long_ones(home, text);
    size_t at = skip_space(in, 0);
    const container *root = long_one_at(in, at);
    if (!root)
        return json_parse(whole, out, error);
    TRY(check_long_one(in, &at, 1, error));
    if (skip_space(in, at) < text.size) {
        buffer lead = {0};
        put_raw(&lead, "[]", 2);
        return refuse_from(in, &lead, at, error);
    }
    *out = stand_in(in, *root);
    return STATUS_OK;
}

bytes json_stand_in_text(const json_t *value) {
    reference to = reference_of(value);
    return to.within ? (bytes){to.within->text.data + to.span.start, to.span.end - to.span.start}
                     : (bytes){0};
}

size_t json_member_count(const json_t *value) {
    reference to = reference_of(value);
    return to.within ? to.span.count : json_array_size(value) + json_object_size(value);
}

json_members json_members_begin(const json_t *value) {
    reference to = reference_of(value);
    return (json_members){
        .index = SIZE_MAX, .container = (json_t *)value, .outline = to.within, .at = to.span.start};
}

/* `at` is on the bracket or the comma before the member, or on the closing bracket. */
static bool load_next(json_members *members) {
    const outline *in = members->outline;
    json_members_end(members);
    if (byte_at(in, members->at) == ']' || byte_at(in, members->at) == '}')
        return false;
    size_t at = members->at + 1;
    if (json_is_object(members->container)) {
        members->key = json_string_value(members->loaded_key = load(in, &at));
        at = skip_space(in, at) + 1;
    }
    members->value_at = at = skip_space(in, at);
    const container *long_one = long_one_at(in, at);
    members->value = long_one ? stand_in(in, *long_one) : load(in, &at);
    members->at = long_one ? long_one->end : at;
    members->at = skip_space(in, members->at);
    return true;
}

bool json_members_next(json_members *members) {
    json_t *within = members->container;
    members->index++;
    if (members->outline)
        return load_next(members);
    if (json_is_array(within))
        return (members->value = json_array_get(within, members->index));
    members->iterator = members->index ? json_object_iter_next(within, members->iterator)
                                       : json_object_iter(within);
    members->key = json_object_iter_key(members->iterator);
    return (members->value = json_object_iter_value(members->iterator));
}

void json_members_end(json_members *members) {
    if (!members->outline)
        return;
    json_decref(members->loaded_key);
    json_decref(members->value);
    members->loaded_key = members->value = NULL;
}

/* Even short containers become stand-ins, as all of them together may be long. */
static json_t *keep_member(const json_members *members) {
    size_t count = json_member_count(members->value);
    return count ? stand_in(members->outline, (container){(uint32_t)members->value_at,
                                                          (uint32_t)members->at, (uint32_t)count})
                 : json_incref(members->value);
}

json_t *json_opened(const json_t *value) {
    json_members members = json_members_begin(value);
    if (!members.outline)
        return json_incref((json_t *)value);
    json_t *opened = json_is_object(value) ? json_object() : json_array();
    while (json_members_next(&members)) {
        bool kept = members.index < OPENED_MAX;
        if (!members.key)
            json_array_append_new(opened, kept ? keep_member(&members) : json_null());
        else if (kept)
            json_put(opened, members.key, keep_member(&members));
    }
    return opened;
}
