/* Turns sorted slices into events.
 *
 * Note [Order of events]
 * Perfetto has only beginnings and ends. It pairs them by a stack for each track, takes those of
 * one time in the file's order, and forgets an arrow whose head it meets before its tail. None of
 * that gives an error when it goes wrong, and ties are common: a window makes them by the hundred.
 * So the slices of all nodes are sorted, and those of one time are written in this order:
 *
 * 1. the ends of earlier slices, inner ones first;
 * 2. slices of no length, by their rank, so that causes come before effects;
 * 3. the beginnings of the others, longer ones first, and then by their rank.
 *
 * An arrow's tail goes on a slice's beginning. One that is found later is a record of its own,
 * whose key puts it just before that slice. */
#ifndef TOOLS_EXPORT_PERFETTO_SWEEP_H
#define TOOLS_EXPORT_PERFETTO_SWEEP_H

#include "tools/export/perfetto/sorter.h"
#include "tools/export/perfetto/tracks.h"

/* A sorted record is this, and then fields of an event. Its key's `major` is its time. */
struct rsci_pf_heading {
    struct rsci_pf_track *track; /* NULL: the fields are for the next record */
    int64_t ends;                /* a counter's value falls to 0 then, unless it is INT64_MAX */
};

/* What a trace has no room for. */
struct rsci_pf_losses {
    uint64_t slices;
    uint64_t arrows;
};

RSC_CHECKED rsc_status rsci_pf_sweep(struct rsci_pf_sorter *sorter, struct rsci_pf_tracks *tracks,
                                     struct rsci_progress *progress, struct rsci_pf_losses *losses);

#endif
