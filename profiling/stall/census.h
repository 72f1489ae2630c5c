/* The list of what is waiting on a node. The monitor only. */
#ifndef PROFILING_STALL_CENSUS_H
#define PROFILING_STALL_CENSUS_H

#include <rscope/host.h>

#include "base/buffer.h"
#include "profiling/log/sink.h"

/* Each type has places of its own, so that a million deferred tasks do not crowd out the one event
 * that they all wait for. Beyond those, the types share the rest, for which long chains call. */
#define RSCI_OWN_ENTRIES_OF_A_TYPE 128
#define RSCI_MOST_SHARED_ENTRIES 16384
#define RSCI_ENTRY_TYPES_END (RSC_ENTRY_STARTUP + 1)

struct rsc_census {
    rsc_profiler *profiler;
    struct rsci_buffer entries;
    struct rsci_buffer lists; /* of uint64_t, as in the log */
    uint32_t counts[RSCI_ENTRY_TYPES_END];
    uint64_t shared_room;
    uint64_t left_out;
};

void rsci_census_init(rsc_census *census, rsc_profiler *profiler);
void rsci_census_fini(rsc_census *census);

/* The same for the same entries. Messages and work items come and go, and count only if asked. */
uint64_t rsci_census_digest(const rsc_census *census, bool with_fleeting);
/* With the pulse, and an earlier one. Returns false if places went unnamed for lack of time. */
bool rsci_census_write(const rsc_census *census, struct rsci_pulse_record pulse,
                       struct rsci_sink sink);

#endif
