/* Deflate, by ISA-L: zlib's would take as long as all the rest of an export. */
#ifndef TOOLS_EXPORT_DEFLATER_H
#define TOOLS_EXPORT_DEFLATER_H

#include "base/buffer.h"

enum rsci_framing {
    RSCI_GZIP_FRAMING,
    RSCI_ZLIB_FRAMING
};

typedef struct rsci_deflater rsci_deflater;

rsci_deflater *rsci_deflater_create(enum rsci_framing framing);
void rsci_deflater_destroy(rsci_deflater *deflater);

/* Appends to `out` what it has ready. `plain` is under 4 GiB. After the last, a new stream begins.
 */
void rsci_deflate(rsci_deflater *deflater, struct rsc_bytes plain, bool is_last,
                  struct rsci_buffer *out);

#endif
