#include "format/obj.h"

#include "engine/level/geometry.h"
#include "format/lines.h"
#include "format/shape_json.h"

#include <ctype.h>

typedef struct {
    line_reader lines;
    obj_options options;
    json_t *vertices, *faces;
    extent spread;
    int64_t corner_pairs;
    int64_t highest; /* a face may name a vertex that comes later */
    int highest_line;
} obj_reader;

/* Y up is a quarter turn about X from Z up, and a left-handed file is a mirror image. */
static point place(obj_options options, const double parts[3]) {
    double y = options.z_up ? parts[1] : -parts[2];
    return point_round(parts[0], options.left_handed ? -y : y, parts[options.z_up ? 2 : 1]);
}

static status read_coordinates(obj_reader *reader, char *rest, double parts[3]) {
    for (int i = 0; i < 3; i++) {
        const char *word = line_take_word(&rest);
        if (!word_is_number(word, &parts[i]))
            return REFUSE_LINE(&reader->lines,
                               "expected a vertex's three finite numbers, got %s%.32s",
                               word ? "" : "fewer", word ? word : "");
        parts[i] *= reader->options.scale * LENGTH_SCALE;
        if (fabs(parts[i]) > LENGTH_MAX)
            return REFUSE_LINE(&reader->lines, "the limit for a coordinate is 1000000, got %.15g",
                               parts[i] / LENGTH_SCALE);
    }
    /* A weight or a colour may follow. Anything else may be a statement that lost its line. */
    for (const char *word; (word = line_take_word(&rest));)
        if (!word_is_number(word, &(double){0}))
            return REFUSE_LINE(&reader->lines,
                               "expected only numbers after a vertex, got \"%.32s\"", word);
    return STATUS_OK;
}

static status read_vertex(obj_reader *reader, char *rest) {
    double parts[3];
    TRY(read_coordinates(reader, rest, parts));
    if (json_array_size(reader->vertices) == MESH_VERTICES_MAX)
        return REFUSE_LINE(&reader->lines, "the limit is %d vertices", MESH_VERTICES_MAX);
    point at = place(reader->options, parts);
    extent own = {at, at},
           all = json_array_size(reader->vertices) ? extent_join(reader->spread, own) : own;
    int32_t span = MAX(all.max.x - all.min.x, MAX(all.max.y - all.min.y, all.max.z - all.min.z));
    if (span > reader->options.span_max)
        return REFUSE_LINE(&reader->lines,
                           "with this vertex the mesh is %.15g across, and the limit is %.15g; if "
                           "it is in other units, give a \"scale\" (--scale)",
                           (double)span / LENGTH_SCALE,
                           (double)reader->options.span_max / LENGTH_SCALE);
    reader->spread = all;
    json_array_append_new(reader->vertices, json_point(at));
    return STATUS_OK;
}

static status read_corner(obj_reader *reader, char *word, json_t *face) {
    int64_t number, count = (int64_t)json_array_size(reader->vertices);
    word[strcspn(word, "/")] = '\0';
    if (!word_is_whole(word, &number) || !number)
        return REFUSE_LINE(&reader->lines,
                           "expected a vertex's number, from 1 or -1, got \"%.32s\"", word);
    if (number < -count)
        return REFUSE_LINE(&reader->lines, "there is no vertex %.32s: only %d come before", word,
                           (int)count);
    if (json_array_size(face) == FACE_CORNERS_MAX)
        return REFUSE_LINE(&reader->lines, "the limit is %d corners a face", FACE_CORNERS_MAX);
    if (number > reader->highest) {
        reader->highest = number;
        reader->highest_line = reader->lines.number;
    }
    /* In a mirror, a face must go round the other way to keep looking up. */
    json_array_insert_new(face, reader->options.left_handed ? 0 : json_array_size(face),
                          json_integer(number < 0 ? count + number : number - 1));
    return STATUS_OK;
}

static status read_face(obj_reader *reader, char *rest) {
    if (json_array_size(reader->faces) == MESH_FACES_MAX)
        return REFUSE_LINE(&reader->lines, "the limit is %d faces", MESH_FACES_MAX);
    json_t *face = json_array();
    json_array_append_new(reader->faces, face);
    for (char *word; (word = line_take_word(&rest));)
        TRY(read_corner(reader, word, face));
    if (json_array_size(face) < 3)
        return REFUSE_LINE(&reader->lines, "a face needs 3 corners, and this has %zu",
                           json_array_size(face));
    error cause;
    if (mesh_count_face(&reader->corner_pairs, (int64_t)json_array_size(face), &cause))
        return REFUSE_LINE(&reader->lines, "%s", cause.message);
    return STATUS_OK;
}

static bool is_letter(char character) {
    return isalpha((unsigned char)character) || character == '_';
}

/* Exporters add statements of their own, so any word will do. But "V" or "v1.5" is a broken vertex,
 * and to skip that would shift the number of every later one. */
static bool is_skipped(const char *key) {
    return is_letter(key[0]) && (is_letter(key[1]) || !strchr("vVfF", key[0]));
}

/* A line without its comment, joined to those that its backslashes lead on to. */
static char *next_statement(line_reader *lines) {
    char *line = lines_next(lines), *last = line;
    while (last) {
        char *end = last + strcspn(last, "#");
        *end = '\0';
        last = end > last && end[-1] == '\\' ? lines_next(lines) : NULL;
        if (last)
            memset(end - 1, ' ', (size_t)(last - end + 1));
    }
    return line;
}

static status read_statements(obj_reader *reader) {
    for (char *line; (line = next_statement(&reader->lines));) {
        const char *key = line_take_word(&line);
        if (text_equal(key, "v"))
            TRY(read_vertex(reader, line));
        else if (text_equal(key, "f"))
            TRY(read_face(reader, line));
        else if (key && !is_skipped(key))
            return REFUSE_LINE(&reader->lines,
                               "expected an OBJ statement such as v or f, got \"%.32s\"", key);
    }
    return STATUS_OK;
}

static status check_mesh(obj_reader *reader) {
    if (!json_array_size(reader->faces) && !json_array_size(reader->vertices))
        return REFUSE_LINE(
            &reader->lines, "%s",
            "the mesh is empty, or this isn't an OBJ file: it has no v or f statement");
    if (!json_array_size(reader->faces))
        return REFUSE_LINE(&reader->lines, "%s", "the mesh is empty: the file ends with no faces");
    if (reader->highest > (int64_t)json_array_size(reader->vertices)) {
        reader->lines.number = reader->highest_line;
        return REFUSE_LINE(&reader->lines, "there is no vertex %lld: the file has %zu",
                           (long long)reader->highest, json_array_size(reader->vertices));
    }
    if (json_array_size(reader->vertices) < 3)
        return REFUSE_LINE(&reader->lines, "%s", "the mesh is empty: it has fewer than 3 vertices");
    return STATUS_OK;
}

status obj_read(buffer *text, obj_options options, json_t **out, extent *spread, error *error) {
    obj_reader reader = {.options = options};
    TRY(lines_open(text, &reader.lines, error));
    reader.vertices = json_array();
    reader.faces = json_array();
    status status = read_statements(&reader);
    if (!status)
        status = check_mesh(&reader);
    *out = status ? NULL : json_pack("{sO sO}", "vertices", reader.vertices, "faces", reader.faces);
    *spread = reader.spread;
    json_decref(reader.vertices);
    json_decref(reader.faces);
    return status;
}
