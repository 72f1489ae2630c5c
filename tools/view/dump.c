#include "tools/view/dump.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/text.h"
#include "tools/load/merge.h"
#include "tools/view/json_values.h"

static json_t *cell_json(struct rsci_run *run, uint32_t node, enum rsci_field_type type,
                         union rsci_cell cell)
{
    switch (type) {
    case RSCI_FIELD_NUMBER:
        return rsci_json_number(cell.number);
    case RSCI_FIELD_HANDLE:
        return rsci_json_handle(cell.number);
    case RSCI_FIELD_KIND:
        return rsci_json_text(cell.number ? rsci_run_kind(run, node, cell.number).name : NULL);
    case RSCI_FIELD_TEXT:
        return rsci_json_text(cell.text);
    case RSCI_FIELD_LIST:
        return rsci_json_numbers(cell.list + 1, cell.list[0]);
    default:
        return rsci_json_optional(cell.signed_number);
    }
}

static bool print_json_line(void *context, uint32_t node, const struct rsci_record *record)
{
    const struct rsci_schema *schema = rsci_schema_of(record->type);
    json_t *fields = json_object();
    for (size_t i = 1; i < schema->field_count; i++)
        json_object_set_new(fields, schema->fields[i].name,
                            cell_json(context, node, schema->fields[i].type, record->cells[i]));
    rsci_json_print(RSCI_JSON({"time_ns", json_integer(record->time)}, {"node", json_integer(node)},
                              {"record", json_string(schema->name)}, {"fields", fields}),
                    JSON_COMPACT);
    return !ferror(stdout);
}

static void print_seconds(int64_t ns)
{
    printf("%s%lld.%09lld", ns < 0 ? "-" : "", llabs(ns / RSCI_SECOND), llabs(ns % RSCI_SECOND));
}

static void print_quoted(const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *printable = memcpy(rsci_allocate(bytes), text, bytes);
    rsci_text_make_printable(printable);
    putchar('"');
    for (const char *byte = printable; *byte; byte++) {
        if (*byte == '"' || *byte == '\\')
            putchar('\\');
        putchar(*byte);
    }
    putchar('"');
    free(printable);
}

static void print_cell(struct rsci_run *run, uint32_t node, enum rsci_field_type type,
                       union rsci_cell cell)
{
    if (type == RSCI_FIELD_NUMBER) {
        printf("%" PRIu64, cell.number);
    } else if (type == RSCI_FIELD_TEXT) {
        print_quoted(cell.text);
    } else if (type == RSCI_FIELD_LIST) {
        putchar('[');
        for (size_t i = 1; i <= cell.list[0]; i++)
            printf("%s%" PRIu64, i > 1 ? "," : "", cell.list[i]);
        putchar(']');
    } else if (type == RSCI_FIELD_HANDLE || type == RSCI_FIELD_KIND) {
        if (cell.number == 0)
            fputs("none", stdout);
        else if (type == RSCI_FIELD_HANDLE)
            printf("0x%" PRIx64, cell.number);
        else
            print_quoted(rsci_run_kind(run, node, cell.number).name);
    } else if (cell.signed_number == RSCI_ABSENT) {
        fputs("absent", stdout);
    } else if (type == RSCI_FIELD_OPTIONAL) {
        printf("%" PRId64, cell.signed_number);
    } else {
        print_seconds(cell.signed_number);
    }
}

static bool print_text_line(void *context, uint32_t node, const struct rsci_record *record)
{
    const struct rsci_schema *schema = rsci_schema_of(record->type);
    print_seconds(record->time);
    printf(" node %" PRIu32 " %s", node, schema->name);
    for (size_t i = 1; i < schema->field_count; i++) {
        printf(" %s=", schema->fields[i].name);
        print_cell(context, node, schema->fields[i].type, record->cells[i]);
    }
    putchar('\n');
    return !ferror(stdout);
}

void rsci_print_dump(struct rsci_run *run, bool as_json)
{
    rsci_merge_run(run, as_json ? print_json_line : print_text_line, run);
    if (run->unknown_records > 0)
        rsci_warn("records skipped, because only a newer rscope knows them: %" PRIu64,
                  run->unknown_records);
}
