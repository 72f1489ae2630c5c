/* A job of one second, whose every figure is known. On each node:
 *   - the clock is behind job time by node * 1 ms, and the kinds have different numbers;
 *   - one worker is busy 10% of the time, but 50% from 0.4 s to 0.6 s; one processor is busy 80%;
 *   - each bin, 10 "halo" of 1,000 bytes and one "ack" of 10 go to the next node, but three times
 *     the halos from 0.2 s to 0.3 s.
 * Node 0 owns the barrier "residual", at which node 1 is last most often and node 0 by the most. */
#ifndef TEST_TOOLS_SAMPLE_JOB_H
#define TEST_TOOLS_SAMPLE_JOB_H

#include "test/tools/forge.h"

#define SAMPLE_BARRIER 0xb00

enum sample_kind {
    SAMPLE_POLL = 1,
    SAMPLE_HANDLERS,
    SAMPLE_HALO,
    SAMPLE_ACK,
    SAMPLE_TASK
};

uint64_t sample_kind_id(const struct forge *forge, enum sample_kind kind);
int64_t sample_local_ms(const struct forge *forge, int64_t job_ms);

/* A node's log, which the test may add to, and must finish. */
struct forge sample_node(uint32_t node, uint32_t nodes, enum rsc_level level);
void sample_save(struct forge *forge);
void sample_job(uint32_t nodes, enum rsc_level level);

#endif
