/* What the hooks of other layers tell this one. Any thread, whether or not the layer is on. */
#ifndef ATTACH_REQUESTS_REQUESTS_H
#define ATTACH_REQUESTS_REQUESTS_H

#include "attach/operations/request.h"

/* Realm is about to send this request its response. True if it has been sent, with ours in it. */
bool rsci_requests_answer(const void *collection, const struct rsci_realm_request *request);

/* The calling thread is about to wait for Realm's shutdown. */
void rsci_requests_note_ending_thread(void);

/* Before a spawn with a request set, since Realm begins its shutdown with one. */
void rsci_requests_note_spawn(uint32_t task, int priority);

#endif
