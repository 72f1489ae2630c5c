#include "profiling/stall/testimony.h"

void rsci_thread_stacks_add(rsc_profiler *profiler, struct rsci_sink sink)
{
    (void)profiler;
    (void)sink;
}
