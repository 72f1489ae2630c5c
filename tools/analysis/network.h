/* When the network was congested, towards whom, and by which messages. */
#ifndef TOOLS_ANALYSIS_NETWORK_H
#define TOOLS_ANALYSIS_NETWORK_H

#include "tools/analysis/totals.h"

struct rsci_volume {
    uint64_t messages;
    uint64_t bytes;
};

struct rsci_kind_traffic {
    const char *name;
    struct rsci_volume sent;
    struct rsci_volume handled;
    uint64_t handler_ns;
    uint64_t waits; /* how many were timed from their arrival to their handler */
    uint64_t wait_ns;
};

/* What was sent to one node, by the senders' count. */
struct rsci_inflow {
    uint64_t node;
    struct rsci_volume sent;
};

struct rsci_congested_span {
    uint64_t source;
    uint64_t target;
    int64_t start;
    int64_t end;
    uint64_t count;     /* more than 1 for merged episodes, of which the detail was removed */
    uint64_t length_ns; /* for those, less than from start to end */
    bool ongoing;
    uint64_t peak_age_ns;
    uint64_t peak_backlog_bytes;
    const char *what; /* the kind with most bytes, or NULL */
};

struct rsci_congested_kind {
    const char *name;
    struct rsci_volume volume;
    uint64_t peak_age_ns;
    struct rsci_congested_target *target;
    struct rsci_congested_kind *next;
};

/* All the episodes towards one node. */
struct rsci_congested_target {
    uint64_t node;
    uint64_t episodes;
    uint64_t sources;
    uint64_t last_source;
    uint64_t length_ns; /* summed, so two links congested at once count twice */
    int64_t start;
    int64_t end;
    uint64_t peak_age_ns;
    uint64_t peak_backlog_bytes;
    uint64_t bytes;
    struct rsci_congested_kind *kinds; /* most bytes first */
};

struct rsci_oldest_message {
    uint64_t age_ns; /* 0 if no age was measured */
    uint64_t source;
    uint64_t target;
};

/* Once finished, each table has the most bytes or the longest time first. */
struct rsci_network_report {
    struct rsci_volume sent;
    struct rsci_volume handled;
    struct rsci_oldest_message oldest;
    struct rsci_curve bytes_sent;
    struct rsci_curve links_congested;
    struct rsci_stretch busiest;
    uint64_t episode_count;
    int64_t congestion_start;
    int64_t congestion_end;
    struct rsci_table kinds;        /* of struct rsci_kind_traffic */
    struct rsci_table inflows;      /* of struct rsci_inflow */
    struct rsci_table episodes;     /* of struct rsci_congested_span */
    struct rsci_table targets;      /* of struct rsci_congested_target */
    struct rsci_table target_kinds; /* of struct rsci_congested_kind */
};

void rsci_volume_add(struct rsci_volume *volume, uint64_t messages, uint64_t bytes);

/* For how long the link was congested. */
uint64_t rsci_episode_ns(const struct rsci_episode_record *record);

void rsci_network_report_init(struct rsci_network_report *report, struct rsci_damage *damage);
void rsci_network_report_change(struct rsci_network_report *report,
                                const struct rsci_totals *totals, const struct rsci_record *before,
                                const struct rsci_record *now);
void rsci_network_report_total(struct rsci_network_report *report, const struct rsci_totals *totals,
                               const struct rsci_record *record);
void rsci_network_report_finish(struct rsci_network_report *report, const struct rsci_axis *axis);
void rsci_network_report_fini(struct rsci_network_report *report);

#endif
