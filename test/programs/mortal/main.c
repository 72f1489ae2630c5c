/* A node that counts its tasks, and then ends without a shutdown.
 *
 *     mortal kill|fault|exit TASKS [FLAGS]
 *
 * It runs TASKS tasks, and meets its end once the file `die` exists. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <rscope/annotations.h>
#include <rscope/runtime.h>

#include "examples/must.h"

enum {
    LOOK_EVERY_US = 10000
};

static int32_t tick(const struct rsc_rt_task *task)
{
    (void)task;
    return 0;
}

int main(int argc, char **argv)
{
    rsc_rt *rt;
    uint32_t task;
    MUST(rsc_rt_create(&argc, argv, &rt));
    MUST(argc == 3 ? RSC_OK : RSC_ERR_ARGUMENT);
    MUST(rsc_rt_register_task(rt, "tick", tick, NULL, &task));
    MUST(rsc_rt_start(rt));
    puts("started");
    fflush(stdout);
    rsc_processor processor = rsc_rt_processor(rt, rsc_rt_node(rt), RSC_PROCESSOR_CPU, 0);
    MUST(rsc_metadata_set_text(rsc_rt_profiler(rt), "fate", argv[1]));
    for (unsigned long left = strtoul(argv[2], NULL, 10); left > 0; left--) {
        rsc_event done;
        MUST(rsc_rt_spawn(rt, processor, task, RSC_NO_BYTES, NULL, &done));
        MUST(rsc_rt_wait(rt, done));
    }
    while (access("die", F_OK) != 0)
        usleep(LOOK_EVERY_US);
    if (strcmp(argv[1], "exit") == 0)
        exit(0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGSEGV, SIG_DFL); /* in place of a sanitizer's handler, or UCX's */
    return raise(strcmp(argv[1], "kill") == 0 ? SIGKILL : SIGSEGV);
}
