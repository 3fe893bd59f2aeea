/* usage: fuzz --target=NAME CORPUS [libFuzzer's flags]
 *
 * It first writes that target's seeds into the folder CORPUS. Given files in place of a folder, it
 * runs those, as any libFuzzer program does. */
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"
#include "fuzz.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static const fuzz_target *const targets[] = {&scenario_target, &ops_target,     &expression_target,
                                             &query_target,    &journal_target, &snapshot_target,
                                             &chunk_target,    &clip_target,    &tape_target,
                                             &obj_target,      &map_target};
static const fuzz_target *chosen;
static const char *corpus;
static sample shared;

/* The linker puts these in place of zstd's, so blobs are stored plain. A checksum would turn away
 * nearly every mutation before our own parsers saw it. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
size_t __wrap_ZSTD_compress2(void *context, void *out, size_t room, const void *in, size_t size);
size_t __wrap_ZSTD_decompress(void *out, size_t room, const void *in, size_t size);
unsigned long long __wrap_ZSTD_getFrameContentSize(const void *in, size_t size);

size_t __wrap_ZSTD_compress2(void *context, void *out, size_t room, const void *in, size_t size) {
    (void)context;
    return __wrap_ZSTD_decompress(out, room, in, size);
}

size_t __wrap_ZSTD_decompress(void *out, size_t room, const void *in, size_t size) {
    REQUIRE(size <= room);
    if (size)
        memcpy(out, in, size);
    return size;
}

unsigned long long __wrap_ZSTD_getFrameContentSize(const void *in, size_t size) {
    (void)in;
    return size;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void fuzz_fail(const char *what) {
    fprintf(stderr, "fuzz: failed: %s\n", what);
    abort();
}

void fuzz_seed(bytes input) {
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%016" PRIx64, corpus,
             hash_bytes(input.data, input.size, 0));
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(input.data, 1, input.size, file) == input.size && !fclose(file));
}

void fuzz_seed_json(json_t *json) {
    buffer text = {0};
    json_print(&text, json, false);
    fuzz_seed(buffer_bytes(&text));
    array_free(text);
    json_decref(json);
}

void fuzz_check_world(world *checked) {
    buffer scenario = {0}, snapshot = {0};
    world *restored;
    error error;
    const char *fault = world_check(checked);
    if (fault)
        fuzz_fail(fault);
    shape_encode(&scenario, &scenario_shape, checked->scenario);
    world_snapshot(checked, &snapshot);
    if (world_restore(buffer_bytes(&scenario), RULES_VERSION, buffer_bytes(&snapshot), NULL,
                      &restored, &error))
        fuzz_fail(error.message);
    world_destroy(restored);
    world_destroy(checked);
    array_free(scenario);
    array_free(snapshot);
}

static void remove_sample(void) {
    host_close(shared.host, &(error){0});
    scratch_store_remove(&shared.store);
}

sample *fuzz_sample(void) {
    if (shared.host)
        return &shared;
    int64_t id;
    shared.game = battle_start(3);
    shared.store = scratch_store_create();
    ASSERT_FINE(host_open((host_options){shared.store.path}, &shared.host, &cause));
    atexit(remove_sample);
    ASSERT_FINE(host_create_world(shared.host, shared.game.scenario, &id, &cause));
    for (int tick = 0; tick < SAMPLE_TICKS; tick++)
        post_tick(shared.host, id, battle_step(&shared.game));
    ASSERT_FINE(host_finish(shared.host, id, &cause));
    world_snapshot(shared.game.world, &shared.snapshot);
    return &shared;
}

world *fuzz_sample_world(void) {
    world *copy;
    ASSERT_FINE(world_restore(buffer_bytes(&fuzz_sample()->game.encoded), RULES_VERSION,
                              buffer_bytes(&shared.snapshot), NULL, &copy, &cause));
    return copy;
}

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *count, char ***words) {
    static const char flag[] = "--target=";
    json_setup();
    for (size_t i = 0; *count > 2 && i < COUNT_OF(targets); i++)
        if (strncmp((*words)[1], flag, sizeof flag - 1) == 0 &&
            text_equal((*words)[1] + sizeof flag - 1, targets[i]->name))
            chosen = targets[i];
    if (!chosen)
        fuzz_fail("usage: fuzz --target=NAME CORPUS [libFuzzer's flags]");
    struct stat about;
    corpus = (*words)[2];
    if (!stat(corpus, &about) && S_ISDIR(about.st_mode))
        chosen->seed();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    chosen->run((bytes){data, size});
    return 0;
}
