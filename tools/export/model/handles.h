/* Handles as an export has them: laid out as in Realm, with the scene's node numbers. */
#ifndef TOOLS_EXPORT_MODEL_HANDLES_H
#define TOOLS_EXPORT_MODEL_HANDLES_H

#include "tools/export/scene.h"

/* Of any kind of handle. 0 stays 0. */
uint64_t rsci_site_handle(const struct rsci_site *site, uint64_t handle);

/* RSCI_NO_NODE if the handle is laid out in another way. */
uint32_t rsci_processor_node(uint64_t processor);
uint32_t rsci_memory_node(uint64_t memory);

/* For things that have no handle in the log. */
uint64_t rsci_made_up_event(uint32_t node, uint64_t serial);
uint64_t rsci_made_up_processor(uint32_t node, uint32_t index);

#endif
