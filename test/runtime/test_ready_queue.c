#include "runtime/processor/ready_queue.h"
#include "test/sim/random.h"
#include "test/support/suite.h"

enum {
    ENTRIES = 4000
};

static struct rsci_ready entries[ENTRIES];
static struct rsci_ready *sorted[ENTRIES]; /* the next to leave is last */
static size_t queued;

static int64_t rank_of(const struct rsci_ready *entry)
{
    return (int64_t)entry->priority * 2 + entry->resumes;
}

static void insert_sorted(struct rsci_ready *entry)
{
    size_t place = queued++;
    for (; place > 0 && rank_of(sorted[place - 1]) >= rank_of(entry); place--)
        sorted[place] = sorted[place - 1];
    sorted[place] = entry;
}

START_TEST(queue_agrees_with_a_sorted_list)
{
    static const uint64_t spreads[] = {1, 2, 10, (uint64_t)1 << 32};
    uint64_t seed = (uint64_t)_i;
    uint64_t push_percent = 45 + random_below(&seed, 50);
    struct rsci_ready_queue queue;
    rsci_ready_init(&queue, 0);
    for (size_t pushed = 0; pushed < ENTRIES || queued > 0;) {
        if (pushed < ENTRIES && random_below(&seed, 100) < push_percent) {
            struct rsci_ready *entry = &entries[pushed++];
            entry->priority = (int32_t)random_below(&seed, spreads[_i % 4]);
            entry->resumes = random_below(&seed, 8) == 0;
            rsci_ready_push(&queue, entry);
            insert_sorted(entry);
        } else {
            ck_assert_ptr_eq(rsci_ready_pop(&queue), queued ? sorted[--queued] : NULL);
        }
    }
    ck_assert_ptr_null(rsci_ready_pop(&queue));
}
END_TEST

SUITE(rt_ready_queue)
{
    tcase_add_loop_test(add_case(suite, "order"), queue_agrees_with_a_sorted_list, 0, 8);
}
