/* A forged job whose totals grow at steady rates, so that top's figures are known exactly. It can
 * be told as logs that grow, or as statuses.
 *
 * Each node has a processor, busy 50% of the time in `sweep`, and a worker, busy 25% in the handler
 * `halo`. It sends the next node 100 halos a second, of 1,000 bytes. Ten generations of the barrier
 * `step` trigger each second. A node's clock is NODE seconds ahead of job time. */
#ifndef TEST_TOOLS_STEADY_JOB_H
#define TEST_TOOLS_STEADY_JOB_H

#include "test/tools/forge.h"
#include "tools/top/watch.h"

#define STEADY_UNIX_NS (1700000000 * RSCI_SECOND) /* at job time 0 */
#define STEADY_WINDOW_NS (5 * RSCI_SECOND)
#define STEADY_BIN_NS (100 * RSCI_MS)

/* Times are job times. */
extern struct steady_job {
    uint32_t nodes;
    uint32_t nodes_in_full; /* in a status; the rest have only a pulse */
    const char *task;
    const char *host;
    uint64_t process;
    enum rsc_send_evidence send_evidence;

    uint32_t straggler; /* its processor is busy 90%, and it is last at the barrier by 40 ms */
    int64_t straggles_from;
    int64_t straggles_until;
    uint32_t jammed; /* node 0's messages to it are held up */
    int64_t jammed_from;
    int64_t jammed_until;
    uint32_t silent;
    int64_t silent_from;
    int64_t silent_until; /* if its log goes on, that must be written in one go */
    int64_t completes_until;

    struct rsci_top_watch watch;
} steady;

/* Also starts the watch. Nothing is wrong until the test says so. */
void steady_start(uint32_t nodes);

/* Appends to each node's log, up to that time: a chunk for every `bins` bins. */
void steady_log_until(int64_t time, unsigned bins);
/* Later chunks go to files with this after the node's number. */
void steady_rename_logs(const char *infix);
void steady_finish_logs(void);
const char *steady_log_path(uint32_t node, const char *infix);

/* What top sees at that time. Each lasts until the next. */
const struct rsci_top_picture *steady_by_logs(int64_t time, uint32_t focus);
const struct rsci_top_picture *steady_by_status(int64_t time, uint32_t focus);

#endif
