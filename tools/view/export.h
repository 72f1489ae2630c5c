/* What `rscope export` says when it is done. */
#ifndef TOOLS_VIEW_EXPORT_H
#define TOOLS_VIEW_EXPORT_H

#include "tools/export/format.h"

void rsci_print_export(const struct rsci_format *format, const struct rsci_export *job);
void rsci_print_export_json(const struct rsci_format *format, const struct rsci_export *job);

#endif
