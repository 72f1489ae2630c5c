#include "profiling/record/episodes.h"

#include "base/macros.h"

void rsci_episodes_init(struct rsci_episodes *episodes)
{
    pthread_mutex_init(&episodes->lock, NULL);
    episodes->recent.item_bytes = sizeof(struct rsci_episode);
}

void rsci_episodes_fini(struct rsci_episodes *episodes)
{
    rsci_series_fini(&episodes->recent);
    pthread_mutex_destroy(&episodes->lock);
}

void rsci_episodes_add_locked(struct rsci_episodes *episodes, const struct rsci_episode *episode)
{
    struct rsci_episode *slot =
        rsci_series_make(&episodes->recent, episodes->ended++ % RSCI_EPISODES_KEPT);
    if (slot)
        *slot = *episode;
}

uint64_t rsci_episodes_ended(struct rsci_episodes *episodes)
{
    pthread_mutex_lock(&episodes->lock);
    uint64_t ended = episodes->ended;
    pthread_mutex_unlock(&episodes->lock);
    return ended;
}

bool rsci_episodes_get(struct rsci_episodes *episodes, uint64_t number,
                       struct rsci_episode *episode)
{
    pthread_mutex_lock(&episodes->lock);
    const struct rsci_episode *slot =
        rsci_series_at(&episodes->recent, number % RSCI_EPISODES_KEPT);
    bool kept = slot && slot->start != 0 && episodes->ended - number <= RSCI_EPISODES_KEPT;
    if (kept)
        *episode = *slot;
    pthread_mutex_unlock(&episodes->lock);
    return kept;
}

void rsci_episode_add_kind(struct rsci_episode *episode, struct rsci_episode_kind added)
{
    const size_t rest = RSCI_EPISODE_KINDS - 1;
    /* An insertion sort, after which `added` is whichever kind is now the smallest. */
    for (size_t i = 0; i < episode->kind_count && i < rest; i++) {
        if (added.bytes > episode->kinds[i].bytes) {
            struct rsci_episode_kind smaller = episode->kinds[i];
            episode->kinds[i] = added;
            added = smaller;
        }
    }
    if (episode->kind_count <= rest) {
        episode->kinds[episode->kind_count++] = added;
        return;
    }
    episode->kinds[rest].kind = RSC_NO_KIND;
    episode->kinds[rest].messages += added.messages;
    episode->kinds[rest].bytes += added.bytes;
    episode->kinds[rest].peak_age_ns =
        RSCI_MAX(episode->kinds[rest].peak_age_ns, added.peak_age_ns);
}
