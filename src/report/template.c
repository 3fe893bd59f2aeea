/* Templates are interpreted straight from their embedded text, so there is no state to share
 * between threads. Data reaches the page through put_escaped, or with no `<` in it. */
#include "report/template.h"

#include "base/embedded.h"
#include "report/formatter.h"

#include <stdio.h>

enum {
    PART_DEPTH_MAX = 16,
    TEMPLATE_PATH_BYTES = 128,
};

typedef struct {
    const char *start, *end;
} excerpt;

typedef struct {
    char sigil;    /* 0 for a plain value */
    excerpt body;  /* after the sigil */
    excerpt whole; /* with its braces */
} template_tag;

typedef struct frame {
    json_t *value;
    const struct frame *outer;
} frame;

/* One template file, as it is rendered. */
typedef struct {
    const char *path, *text;
    int depth;
    buffer *out;
    error *error;
    const char *page;
} renderer;

static status render(const renderer *output, excerpt rest, const frame *scope);

static size_t length_of(excerpt text) {
    return (size_t)(text.end - text.start);
}

static bytes bytes_of(excerpt text) {
    return (bytes){(const uint8_t *)text.start, length_of(text)};
}

/* The start of a text, up to the first of some characters. */
static excerpt up_to(excerpt text, const char *stops) {
    const char *end = text.start;
    while (end < text.end && !strchr(stops, *end))
        end++;
    return (excerpt){text.start, end};
}

static status blame(const renderer *output, const char *at, const char *fault) {
    int line = 1;
    for (const char *next = output->text; next < at; next++)
        line += *next == '\n';
    return FAIL(output->error, STATUS_FAILED, "bad_template", "%s, line %d: %s", output->path, line,
                fault);
}

static void put_markup(buffer *out, excerpt text) {
    for (const char *at = text.start; at < text.end; at++) {
        bool line_start = !out->count || *array_last(*out) == '\n';
        if (!line_start || (*at != ' ' && *at != '\n'))
            array_push(*out, (uint8_t)*at);
    }
}

static void put_escaped(buffer *out, const json_t *value) {
    static const char *const entities[] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    buffer text = {0};
    formatter_print(&text, value);
    EACH (byte, text) {
        if (*byte < COUNT_OF(entities) && entities[*byte])
            put_raw(out, entities[*byte], strlen(entities[*byte]));
        else
            array_push(*out, *byte);
    }
    array_free(text);
}

/* Finds the first tag. If there is none, it is an empty comment at the end. */
static status find_tag(const renderer *output, excerpt text, template_tag *out) {
    const char *open = strstr(text.start, "{{");
    if (!open || open >= text.end) {
        *out = (template_tag){'!', .whole = {text.end, text.end}};
        return STATUS_OK;
    }
    const char *close = strstr(open, "}}");
    if (!close || close + 2 > text.end)
        return blame(output, open, "this tag doesn't end");
    char sigil = (char)(strchr("#?^/>!@&", open[2]) ? open[2] : '\0');
    *out = (template_tag){sigil, {open + (sigil ? 3 : 2), close}, {open, close + 2}};
    return STATUS_OK;
}

static bool opens_section(const template_tag *tag) {
    return tag->sigil == '#' || tag->sigil == '?' || tag->sigil == '^';
}

static status find_closing(const renderer *output, const template_tag *opening, const char *end,
                           template_tag *out) {
    *out = *opening;
    for (int open = 1; open; open += opens_section(out) - (out->sigil == '/')) {
        if (out->whole.end == end)
            return blame(output, opening->whole.start, "this section isn't closed");
        TRY(find_tag(output, (excerpt){out->whole.end, end}, out));
    }
    if (!bytes_equal(bytes_of(out->body), bytes_of(up_to(opening->body, "|="))))
        return blame(output, out->whole.start, "this tag closes another section than it names");
    return STATUS_OK;
}

static json_t *look_up(excerpt path, const frame *scope) {
    excerpt key = up_to(path, ".");
    if (!length_of(key))
        return scope->value;
    json_t *found = NULL;
    for (; scope && !found; scope = scope->outer)
        found = json_object_getn(scope->value, key.start, length_of(key));
    while (key.end < path.end) {
        key = up_to((excerpt){key.end + 1, path.end}, ".");
        found = json_object_getn(found, key.start, length_of(key));
    }
    return found;
}

static bool prints_as(const json_t *value, excerpt expected) {
    buffer text = {0};
    formatter_print(&text, value);
    bool same = bytes_equal(buffer_bytes(&text), bytes_of(expected));
    array_free(text);
    return same;
}

static void replace(json_t **value, json_t *with) {
    json_decref(*value);
    *value = with;
}

