/* Events that the application triggers. */
#ifndef RUNTIME_EVENT_USER_EVENT_H
#define RUNTIME_EVENT_USER_EVENT_H

#include "network/network.h"

void rsci_user_event_on_trigger(void *context, const struct rsci_message *message);

#endif
