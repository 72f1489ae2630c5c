/* Writes, under $FORGED_RUNS, one node's log of what Perfetto is bad at: ties and overlaps, each
 * from last to first. test_crowd.py has the same figures. Times are in ns. */
#include <stdlib.h>
#include <unistd.h>

#include "test/interop/forge/runs.h"

enum {
    CPU,
    WORKER
};

enum {
    TASK = 1,
    COPY,
    WORK,
    HANDLER,
    REGION
};

enum {
    MANY = 600,
    COPIES = 1100,
    END = 100000
};

static void add_task(struct forge *forge, uint64_t finish, uint64_t creator, int64_t created,
                     int64_t started, int64_t ended)
{
    FORGE(forge, OPERATION, operation, ended, .weight = 1, .op_type = RSC_OP_TYPE_TASK,
          .kind = TASK, .error_code = RSCI_ABSENT, .processor = PROCESSOR_OF(0, 0),
          .finish = finish, .precondition = creator, .creator = creator, .created = created,
          .ready = started, .started = started, .ended = ended);
}

/* Two tasks whose waits cross. The second launches many at one time, which wait for its end. */
static void add_tasks(struct forge *forge)
{
    uint64_t first = EVENT_OF(0, 1);
    uint64_t second = EVENT_OF(0, 2);
    FORGE(forge, WAIT, wait, 500, 1, first, 0, 200, 450);
    add_task(forge, first, 0, 100, 100, 600);
    FORGE(forge, WAIT, wait, 600, 1, second, first, 300, 600);
    add_task(forge, second, 0, 200, 200, 1000);
    for (int i = MANY; i-- > 0;)
        add_task(forge, EVENT_OF(0, 10 + i), second, 700, 1000 + 10 * i, 1010 + 10 * i);
}

/* Each work item begins as the last ends, and its handler fills it, the moment that it is sent. */
static void add_work(struct forge *forge)
{
    for (int i = MANY; i-- > 0;) {
        int64_t start = 1000 + 10 * i;
        FORGE(forge, MESSAGE, message, start + 10, 1, WORKER, 0, HANDLER, 8, start, 10);
        FORGE(forge, SPAN, span, start + 10, 1, WORKER, WORK, 10, 0, 0);
    }
}

static void add_overlaps(struct forge *forge)
{
    for (int i = MANY; i-- > 0;) {
        int length = i * 37 % 200;
        FORGE(forge, REGION, region, 1000 + i * 13 % 500 + length, 1, REGION, length, 1);
        FORGE(forge, REGION, region, 2000, 1, REGION, 1000, 2);
    }
    for (int i = COPIES; i-- > 0;)
        FORGE(forge, OPERATION, operation, 20000 + i, .weight = 1, .op_type = RSC_OP_TYPE_COPY,
              .kind = COPY, .error_code = RSCI_ABSENT, .finish = EVENT_OF(0, 1000 + i),
              .created = 10000, .ready = 10000, .started = 10000 + i, .ended = 20000 + i);
}

START_TEST(crowd_is_forged)
{
    const char *directory = getenv("FORGED_RUNS");
    ck_assert(directory && chdir(directory) == 0);
    struct forge forge = forge_begin(FORGED_RUN, 0, 1, RSC_LEVEL_TRACE);
    FORGE(&forge, THREAD, thread, 0, CPU, RSC_ROLE_PROCESSOR, "cpu 0", PROCESSOR_OF(0, 0));
    FORGE(&forge, THREAD, thread, 0, WORKER, RSC_ROLE_WORKER, "worker 0", 0);
    FORGE(&forge, KIND, kind, 0, TASK, RSC_KIND_OPERATION, 0, "task");
    FORGE(&forge, KIND, kind, 0, COPY, RSC_KIND_OPERATION, 0, "copy");
    FORGE(&forge, KIND, kind, 0, WORK, RSC_KIND_WORK, 0, "work");
    FORGE(&forge, KIND, kind, 0, HANDLER, RSC_KIND_MESSAGE, WORK, "handler");
    FORGE(&forge, KIND, kind, 0, REGION, RSCI_KIND_REGION, 0, "region");
    add_tasks(&forge);
    add_work(&forge);
    add_overlaps(&forge);
    forge_save(&forge, END);
}
END_TEST

SUITE(forge_crowd)
{
    tcase_add_test(add_case(suite, "crowd"), crowd_is_forged);
}
