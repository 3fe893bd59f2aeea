#include "run/clips.h"

status host_import_clip(host *host, const char *path, int64_t *world, error *error) {
    (void)host, (void)path, (void)world;
    return REFUSE(error, "todo", "todo");
}
