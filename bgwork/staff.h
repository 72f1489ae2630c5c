/* Tells the runtime's threads from the program's, so as to measure what the program's use. */
#ifndef BGWORK_STAFF_H
#define BGWORK_STAFF_H

#include "base/buffer.h"

/* Between these, the calling thread's time is not the program's. */
void rsci_staff_join(void);
void rsci_staff_leave(void);

/* For one thread to use. It starts as all zero. */
struct rsci_program_time {
    struct rsci_buffer threads; /* as they were at the last look */
    int64_t total_ns;
};

/* A running total. It lacks what a thread used between the last look and its end. */
int64_t rsci_program_time_read(struct rsci_program_time *time);
void rsci_program_time_fini(struct rsci_program_time *time);

#endif
