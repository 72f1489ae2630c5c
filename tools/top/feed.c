#include "tools/top/feed.h"

#include "base/clock.h"

static void *take_pictures(void *argument)
{
    struct rsci_top_feed *feed = argument;
    while (!atomic_load(&feed->stopping)) {
        int64_t began_ns = rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID);
        struct rsci_top_picture *picture =
            rsci_top_watch_look(feed->watch, feed->contact, atomic_load(&feed->focus));
        rsci_top_picture_destroy(atomic_exchange(&feed->newest, picture));
        /* A login node is shared: however large the job, take about half a core at most. */
        int64_t cost_ns = rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
        rsci_doorbell_wait(&feed->doorbell, -1, RSCI_MAX(RSCI_LOOK_PERIOD_NS, cost_ns));
    }
    return NULL;
}

rsc_status rsci_top_feed_start(struct rsci_top_feed *feed, struct rsci_top_watch *watch,
                               struct rsci_contact *contact, uint32_t focus)
{
    *feed = (struct rsci_top_feed){.watch = watch, .contact = contact, .focus = focus};
    rsc_status status = rsci_doorbell_init(&feed->doorbell);
    if (status != RSC_OK)
        return status;
    status = rsci_thread_start("rscope reader", 0, take_pictures, feed, &feed->thread);
    if (status != RSC_OK)
        rsci_doorbell_fini(&feed->doorbell);
    return status;
}

void rsci_top_feed_stop(struct rsci_top_feed *feed)
{
    atomic_store(&feed->stopping, true);
    rsci_doorbell_ring(&feed->doorbell);
    pthread_join(feed->thread, NULL);
    rsci_doorbell_fini(&feed->doorbell);
    rsci_top_picture_destroy(rsci_top_feed_take(feed));
}

struct rsci_top_picture *rsci_top_feed_take(struct rsci_top_feed *feed)
{
    return atomic_exchange(&feed->newest, NULL);
}

void rsci_top_feed_focus(struct rsci_top_feed *feed, uint32_t node)
{
    if (atomic_exchange(&feed->focus, node) != node)
        rsci_doorbell_ring(&feed->doorbell);
}
