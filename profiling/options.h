/* The -prof flags. */
#ifndef PROFILING_OPTIONS_H
#define PROFILING_OPTIONS_H

#include <limits.h>

#include <rscope/host.h>

#include "base/buffer.h"
#include "profiling/record/domain.h"
#include "profiling/sink/sinks.h"

struct rsc_options {
    bool given; /* any -prof flag at all */
    enum rsc_level levels[RSCI_DOMAINS];
    bool names_ops;
    char directory[PATH_MAX];
    struct rsci_sink_choice sinks;
    uint64_t interval_ns;
    uint64_t buffer_bytes;
    uint64_t keep_bytes; /* 0 for no bound */
    uint64_t stall_ns;
    uint64_t threshold_ns; /* these two are for RSC_LEVEL_SAMPLED */
    uint64_t one_in;
    uint64_t patience_ns; /* these two are for congestion */
    uint64_t rate_bytes;
    struct rsci_buffer detailed_nodes; /* of struct rsc_node_range; empty for all */
    struct rsci_buffer meta;           /* key, NUL, value, NUL, and so on */
};

/* Makes one node's copy, in which the levels are its own. Refuses what only the job's size shows to
 * be wrong. Call fini on the copy even if this fails. */
RSC_CHECKED rsc_status rsci_options_copy(const rsc_options *options, const struct rsc_host *host,
                                         rsc_options *copy);
void rsci_options_fini(rsc_options *options);

/* The log's queue gets a third of the buffer, and the rings the rest. */
static inline uint64_t rsci_options_queue_bytes(const rsc_options *options)
{
    return options->buffer_bytes / 3;
}

/* Visits the -prof:meta pairs, from *cursor == 0 until it returns false. */
bool rsci_options_next_note(const rsc_options *options, size_t *cursor, const char **key,
                            const char **value);

#endif
