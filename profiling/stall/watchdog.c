#include "profiling/stall/watchdog.h"

void rsci_watchdog_init(rsc_profiler *profiler)
{
    (void)profiler;
}
