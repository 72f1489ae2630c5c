/* Whatever takes records: the log, or an answer to a viewer. */
#ifndef PROFILING_LOG_SINK_H
#define PROFILING_LOG_SINK_H

#include "profiling/log/records.h"

struct rsci_sink {
    void (*add)(void *context, enum rsci_record_type type, const void *record);
    void *context;
};

/* `record` is the type's struct. */
static inline void rsci_sink_add(struct rsci_sink sink, enum rsci_record_type type,
                                 const void *record)
{
    sink.add(sink.context, type, record);
}

#endif
