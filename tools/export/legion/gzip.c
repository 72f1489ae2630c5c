#include "tools/export/legion/gzip.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/macros.h"
#include "tools/load/memory.h"

enum {
    BLOCK_BYTES = 64 * RSCI_KIB,
    WINDOW_BITS = 15,
    GZIP_FRAMING = 16,
    MEMORY_LEVEL = 8
};

struct rsci_gzip {
    FILE *file;
    z_stream stream;
    size_t held;
    unsigned char plain[BLOCK_BYTES];
    unsigned char packed[BLOCK_BYTES];
};

rsci_gzip *rsci_gzip_create(FILE *file)
{
    rsci_gzip *gzip = rsci_allocate(sizeof *gzip);
    gzip->file = file;
    if (deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS + GZIP_FRAMING,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        rsci_out_of_memory();
    return gzip;
}

static void pack(rsci_gzip *gzip, int flush)
{
    gzip->stream.next_in = gzip->plain;
    gzip->stream.avail_in = (uInt)gzip->held;
    gzip->held = 0;
    for (bool has_more = true; has_more && !ferror(gzip->file);) {
        gzip->stream.next_out = gzip->packed;
        gzip->stream.avail_out = BLOCK_BYTES;
        deflate(&gzip->stream, flush);
        fwrite(gzip->packed, 1, BLOCK_BYTES - gzip->stream.avail_out, gzip->file);
        has_more = gzip->stream.avail_out == 0;
    }
}

void rsci_gzip_write(rsci_gzip *gzip, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        size_t part = RSCI_MIN(bytes - done, BLOCK_BYTES - gzip->held);
        memcpy(gzip->plain + gzip->held, (const char *)data + done, part);
        gzip->held += part;
        done += part;
        if (gzip->held == BLOCK_BYTES)
            pack(gzip, Z_NO_FLUSH);
    }
}

void rsci_gzip_destroy(rsci_gzip *gzip)
{
    pack(gzip, Z_FINISH);
    deflateEnd(&gzip->stream);
    free(gzip);
}
