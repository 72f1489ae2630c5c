/* The items that need no thread, and that others can wait for. */
#ifndef TOOLS_EXPORT_MODEL_EVENTS_H
#define TOOLS_EXPORT_MODEL_EVENTS_H

#include "tools/export/model/reading.h"

/* A copy or a fill. Its times are the scene's. */
void rsci_read_transfer(struct rsci_reading *reading, const struct rsci_operation_record *record);
/* A trigger, barrier, generation or notice, as it is in the log. */
void rsci_read_event(struct rsci_reading *reading, const struct rsci_record *local);

/* Cuts its times, and indexes it. Of its creator, only `finish` is set. */
void rsci_put_operation(struct rsci_reading *reading, struct rsci_operation_item *item,
                        bool is_guessed);

#endif
