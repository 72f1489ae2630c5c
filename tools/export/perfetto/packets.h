/* The file: one sequence of packets, in compressed batches. */
#ifndef TOOLS_EXPORT_PERFETTO_PACKETS_H
#define TOOLS_EXPORT_PERFETTO_PACKETS_H

#include <stdio.h>

#include "tools/export/deflater.h"

struct rsci_pf_packets {
    FILE *file;
    rsci_deflater *deflater;
    struct rsci_buffer compressed;
    struct rsci_buffer batch;
    size_t start; /* of the open packet */
    int64_t time; /* of the last event */
};

void rsci_pf_packets_init(struct rsci_pf_packets *packets, FILE *file);
/* Writes what is left. The file stays the caller's. */
void rsci_pf_packets_fini(struct rsci_pf_packets *packets);

/* The packet's fields go into the buffer that is returned. */
struct rsci_buffer *rsci_pf_packet_open(struct rsci_pf_packets *packets);
void rsci_pf_packet_close(struct rsci_pf_packets *packets);

/* `table` is one of RSCI_PF_INTERNED_*. */
void rsci_pf_write_interned(struct rsci_pf_packets *packets, unsigned table, uint64_t id,
                            const char *text);
/* Events must come in order of time. */
void rsci_pf_write_event(struct rsci_pf_packets *packets, int64_t time, uint64_t track,
                         unsigned type, struct rsc_bytes fields);

#endif
