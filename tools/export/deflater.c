#include "tools/export/deflater.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "base/macros.h"
#include "tools/load/memory.h"

enum {
    PIECE_BYTES = 32 * RSCI_KIB
};

struct rsci_deflater {
    enum rsci_framing framing;
    struct isal_zstream stream;
    _Alignas(max_align_t) uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    uint8_t piece[PIECE_BYTES];
};

static void begin_stream(rsci_deflater *deflater)
{
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_init(stream);
    stream->gzip_flag = deflater->framing == RSCI_GZIP_FRAMING ? IGZIP_GZIP : IGZIP_ZLIB;
    stream->level = 1;
    stream->level_buf = deflater->tables;
    stream->level_buf_size = sizeof deflater->tables;
}

rsci_deflater *rsci_deflater_create(enum rsci_framing framing)
{
    rsci_deflater *deflater = rsci_allocate(sizeof *deflater);
    deflater->framing = framing;
    begin_stream(deflater);
    return deflater;
}

void rsci_deflater_destroy(rsci_deflater *deflater)
{
    free(deflater);
}

void rsci_deflate(rsci_deflater *deflater, struct rsc_bytes plain, bool is_last,
                  struct rsci_buffer *out)
{
    struct isal_zstream *stream = &deflater->stream;
    stream->next_in = (uint8_t *)plain.data;
    stream->avail_in = (uint32_t)plain.size;
    stream->end_of_stream = is_last;
    while (is_last ? stream->internal_state.state != ZSTATE_END : stream->avail_in > 0) {
        stream->next_out = deflater->piece;
        stream->avail_out = PIECE_BYTES;
        if (isal_deflate(stream) != COMP_OK)
            abort(); /* it refuses only wrong settings */
        rsci_buffer_append(out, deflater->piece, PIECE_BYTES - stream->avail_out);
    }
    if (out->failed)
        rsci_out_of_memory();
    if (is_last)
        begin_stream(deflater);
}
