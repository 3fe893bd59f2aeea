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
} reading;

/* Y up is a quarter turn about X from Z up, and a left-handed file is a mirror image. */
static point place(obj_options options, const double parts[3]) {
    double y = options.z_up ? parts[1] : -parts[2];
    return point_round(parts[0], options.left_handed ? -y : y, parts[options.z_up ? 2 : 1]);
}

static status read_coordinates(reading *job, char *rest, double parts[3]) {
    for (int i = 0; i < 3; i++) {
        const char *word = line_take_word(&rest);
        if (!word_is_number(word, &parts[i]))
            return REFUSE_LINE(&job->lines, "expected a vertex's three finite numbers, got %s%.32s",
                               word ? "" : "fewer", word ? word : "");
        parts[i] *= job->options.scale * LENGTH_SCALE;
        if (fabs(parts[i]) > LENGTH_MAX)
            return REFUSE_LINE(&job->lines, "the limit for a coordinate is 1000000, got %.15g",
                               parts[i] / LENGTH_SCALE);
    }
    /* A weight or a colour may follow. Anything else may be a statement that lost its line. */
    for (const char *word; (word = line_take_word(&rest));)
        if (!word_is_number(word, &(double){0}))
            return REFUSE_LINE(&job->lines, "expected only numbers after a vertex, got \"%.32s\"",
                               word);
    return STATUS_OK;
}

static status read_vertex(reading *job, char *rest) {
    double parts[3];
    TRY(read_coordinates(job, rest, parts));
    if (json_array_size(job->vertices) == MESH_VERTICES_MAX)
        return REFUSE_LINE(&job->lines, "the limit is %d vertices", MESH_VERTICES_MAX);
    point at = place(job->options, parts);
    extent own = {at, at},
           all = json_array_size(job->vertices) ? extent_join(job->spread, own) : own;
    int32_t span = MAX(all.max.x - all.min.x, MAX(all.max.y - all.min.y, all.max.z - all.min.z));
    if (span > job->options.span_max)
        return REFUSE_LINE(&job->lines,
                           "with this vertex the mesh is %.15g across, and the limit is %.15g; if "
                           "it is in other units, give a \"scale\" (--scale)",
                           (double)span / LENGTH_SCALE,
                           (double)job->options.span_max / LENGTH_SCALE);
    job->spread = all;
    json_array_append_new(job->vertices, json_point(at));
    return STATUS_OK;
}

static status read_corner(reading *job, char *word, json_t *face) {
    int64_t number, count = (int64_t)json_array_size(job->vertices);
    word[strcspn(word, "/")] = '\0';
    if (!word_is_whole(word, &number) || !number)
        return REFUSE_LINE(&job->lines, "expected a vertex's number, from 1 or -1, got \"%.32s\"",
                           word);
    if (number < -count)
        return REFUSE_LINE(&job->lines, "there is no vertex %.32s: only %d come before", word,
                           (int)count);
    if (json_array_size(face) == FACE_CORNERS_MAX)
        return REFUSE_LINE(&job->lines, "the limit is %d corners a face", FACE_CORNERS_MAX);
    if (number > job->highest) {
        job->highest = number;
        job->highest_line = job->lines.number;
    }
    /* In a mirror, a face must go round the other way to keep looking up. */
    json_array_insert_new(face, job->options.left_handed ? 0 : json_array_size(face),
                          json_integer(number < 0 ? count + number : number - 1));
    return STATUS_OK;
}

static status read_face(reading *job, char *rest) {
    if (json_array_size(job->faces) == MESH_FACES_MAX)
        return REFUSE_LINE(&job->lines, "the limit is %d faces", MESH_FACES_MAX);
    json_t *face = json_array();
    json_array_append_new(job->faces, face);
    for (char *word; (word = line_take_word(&rest));)
        TRY(read_corner(job, word, face));
    if (json_array_size(face) < 3)
        return REFUSE_LINE(&job->lines, "a face needs 3 corners, and this has %zu",
                           json_array_size(face));
    error cause;
    if (mesh_count_face(&job->corner_pairs, (int64_t)json_array_size(face), &cause))
        return REFUSE_LINE(&job->lines, "%s", cause.message);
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

static status read_statements(reading *job) {
    for (char *line; (line = next_statement(&job->lines));) {
        const char *key = line_take_word(&line);
        if (text_equal(key, "v"))
            TRY(read_vertex(job, line));
        else if (text_equal(key, "f"))
            TRY(read_face(job, line));
        else if (key && !is_skipped(key))
            return REFUSE_LINE(&job->lines,
                               "expected an OBJ statement such as v or f, got \"%.32s\"", key);
    }
    return STATUS_OK;
}

static status check_mesh(reading *job) {
    if (!json_array_size(job->faces) && !json_array_size(job->vertices))
        return REFUSE_LINE(
            &job->lines, "%s",
            "the mesh is empty, or this isn't an OBJ file: it has no v or f statement");
    if (!json_array_size(job->faces))
        return REFUSE_LINE(&job->lines, "%s", "the mesh is empty: the file ends with no faces");
    if (job->highest > (int64_t)json_array_size(job->vertices)) {
        job->lines.number = job->highest_line;
        return REFUSE_LINE(&job->lines, "there is no vertex %lld: the file has %zu",
                           (long long)job->highest, json_array_size(job->vertices));
    }
    if (json_array_size(job->vertices) < 3)
        return REFUSE_LINE(&job->lines, "%s", "the mesh is empty: it has fewer than 3 vertices");
    return STATUS_OK;
}

status obj_read(buffer *text, obj_options options, json_t **out, extent *spread, error *error) {
    reading job = {.options = options};
    TRY(lines_open(text, &job.lines, error));
    job.vertices = json_array();
    job.faces = json_array();
    status status = read_statements(&job);
    if (!status)
        status = check_mesh(&job);
    *out = status ? NULL : json_pack("{sO sO}", "vertices", job.vertices, "faces", job.faces);
    *spread = job.spread;
    json_decref(job.vertices);
    json_decref(job.faces);
    return status;
}
