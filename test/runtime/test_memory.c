#include "test/runtime/fixture.h"
#include "test/sim/random.h"

#define AT(instance, offset) ((struct rsc_rt_place){instance, offset})

static const uint64_t sizes[] = {0, 1, 7, 4097, 256 * RSCI_KIB, 256 * RSCI_KIB + 1, 9000001};

static void scramble(unsigned char *data, uint64_t bytes)
{
    uint64_t seed = bytes;
    for (uint64_t i = 0; i < bytes; i++)
        data[i] = (unsigned char)(random_next(&seed) | 1);
}

static bool is_zero(const unsigned char *data, uint64_t bytes)
{
    return bytes == 0 || (data[0] == 0 && memcmp(data, data + 1, bytes - 1) == 0);
}

static rsc_status destroy(rsc_instance instance)
{
    rsc_event finish;
    MUST(rsc_rt_instance_destroy(rt, instance, NULL, &finish));
    return rsc_rt_wait(rt, finish);
}

static rsc_status allocate(uint64_t bytes)
{
    rsc_instance instance;
    rsc_event ready;
    MUST(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, 0), bytes, NULL, &instance, &ready));
    return rsc_rt_wait(rt, ready);
}

START_TEST(instance_exists_zeroed_from_its_precondition_until_it_is_destroyed)
{
    start_runtime("");
    rsc_event go = new_event();
    rsc_event ready;
    rsc_instance instance;
    void *data;
    uint64_t bytes;
    MUST(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, 0), 1001, &RSC_RT_LAUNCH(.after = go),
                                &instance, &ready));
    EXPECT(rsc_rt_instance_data(rt, instance, &data, &bytes), RSC_ERR_HANDLE);
    trigger(go);
    MUST(rsc_rt_wait(rt, ready));
    MUST(rsc_rt_instance_data(rt, instance, &data, &bytes));
    ck_assert_uint_eq(bytes, 1001);
    ck_assert(is_zero(data, bytes));
    MUST(destroy(instance));
    EXPECT(rsc_rt_instance_data(rt, instance, &data, &bytes), RSC_ERR_HANDLE);
    EXPECT(destroy(instance), RSC_ERR_POISONED);
}
END_TEST

START_TEST(capacity_is_exact_and_comes_back)
{
    start_runtime("-ll:csize 1");
    rsc_instance most = new_instance(RSCI_MIB - 1);
    EXPECT(allocate(2), RSC_ERR_POISONED);
    ck_assert_contains(captured_stderr(), "-ll:csize");
    EXPECT(allocate(UINT64_MAX), RSC_ERR_POISONED);
    MUST(allocate(1));
    MUST(destroy(most));
    MUST(allocate(RSCI_MIB - 1));
}
END_TEST

START_TEST(copy_moves_exactly_its_range)
{
    start_runtime("-ll:bgslice 1us");
    uint64_t bytes = sizes[_i];
    rsc_instance source = new_instance(bytes + 8);
    rsc_instance target = new_instance(bytes + 8);
    scramble(data_of(source), bytes + 8);
    rsc_event finish;
    MUST(rsc_rt_copy(rt, AT(target, 3), AT(source, 5), bytes, NULL, &finish));
    MUST(rsc_rt_wait(rt, finish));
    ck_assert(memcmp(data_of(target) + 3, data_of(source) + 5, bytes) == 0);
    ck_assert(is_zero(data_of(target), 3) && is_zero(data_of(target) + 3 + bytes, 5));
}
END_TEST

START_TEST(copy_within_an_instance_may_touch_but_not_overlap)
{
    start_runtime("");
    rsc_instance instance = new_instance(9);
    memcpy(data_of(instance), "abcd", sizeof "abcd");
    rsc_event finish;
    EXPECT(rsc_rt_copy(rt, AT(instance, 3), AT(instance, 0), 4, NULL, &finish), RSC_ERR_ARGUMENT);
    EXPECT(rsc_rt_copy(rt, AT(instance, 0), AT(instance, 3), 4, NULL, &finish), RSC_ERR_ARGUMENT);
    MUST(rsc_rt_copy(rt, AT(instance, 4), AT(instance, 0), 4, NULL, &finish));
    MUST(rsc_rt_wait(rt, finish));
    ck_assert_str_eq((const char *)data_of(instance), "abcdabcd");
}
END_TEST

static const struct {
    uint64_t pattern_bytes;
    uint64_t repeats;
} fills[] = {{1, 0}, {1, 1}, {3, 5}, {8, 65536}, {7, 1000003}, {4097, 200}, {300001, 3}};

START_TEST(fill_repeats_its_pattern_over_exactly_its_range)
{
    static unsigned char pattern[300001];
    start_runtime("-ll:bgslice 1us");
    uint64_t pattern_bytes = fills[_i].pattern_bytes;
    uint64_t bytes = pattern_bytes * fills[_i].repeats;
    rsc_instance target = new_instance(bytes + 8);
    scramble(pattern, pattern_bytes);
    rsc_event finish;
    MUST(rsc_rt_fill(rt, AT(target, 3), bytes, (struct rsc_bytes){pattern, pattern_bytes}, NULL,
                     &finish));
    MUST(rsc_rt_wait(rt, finish));
    const unsigned char *data = data_of(target);
    uint64_t right = 0;
    while (right < bytes && memcmp(data + 3 + right, pattern, pattern_bytes) == 0)
        right += pattern_bytes;
    ck_assert_uint_eq(right, bytes);
    ck_assert(is_zero(data, 3) && is_zero(data + 3 + bytes, 5));
}
END_TEST

