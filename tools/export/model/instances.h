/* Joins each allocation to its release. */
#ifndef TOOLS_EXPORT_MODEL_INSTANCES_H
#define TOOLS_EXPORT_MODEL_INSTANCES_H

#include "tools/export/model/reading.h"

void rsci_instances_begin(struct rsci_reading *reading);
/* Its times are the scene's. */
void rsci_instances_add(struct rsci_reading *reading, const struct rsci_operation_record *record);
void rsci_instances_end(struct rsci_reading *reading);

#endif
