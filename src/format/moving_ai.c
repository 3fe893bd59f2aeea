#include "format/moving_ai.h"

#include "format/lines.h"

enum {
    PROBLEM_NUMBERS = 7 /* that end a problem's line, after its bucket and its map's name */
};

static char *next_statement(line_reader *lines) {
    char *line = lines_next(lines);
    while (line && *line == '#')
        line = lines_next(lines);
    return line;
}

static status read_side(line_reader *lines, const char *key, char *rest, int64_t *out) {
    const char *word = line_take_word(&rest);
    if (!word_is_whole(word, out) || *out < 1)
        return REFUSE_LINE(lines, "expected a whole number from 1 after \"%s\", got \"%.32s\"", key,
                           word ? word : "");
    if (*out > GRID_SIDE_MAX)
        return REFUSE_LINE(lines, "the limit is %d cells a side, and the %s is %.32s",
                           GRID_SIDE_MAX, key, word);
    return STATUS_OK;
}

static status read_header(line_reader *lines, int64_t *width, int64_t *height) {
    for (char *line; (line = next_statement(lines));) {
        const char *key = line_take_word(&line);
        if (shape_word_equal("width", key))
            TRY(read_side(lines, "width", line, width));
        else if (shape_word_equal("height", key))
            TRY(read_side(lines, "height", line, height));
        else if (shape_word_equal("map", key))
            return *width && *height ? STATUS_OK
                                     : REFUSE_LINE(lines, "expected \"%s\" before \"map\"",
                                                   *width ? "height" : "width");
        else if (!shape_word_equal("type", key))
            return REFUSE_LINE(lines, "expected type, height, width or map, got \"%.32s\"", key);
    }
    return REFUSE_LINE(lines, "%s", "the file ends with no \"map\" line, and so no rows");
}

/* `#` is also a wall, so among the rows a comment needs a space after it. */
static status read_rows(line_reader *lines, int64_t width, int64_t height, json_t *rows) {
    for (char *line; (line = lines_next(lines));) {
        bool full = (int64_t)json_array_size(rows) == height;
        size_t length = strlen(line);
        if (line[0] == '#' && (line[1] == ' ' || (full && (int64_t)length != width)))
            continue;
        if (full)
            return REFUSE_LINE(lines, "there are more rows than the height, %d", (int)height);
        for (size_t i = 0; i < length; i++)
            if (!level_cell_of(line[i]))
                return REFUSE_LINE(lines, "expected %s at character %zu", grid_legend, i + 1);
        if ((int64_t)length != width)
            return REFUSE_LINE(lines, "this row has %zu cells, but the width is %d", length,
                               (int)width);
        json_array_append_new(rows, json_string(line));
    }
    if ((int64_t)json_array_size(rows) < height)
        return REFUSE_LINE(lines, "the file ends after %zu rows, but the height is %d",
                           json_array_size(rows), (int)height);
    return STATUS_OK;
}

status moving_ai_read_map(buffer *text, json_t **out, error *error) {
    line_reader lines;
    int64_t width = 0, height = 0;
    TRY(lines_open(text, &lines, error));
    TRY(read_header(&lines, &width, &height));
    json_t *rows = json_array();
    status status = read_rows(&lines, width, height, rows);
    *out = status ? NULL : json_incref(rows);
    json_decref(rows);
    return status;
}

static status read_cell(line_reader *lines, const level_grid *grid, char *const words[2],
                        point *out, bool *in_wall) {
    int64_t column, row;
    if (!word_is_whole(words[0], &column) || !word_is_whole(words[1], &row) || column < 0 ||
        row < 0 || column >= grid->rows.items[0]->length || row >= grid->rows.count)
        return REFUSE_LINE(lines, "(%.32s, %.32s) isn't a cell of this %u by %u map", words[0],
                           words[1], grid->rows.items[0]->length, grid->rows.count);
    *out = point_round(grid->origin.x + ((double)column + 0.5) * (double)grid->cell,
                       grid->origin.y + ((double)row + 0.5) * (double)grid->cell, grid->origin.z);
    *in_wall = level_cell_of(grid->rows.items[row]->text[column]) != GRID_FLOOR;
    return STATUS_OK;
}

/* A map's name may have spaces, so the numbers are counted from the end. */
static status read_problem(line_reader *lines, char *line, const level_grid *grid,
                           path_problem *out) {
    char *last[PROBLEM_NUMBERS] = {0};
    int count = 0;
    int64_t width, height;
    for (char *word; (word = line_take_word(&line)) && *word != '#'; count++) {
        memmove(last, last + 1, sizeof last - sizeof *last);
        last[PROBLEM_NUMBERS - 1] = word;
    }
    if (count < PROBLEM_NUMBERS + 2 || !word_is_whole(last[0], &width) ||
        !word_is_whole(last[1], &height))
        return REFUSE_LINE(lines, "%s",
                           "expected 9 columns: a bucket, a map, its width and height, the start's "
                           "x and y, the goal's, and a length");
    TRY(read_cell(lines, grid, last + 2, &out->from, &out->from_in_wall));
    TRY(read_cell(lines, grid, last + 4, &out->to, &out->to_in_wall));
    if (!word_is_number(last[6], &out->shortest) || out->shortest < 0 || out->shortest > 1e9)
        return REFUSE_LINE(lines, "expected a length, got \"%.32s\"", last[6]);
    out->shortest *= (double)grid->cell;
    out->other_size = width != grid->rows.items[0]->length || height != grid->rows.count;
    out->line = lines->number;
    return STATUS_OK;
}

status moving_ai_read_problems(buffer *text, const level_grid *grid, path_problems *out,
                               error *error) {
    line_reader lines;
    TRY(lines_open(text, &lines, error));
    for (char *line; (line = next_statement(&lines));) {
        if (strncmp(line, "version", strlen("version")) == 0)
            continue;
        path_problem problem;
        TRY(read_problem(&lines, line, grid, &problem));
        array_push(*out, problem);
    }
    return out->count ? STATUS_OK : REFUSE_LINE(&lines, "%s", "the file ends with no problems");
}
