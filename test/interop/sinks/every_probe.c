/* A host that passes each static probe once, with arguments that test_usdt.py knows. It says when
 * it is ready, and starts at the end of its standard input. */
#include <rscope/annotations.h>
#include <rscope/host.h>

#include "examples/must.h"

enum {
    PEER = 7,
    BYTES = 4321,
    HANDLER_NS = 555,
    GENERATION = 9
};

#define BARRIER UINT64_C(0x2000080000000000)

static void pass_items(rsc_profiler *profiler)
{
    rsc_kind work;
    rsc_kind message;
    rsc_recorder *recorder;
    rsc_link *link;
    MUST(rsc_kind_register(profiler, RSC_KIND_WORK, "mail", RSC_NO_KIND, &work));
    MUST(rsc_kind_register(profiler, RSC_KIND_MESSAGE, "ping\033[2J", work, &message));
    MUST(rsc_recorder_create(profiler, &RSC_RECORDER(.role = RSC_ROLE_WORKER, .name = "clerk"),
                             &recorder));
    MUST(rsc_link_create(profiler, PEER, &link));

    int64_t queued_ns = rsc_probe_queued(link, message, BYTES, &(struct rsc_send_stamp){0});
    rsc_probe_wake(recorder);
    rsc_probe_begin(recorder, work, 0);
    rsc_probe_resume(recorder, work, rsc_probe_pause(recorder));
    rsc_probe_step(recorder, message);
    rsc_probe_handled(link, recorder, message, BYTES, queued_ns, HANDLER_NS);
    rsc_probe_end(recorder, true);
    rsc_probe_begin(recorder, work, 0);
    rsc_probe_end(recorder, false);
    rsc_probe_sleep(recorder);
    rsc_recorder_close(recorder);
}

static void pass_region(rsc_profiler *profiler)
{
    rsc_region *region;
    MUST(rsc_region_create(profiler, "phase", NULL, &region));
    rsc_region_end(region, rsc_region_begin(region));
}

static void pass_barriers(rsc_profiler *profiler)
{
    rsc_barrier_probe *owned;
    rsc_barrier_probe *foreign;
    MUST(rsc_barrier_probe_create(profiler, BARRIER, 0, NULL, false, &owned));
    MUST(rsc_barrier_probe_create(profiler, BARRIER + 1, PEER, NULL, false, &foreign));
    rsc_probe_trigger(owned, &(struct rsc_arrival){0}, true);
    rsc_probe_notified(foreign, GENERATION, INT64_MIN);
}

int main(int argc, char **argv)
{
    rsc_options *options;
    rsc_profiler *profiler;
    struct rsc_host host = {.size = sizeof host, .nodes = PEER + 1, .recorders = 1, .run_id = 1};
    MUST(rsc_options_parse(&argc, argv, &options));
    MUST(rsc_profiler_create(&host, options, &profiler));
    rsc_options_destroy(options);
    MUST(rsc_profiler_start(profiler));
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    pass_items(profiler);
    pass_region(profiler);
    pass_barriers(profiler);
    rsc_profiler_destroy(profiler);
    return EXIT_SUCCESS;
}
