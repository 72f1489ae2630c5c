/* Tasks and their waits, during the sweep.
 *
 * Note [Filling in tasks]
 * A task has a record once it has ended, a wait once it has resumed, and each stretch on the
 * processor a span. A sample or a gap may lack any of them.
 *
 * If another task takes the processor while one seems to be running, that one is displaced: it gets
 * a wait for no event, until the processor is free again.
 *
 * A stretch that lies in no task makes a loose one, with no handle. It is parked when the stretch
 * ends. A wait of an unknown task that begins just then is its own, tells its handle, and joins it
 * to its next stretch. This is how a killed run shows the tasks that had not ended. */
#ifndef TOOLS_EXPORT_MODEL_TASKS_H
#define TOOLS_EXPORT_MODEL_TASKS_H

#include "tools/export/model/sweep.h"

void rsci_tasks_start(struct rsci_reading *reading, const struct rsci_row *row);
void rsci_tasks_block(struct rsci_reading *reading, const struct rsci_row *row);
void rsci_tasks_stretch(struct rsci_reading *reading, struct rsci_thread *thread,
                        const struct rsci_row *row);
void rsci_tasks_end(struct rsci_reading *reading);

#endif
