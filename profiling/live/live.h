/* A node's side of the live view: its state, and when it is open. doc/live.md is the manual.
 *
 * The monitor does no I/O. Two clerks, each a thread, take commands and leave the canvassing to it:
 * one at every node's socket, and one at the root's files, where a stalled disk holds only that up.
 */
#ifndef PROFILING_LIVE_LIVE_H
#define PROFILING_LIVE_LIVE_H

#include "profiling/live/canvass.h"
#include "profiling/live/steering.h"
#include "profiling/log/chunk.h"
#include "profiling/log/records.h"

struct rsci_live {
    /* These belong to whoever starts and destroys the profiler. */
    struct rsci_clerk *socket_clerk;
    struct rsci_clerk *board_clerk;
    struct rsci_mail closing;

    struct rsci_mail dump_request;
    rsci_counter clerks_cpu_ns;

    /* The monitor's own. */
    bool closed;
    struct rsci_list canvasses;
    uint64_t canvasses_started;
    uint32_t *deadlines_missed; /* by node, since it was last heard; NULL until it has canvassed */
    struct rsci_list relays;
    uint64_t relays_started;
    struct rsci_chunk_packer packer;
    struct rsci_pulse_record last_pulse;
    struct rsci_spell spells[RSCI_DOMAINS];
    int64_t last_dump; /* when it was issued */
};

void rsci_live_init(struct rsci_live *live);
void rsci_live_fini(struct rsci_live *live);

/* While the monitor runs. What cannot be opened is warned of, and done without. */
void rsci_live_open(rsc_profiler *profiler);
void rsci_live_close(rsc_profiler *profiler);

#endif
