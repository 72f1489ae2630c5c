/* The lines of a .cali file: nodes of Caliper's context tree, and records that refer to them. */
#ifndef TOOLS_EXPORT_CALI_STREAM_H
#define TOOLS_EXPORT_CALI_STREAM_H

#include <stdint.h>
#include <stdio.h>

/* The ids of nodes that every reader knows. */
enum rsci_cali_type {
    RSCI_CALI_INT = 1,
    RSCI_CALI_UINT = 2,
    RSCI_CALI_STRING = 3,
    RSCI_CALI_DOUBLE = 5,
};

enum rsci_cali_property {
    RSCI_CALI_AS_VALUE = 1,
    RSCI_CALI_OF_THREAD = 20,
    RSCI_CALI_NO_EVENTS = 64,
    RSCI_CALI_NESTED = 256,
    RSCI_CALI_GLOBAL = 512,
    RSCI_CALI_AGGREGATABLE = 2048,
};

struct rsci_cali_attribute {
    const char *name;
    enum rsci_cali_type type;
    unsigned properties;
    const char *alias; /* these three may be NULL */
    const char *unit;
    const char *adiak_type;
};

struct rsci_cali_value {
    uint64_t attribute;
    double number;
};

struct rsci_cali_stream {
    FILE *file;
    uint64_t next_id;
    uint64_t alias; /* these three are attributes of attributes */
    uint64_t unit;
    uint64_t adiak_type;
};

void rsci_cali_begin(struct rsci_cali_stream *stream, FILE *file);

/* Leaves newlines, and makes '?' of every other control character. */
void rsci_cali_spell(char *text);

/* These two return the id, and ids are consecutive. `parent` is 0 for none. */
uint64_t rsci_cali_node(struct rsci_cali_stream *stream, uint64_t attribute, const char *data,
                        uint64_t parent);
uint64_t rsci_cali_attribute(struct rsci_cali_stream *stream, struct rsci_cali_attribute attribute);

/* `region` is 0 for none. */
void rsci_cali_row(struct rsci_cali_stream *stream, uint64_t channel, uint64_t region,
                   const struct rsci_cali_value *values, size_t count);
/* Once, since a second replaces the first. */
void rsci_cali_globals(struct rsci_cali_stream *stream, uint64_t node);

#endif
