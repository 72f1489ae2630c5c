/* The most recent congestion episodes that have ended. */
#ifndef PROFILING_RECORD_EPISODES_H
#define PROFILING_RECORD_EPISODES_H

#include <pthread.h>

#include <rscope/host.h>

#include "base/series.h"

#define RSCI_EPISODES_KEPT 4096
#define RSCI_EPISODE_KINDS 16

struct rsci_episode {
    uint32_t peer;
    bool ongoing;
    uint64_t start; /* local times */
    uint64_t end;
    uint64_t peak_age_ns;
    uint64_t peak_backlog_bytes;
    uint64_t kind_count;
    struct rsci_episode_kind {
        uint64_t kind;
        uint64_t messages;
        uint64_t bytes;
        uint64_t peak_age_ns;    /* of those that were acknowledged */
    } kinds[RSCI_EPISODE_KINDS]; /* most bytes first; RSC_NO_KIND sums those that did not fit */
};

struct rsci_episodes {
    pthread_mutex_t lock; /* also guards the opening and closing of each link's episode */
    uint64_t ended;
    struct rsci_series recent;
};

void rsci_episodes_init(struct rsci_episodes *episodes);
void rsci_episodes_fini(struct rsci_episodes *episodes);
void rsci_episodes_add_locked(struct rsci_episodes *episodes, const struct rsci_episode *episode);

uint64_t rsci_episodes_ended(struct rsci_episodes *episodes);
/* They are numbered from 0 in the order that they ended. False if this one is no longer kept. */
bool rsci_episodes_get(struct rsci_episodes *episodes, uint64_t number,
                       struct rsci_episode *episode);

void rsci_episode_add_kind(struct rsci_episode *episode, struct rsci_episode_kind added);

#endif
