/* The -prof flags. */
#ifndef PROFILING_OPTIONS_H
#define PROFILING_OPTIONS_H

#include <limits.h>

#include <rscope/host.h>

#include "base/buffer.h"
#include "profiling/record/domain.h"

struct rsc_options {
    bool given; /* any -prof flag at all */
    enum rsc_level levels[RSCI_DOMAINS];
    char directory[PATH_MAX];
    uint64_t interval_ns;
    uint64_t buffer_bytes;
    struct rsci_buffer detailed_nodes; /* pairs of uint64_t, first and last; empty for all */
    struct rsci_buffer meta;           /* key, NUL, value, NUL, and so on */
};

/* The level at which this node logs a domain. */
enum rsc_level rsci_options_level(const rsc_options *options, uint32_t node,
                                  enum rsci_domain_id domain);

/* Refuses what only the job's size shows to be wrong. */
RSC_CHECKED rsc_status rsci_options_check(const rsc_options *options, uint32_t nodes);

#endif
