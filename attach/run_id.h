/* An id that all nodes of a run arrive at, though they cannot talk. */
#ifndef ATTACH_RUN_ID_H
#define ATTACH_RUN_ID_H

#include <stdint.h>

/* Warns, on node 0, if it has only the time to go by. */
uint64_t rsci_run_id(uint32_t node, uint32_t nodes, uint64_t zero_unix_ns);

#endif
