/* A simulated job whose workers, links and barrier do what the test says, through the real probes
 * and into real logs. Each node has two workers and a processor; node 0 owns the barrier. */
#ifndef TEST_TOOLS_STAGE_H
#define TEST_TOOLS_STAGE_H

#include "test/sim/job.h"
#include "test/tools/forge.h"

#define STAGE_NODES 4U
#define STAGE_WORKERS 2U
#define STAGE_LOGS "run"
#define STAGE_NS (2 * RSCI_SECOND)
#define EACH_NODE(node) for (uint32_t node = 0; node < STAGE_NODES; node++)

/* Every node numbers them alike. */
extern struct stage_kinds {
    rsc_kind handlers;
    rsc_kind halo;
    rsc_kind ping;
    rsc_kind compaction;
    rsc_kind sweep;
    rsc_kind checkpoint;
} kinds;

void stage_start(const char *flags);
/* `adjust` changes how each node's host describes itself. */
void stage_start_as(const char *flags, void (*adjust)(struct rsc_host *host));
/* Lets the run last STAGE_NS, ends it, and gives the report as forged_report() does. */
json_t *stage_report(void);

/* After the report: leaves the first half of a node's log, as if it had been killed. */
void stage_cut_log(uint32_t node);
void stage_remove_log(uint32_t node);

rsc_recorder *stage_worker(uint32_t node, uint32_t index);
rsc_recorder *stage_processor(uint32_t node);

/* Halos have 1,000 bytes, and pings 10. */
void stage_queue(uint32_t source, uint32_t target, rsc_kind kind, unsigned count);
/* Each node in the mask handles all that waits for it on its first worker, at the same time as the
 * others, taking the sources in turn. A halo takes that long, and a ping no time. */
void stage_handle(unsigned targets, int64_t halo_ns);

void stage_arrive(uint32_t node, rsc_event precondition);
void stage_trigger(void);

/* Checks the worst finding, with ' for " and null for none. */
#define assert_worst(report, kind, node, cause)            \
    do {                                                   \
        json_t *judged = (report);                         \
        assert_json_at(judged, "findings.0.kind", kind);   \
        assert_json_at(judged, "findings.0.node", node);   \
        assert_json_at(judged, "findings.0.cause", cause); \
    } while (0)

#define assert_findings(report, count) \
    ck_assert_uint_eq(json_array_size(json_at(report, "findings")), count)

static inline const char *text_at(json_t *report, const char *path)
{
    return json_string_value(json_at(report, path));
}

#endif
