/* Work items and handlers, during the sweep. Where two overlap, the later begins later. */
#ifndef TOOLS_EXPORT_MODEL_WORKERS_H
#define TOOLS_EXPORT_MODEL_WORKERS_H

#include "tools/export/model/sweep.h"

void rsci_workers_work(struct rsci_reading *reading, struct rsci_thread *thread,
                       const struct rsci_row *row);
void rsci_workers_handle(struct rsci_reading *reading, const struct rsci_row *row);

#endif
