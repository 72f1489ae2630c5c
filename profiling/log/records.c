#include "profiling/log/records.h"

#include <string.h>

_Static_assert(sizeof(const char *) == sizeof(uint64_t), "a cell holds a pointer or a number");

#define AS_FIELD(type, name) {#name, RSCI_FIELD_##type},
#define AS_SCHEMA(number, NAME, name, meaning)                                 \
    [number] = {#name,                                                         \
                (meaning),                                                     \
                sizeof(struct rsci_##name##_record) / sizeof(union rsci_cell), \
                {{"time", RSCI_FIELD_TIME}, RSCI_FIELDS_##NAME(AS_FIELD)}},

static const struct rsci_schema schemas[RSCI_RECORD_TYPES_END] = {RSCI_RECORDS(AS_SCHEMA)};

const struct rsci_schema *rsci_schema_of(uint64_t type)
{
    return type < RSCI_RECORD_TYPES_END && schemas[type].name ? &schemas[type] : NULL;
}

struct rsci_record rsci_record_of(enum rsci_record_type type, const void *record)
{
    struct rsci_record copy = {.type = type};
    memcpy(copy.cells, record, schemas[type].field_count * sizeof(union rsci_cell));
    return copy;
}
