/* A record that outlasts the visit in which it was decoded. */
#ifndef TOOLS_LOAD_RECORD_COPY_H
#define TOOLS_LOAD_RECORD_COPY_H

#include "profiling/log/copy.h"

/* One allocation, with the text and lists in it, for the caller to free. */
struct rsci_record *rsci_record_copy(const struct rsci_record *record);

#endif
