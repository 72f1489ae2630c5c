/* What the nodes said in an answer, as the real reader sees it. It lasts until the next is read. */
#ifndef TEST_LIVE_HEARD_H
#define TEST_LIVE_HEARD_H

#include "tools/load/run.h"

/* Fails the test if a chunk is damaged or repeated. */
struct rsci_run *heard_read(const struct rsci_buffer *chunks);

size_t heard_count(uint32_t node, enum rsci_record_type type);
/* Without its texts and lists. Fails the test if there is none. */
struct rsci_record heard_last(uint32_t node, enum rsci_record_type type);

#endif
