/* Sorts records in bounded memory. Unlike the model's rows they have any length, and a long key. */
#ifndef TOOLS_EXPORT_PERFETTO_SORTER_H
#define TOOLS_EXPORT_PERFETTO_SORTER_H

#include "tools/export/model/spool.h"
#include "tools/load/progress.h"

/* Compared field by field. */
struct rsci_pf_key {
    uint64_t major;
    uint64_t minor;
    uint64_t serial;
};

static inline bool rsci_pf_precedes(const struct rsci_pf_key *a, const struct rsci_pf_key *b)
{
    if (a->major != b->major)
        return a->major < b->major;
    return a->minor != b->minor ? a->minor < b->minor : a->serial < b->serial;
}

struct rsci_pf_sorter {
    size_t held_bytes;
    struct rsci_buffer entries;
    struct rsci_buffer payloads;
    struct rsci_spool spool;
    struct rsci_buffer runs; /* sorted stretches of the spool */
    bool failed;
    uint64_t count;
};

/* `held_bytes` is under 4 GiB. The struct must not move. */
void rsci_pf_sorter_init(struct rsci_pf_sorter *sorter, size_t held_bytes);
void rsci_pf_sorter_fini(struct rsci_pf_sorter *sorter);

void rsci_pf_sorter_add(struct rsci_pf_sorter *sorter, struct rsci_pf_key key,
                        struct rsc_bytes payload);

/* The payload is not aligned. */
typedef void rsci_pf_record_visitor(void *context, const struct rsci_pf_key *key,
                                    struct rsc_bytes payload);
/* Once only. Fails if the spool has, which said why. */
RSC_CHECKED rsc_status rsci_pf_sorter_drain(struct rsci_pf_sorter *sorter,
                                            struct rsci_progress *progress,
                                            rsci_pf_record_visitor *visit, void *context);

#endif
