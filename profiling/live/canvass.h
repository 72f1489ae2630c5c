/* Giving a directive to many nodes, and collecting their replies.
 *
 * Note [Canvassing]
 * The asker cuts the list of nodes into eight slices, and calls the first node of each, which does
 * the same with the rest of its slice. Such a relay holds the replies briefly, to pass them up in
 * one message, and sends a late one straight to the asker. The asker calls the missing nodes twice
 * more: through other relays, and then each by itself, so a silent node hides none. A directive may
 * thus reach a node more than once.
 *
 * A node that has missed a deadline relays nothing until it has been heard again. The host queues
 * all that is sent to it, so it is asked for its status ever more rarely, and is not waited for. */
#ifndef PROFILING_LIVE_CANVASS_H
#define PROFILING_LIVE_CANVASS_H

#include "profiling/live/courier.h"
#include "profiling/live/replies.h"
#include "profiling/monitor/monitor.h"

struct rsci_canvass {
    /* The caller sets these, and zeroes the rest. */
    struct rsci_directive directive;
    struct rsc_bytes ranges;    /* of struct rsc_node_range, aligned and in the job; none for all */
    struct rsci_buffer *chunks; /* the replies' are appended; may be NULL */
    void (*done)(rsc_profiler *profiler, struct rsci_canvass *canvass); /* on the monitor */

    bool was_cut_short; /* once it is done: the nodes that are missing need not be silent */

    struct rsci_mail start;
    struct rsci_list in_live;
    struct rsci_call call;
    struct rsci_timer next_attempt;
    unsigned attempts;
    uint8_t *standing; /* by node */
    size_t nodes_awaited;
    struct rsci_replies replies;
};

/* Any thread. It must last until it is done. */
void rsci_canvass_post(rsc_profiler *profiler, struct rsci_canvass *canvass);

/* The rest is for the monitor. */
void rsci_canvass_take_replies(rsc_profiler *profiler, uint64_t number,
                               struct rsci_cursor *replies);
/* Ends them with the replies that they have. */
void rsci_canvasses_end(rsc_profiler *profiler);

#endif
