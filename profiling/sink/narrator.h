/* The text sink: tells the journal's records as lines, each with its job time and node. */
#ifndef PROFILING_SINK_NARRATOR_H
#define PROFILING_SINK_NARRATOR_H

#include "profiling/log/records.h"

struct rsci_narrator;

/* In `pattern`, %n is the node and %% is %. If it is empty, the text goes to standard error. */
RSC_CHECKED rsc_status rsci_narrator_create(const rsc_profiler *profiler, const char *pattern,
                                            struct rsci_narrator **narrator);
/* For the monitor. `record` is the type's struct. */
void rsci_narrator_tell(struct rsci_narrator *narrator, enum rsci_record_type type,
                        const void *record);
/* Accepts NULL. */
void rsci_narrator_destroy(struct rsci_narrator *narrator);

#endif
