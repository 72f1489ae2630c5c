/* Saying what an export lacks, and which flag would give more. */
#ifndef TOOLS_EXPORT_HINTS_H
#define TOOLS_EXPORT_HINTS_H

#include "tools/export/format.h"

/* On standard error. */
void rsci_print_export_hints(const struct rsci_scene *scene, const struct rsci_format *format);

#endif
