/* The chunks that a walk has open, with what it needs of their records. It opens one only if its
 * header says that it may be of use, and keeps a bounded number. Times are local. */
#ifndef TOOLS_PATH_CHUNKS_H
#define TOOLS_PATH_CHUNKS_H

#include "tools/load/run.h"

/* A worker's time in one work item, or in one handler inside an item. */
struct rsci_worker_span {
    int64_t start;
    int64_t end;
    uint64_t kind;
};

struct rsci_open_chunk {
    struct rsci_buffer moments; /* of struct rsci_moment_record, by id */
    struct rsci_buffer spans;   /* of struct rsci_worker_span, by end */
    int64_t longest_span_ns;
};

/* May be NULL. */
const struct rsci_moment_record *rsci_chunk_moment(const struct rsci_open_chunk *chunk,
                                                   uint64_t id);

struct rsci_chunks {
    struct rsci_run *run;
    struct rsci_node_chunks *nodes;
    size_t held_bytes;
    uint64_t opened;                 /* one that is opened again counts again */
    struct rsci_table barrier_names; /* from all that have been open */
};

void rsci_chunks_init(struct rsci_chunks *chunks, struct rsci_run *run);
void rsci_chunks_fini(struct rsci_chunks *chunks);

/* Goes through a node's chunks that may have a record in a span of time, the latest first. Set the
 * first three fields and zero the last. The span may be narrowed on the way. */
struct rsci_chunk_search {
    uint32_t node;
    int64_t from;
    int64_t until;
    size_t passed;
};
/* NULL after the last. A chunk lasts until the next call. */
const struct rsci_open_chunk *rsci_chunks_next(struct rsci_chunks *chunks,
                                               struct rsci_chunk_search *search);

/* A `from` for a search that needs only what is later than a job time. It may be too early. */
int64_t rsci_chunks_bound(const struct rsci_chunks *chunks, uint32_t node, int64_t job_time);

/* The walk has come back to `time` on the node: later searches pass over all that is after it. */
void rsci_chunks_retreat(struct rsci_chunks *chunks, uint32_t node, int64_t time);

/* Of a barrier that the node owns, and that triggered at `time`. May be NULL. */
const char *rsci_chunks_barrier_name(struct rsci_chunks *chunks, uint32_t node, uint64_t barrier,
                                     int64_t time);

#endif