static const struct {
    uint64_t offset;
    uint64_t bytes;
} outside[] = {{0, 17}, {16, 1}, {17, 0}, {UINT64_MAX, 2}, {2, UINT64_MAX}};

START_TEST(range_outside_an_instance_fails_and_writes_nothing)
{
    start_runtime("-ll:csize 1");
    rsc_instance small = new_instance(16);
    rsc_instance large = new_instance(RSCI_MIB - 16);
    struct rsc_rt_place bad = {small, outside[_i].offset};
    uint64_t bytes = outside[_i].bytes;
    memset(data_of(large), 1, 32);
    struct reply *replies[] = {WATCH(RSC_OP_STATUS), WATCH(RSC_OP_STATUS), WATCH(RSC_OP_STATUS)};
    MUST(rsc_rt_copy(rt, bad, AT(large, 0), bytes, WATCHED(replies[0]), NULL));
    MUST(rsc_rt_copy(rt, AT(large, 0), bad, bytes, WATCHED(replies[1]), NULL));
    MUST(rsc_rt_fill(rt, bad, bytes, (struct rsc_bytes){"x", 1}, WATCHED(replies[2]), NULL));
    for (size_t i = 0; i < RSCI_COUNT_OF(replies); i++)
        ck_assert_ended(replies[i], RSC_OP_FAILED, RSC_ERR_ARGUMENT);
    ck_assert(is_zero(data_of(small), 16));
    ck_assert_int_eq(*data_of(large), 1);

    /* The failures have let go of both. */
    MUST(destroy(small));
    MUST(destroy(large));
    MUST(allocate(RSCI_MIB));
}
END_TEST

START_TEST(copy_fails_if_an_end_is_destroyed_before_it_starts)
{
    start_runtime("");
    rsc_instance ends[] = {new_instance(8), new_instance(8)};
    rsc_event go = new_event();
    rsc_event finish;
    struct reply *reply = WATCH(RSC_OP_STATUS);
    MUST(rsc_rt_copy(rt, AT(ends[0], 0), AT(ends[1], 0), 8, WATCHED(reply, .after = go), &finish));
    MUST(destroy(ends[_i]));
    trigger(go);
    EXPECT(rsc_rt_wait(rt, finish), RSC_ERR_POISONED);
    ck_assert_ended(reply, RSC_OP_FAILED, RSC_ERR_HANDLE);
}
END_TEST

static uint32_t destroy_from_worker(rsc_rt_work *work, void *instance)
{
    (void)work;
    MUST(rsc_rt_instance_destroy(rt, *(const rsc_instance *)instance, NULL, NULL));
    return RSC_RT_WORK_MOVED;
}

/* The only worker takes the copy's first slice, and then the item that destroys its source. */
START_TEST(copy_under_way_outlives_its_source)
{
    const uint64_t bytes = 4 * RSCI_MIB;
    start_runtime("-ll:bgwork 1 -ll:bgslice 1us -ll:csize 8");
    rsc_instance source = new_instance(bytes);
    rsc_instance target = new_instance(bytes);
    memset(data_of(source), 9, bytes);
    rsc_event finish;
    occupy_worker();
    MUST(rsc_rt_copy(rt, AT(target, 0), AT(source, 0), bytes, NULL, &finish));
    MUST(rsc_rt_work_activate(new_work("destroyer", destroy_from_worker, &source)));
    free_worker();
    MUST(rsc_rt_wait(rt, finish));
    ck_assert_int_eq(data_of(target)[bytes - 1], 9);
    MUST(allocate(bytes));
}
END_TEST

START_TEST(copies_and_fills_are_the_workers_time)
{
    start_runtime("-prof");
    rsc_instance instance = new_instance(2 * RSCI_MIB);
    rsc_event filled;
    rsc_event copied;
    MUST(rsc_rt_fill(rt, AT(instance, 0), RSCI_MIB, (struct rsc_bytes){"x", 1}, NULL, &filled));
    MUST(rsc_rt_copy(rt, AT(instance, RSCI_MIB), AT(instance, 0), RSCI_MIB,
                     &RSC_RT_LAUNCH(.after = filled), &copied));
    MUST(rsc_rt_wait(rt, copied));
    ck_assert_int_eq(data_of(instance)[2 * RSCI_MIB - 1], 'x');
    ck_assert_uint_gt(worker_kind("fills").busy_ns, 0);
    ck_assert_uint_gt(worker_kind("copies").busy_ns, 0);
    struct rsc_worker_kind step = worker_kind("local copy");
    ck_assert_str_eq(step.inside, "copies");
}
END_TEST

SUITE(rt_memory)
{
    TCase *memory = add_runtime_case(suite, "memory");
    tcase_add_test(memory, instance_exists_zeroed_from_its_precondition_until_it_is_destroyed);
    tcase_add_test(memory, capacity_is_exact_and_comes_back);
    tcase_add_loop_test(memory, copy_moves_exactly_its_range, 0, RSCI_COUNT_OF(sizes));
    tcase_add_test(memory, copy_within_an_instance_may_touch_but_not_overlap);
    tcase_add_loop_test(memory, fill_repeats_its_pattern_over_exactly_its_range, 0,
                        RSCI_COUNT_OF(fills));
    tcase_add_loop_test(memory, range_outside_an_instance_fails_and_writes_nothing, 0,
                        RSCI_COUNT_OF(outside));
    tcase_add_loop_test(memory, copy_fails_if_an_end_is_destroyed_before_it_starts, 0, 2);
    tcase_add_test(memory, copy_under_way_outlives_its_source);
    tcase_add_test(memory, copies_and_fills_are_the_workers_time);
}
