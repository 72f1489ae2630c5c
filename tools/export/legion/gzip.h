/* One gzip member, written as its bytes come. The reader would drop a second one in silence. */
#ifndef TOOLS_EXPORT_LEGION_GZIP_H
#define TOOLS_EXPORT_LEGION_GZIP_H

#include <stdio.h>

typedef struct rsci_gzip rsci_gzip;

/* A failed write is left for ferror() to find. */
rsci_gzip *rsci_gzip_create(FILE *file);
void rsci_gzip_write(rsci_gzip *gzip, const void *data, size_t bytes);
/* Writes the rest, and leaves the file open. */
void rsci_gzip_destroy(rsci_gzip *gzip);

#endif