/* The caller owns `*out`, which is NULL for a missing value. */
static status evaluate(const renderer *output, excerpt body, const frame *scope, json_t **out) {
    excerpt part = up_to(body, "|=");
    *out = json_incref(look_up(part, scope));
    while (part.end < body.end && *part.end == '|') {
        part = up_to((excerpt){part.end + 1, body.end}, "|=");
        formatter *format = formatter_find(bytes_of(part));
        replace(out, format && *out && !json_is_null(*out) ? format(*out) : NULL);
        if (!format)
            return blame(output, part.start, "there is no such formatter");
    }
    if (part.end < body.end)
        replace(out, json_boolean(prints_as(*out, (excerpt){part.end + 1, body.end})));
    return STATUS_OK;
}

static bool holds(const json_t *value) {
    return json_is_true(value) || json_is_number(value) || json_string_length(value) ||
           json_array_size(value) || json_object_size(value);
}

static status render_section(const renderer *output, char sigil, json_t *value, excerpt inside,
                             const frame *scope) {
    if (holds(value) == (sigil == '^'))
        return STATUS_OK;
    if (sigil != '#')
        return render(output, inside, scope);
    if (!json_is_array(value))
        return render(output, inside, &(frame){value, scope});
    for (size_t i = 0; i < json_array_size(value); i++)
        TRY(render(output, inside, &(frame){json_array_get(value, i), scope}));
    return STATUS_OK;
}

static status render_file(const renderer *outer, excerpt name, const frame *scope) {
    char path[TEMPLATE_PATH_BYTES];
    int length = (int)length_of(name);
    snprintf(path, sizeof path, "www/pages/%s/%.*s.html", outer->page, length, name.start);
    bytes file = embedded_find(path);
    if (!file.data && outer->depth) {
        snprintf(path, sizeof path, "www/parts/%.*s.html", length, name.start);
        file = embedded_find(path);
    }
    if (!file.data || outer->depth == PART_DEPTH_MAX)
        return FAIL(outer->error, STATUS_FAILED, "bad_template", "%s %s", path,
                    file.data ? "is nested too deeply" : "is missing");
    renderer output = {
        path, (const char *)file.data, outer->depth + 1, outer->out, outer->error, outer->page};
    /* A file's last newline isn't its own, so that a part can stand within a line. */
    size_t size = file.size - (file.size && output.text[file.size - 1] == '\n');
    return render(&output, (excerpt){output.text, output.text + size}, scope);
}

bytes template_find_asset(const char *name) {
    for (const embedded_file *file = embedded_files; file->path; file++)
        if (strncmp(file->path, "www/", 4) == 0 && text_equal(strrchr(file->path, '/') + 1, name))
            return file->content;
    return (bytes){0};
}

static status put_asset(const renderer *output, const template_tag *tag, const json_t *name) {
    bytes file = template_find_asset(json_is_string(name) ? json_string_value(name) : "");
    if (!file.data)
        return blame(output, tag->whole.start, "there is no such file");
    put_raw(output->out, file.data, file.size);
    return STATUS_OK;
}

static status put_script_data(const renderer *output, const template_tag *tag, const json_t *text) {
    if (!json_is_string(text) || memchr(json_string_value(text), '<', json_string_length(text)))
        return blame(output, tag->whole.start, "this isn't text that is safe in a script element");
    put_raw(output->out, json_string_value(text), json_string_length(text));
    return STATUS_OK;
}

/* Renders a tag, with its section if it opens one, and moves `rest` past them. */
static status render_tag(const renderer *output, const template_tag *tag, excerpt *rest,
                         const frame *scope) {
    template_tag last = *tag;
    if (opens_section(tag))
        TRY(find_closing(output, tag, rest->end, &last));
    rest->start = last.whole.end;
    if (tag->sigil == '!')
        return STATUS_OK;
    if (tag->sigil == '/')
        return blame(output, tag->whole.start, "this tag closes nothing");
    if (tag->sigil == '>')
        return render_file(output, tag->body, scope);

    json_t *value;
    TRY(evaluate(output, tag->body, scope, &value));
    status status = STATUS_OK;
    if (tag->sigil == '@')
        status = put_asset(output, tag, value);
    else if (tag->sigil == '&')
        status = put_script_data(output, tag, value);
    else if (tag->sigil)
        status = render_section(output, tag->sigil, value,
                                (excerpt){tag->whole.end, last.whole.start}, scope);
    else
        put_escaped(output->out, value);
    json_decref(value);
    return status;
}

static status render(const renderer *output, excerpt rest, const frame *scope) {
    while (rest.start < rest.end) {
        template_tag tag = {0};
        TRY(find_tag(output, rest, &tag));
        put_markup(output->out, (excerpt){rest.start, tag.whole.start});
        TRY(render_tag(output, &tag, &rest, scope));
    }
    return STATUS_OK;
}

status template_render(const char *name, json_t *model, buffer *out, error *error) {
    static const char top[] = "page";
    return render_file(&(renderer){.out = out, .error = error, .page = name},
                       (excerpt){top, top + strlen(top)}, &(frame){model});
}
