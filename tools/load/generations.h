/* Makes a barrier's records of all that was seen of each of its generations. */
#ifndef TOOLS_LOAD_GENERATIONS_H
#define TOOLS_LOAD_GENERATIONS_H

#include "tools/load/addendum.h"

struct rsci_seen_generation {
    uint64_t barrier;
    uint64_t number;
    uint32_t owner;    /* or RSCI_NO_NODE */
    uint64_t expected; /* arrivals, or 0 if that is not known */
    int64_t triggered;
    struct rsci_buffer sightings; /* of the other steps; `peer` is the node that each is about */
};

struct rsci_generations {
    struct rsci_addendum addendum;
    struct rsci_table barriers;
    struct rsci_table members; /* by barrier and node */
    struct rsci_table offsets; /* by owner and node */
    struct rsci_buffer parts;  /* of the present generation */
};

void rsci_generations_init(struct rsci_generations *generations, struct rsci_run *run);
/* First those that triggered, in that order, and then those that did not. */
void rsci_generations_add(struct rsci_generations *generations, struct rsci_seen_generation *seen);
void rsci_generations_add_open(struct rsci_generations *generations,
                               struct rsci_seen_generation *seen);
void rsci_generations_finish(struct rsci_generations *generations);

#endif
