#include "tools/export/cali/stream.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/load/memory.h"

enum {
    NAME_ATTRIBUTE = 8,
    PROPERTIES_ATTRIBUTE = 10,
    FIRST_FREE_ID = 12
};

void rsci_cali_spell(char *text)
{
    for (char *newline; (newline = strchr(text, '\n')); text = newline + 1) {
        *newline = 0;
        rsci_text_make_printable(text);
        *newline = '\n';
    }
    rsci_text_make_printable(text);
}

static void write_escaped(FILE *file, const char *text)
{
    char *spelled = strdup(text);
    if (!spelled)
        rsci_out_of_memory();
    rsci_cali_spell(spelled);
    for (const char *letter = spelled; *letter; letter++) {
        if (strchr("\\,=\n", *letter))
            fputc('\\', file);
        fputc(*letter == '\n' ? 'n' : *letter, file);
    }
    free(spelled);
}

uint64_t rsci_cali_node(struct rsci_cali_stream *stream, uint64_t attribute, const char *data,
                        uint64_t parent)
{
    fprintf(stream->file, "__rec=node,id=%" PRIu64 ",attr=%" PRIu64 ",data=", stream->next_id,
            attribute);
    write_escaped(stream->file, data);
    if (parent)
        fprintf(stream->file, ",parent=%" PRIu64, parent);
    fputc('\n', stream->file);
    return stream->next_id++;
}

uint64_t rsci_cali_attribute(struct rsci_cali_stream *stream, struct rsci_cali_attribute attribute)
{
    uint64_t node = attribute.type;
    if (attribute.alias)
        node = rsci_cali_node(stream, stream->alias, attribute.alias, node);
    if (attribute.unit)
        node = rsci_cali_node(stream, stream->unit, attribute.unit, node);
    if (attribute.adiak_type)
        node = rsci_cali_node(stream, stream->adiak_type, attribute.adiak_type, node);
    char properties[sizeof "4294967295"];
    snprintf(properties, sizeof properties, "%u", attribute.properties);
    node = rsci_cali_node(stream, PROPERTIES_ATTRIBUTE, properties, node);
    return rsci_cali_node(stream, NAME_ATTRIBUTE, attribute.name, node);
}

static uint64_t declare_label(struct rsci_cali_stream *stream, const char *name)
{
    return rsci_cali_attribute(
        stream,
        (struct rsci_cali_attribute){name, RSCI_CALI_STRING, .properties = RSCI_CALI_NO_EVENTS});
}

void rsci_cali_begin(struct rsci_cali_stream *stream, FILE *file)
{
    *stream = (struct rsci_cali_stream){file, .next_id = FIRST_FREE_ID};
    stream->alias = declare_label(stream, "attribute.alias");
    stream->unit = declare_label(stream, "attribute.unit");
    stream->adiak_type = declare_label(stream, "adiak.type");
}

void rsci_cali_row(struct rsci_cali_stream *stream, uint64_t channel, uint64_t region,
                   const struct rsci_cali_value *values, size_t count)
{
    fprintf(stream->file, "__rec=ctx,ref=%" PRIu64, channel);
    if (region)
        fprintf(stream->file, "=%" PRIu64, region);
    fputs(",attr", stream->file);
    for (size_t i = 0; i < count; i++)
        fprintf(stream->file, "=%" PRIu64, values[i].attribute);
    fputs(",data", stream->file);
    for (size_t i = 0; i < count; i++)
        fprintf(stream->file, "=%.*f", values[i].number == floor(values[i].number) ? 0 : 9,
                values[i].number);
    fputc('\n', stream->file);
}

void rsci_cali_globals(struct rsci_cali_stream *stream, uint64_t node)
{
    fprintf(stream->file, "__rec=globals,ref=%" PRIu64 "\n", node);
}
