#include "tools/export/legion/gzip.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "tools/export/deflater.h"
#include "tools/load/memory.h"

enum {
    BLOCK_BYTES = 256 * RSCI_KIB
};

struct rsci_gzip {
    FILE *file;
    rsci_deflater *deflater;
    struct rsci_buffer packed;
    size_t held;
    unsigned char plain[BLOCK_BYTES];
};

rsci_gzip *rsci_gzip_create(FILE *file)
{
    rsci_gzip *gzip = rsci_allocate(sizeof *gzip);
    gzip->file = file;
    gzip->deflater = rsci_deflater_create(RSCI_GZIP_FRAMING);
    return gzip;
}

static void pack(rsci_gzip *gzip, bool is_last)
{
    rsci_deflate(gzip->deflater, (struct rsc_bytes){gzip->plain, gzip->held}, is_last,
                 &gzip->packed);
    if (gzip->packed.size > 0)
        fwrite(gzip->packed.data, 1, gzip->packed.size, gzip->file);
    rsci_buffer_clear(&gzip->packed);
    gzip->held = 0;
}

void rsci_gzip_write(rsci_gzip *gzip, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        size_t part = RSCI_MIN(bytes - done, BLOCK_BYTES - gzip->held);
        memcpy(gzip->plain + gzip->held, (const char *)data + done, part);
        gzip->held += part;
        done += part;
        if (gzip->held == BLOCK_BYTES)
            pack(gzip, false);
    }
}

void rsci_gzip_destroy(rsci_gzip *gzip)
{
    pack(gzip, true);
    rsci_deflater_destroy(gzip->deflater);
    rsci_buffer_fini(&gzip->packed);
    free(gzip);
}
