/* The critical path: on one screen, or as JSON with nothing folded. */
#ifndef TOOLS_VIEW_PATH_H
#define TOOLS_VIEW_PATH_H

#include "tools/path/path.h"

void rsci_print_path(const struct rsci_path *path);
void rsci_print_path_json(const struct rsci_path *path);

#endif
