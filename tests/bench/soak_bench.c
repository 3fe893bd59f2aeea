/* usage: soak_bench COMPILED TICKS SECONDS
 *
 * For soak_bench.py. It plays a scenario in the library, with no tape, and prints its last hash. */
#include "muster.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    static char data[1 << 22];
    FILE *file = count == 4 ? fopen(words[1], "rb") : NULL;
    if (!file)
        return EXIT_FAILURE;
    muster_world_def def = muster_default_world_def();
    def.data = data;
    def.data_size = fread(data, 1, sizeof data, file);
    fclose(file);
    muster_world *world = muster_world_create(&def, NULL);
    double seconds = strtod(words[3], NULL);
    bool fine = world;
    for (long tick = 1, last = strtol(words[2], NULL, 10); fine && tick <= last; tick++)
        fine = muster_world_tick(world, seconds, tick);
    if (fine)
        printf("%016" PRIx64 "\n", muster_world_hash(world));
    muster_world_destroy(world);
    return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
