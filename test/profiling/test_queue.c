/* What waits for a slow disk, and what is dropped. */
#include <stdlib.h>

#include "profiling/log/queue.h"
#include "test/support/suite.h"

enum {
    ROOM = 1000
};

static struct rsci_queue queue;

static void start(void)
{
    rsci_queue_init(&queue, ROOM);
}

/* It has a record for each byte. */
static uint64_t put(enum rsci_cargo cargo, uint32_t size, int64_t latest)
{
    struct rsci_parcel *parcel = malloc(sizeof *parcel);
    ck_assert_ptr_nonnull(parcel);
    *parcel = (struct rsci_parcel){
        .cargo = cargo, .header = {.records = size, .latest = latest}, .size = size};
    return rsci_queue_put(&queue, parcel);
}

/* The sizes end with 0. */
static void assert_comes_out(const size_t *sizes)
{
    for (; *sizes; sizes++) {
        struct rsci_parcel *parcel = rsci_queue_take(&queue);
        ck_assert_ptr_nonnull(parcel);
        ck_assert_uint_eq(parcel->size, *sizes);
        rsci_queue_done(&queue, parcel);
    }
    ck_assert_ptr_null(rsci_queue_take(&queue));
    ck_assert(queue.bytes == 0 && queue.urgent_bytes == 0);
}

#define ASSERT_COMES_OUT(...) assert_comes_out((const size_t[]){__VA_ARGS__, 0})

START_TEST(totals_go_ahead_of_items_and_push_out_the_newest)
{
    ck_assert_uint_eq(put(RSCI_CARGO_ITEMS, 400, 0) + put(RSCI_CARGO_ITEMS, 500, 0), 0);
    ck_assert_uint_eq(put(RSCI_CARGO_ITEMS, 200, 0), 200);
    ck_assert_uint_eq(put(RSCI_CARGO_TOTALS, 100, 0), 0);
    ck_assert_uint_eq(put(RSCI_CARGO_INTERIM, 50, 0), 500);
    ASSERT_COMES_OUT(100, 50, 400);
}

START_TEST(the_items_that_wait_span_a_second_at_most)
{
    ck_assert_uint_eq(put(RSCI_CARGO_ITEMS, 1, 5) + put(RSCI_CARGO_ITEMS, 2, 5 + RSCI_SECOND), 0);
    ck_assert_uint_eq(put(RSCI_CARGO_ITEMS, 3, 6 + RSCI_SECOND), 3);
    ck_assert_uint_eq(put(RSCI_CARGO_TOTALS, 4, 9 * RSCI_SECOND), 0);
    ASSERT_COMES_OUT(4, 1, 2);
}

START_TEST(each_lane_takes_one_of_any_size_and_no_more)
{
    ck_assert_uint_eq(put(RSCI_CARGO_ITEMS, 3 * ROOM, 0), 0);
    ck_assert_uint_eq(put(RSCI_CARGO_TOTALS, 2 * ROOM, 0), 0);
    ck_assert_uint_eq(put(RSCI_CARGO_ITEMS, 1, 0) + put(RSCI_CARGO_TOTALS, 2, 0), 3);
    queue.is_unbounded = true;
    ck_assert_uint_eq(put(RSCI_CARGO_TOTALS, 5, 0), 0);
    ASSERT_COMES_OUT(2 * ROOM, 5, 3 * ROOM);
}

SUITE(queue)
{
    TCase *tests = add_case(suite, "queue");
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_test(tests, totals_go_ahead_of_items_and_push_out_the_newest);
    tcase_add_test(tests, the_items_that_wait_span_a_second_at_most);
    tcase_add_test(tests, each_lane_takes_one_of_any_size_and_no_more);
}
