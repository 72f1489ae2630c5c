/* What a bounded log must say again before it may remove a segment: the latest of each record that
 * a later one replaces. */
#ifndef PROFILING_LOG_RECAP_H
#define PROFILING_LOG_RECAP_H

#include "profiling/log/latest.h"

struct rsci_recap {
    struct rsci_latest latest;
    struct rsci_map ended_barriers; /* their handles; the values mean nothing */
    uint32_t node;
    uint64_t barrier_names; /* under which some were merged */
    uint64_t forgotten;     /* records, for want of memory; for the user to clear */
};

void rsci_recap_init(struct rsci_recap *recap, uint32_t node);
void rsci_recap_fini(struct rsci_recap *recap);

void rsci_recap_note_body(struct rsci_recap *recap, struct rsc_bytes body);
void rsci_recap_note_ended_barriers(struct rsci_recap *recap, struct rsc_bytes handles);

/* Ended barriers and episodes would pile up for ever. Once there are more than `most_records` of
 * either, this merges the barriers by name and the episodes by peer, and their sums stay exact. */
void rsci_recap_condense(struct rsci_recap *recap, size_t most_records);

#endif
