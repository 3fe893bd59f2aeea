/* Prints docs/reference.md from the tables that the program runs on. */
#include "engine/state/facts.h"
#include "engine/tick/scenario.h"
#include "history/lists/list.h"
#include "http/common/route.h"

#include <stdio.h>

/* The objects and choices that have been linked to, which each get a section. */
static ARRAY(const shape *) sections;

static const char *title_of(const shape *shape) {
    return shape->kind == SHAPE_CHOICE ? shape->help : shape->name;
}

static void print_link(const shape *shape) {
    bool known = false;
    EACH (section, sections)
        known |= text_equal(title_of(*section), title_of(shape));
    if (!known)
        array_push(sections, shape);
    printf("[%s](#", title_of(shape));
    for (const char *at = title_of(shape); *at; at++)
        putchar(*at == ' ' ? '-' : *at);
    putchar(')');
}

static void print_words(const char *const *words) {
    for (int i = 0; words[i]; i++)
        printf("%s`%s`", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
}

static void print_type(const shape *shape) {
    static const char *const plain[] = {[SHAPE_FLAG] = "flag",
                                        [SHAPE_NAME] = "name",
                                        [SHAPE_TAG] = "tag",
                                        [SHAPE_TEXT] = "text",
                                        [SHAPE_POINT] = "point"};
    if (shape->kind == SHAPE_NUMBER) {
        fputs(shape->name ? shape->name : "whole number", stdout);
        if (shape->min > 0)
            printf(" from %.*f",
                   shape->min < shape->scale
                       ? (int)(log10((double)shape->scale / (double)shape->min) + 0.5)
                       : 0,
                   (double)shape->min / (double)shape->scale);
        if (shape->words)
            fputs(", ", stdout);
    }
    if (shape->words) {
        print_words(shape->words);
    } else if (shape->only_bare) {
        fputs(shape->name, stdout);
    } else if (shape->kind == SHAPE_OBJECT || shape->kind == SHAPE_CHOICE) {
        print_link(shape);
    } else if (shape->item) {
        if (shape->kind != SHAPE_BOX)
            fputs(shape->kind == SHAPE_LIST       ? "list of "
                  : shape->key->kind == SHAPE_TAG ? "tag → "
                                                  : "name → ",
                  stdout);
        print_type(shape->item);
    } else if (shape->kind != SHAPE_NUMBER) {
        fputs(plain[shape->kind], stdout);
    }
}

static void print_default(const field *field) {
    const shape *shape = field->shape;
    if (field->required)
        fputs("required", stdout);
    else if (shape->kind == SHAPE_FLAG && (field->fallback || !field->presence))
        fputs(field->fallback ? "true" : "false", stdout);
    else if (shape->kind == SHAPE_NUMBER && (field->fallback || !field->presence) &&
             field->fallback >= shape->min)
        printf("%g%s", (double)field->fallback / (double)shape->scale, field->metres ? " m" : "");
    else if (shape->kind == SHAPE_WORD && !field->presence)
        printf("`%s`", shape->words[field->fallback]);
}

static void print_object(const shape *shape) {
    printf("%s\n\n", shape->help);
    if (!shape->fields[0].name)
        return;
    puts("| Field | Type | Default | Meaning |\n|---|---|---|---|");
    for (const field *field = shape->fields; field->name; field++) {
        printf("| `%s` | ", field->name);
        print_type(field->shape);
        printf("%s | ", field->nullable ? " or null" : "");
        print_default(field);
        printf(" | %s%s |\n", field->help,
               field->bare ? " It may stand alone for the whole object." : "");
    }
    putchar('\n');
}

static void print_section(const shape *shape) {
    const char *title = title_of(shape);
    printf("## %c%s\n\n", title[0] - 'a' + 'A', title + 1);
    if (shape->kind == SHAPE_OBJECT) {
        print_object(shape);
        return;
    }
    printf("An object whose `%s` is %s%s%s.\n\n", shape->name, shape->choices ? "one of these" : "",
           shape->choices && shape->extension ? ", or " : "",
           shape->extension ? "a [plug-in's](plugins.md)" : "");
    for (const struct shape *const *option = shape->choices; option && *option; option++) {
        printf("### `\"%s\": \"%s\"`\n\n", shape->name, (*option)->name);
        print_object(*option);
    }
}

static void print_events(void) {
    puts("## Events\n\n| `type` | Fields | When |\n|---|---|---|");
    for (const shape *const *type = event_shapes; *type; type++) {
        printf("| `%s` | ", (*type)->name);
        for (const field *field = (*type)->fields; field->name; field++)
            printf("%s`%s`", field == (*type)->fields ? "" : ", ", field->name);
        printf(" | %s |\n", (*type)->help);
    }
}

static void print_routes(void) {
    puts("\n## Routes\n\nAll are under `/api/v1`.\n\n| Route | Does |\n|---|---|");
    for (const route *route = api_routes; route->method; route++)
        printf("| `%s %s` | %s |\n", route->method, route->pattern, route->help);
    puts("\n| List | Holds | Its own filters |\n|---|---|---|");
    for (const list_kind *list = list_kinds; list->name; list++) {
        printf("| `GET /%s` | %s | ", list->name, list->help);
        for (const list_filter *filter = list->filters; filter->name; filter++)
            printf("%s`%s`", filter == list->filters ? "" : ", ", filter->name);
        puts(" |");
    }
}

int main(void) {
    puts("# Reference\n\n"
         "Every field of a [scenario](#scenario) and a [tick](#tick), every [op](#op), and every\n"
         "[event](#events) and [route](#routes). `./dev docs` writes this page from the tables "
         "that the\n"
         "program runs on. [Scenarios](scenarios.md) explains the types, and [the rules](rules.md) "
         "how the\n"
         "parts work together.\n");
    array_push(sections, &scenario_shape);
    array_push(sections, &posted_tick_shape);
    for (uint32_t i = 0; i < sections.count; i++)
        print_section(sections.items[i]);
    print_events();
    print_routes();
    array_free(sections);
    return 0;
}
