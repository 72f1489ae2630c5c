/* Copying a record together with its text and lists. */
#ifndef PROFILING_LOG_COPY_H
#define PROFILING_LOG_COPY_H

#include "profiling/log/records.h"

size_t rsci_record_copy_bytes(const struct rsci_record *record);
/* `room` has that many bytes. */
void rsci_record_copy_to(const struct rsci_record *record, struct rsci_record *room);

#endif
