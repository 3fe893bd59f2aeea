/* usage: library_bench COMPILED POSITIONS TICKS SECONDS PERIOD ID...
 *
 * For library_bench.py and tick_bench.py. It plays the same moves in three worlds by turns: with no
 * tape, with a ring, and with a stream that is taken after each tick. It prints their hashes, and
 * each tick's microseconds. With a PERIOD other than 0, it plays only the first, a tick every so
 * many seconds. */
#include "muster.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    PLAIN,
    RING,
    STREAM,
    WAYS
};

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void require(bool holds) {
    if (!holds)
        abort();
}

static muster_world *create(const char *path, int way) {
    static char data[1 << 22];
    FILE *file = fopen(path, "rb");
    require(file);
    muster_world_def def = muster_default_world_def();
    def.data = data;
    def.data_size = fread(data, 1, sizeof data, file);
    fclose(file);
    muster_world *world = muster_world_create(&def, NULL);
    require(world && (way != RING || muster_tape_keep(world, 8000000)) &&
            (way != STREAM || muster_tape_stream(world)));
    return world;
}

int main(int count, char **words) {
    static muster_vector places[1000];
    require(count > 6 && count < 1000);
    size_t actors = (size_t)count - 6;
    double period_us = strtod(words[5], NULL) * 1e6;
    int ways = period_us > 0 ? 1 : WAYS;
    muster_world *worlds[WAYS];
    for (int way = 0; way < ways; way++)
        worlds[way] = create(words[1], way);
    FILE *moves = fopen(words[2], "rb");
    double seconds = strtod(words[4], NULL);
    for (long tick = 0; tick < strtol(words[3], NULL, 10); tick++) {
        double took[WAYS] = {0};
        require(moves && fread(places, sizeof *places, actors, moves) == actors);
        for (int turn = 0; turn < ways; turn++) {
            int way = (int)((tick + turn) % ways);
            double began = now_us();
            require(muster_send_move(worlds[way], actors, (const char **)words + 6, places) &&
                    muster_world_tick(worlds[way], seconds, 1 + tick) &&
                    muster_world_results(worlds[way]) && muster_world_events(worlds[way]) &&
                    (way != STREAM || muster_tape_take(worlds[way], NULL)));
            took[way] = now_us() - began;
        }
        for (int way = 0; way < ways; way++)
            printf("%.1f%c", took[way], way + 1 < ways ? ' ' : '\n');
        if (took[PLAIN] < period_us)
            nanosleep(&(struct timespec){0, (long)((period_us - took[PLAIN]) * 1e3)}, NULL);
    }
    for (int way = 0; way < ways; way++) {
        printf("%016" PRIx64 " ", muster_world_hash(worlds[way]));
        muster_world_destroy(worlds[way]);
    }
    return !moves || fclose(moves);
}
