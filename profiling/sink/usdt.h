/* Static probes for perf, bpftrace and the like; doc/sinks.md lists them.
 *
 * Each is one no-op instruction, and has no semaphore to test. So an argument should be in a
 * register or in memory already. That is why a kind's name is given as its number and a table. */
#ifndef PROFILING_SINK_USDT_H
#define PROFILING_SINK_USDT_H

/* Offered memory, clang takes it, and copies even a register to the stack. */
#ifdef __clang__
#define STAP_SDT_ARG_CONSTRAINT nr
#endif

#define SDT_USE_VARIADIC
#include <sys/sdt.h>

#define RSCI_USDT(name, ...) STAP_PROBEV(rscope, name, __VA_ARGS__)

#endif
