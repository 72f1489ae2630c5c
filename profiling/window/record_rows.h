/* The records of single items, on their way from the rings into the windows that want them. */
#ifndef PROFILING_WINDOW_RECORD_ROWS_H
#define PROFILING_WINDOW_RECORD_ROWS_H

#include "profiling/log/records.h"
#include "profiling/request/layout.h"

/* The measurement that has the items of this type. */
enum rsci_slot rsci_record_slot(enum rsci_record_type type, bool on_worker);

void rsci_record_rows_offer(rsc_profiler *profiler, enum rsci_slot slot, enum rsci_record_type type,
                            const void *record);
/* For items that a full ring has dropped. */
void rsci_record_rows_miss(rsc_profiler *profiler, enum rsci_slot slot, uint64_t count);

#endif
