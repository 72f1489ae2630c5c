/* The two ways of giving a command to a job. Each replaces the contents of `answer`. */
#ifndef TOOLS_LIVE_WAYS_H
#define TOOLS_LIVE_WAYS_H

#include "tools/live/contact.h"

enum rsci_delivery {
    RSCI_NOT_TAKEN, /* and it never will be */
    RSCI_NOT_ANSWERED,
    RSCI_ANSWER_CAME,
};

/* `patience_ns` runs from when a node has taken the command. */
enum rsci_delivery rsci_ask_by_socket(struct rsci_contact *contact, struct rsc_bytes command,
                                      int64_t patience_ns, struct rsci_buffer *answer);
enum rsci_delivery rsci_ask_by_files(struct rsci_contact *contact, struct rsc_bytes command,
                                     int64_t patience_ns, struct rsci_buffer *answer);

/* Adds the chunks of this host's nodes, but for the one that answered last. Returns how many did.
 */
uint32_t rsci_ask_other_sockets(const struct rsci_contact *contact, struct rsc_bytes command,
                                int64_t patience_ns, struct rsci_buffer *chunks);

/* Whether it is the job's, and not the one that answered last. */
bool rsci_is_other_socket(const struct rsci_contact *contact, const char *name);
/* Returns the connection on which the command went, or -1. */
int rsci_socket_give(const struct rsci_socket_directory *place, const char *name,
                     struct rsc_bytes command);

/* False if there is none, or it is stale. */
bool rsci_status_file_read(const struct rsci_contact *contact, struct rsci_buffer *answer);

/* False if it is too short, or another version's. */
bool rsci_answer_header_read(const struct rsci_buffer *answer, struct rsci_answer_header *header);

#endif
