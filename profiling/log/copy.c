#include "profiling/log/copy.h"

#include <string.h>

#include "base/macros.h"

/* How many bytes a cell points to. */
static size_t extra_bytes(enum rsci_field_type type, union rsci_cell cell)
{
    if (type == RSCI_FIELD_TEXT && cell.text)
        return strlen(cell.text) + 1;
    return type == RSCI_FIELD_LIST && cell.list ? (cell.list[0] + 1) * sizeof *cell.list : 0;
}

size_t rsci_record_copy_bytes(const struct rsci_record *record)
{
    const struct rsci_schema *schema = rsci_schema_of(record->type);
    size_t bytes = sizeof *record;
    for (size_t i = 0; i < schema->field_count; i++)
        bytes +=
            RSCI_ROUND_UP(extra_bytes(schema->fields[i].type, record->cells[i]), sizeof(uint64_t));
    return bytes;
}

void rsci_record_copy_to(const struct rsci_record *record, struct rsci_record *room)
{
    const struct rsci_schema *schema = rsci_schema_of(record->type);
    *room = *record;
    char *extras = (char *)(room + 1);
    for (size_t i = 0; i < schema->field_count; i++) {
        size_t bytes = extra_bytes(schema->fields[i].type, record->cells[i]);
        if (bytes > 0)
            room->cells[i].text = memcpy(extras, record->cells[i].text, bytes);
        extras += RSCI_ROUND_UP(bytes, sizeof(uint64_t));
    }
}
