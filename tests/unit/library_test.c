/* libmuster as a game links it: its heap, its threads, its plug-ins and its refusals. It is run in
 * the build folder, and has the program there compile its scenarios. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "muster.h"
#include "muster_plugin.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char data[1 << 16];
    size_t size;
} compiled;

static compiled brawl, plugged;

static void compile(const char *path, const char *flags, compiled *out) {
    char command[1024];
    snprintf(command, sizeof command, "./muster compile '%s/%s' %s -o /dev/stdout",
             getenv("srcdir") ? getenv("srcdir") : "..", path, flags);
    FILE *pipe = popen(command, "r"); // NOLINT(cert-env33-c)
    out->size = fread(out->data, 1, sizeof out->data, pipe);
    assert_int_equal(pclose(pipe), 0);
}

static int compile_all(void **state) {
    (void)state;
    compile("examples/c/scenario.json", "", &brawl);
    compile("examples/plugin/scenario.json", "--plugin examples/plugin/example.so", &plugged);
    return 0;
}

static muster_world_def def_of(const void *data, size_t size) {
    muster_world_def def = muster_default_world_def();
    def.data = data;
    def.data_size = size;
    return def;
}

static muster_world *create(const void *data, size_t size) {
    muster_world_def def = def_of(data, size);
    muster_error error;
    muster_world *world = muster_world_create(&def, &error);
    if (!world)
        fail_msg("%s", error.message);
    return world;
}

static bool spawn(muster_world *world, int number) {
    char id[32];
    snprintf(id, sizeof id, "fighter-%d", number);
    return muster_send_spawn(world, id, number % 2 ? "orc" : "knight", NULL,
                             (muster_vector){number % 13, number % 7, 0});
}

/* Three come and three go, so that no id is used twice. */
static bool churn(muster_world *world) {
    int tick = (int)muster_world_last_tick(world);
    bool sent = true;
    for (int number = 3 * tick; number < 3 * tick + 3; number++) {
        char id[32];
        snprintf(id, sizeof id, "fighter-%d", number - 30);
        sent &= spawn(world, number) && muster_send_despawn(world, id);
    }
    return sent && muster_world_tick(world, 0.1, 0) && muster_world_events(world) &&
           muster_world_actors(world);
}

typedef struct {
    size_t held, peak, calls, fail_at, rescues;
} counting_heap;

static void *count_reallocate(void *memory, size_t size, void *context) {
    counting_heap *heap = context;
    if (heap->fail_at && ++heap->calls % heap->fail_at == 0)
        return NULL;
    heap->calls += !heap->fail_at;
    uint64_t *block = memory ? (uint64_t *)memory - 1 : NULL;
    heap->held += size - (block ? *block : 0);
    heap->peak = heap->held > heap->peak ? heap->held : heap->peak;
    block = realloc(block, size + sizeof *block);
    *block = size;
    return block + 1;
}

static void count_release(void *memory, void *context) {
    uint64_t *block = (uint64_t *)memory - 1;
    ((counting_heap *)context)->held -= *block;
    free(block);
}

static bool rescue(size_t size, void *context) {
    ((counting_heap *)context)->rescues += size > 0;
    return true;
}

static void use_heap(counting_heap *heap) {
    assert_true(muster_set_heap(&(muster_heap){count_reallocate, count_release, rescue, heap}));
}

static int use_malloc(void **state) {
    (void)state;
    return !muster_set_heap(NULL);
}

static void memory_is_flat_through_a_night_of_spawning_and_all_comes_back(void **state) {
    (void)state;
    counting_heap heap = {0};
    use_heap(&heap);
    muster_world *world = create(brawl.data, brawl.size);
    assert_true(muster_tape_keep(world, 1 << 17));
    size_t peaks[2];
    for (int part = 0; part < 2; part++) {
        for (int tick = 0; tick < (part ? 15000 : 5000); tick++)
            assert_true(churn(world));
        peaks[part] = heap.peak;
    }
    assert_in_range(peaks[1], 1, peaks[0] + peaks[0] / 10);
    muster_world_destroy(world);
    assert_int_equal(heap.held, 0);
}

