/* What each node said last, in a sweep or in its log. */
#ifndef TOOLS_WHY_HEARING_H
#define TOOLS_WHY_HEARING_H

#include "profiling/stall/pulse.h"
#include "tools/load/run.h"

enum rsci_source {
    RSCI_FROM_SWEEP,
    RSCI_FROM_LOGS
};

enum rsci_presence {
    RSCI_ABSENT_NODE, /* there is no pulse of it */
    RSCI_HEARD,
    RSCI_FELL_SILENT, /* well before the others */
    RSCI_STOPPED,     /* its process is on this host, and a signal has stopped it */
    RSCI_FINISHED,
};

/* An entry of a census. Its texts are the run's. */
struct rsci_entry {
    uint32_t node;
    struct rsci_entry_record said;
};

/* Times are job times. */
struct rsci_statement {
    enum rsci_presence presence;
    struct rsci_pulse_record last;
    struct rsci_pulse_record earlier; /* for rates; the same if there is no other */
    bool has_census;                  /* one that still holds */
    bool is_lost;                     /* another node ended the job over its death */
    uint64_t left_out;
    size_t first_entry;
    size_t entry_count;
};

struct rsci_hearing {
    struct rsci_run *run;
    enum rsci_source source;
    struct rsci_statement *statements; /* by node */
    struct rsci_buffer entries;        /* of struct rsci_entry, by node */
    struct rsci_allowance allowance;
    int64_t newest;          /* of the pulses, in job time */
    uint64_t newest_unix_ns; /* 0 if there is none */
};

/* Reads each log backwards, and no further than it must. */
void rsci_hearing_init(struct rsci_hearing *hearing, struct rsci_run *run, enum rsci_source source);
void rsci_hearing_fini(struct rsci_hearing *hearing);

static inline size_t rsci_hearing_entry_count(const struct rsci_hearing *hearing)
{
    return RSCI_BUFFER_COUNT(&hearing->entries, struct rsci_entry);
}

static inline const struct rsci_entry *rsci_hearing_entry(const struct rsci_hearing *hearing,
                                                          size_t index)
{
    return &RSCI_BUFFER_ITEMS(&hearing->entries, struct rsci_entry)[index];
}

/* The node's first of that type, or NULL. */
const struct rsci_entry *rsci_hearing_find(const struct rsci_hearing *hearing, uint32_t node,
                                           enum rsc_entry_type type);

#endif
