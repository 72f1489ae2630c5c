/* A table of struct rsci_merged_stack, as text and as JSON. */
#ifndef TOOLS_VIEW_STACKS_H
#define TOOLS_VIEW_STACKS_H

#include <jansson.h>

#include "tools/why/stacks.h"

void rsci_print_stacks(const struct rsci_table *stacks);
json_t *rsci_stacks_json(const struct rsci_table *stacks);

#endif
