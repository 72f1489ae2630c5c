#include "test/live/heard.h"

#include <string.h>

#include "test/support/suite.h"
#include "tools/live/memory_log.h"

static struct rsci_memory_log file = {.fd = -1};
static struct rsci_run run;

static size_t chunks_in(const struct rsci_buffer *chunks)
{
    size_t count = 0;
    struct rsci_cursor cursor = rsci_cursor_over(rsci_buffer_bytes(chunks));
    for (struct rsci_chunk_header header; rsci_cursor_read(&cursor, &header, sizeof header);
         count++)
        rsci_cursor_take(&cursor, header.stored_bytes);
    return count;
}

struct rsci_run *heard_read(const struct rsci_buffer *chunks)
{
    if (file.fd >= 0) {
        rsci_run_fini(&run);
        rsci_memory_log_fini(&file);
    }
    rsci_memory_log_init(&file, rsci_buffer_bytes(chunks));
    ck_assert_ok(rsci_run_init(&run, file.path, NULL));
    ck_assert(!run.lost_chunks);
    ck_assert_uint_eq(rsci_run_chunks(&run), chunks_in(chunks));
    return &run;
}

struct search {
    struct rsci_record last;
    size_t count;
};

static void note(void *context, const struct rsci_record *record)
{
    struct search *search = context;
    if (record->type == search->last.type) {
        search->last = *record;
        search->count++;
    }
}

static struct search search_for(uint32_t node, enum rsci_record_type type)
{
    struct search search = {.last.type = type};
    const struct rsci_node_log *log = rsci_run_node(&run, node);
    ck_assert_msg(log, "node %u was not heard", node);
    rsci_run_read(&run, log, 0, RSCI_BUFFER_COUNT(&log->chunks, struct rsci_chunk_place), note,
                  &search);
    return search;
}

size_t heard_count(uint32_t node, enum rsci_record_type type)
{
    return search_for(node, type).count;
}

struct rsci_record heard_last(uint32_t node, enum rsci_record_type type)
{
    struct search search = search_for(node, type);
    ck_assert_uint_gt(search.count, 0);
    return search.last;
}
