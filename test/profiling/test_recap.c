/* How a recap merges what has ended. */
#include <stdio.h>

#include "profiling/log/recap.h"
#include "test/sim/logged.h"
#include "test/support/suite.h"

#define LIST(...) ((const uint64_t[]){__VA_ARGS__})

static struct rsci_recap recap;

static void start(void)
{
    rsci_recap_init(&recap, 0);
}

static void finish(void)
{
    rsci_recap_fini(&recap);
}

static size_t rows_of(enum rsci_record_type type)
{
    size_t rows = 0;
    RSCI_LATEST_EACH (row, &recap.latest, type)
        rows++;
    return rows;
}

/* It lasts 10 ns, and has one message of the kind. */
static void add_episode(uint64_t peer, int64_t start, uint64_t kind, bool ongoing)
{
    struct rsci_record record = {RSCI_RECORD_EPISODE,
                                 .episode = {start + 10, start, peer, ongoing, (uint64_t)start,
                                             .kinds = LIST(3, kind, 1, 8),
                                             .kind_ages = LIST(1, (uint64_t)start)}};
    ck_assert(rsci_latest_put(&recap.latest, &record));
}

START_TEST(episodes_are_merged_by_peer_again_and_again)
{
    add_episode(3, 50, 1, true);
    for (int64_t round = 1; round <= 2; round++) {
        for (int64_t i = 0; i < 6; i++)
            add_episode((uint64_t)i % 2, 1000 * round + 100 * i, i < 4 ? 5 : 6, false);
        size_t before = rows_of(RSCI_RECORD_EPISODE);
        rsci_recap_condense(&recap, 6);
        ck_assert_uint_eq(rows_of(RSCI_RECORD_EPISODE), before);
        rsci_recap_condense(&recap, 5);
        ck_assert_uint_eq(rows_of(RSCI_RECORD_EPISODE), 3);
    }
    struct rsci_record like = {RSCI_RECORD_EPISODE, .episode = {.start = 1100, .peer = 1}};
    struct rsci_episode_record sum = rsci_latest_find(&recap.latest, &like)->record.episode;
    ck_assert(sum.time == 2510 && sum.merged == 6 && sum.merged_ns == 60 &&
              sum.peak_age_ns == 2500);
    ck_assert_list(sum.kinds, 6, 5, 4, 32, 6, 2, 16);
    ck_assert_list(sum.kind_ages, 2, 2300, 2500);
}

START_TEST(barriers_with_ever_new_names_take_bounded_room)
{
    const uint64_t barriers = 1000;
    for (uint64_t handle = 1; handle <= barriers; handle++) {
        char name[RSC_NAME_BYTES];
        snprintf(name, sizeof name, "step %u", (unsigned)handle);
        struct rsci_record record = {
            RSCI_RECORD_BARRIER, .barrier = {.barrier = handle, .name = name, .generations = 2}};
        ck_assert(rsci_latest_put(&recap.latest, &record));
        if (handle > 1)
            rsci_recap_note_ended_barriers(&recap, RSC_BYTES(handle));
        rsci_recap_condense(&recap, 8);
    }
    ck_assert_uint_eq(rows_of(RSCI_RECORD_BARRIER), 1 + 64);
    uint64_t generations = 0;
    RSCI_LATEST_EACH (row, &recap.latest, RSCI_RECORD_BARRIER)
        generations += row->record.barrier.generations;
    ck_assert_uint_eq(generations, 2 * barriers);
    ck_assert(rsci_latest_find(
        &recap.latest, &(struct rsci_record){RSCI_RECORD_BARRIER, .barrier = {.barrier = 1}}));
}

SUITE(recap)
{
    TCase *tests = add_case(suite, "recap");
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, episodes_are_merged_by_peer_again_and_again);
    tcase_add_test(tests, barriers_with_ever_new_names_take_bounded_room);
}
