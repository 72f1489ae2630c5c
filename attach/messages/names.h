/* Realm's messages by name, for this layer and the others. */
#ifndef ATTACH_MESSAGES_NAMES_H
#define ATTACH_MESSAGES_NAMES_H

#include <rscope/host.h>

/* A message as the network has just handed it to Realm. It may be one fragment of a long one. */
struct rsci_arrived_message {
    uint32_t sender;
    const void *header;
    size_t header_bytes;
    const void *payload;
    size_t payload_bytes;
};

/* On the polling thread, before Realm sees the message, until the layers stop. */
typedef void (*rsci_message_watcher)(const struct rsci_arrived_message *message);

/* For another layer's `start`, with a name such as "BarrierAdjustMessage". A name has one watcher.
 * False if Realm has no such message, or received messages are not measured. */
bool rsci_message_watch(const char *name, rsci_message_watcher watcher);

/* Any thread, while the layer is on. RSC_NO_KIND for an id that Realm does not have. */
rsc_kind rsci_message_kind(uint32_t id);

/* The rest is for this layer. */

RSC_CHECKED rsc_status rsci_message_names_start(rsc_profiler *profiler);
void rsci_message_names_stop(void);
rsci_message_watcher rsci_message_watcher_of(uint32_t id);

#endif
