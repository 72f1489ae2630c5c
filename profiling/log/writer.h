/* One node's log file. A thread does the compression and the I/O, behind a bounded queue. */
#ifndef PROFILING_LOG_WRITER_H
#define PROFILING_LOG_WRITER_H

#include "profiling/log/batch.h"

struct rsci_writer;

/* Makes the directory and a new file in it. Until it is started, it writes on the caller's thread.
 */
RSC_CHECKED rsc_status rsci_writer_create(const char *directory, uint64_t run_id, uint32_t node,
                                          uint64_t queue_bytes, struct rsci_writer **writer);
RSC_CHECKED rsc_status rsci_writer_start(struct rsci_writer *writer);

/* Empties the batch into a chunk. If the queue is full, its records are lost. */
void rsci_writer_submit(struct rsci_writer *writer, struct rsci_batch *batch);
/* For the last chunks of a run, which are few and hold its totals. */
void rsci_writer_lift_bound(struct rsci_writer *writer);

uint64_t rsci_writer_records_lost(const struct rsci_writer *writer);
uint64_t rsci_writer_cpu_ns(const struct rsci_writer *writer);

/* Waits for the queue to empty, and gives up on a disk that takes nothing for 10 s. */
void rsci_writer_destroy(struct rsci_writer *writer);

#endif
