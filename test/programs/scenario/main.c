#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "test/programs/scenario/scenario.h"

rsc_rt *rt;
uint32_t me;
uint32_t nodes;

static struct definition definitions[256];
static size_t definition_count;

void define(struct definition definition)
{
    EXPECT(definition_count, <, COUNT_OF(definitions));
    definitions[definition_count++] = definition;
}

void fail(const char *file, int line, const char *claim, int64_t left, int64_t right)
{
    fprintf(stderr, "%s:%d: on node %u, %s fails with %" PRId64 " and %" PRId64 "\n", file, line,
            me, claim, left, right);
    _exit(EXIT_FAILURE);
}

void shut_down(void)
{
    if (rt)
        OK(rsc_rt_shutdown(rt));
    rt = NULL;
}

static void register_all(void)
{
    for (const struct definition *each = definitions; each < definitions + definition_count;
         each++) {
        if (each->task)
            OK(rsc_rt_register_task(rt, each->name, each->task, NULL, each->id));
        if (each->handler)
            OK(rsc_rt_register_message(rt, each->name, each->handler, NULL, each->id));
        if (each->reduction)
            OK(rsc_rt_register_reduction(rt, each->name, each->reduction, sizeof(uint64_t),
                                         each->id));
    }
}

static const struct definition *scenario_named(const char *name)
{
    for (size_t i = 0; i < definition_count; i++) {
        if (definitions[i].scenario && strcmp(definitions[i].name, name) == 0)
            return &definitions[i];
    }
    fprintf(stderr, "there is no scenario '%s'\n", name);
    _exit(EXIT_FAILURE);
}

static int32_t never_run(const struct rsc_rt_task *task)
{
    (void)task;
    abort();
}

/* A node that is refused says so and exits with 0, so that the launcher lets the others say it too.
 * Two names are no scenarios, but make this node the odd one out. */
int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    rsc_status status = rsc_rt_create(&argc, argv, &rt);
    if (status != RSC_OK) {
        printf("not created: %s\n", rsc_status_text(status));
        return EXIT_SUCCESS;
    }
    me = rsc_rt_node(rt);
    nodes = rsc_rt_nodes(rt);
    EXPECT(nodes, <=, MOST_NODES);
    EXPECT(argc, ==, 2);
    register_all();
    uint32_t extra;
    if (strcmp(argv[1], "extra_task") == 0)
        OK(rsc_rt_register_task(rt, "extra", never_run, NULL, &extra));

    status = strcmp(argv[1], "no_start") == 0 ? RSC_ERR_STATE : rsc_rt_start(rt);
    if (status == RSC_OK)
        scenario_named(argv[1])->scenario();
    shut_down();
    if (status == RSC_OK)
        printf("node %u passed\n", me);
    else
        printf("not started: %s\n", rsc_status_text(status));
    return EXIT_SUCCESS;
}
