/* Jobs that are hard to draw. */
#ifndef TEST_TOOLS_ODD_JOBS_H
#define TEST_TOOLS_ODD_JOBS_H

#include "test/tools/sample_job.h"

#define ODD_NAME "</script><!--<img src=x onerror=\"document.title=1\">\033[31m\xff&amp;\u00e9"
#define VAST_NS (3 * 24 * 3600 * RSCI_SECOND)
#define VAST_LATE_NODE 100

/* The sample job on 4 nodes, of which node 1 was killed at 0.5 s and node 3 left no log. */
void partial_job(void);
/* Two nodes under -prof:keep, with four bins from 1 s on, in two segments. Messages to node 1 were
 * held up for the first 0.5 s. */
void kept_job(void);
/* Killed at 9 s, when nothing had completed since 2 s. */
void frozen_job(void);
/* One node, on which ODD_NAME is the program, a work item, a set, a barrier and metadata. */
void odd_names_job(void);
/* It lasts VAST_NS. Processors are busy for under 50% of it, but for 95% on VAST_LATE_NODE, which
 * the barrier waits for. */
void vast_job(uint32_t nodes);

/* Starts a log that has worker 0, processor 1 and the work item 1. */
struct forge plain_node(uint32_t node, uint32_t nodes, enum rsc_level level);

#endif
