/* The layer that times Realm's message handlers. */
#ifndef ATTACH_MESSAGES_HANDLERS_H
#define ATTACH_MESSAGES_HANDLERS_H

/* For another layer's `describe`: why this one will not start, or NULL. */
const char *rsci_messages_obstacle(void);

#endif
