/* How each measurement's figure varies between nodes, and which nodes have the most. */
#ifndef PROFILING_WINDOW_SPREAD_H
#define PROFILING_WINDOW_SPREAD_H

#include "profiling/window/tally.h"

#define RSCI_SPREAD_MEASUREMENTS (RSCI_SET_OF(SPREAD) | RSCI_SET_OF(TOP_NODES))

/* Both need a tally that is for a set, and has not failed. */
void rsci_spread_add_node(struct rsci_tally *tally, enum rsci_slot slot, uint32_t node,
                          uint64_t figure);
/* Leaves one spread for each measurement, and its `top` nodes, most first. */
void rsci_spread_reduce(struct rsci_tally *tally, uint32_t top);

#endif
