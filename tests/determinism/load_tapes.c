/* usage: load_tapes TAPE...
 *
 * Has the library play each, which checks every hash and snapshot in it. It then saves the world,
 * loads that, and prints its hash. load_tapes.mjs does the same for WebAssembly. */
#include "muster.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static muster_world *create(const void *data, size_t size) {
    muster_world_def def = muster_default_world_def();
    def.data = data;
    def.data_size = size;
    muster_error error;
    muster_world *world = muster_world_create(&def, &error);
    if (!world) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    return world;
}

int main(int count, char **words) {
    static char data[16 << 20];
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(words[i], "rb");
        if (!file)
            return 1;
        size_t size = fread(data, 1, sizeof data, file);
        fclose(file);
        muster_world *played = create(data, size);
        const void *saved = muster_world_save(played, &size);
        muster_world *loaded = create(saved, size);
        printf("%016" PRIx64 "\n", muster_world_hash(loaded));
        muster_world_destroy(loaded);
        muster_world_destroy(played);
    }
    return 0;
}
