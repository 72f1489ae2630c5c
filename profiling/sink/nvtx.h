/* NVTX as a tool for ranges. The Makefile links nvtx.c if it finds NVIDIA's headers, and otherwise
 * no_nvtx.c. */
#ifndef PROFILING_SINK_NVTX_H
#define PROFILING_SINK_NVTX_H

#include "profiling/sink/ranges.h"

/* NULL in a build without NVTX. */
extern const struct rsci_range_tool *const rsci_nvtx;

#endif
