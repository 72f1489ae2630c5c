/* An export's file, or directory of files. Nothing is seen under its name until it is whole. */
#ifndef TOOLS_EXPORT_OUTPUT_H
#define TOOLS_EXPORT_OUTPUT_H

#include <stdio.h>

struct rsci_output;

/* One file at a time. `name` is NULL unless the format is a directory, and may have one directory
 * part. Returns NULL if it has said why; the export then fails. */
FILE *rsci_output_open(struct rsci_output *output, const char *name);
/* If any write failed, it says why, and the export fails. */
void rsci_output_close(struct rsci_output *output, FILE *file);

#endif
