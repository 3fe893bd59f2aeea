/* What the files of an inspection share, beyond what detectors see. */
#pragma once

#include "engine/tick/scenario.h"
#include "history/inspection/detector.h"

/* happenings.c: the rows of some ticks, each stream in the order that it happens. */

typedef struct {
    int64_t from, to;
    int64_t checkpoint; /* the last before them */
    ARRAY(int64_t) times_us;
    struct {
        ARRAY(happening) all;
        uint32_t next;
    } streams[STREAMS];
    document decoded;
    int64_t first_kept;  /* the world's first tick, as it is now */
    track_reader before; /* which stays a tick behind */
} window;

/* Lasting rows that began on one tick, and hadn't ended by the last that was read. */
typedef struct {
    word key;
    int64_t stream, tick, count;
} open_rows;

status window_read(inspector *inspector, window *into, error *error);
void window_free(window *window);

/* scene.c */

typedef struct {
    word key, value;
} word_pair;

void scene_learn_attribute(inspector *inspector, const name *attribute);
void scene_begin(inspector *inspector, const scenario *given);
figure *scene_figure(inspector *inspector, word id);
/* Changes the scene, and tells the detectors. */
void scene_apply(inspector *inspector, const happening *row);
void scene_note_choices(inspector *inspector, const session_view *session, pair_tables tables);
/* Forgets what can't matter again. */
void scene_tidy(inspector *inspector);
void scene_forget_pools(inspector *inspector);

/* motion.c */

typedef struct {
    figure *actor;
    const track *track;
} change;
typedef LIST(change) change_list;

/* Moves the actors, and gives those whose attributes have changed. */
change_list motion_follow(inspector *inspector, track_list tracks);
/* Works out who is within reach of their targets. */
void motion_attend(inspector *inspector);

/* effects.c */

extern const size_t mark_size;
/* `before` is the tick before. */
void effects_follow(inspector *inspector, change_list changes, track_list before);
bool effects_is_over(void *inspector, void *mark);

/* words.c */

/* Forgets the texts that no record holds, once there are twice as many as it last kept. */
void words_tidy(inspector *inspector);
void words_put(const inspector *inspector, buffer *out);
void words_get(inspector *inspector, decoder *in);

/* episodes.c */

typedef struct {
    word key;
    int64_t kind;
    word session, batch, command;
} mute;

void episodes_keep(inspector *inspector, const cell *values);
void episodes_free(inspector *inspector);

/* own_checks.c */

typedef struct {
    word name, sql, hint, setting;
    int64_t harm, rows;
    int64_t overdrawn_us; /* of the time that it may take */
    int64_t failure;      /* the number of that episode, once it has been stopped */
    moment stopped;
    word cause, detail;
} own_check;

status checks_run(inspector *inspector, const window *window, error *error);
/* Withdraws all that they have found, and lets any that was stopped run again. */
void checks_forget(inspector *inspector);
void checks_tell(inspector *inspector);

/* audit_rules.c */

/* The request's thresholds come first, then the audit's, then the defaults. */
void rules_begin(inspector *inspector, const audit *own);

/* inspector.c */

size_t inspector_record_size(int table);

/* stored.c */

/* Sets `resumed`, unless there is none that this build can go on with. */
status stored_load(inspector *inspector, bool with_episodes, error *error);