static void loading_a_longer_tape_takes_no_more_memory(void **state) {
    (void)state;
    muster_world *world = create(brawl.data, brawl.size);
    assert_true(muster_tape_stream(world));
    for (int tick = 0; tick < 20000; tick++)
        assert_true(churn(world));
    size_t size;
    const void *taken = muster_tape_take(world, &size);
    void *tape = memcpy(test_malloc(size), taken, size);
    uint64_t hash = muster_world_hash(world);
    muster_world_destroy(world);

    counting_heap heap = {0};
    use_heap(&heap);
    muster_world_destroy(create(tape, size / 4));
    size_t peak = heap.peak;
    world = create(tape, size);
    assert_true(muster_world_hash(world) == hash);
    assert_in_range(heap.peak, 1, peak + peak / 4);
    muster_world_destroy(world);
    test_free(tape);
}

static void a_steady_tick_allocates_nothing(void **state) {
    (void)state;
    counting_heap heap = {0};
    use_heap(&heap);
    muster_world *world = create(brawl.data, brawl.size);
    const char *ids[] = {"fighter-0", "fighter-1"};
    assert_true(spawn(world, 0) && spawn(world, 1) && muster_tape_stream(world));
    size_t before = 0;
    for (int tick = 0; tick < 2400; tick++) {
        before = tick == 1300 ? heap.calls : before;
        muster_vector places[] = {{tick % 9, 0, 0}, {3, tick % 5, 0}};
        assert_true(muster_send_move(world, 2, ids, places) && muster_world_tick(world, 0.1, 0));
        assert_non_null(muster_tape_take(world, NULL));
    }
    assert_int_equal(heap.calls, before);
    muster_world_destroy(world);
}

static void *play_apart(void *hash) {
    muster_world_def def = def_of(brawl.data, brawl.size);
    muster_world *world = muster_world_create(&def, NULL);
    bool fine = muster_tape_keep(world, 1 << 16);
    for (int tick = 0; tick < 700; tick++)
        fine &= churn(world);
    *(uint64_t *)hash = fine ? muster_world_hash(world) : 0;
    muster_world_destroy(world);
    return NULL;
}

static void the_hook_can_rescue_any_allocation(void **state) {
    (void)state;
    uint64_t plain, rescued;
    play_apart(&plain);
    counting_heap heap = {.fail_at = 2};
    use_heap(&heap);
    play_apart(&rescued);
    assert_true(plain && plain == rescued && heap.rescues > 1000);
    assert_false(muster_set_heap(&(muster_heap){.release = count_release}));
}

static void worlds_on_threads_give_what_one_gives_alone(void **state) {
    (void)state;
    uint64_t alone, hashes[4];
    pthread_t threads[4];
    play_apart(&alone);
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, play_apart, &hashes[i]), 0);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        assert_true(alone && hashes[i] == alone);
    }
}

static void a_plugin_is_given_as_its_table(void **state) {
    (void)state;
    const muster_plugin *plugins[] = {&muster_plugin_info, &muster_plugin_info};
    muster_world_def def = def_of(plugged.data, plugged.size);
    muster_error error;
    assert_null(muster_world_create(&def, &error));
    assert_string_equal(error.code, "missing_plugin");
    def.plugins = plugins;
    def.plugin_count = 2;
    assert_null(muster_world_create(&def, &error));
    assert_string_equal(error.code, "bad_plugin");
    def.plugin_count = 1;
    muster_world *world = muster_world_create(&def, &error);
    assert_non_null(world);
    size_t events = 0;
    for (int tick = 0; tick < 50; tick++) {
        assert_true(muster_world_tick(world, 0.1, 0));
        events += muster_value_count(muster_world_events(world));
    }
    assert_true(events > 0);
    muster_world_destroy(world);
}

static void assert_refused(muster_world *world, bool done, const char *code, const char *pointer) {
    assert_false(done);
    assert_string_equal(muster_world_error(world)->code, code);
    assert_string_equal(muster_world_error(world)->pointer, pointer);
}

