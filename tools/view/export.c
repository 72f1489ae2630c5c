#include "tools/view/export.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/view/json_values.h"
#include "tools/view/words.h"

enum {
    EXPORT_FORMAT = 1
};

/* As one word of a shell's command, since the line may well be pasted into one. */
static void print_path(const char *path)
{
    if (*path == '-')
        fputs("./", stdout);
    if (!path[strspn(path, RSCI_PORTABLE_LETTERS "/+,:@")]) {
        fputs(path, stdout);
        return;
    }
    char *printable = rsci_copy_text(path);
    rsci_text_make_printable(printable);
    putchar('\'');
    for (const char *letter = printable; *letter; letter++) {
        if (*letter == '\'')
            fputs("'\\'", stdout);
        putchar(*letter);
    }
    putchar('\'');
    free(printable);
}

void rsci_print_export(const struct rsci_format *format, const struct rsci_export *job)
{
    const struct rsci_scene *scene = job->scene;
    const char *path = job->output->destination.path;
    fputs("Wrote ", stdout);
    print_path(path);
    printf(": %zu of %s, %s, in %s.\n%s ", scene->site_count,
           rsci_amount_words(scene->node_count, "node").text,
           rsci_span_words(scene->origin + scene->from, scene->origin + scene->to).text,
           rsci_bytes_words((double)job->output->bytes).text, format->open_with);
    print_path(path);
    if (format->opens_files)
        printf("%s%s", path[strlen(path) - 1] == '/' ? "" : "/", format->files);
    putchar('\n');
}

static json_t *runs_json(const struct rsci_timeline *timeline)
{
    json_t *runs = json_array();
    uint32_t first = 0;
    for (const struct rsci_placed_run *placed = timeline->runs;
         placed < timeline->runs + timeline->count; placed++) {
        json_array_append_new(
            runs, RSCI_JSON({"id", json_sprintf(RSCI_RUN_ID_FORMAT, placed->run->catalog.run_id)},
                            {"nodes", json_integer(placed->run->node_count)},
                            {"complete", json_boolean(rsci_run_complete(placed->run))},
                            {"first_node", json_integer(first)},
                            {"aligned_by", json_string(rsci_alignment_key(placed->alignment))}));
        first += placed->run->node_count;
    }
    return runs;
}

void rsci_print_export_json(const struct rsci_format *format, const struct rsci_export *job)
{
    const struct rsci_scene *scene = job->scene;
    json_t *nodes = json_array();
    for (size_t i = 0; i < scene->site_count; i++)
        json_array_append_new(nodes, json_integer(scene->sites[i].node));
    rsci_json_print(RSCI_JSON({"format", json_integer(EXPORT_FORMAT)},
                              {"to", json_string(format->name)},
                              {"path", rsci_json_text(job->output->destination.path)},
                              {"bytes", rsci_json_number(job->output->bytes)},
                              {"runs", runs_json(&scene->timeline)}, {"nodes", nodes},
                              {"origin_ns", json_integer(scene->origin)},
                              {"start_ns", json_integer(scene->origin + scene->from)},
                              {"end_ns", json_integer(scene->origin + scene->to)}),
                    0);
}
