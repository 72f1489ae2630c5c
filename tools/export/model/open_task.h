/* A task that the sweep has met, and that is not yet on the tape. See Note [Filling in tasks]. */
#ifndef TOOLS_EXPORT_MODEL_OPEN_TASK_H
#define TOOLS_EXPORT_MODEL_OPEN_TASK_H

#include "tools/export/model/sweep.h"

enum rsci_task_state {
    RSCI_TASK_RUNNING,
    RSCI_TASK_DISPLACED,
    RSCI_TASK_WAITING,
    RSCI_TASK_PARKED,
};

struct rsci_open_task {
    struct rsci_heap_entry due; /* by when its state next changes */
    struct rsci_list in_displaced;
    struct rsci_thread *thread;
    enum rsci_task_state state;
    bool is_loose;
    bool has_resumed; /* it is loose, and its next stretch has not come */
    bool has_waited;
    int64_t first_blocked;
    int64_t displaced_at;
    struct rsci_operation_item item;
    struct rsci_buffer waits; /* those that the window shows */
};

/* In order of time. */
void rsci_open_task_add_wait(struct rsci_reading *reading, struct rsci_open_task *task,
                             struct rsci_wait_item wait);
/* Puts as much of it on the tape as the window shows. */
void rsci_open_task_put(struct rsci_reading *reading, struct rsci_open_task *task);

#endif