static void bad_calls_say_where_and_change_nothing(void **state) {
    (void)state;
    muster_world *world = create(brawl.data, brawl.size), *clean = create(brawl.data, brawl.size);
    const char *twice[] = {"a", "a"}, *missing[] = {NULL};
    muster_vector places[] = {{1, 2, 3}, {4, NAN, 6}};
    assert_true(spawn(world, 0) && spawn(clean, 0));
    assert_refused(world, muster_op_send(world), "no_op", "");
    assert_refused(world, muster_send_despawn(world, NULL), "wrong_type", "/id");
    assert_refused(world, muster_send_despawn(world, "\xed\xa0\x80"), "bad_text", "/id");
    assert_refused(world, muster_send_despawn(world, "caf\xe9"), "bad_text", "/id");
    assert_refused(world, muster_send_despawn(world, ""), "out_of_range", "/id");
    assert_refused(world, muster_send_move(world, 2, twice, places), "repeated_key",
                   "/positions/a");
    assert_refused(world, muster_send_move(world, 1, twice, places + 1), "not_finite",
                   "/positions/a/1");
    assert_refused(world, muster_send_move(world, 1, missing, places), "wrong_type", "/positions");
    assert_refused(world, muster_send_move(world, 1, NULL, NULL), "wrong_type", "/positions");
    assert_refused(world, muster_send_attribute(world, "a", "hp", INFINITY), "not_finite",
                   "/attributes/hp");
    assert_refused(world, muster_send_tag(world, "a", "A..B", true), "bad_tag", "/add_tags/0");
    assert_refused(world, muster_send_complete(world, "a", -1, NULL), "out_of_range", "/execution");
    muster_op_begin(world, NULL);
    assert_refused(world, muster_op_send(world), "wrong_type", "/op");
    muster_op_begin(world, "update");
    muster_op_list(world, "tags");
    assert_refused(world, muster_op_send(world), "unbalanced", "/tags");
    muster_op_begin(world, "clear_dead");
    muster_op_close(world);
    assert_refused(world, muster_op_send(world), "unbalanced", "");
    muster_op_begin(world, "define");
    for (int depth = 0; depth < 100000; depth++)
        muster_op_object(world, "plans");
    assert_false(muster_op_send(world));
    assert_string_equal(muster_world_error(world)->code, "too_deep");
    assert_refused(world, muster_world_tick(world, NAN, 0), "not_finite", "/dt");
    assert_refused(world, muster_world_tick(world, -1, 0), "out_of_range", "/dt");
    assert_refused(world, muster_world_tick(world, 0.1, INT64_MIN), "out_of_range", "");
    assert_refused(world, muster_world_finish(world, 0), "ops_waiting", "");
    assert_refused(world, muster_tape_save(world, NULL), "no_tape", "");
    assert_refused(world, muster_tape_take(world, NULL), "no_tape", "");
    assert_refused(world, muster_tape_keep(world, SIZE_MAX), "out_of_range", "");
    assert_refused(world, muster_world_actor(world, "nobody"), "unknown_actor", "");
    assert_true(muster_world_tick(world, 0.1, 0) && muster_world_tick(clean, 0.1, 0));
    assert_int_equal(muster_value_count(muster_world_results(world)), 1);
    assert_true(muster_world_hash(world) == muster_world_hash(clean));
    assert_true(muster_world_finish(world, 0));
    assert_refused(world, muster_world_tick(world, 0.1, 0), "world_finished", "");
    assert_refused(world, spawn(world, 1), "world_finished", "");
    muster_world_destroy(world);
    muster_world_destroy(clean);
}

/* Only a cut within its end leaves a scenario whole. */
static void data_that_is_cut_or_changed_anywhere_is_refused(void **state) {
    (void)state;
    static compiled changed;
    muster_error error;
    for (size_t at = 0; at < brawl.size; at++) {
        changed = brawl;
        changed.data[at] ^= 0x10;
        muster_world_def def = def_of(changed.data, changed.size);
        assert_null(muster_world_create(&def, &error));
        def = def_of(brawl.data, at);
        if (at + 6 < brawl.size) {
            assert_null(muster_world_create(&def, &error));
            assert_string_equal(error.code, "cut_short");
        }
    }
    assert_null(muster_world_create(NULL, NULL));
    assert_null(muster_world_create(&(muster_world_def){0}, &error));
    assert_string_equal(error.code, "bad_def");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(memory_is_flat_through_a_night_of_spawning_and_all_comes_back,
                                  use_malloc),
        cmocka_unit_test_teardown(loading_a_longer_tape_takes_no_more_memory, use_malloc),
        cmocka_unit_test_teardown(a_steady_tick_allocates_nothing, use_malloc),
        cmocka_unit_test_teardown(the_hook_can_rescue_any_allocation, use_malloc),
        cmocka_unit_test(worlds_on_threads_give_what_one_gives_alone),
        cmocka_unit_test(a_plugin_is_given_as_its_table),
        cmocka_unit_test(bad_calls_say_where_and_change_nothing),
        cmocka_unit_test(data_that_is_cut_or_changed_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, compile_all, NULL);
}
