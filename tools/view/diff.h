/* Two runs compared: on one screen, or as JSON with nothing folded. */
#ifndef TOOLS_VIEW_DIFF_H
#define TOOLS_VIEW_DIFF_H

#include "tools/analysis/comparison.h"

void rsci_print_diff(const struct rsci_comparison *comparison);
void rsci_print_diff_json(const struct rsci_comparison *comparison);

#endif
