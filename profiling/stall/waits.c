#include "profiling/stall/testimony.h"

void rsci_waits_add(rsc_profiler *profiler, struct rsci_sink sink)
{
    (void)profiler;
    (void)sink;
}
