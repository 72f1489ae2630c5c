/* The walk over operations and events, for logs without moments. */
#include "test/tools/paths.h"

enum {
    TOP = 1,
    SOLVE,
    MERGER,
    USER_EVENT,
    DECOY,
    HOG,
    UNTRACED = 99
};

/* A task's kind and its finish event have one number. */
#define TASK(forge, which, on, ...)                                                               \
    FORGE(forge, OPERATION, operation, .weight = 1, .op_type = RSC_OP_TYPE_TASK, .kind = (which), \
          .finish = (which), .processor = (on), .ended = RSCI_ABSENT, __VA_ARGS__)

static struct forge begin(uint32_t node, uint32_t nodes)
{
    struct forge forge = forge_begin(FORGED_RUN, node, nodes, RSC_LEVEL_TRACE);
    FORGE(&forge, KIND, kind, .id = TOP, .name = "top");
    FORGE(&forge, KIND, kind, .id = SOLVE, .name = "solve");
    FORGE(&forge, KIND, kind, .id = DECOY, .name = "decoy");
    FORGE(&forge, KIND, kind, .id = HOG, .name = "hog");
    return forge;
}

static void add_top(struct forge *forge, uint64_t awaited)
{
    FORGE(forge, WAIT, wait, .time = 520, .weight = 1, .operation = TOP, .event = awaited,
          .blocked = 50, .ready = 510);
    TASK(forge, TOP, 1, .created = 10, .ready = 11, .started = 12, .time = 600);
}

START_TEST(follows_waits_mergers_and_launches_across_nodes)
{
    struct forge forge = begin(0, 2);
    FORGE(&forge, TRIGGER, trigger, .time = 450, .weight = 1, .event = MERGER, .is_merger = 1,
          .cause = SOLVE, .caller = TOP, .called = 40);
    FORGE(&forge, TRIGGER, trigger, .time = 460, .weight = 1, .event = USER_EVENT, .cause = MERGER,
          .caller = TOP, .called = 45);
    add_top(&forge, USER_EVENT);
    forge_save(&forge, 1000);
    forge = begin(1, 2);
    TASK(&forge, DECOY, 2, .creator = TOP, .created = 20, .ready = 60, .started = 61, .time = 70);
    TASK(&forge, SOLVE, 2, .creator = TOP, .precondition = DECOY, .created = 75 - 45 * _i,
         .ready = 100, .started = 110, .time = 400);
    forge_save(&forge, 1000);
    const char *steps = steps_in_words(tiled_path(), true);
    ck_assert_contains(steps, "1 ready-queue solve 110; 1 task solve 400; 0 wire 450; "
                              "0 trigger 460; 0 trigger 510; 0 ready-queue top 520; "
                              "0 task top 600; ");
    ck_assert_contains(steps, _i ? "0 task top 20; 1 wire 60; 1 ready-queue decoy 61; "
                                   "1 task decoy 70; 1 trigger 100; "
                                 : "0 task top 75; 1 wire 100; ");
}

START_TEST(a_task_that_lacked_its_processor_follows_the_one_that_held_it)
{
    struct forge forge = begin(0, 1);
    TASK(&forge, HOG, 1, .creator = TOP, .created = 20, .ready = 21, .started = 55, .time = 515);
    add_top(&forge, UNTRACED);
    forge_save(&forge, 1000);
    ck_assert_str_eq(steps_in_words(tiled_path(), true),
                     "0 program 11; 0 ready-queue top 12; 0 task top 50; 0 ready-queue hog 55; "
                     "0 task hog 515; 0 ready-queue top 520; 0 task top 600; ");
}

START_TEST(a_wait_for_an_unknown_event_is_a_hole)
{
    struct forge forge = begin(0, 1);
    add_top(&forge, UNTRACED);
    forge_save(&forge, 1000);
    json_t *path = tiled_path();
    ck_assert_contains(steps_in_words(path, true), "0 task top 50; 0 unknown not traced 510; ");
    ck_assert_int_eq(integer_of(path, "unknown_ns"), 460);
}

START_TEST(a_cycle_of_causes_ends_the_walk)
{
    struct forge forge = begin(0, 1);
    TASK(&forge, SOLVE, 1, .creator = HOG, .precondition = HOG, .created = 10, .ready = 20,
         .started = 30, .time = 100);
    TASK(&forge, HOG, 1, .creator = SOLVE, .precondition = SOLVE, .created = 10, .ready = 20,
         .started = 30, .time = 90);
    forge_save(&forge, 1000);
    ck_assert_contains(steps_in_words(tiled_path(), false), "0 unknown not traced; ");
}

SUITE(path_by_events)
{
    TCase *walk = add_case(suite, "walk");
    tcase_add_loop_test(walk, follows_waits_mergers_and_launches_across_nodes, 0, 2);
    tcase_add_test(walk, a_task_that_lacked_its_processor_follows_the_one_that_held_it);
    tcase_add_test(walk, a_wait_for_an_unknown_event_is_a_hole);
    tcase_add_test(walk, a_cycle_of_causes_ends_the_walk);
}
