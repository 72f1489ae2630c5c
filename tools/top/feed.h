/* Takes pictures on a thread of its own, so that a slow job or file system never holds up a key. */
#ifndef TOOLS_TOP_FEED_H
#define TOOLS_TOP_FEED_H

#include <stdatomic.h>

#include "base/thread.h"
#include "tools/top/watch.h"

#define RSCI_LOOK_PERIOD_NS (400 * RSCI_MS)

struct rsci_top_feed {
    struct rsci_top_watch *watch;
    struct rsci_contact *contact;
    pthread_t thread;
    struct rsci_doorbell doorbell;
    _Atomic(struct rsci_top_picture *) newest;
    _Atomic uint32_t focus;
    atomic_bool stopping;
};

/* The watch and the contact are the thread's until it has been stopped. Says why if it fails. */
RSC_CHECKED rsc_status rsci_top_feed_start(struct rsci_top_feed *feed, struct rsci_top_watch *watch,
                                           struct rsci_contact *contact, uint32_t focus);
void rsci_top_feed_stop(struct rsci_top_feed *feed);

/* NULL if there is none since the last. The caller owns it. */
struct rsci_top_picture *rsci_top_feed_take(struct rsci_top_feed *feed);
void rsci_top_feed_focus(struct rsci_top_feed *feed, uint32_t node);

#endif
