#include "profiling/sink/nvtx.h"

const struct rsci_range_tool *const rsci_nvtx = NULL;
