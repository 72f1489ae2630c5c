#include <malloc.h>
#include <stdio.h>

#include "test/runtime/fixture.h"

#define BUFFER_FLAG " -prof:buffer 1M"
#define BUFFER_BYTES RSCI_MIB

static const char *const levels[] = {"", "-prof" BUFFER_FLAG, "-prof=trace" BUFFER_FLAG};

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void run_thousands(int thousands)
{
    for (; thousands > 0; thousands--) {
        rsc_event last = RSC_NO_EVENT;
        for (int i = 0; i < 1000; i++)
            last = run(cpu(0), do_nothing, NULL, &RSC_RT_LAUNCH(.after = i % 2 ? last : 0));
        MUST(rsc_rt_wait(rt, last));
    }
}

/* A leak of two bytes a task would show. */
START_TEST(heap_is_no_larger_after_a_million_tasks)
{
    start_runtime(levels[_i]);
    run_thousands(100);
    size_t before = heap_bytes();
    run_thousands(900);
    ck_assert_uint_le(heap_bytes(), before + BUFFER_BYTES);
}
END_TEST

SUITE(rt_footprint)
{
    if (heap_bytes() == 0) {
        printf("skipped, since a sanitizer has replaced malloc: footprint\n");
        return;
    }
    tcase_add_loop_test(add_runtime_case(suite, "footprint"),
                        heap_is_no_larger_after_a_million_tasks, 0, RSCI_COUNT_OF(levels));
}
