/* Knights fight orcs until one side is left. The game moves them and deals the blows, Muster says
 * whom each attacks, and the fight goes on a tape as it is played.
 *
 *     cc examples/c/brawl.c -lmuster -lm -o brawl
 *     muster compile examples/c/scenario.json -o scenario.bin
 *     ./brawl scenario.bin brawl.tape
 *     muster import brawl.tape
 */
#include <muster.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    KNIGHTS = 6,
    FIGHTERS = 15,
    STEP_CM = 17,
    REACH_CM = 150,
    TICKS_MAX = 6000
};

typedef struct fighter {
    char id[24];
    int x_cm, y_cm, health;
    struct fighter *target;
    int64_t execution; /* of its attack */
} fighter;

static muster_world *world;
static fighter fighters[FIGHTERS];

static void fail(const char *what, const char *why) {
    fprintf(stderr, "brawl: %s: %s\n", what, why);
    exit(1);
}

static void check(bool done) {
    if (!done)
        fail(muster_world_error(world)->code, muster_world_error(world)->message);
}

static int64_t now_ms(void) {
    return (int64_t)time(NULL) * 1000;
}

static void load(const char *path) {
    static char data[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file)
        fail(path, "can't read it");
    muster_world_def def = muster_default_world_def();
    def.data = data;
    def.data_size = fread(data, 1, sizeof data, file);
    def.wall_ms = now_ms();
    fclose(file);
    muster_error error;
    if (!(world = muster_world_create(&def, &error)))
        fail(path, error.message);
}

static muster_vector place_of(const fighter *who) {
    return (muster_vector){who->x_cm / 100.0, who->y_cm / 100.0, 0};
}

static void spawn(fighter *who, int number) {
    bool knight = number < KNIGHTS;
    snprintf(who->id, sizeof who->id, "%s-%d", knight ? "knight" : "orc", number);
    who->x_cm = (knight ? -1500 : 1500) + number * 370 % 900;
    who->y_cm = number * 730 % 2000;
    who->health = 100;
    check(muster_send_spawn(world, who->id, knight ? "knight" : "orc", NULL, place_of(who)));
    check(muster_send_attribute(world, who->id, "health", who->health));
}

static fighter *find(const char *id) {
    for (int i = 0; id && i < FIGHTERS; i++)
        if (strcmp(fighters[i].id, id) == 0)
            return &fighters[i];
    return NULL;
}

static void obey(const muster_value *event) {
    fighter *who = find(muster_value_text(event, "unit"));
    int64_t execution = (int64_t)muster_value_number(event, "execution");
    if (who && muster_value_is(event, "type", "command_started")) {
        who->target = find(muster_value_text(event, "target"));
        who->execution = execution;
    } else if (who && muster_value_is(event, "type", "command_ended") &&
               who->execution == execution) {
        who->target = NULL;
    }
}

static int step_toward(int gap_cm) {
    return gap_cm > STEP_CM ? STEP_CM : gap_cm < -STEP_CM ? -STEP_CM : gap_cm;
}

static void act(fighter *who) {
    fighter *foe = who->target;
    if (who->health <= 0 || !foe || foe->health <= 0)
        return;
    if (abs(foe->x_cm - who->x_cm) + abs(foe->y_cm - who->y_cm) > REACH_CM) {
        who->x_cm += step_toward(foe->x_cm - who->x_cm);
        who->y_cm += step_toward(foe->y_cm - who->y_cm);
        const char *id = who->id;
        muster_vector place = place_of(who);
        check(muster_send_move(world, 1, &id, &place));
    } else if ((foe->health -= who < fighters + KNIGHTS ? 2 : 1) > 0) {
        check(muster_send_attribute(world, foe->id, "health", foe->health));
    } else {
        check(muster_send_complete(world, who->id, who->execution, NULL));
        check(muster_send_despawn(world, foe->id));
    }
}

static int standing(int first, int end) {
    int count = 0;
    for (int i = first; i < end; i++)
        count += fighters[i].health > 0;
    return count;
}

/* With this after each tick, a crash loses at most the tick that was under way. */
static void write_tape(FILE *tape) {
    size_t size;
    const void *bytes = muster_tape_take(world, &size);
    if (fwrite(bytes, 1, size, tape) != size || fflush(tape))
        fail("the tape", "can't write it");
}

int main(int count, char **words) {
    if (count != 3)
        fail("usage", "brawl COMPILED_SCENARIO TAPE");
    load(words[1]);
    FILE *tape = fopen(words[2], "wb");
    if (!tape)
        fail(words[2], "can't write it");
    check(muster_tape_stream(world));
    for (int i = 0; i < FIGHTERS; i++)
        spawn(&fighters[i], i);

    do {
        for (int i = 0; i < FIGHTERS; i++)
            act(&fighters[i]);
        check(muster_world_tick(world, 0.1, now_ms()));
        const muster_value *events = muster_world_events(world);
        for (size_t i = 0; i < muster_value_count(events); i++)
            obey(muster_value_at(events, i));
        write_tape(tape);
    } while (standing(0, KNIGHTS) && standing(KNIGHTS, FIGHTERS) &&
             muster_world_last_tick(world) < TICKS_MAX);

    check(muster_send_outcome(world, "knights_standing", standing(0, KNIGHTS)));
    check(muster_world_finish(world, now_ms()));
    write_tape(tape);
    printf("%d knights and %d orcs stand after tick %lld, hash %016llx\n", standing(0, KNIGHTS),
           standing(KNIGHTS, FIGHTERS), (long long)muster_world_last_tick(world),
           (unsigned long long)muster_world_hash(world));
    muster_world_destroy(world);
    return fclose(tape) != 0;
}
