#include "profiling/sink/narrator.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/status.h"
#include "base/text.h"
#include "profiling/log/latest.h"
#include "profiling/profiler.h"
#include "profiling/sink/line.h"

struct rsci_narrator {
    const rsc_profiler *profiler;
    struct rsci_outlet *outlet;
    struct rsci_latest totals; /* of the types whose lines say what has changed */
};

static rsc_status expand(const char *pattern, uint32_t node, char path[PATH_MAX])
{
    size_t length = 0;
    for (const char *next = pattern; *next && length < PATH_MAX; next++) {
        bool is_node = next[0] == '%' && next[1] == 'n';
        next += is_node || (next[0] == '%' && next[1] == '%');
        if (is_node)
            length += (size_t)snprintf(path + length, PATH_MAX - length, "%u", node);
        else
            path[length++] = *next;
    }
    if (length >= PATH_MAX)
        return RSCI_FAIL(RSC_ERR_FLAG, "-prof:sink text takes a path of at most %d bytes",
                         PATH_MAX - 1);
    path[length] = 0;
    return RSC_OK;
}

rsc_status rsci_narrator_create(const rsc_profiler *profiler, const char *pattern,
                                struct rsci_narrator **narrator)
{
    char path[PATH_MAX];
    char margin[32];
    RSCI_TRY(expand(pattern, profiler->host.node, path));
    snprintf(margin, sizeof margin, "%11s n%u  ", "-", profiler->host.node);
    struct rsci_narrator *made = calloc(1, sizeof *made);
    rsc_status status = made ? rsci_outlet_create(path, margin, &made->outlet) : RSC_ERR_NO_MEMORY;
    if (status != RSC_OK) {
        free(made);
        return status;
    }
    made->profiler = profiler;
    rsci_latest_init(&made->totals);
    *narrator = made;
    return RSC_OK;
}

static void say_margin(struct rsci_line *line, int64_t local)
{
    const int64_t us_in_second = RSCI_SECOND / RSCI_US;
    int64_t us = RSCI_MAX(rsci_job_time(line->profiler, (uint64_t)local), 0) / RSCI_US;
    rsci_say(line, "%4" PRId64 ".%06" PRId64 " n%u  ", us / us_in_second, us % us_in_second,
             line->profiler->host.node);
}

static void put(struct rsci_narrator *narrator, struct rsci_line *line)
{
    rsci_text_make_printable(line->text);
    rsci_outlet_put(narrator->outlet, line->text);
}

static void tell_item(struct rsci_narrator *narrator, const struct rsci_record *record)
{
    if (!rsci_outlet_admits(narrator->outlet, RSCI_LINE_OF_ITEM))
        return;
    struct rsci_line line = {.profiler = narrator->profiler};
    say_margin(&line, record->time);
    rsci_say_item(&line, record);
    put(narrator, &line);
}

static void tell_news(struct rsci_narrator *narrator, const struct rsci_record *record)
{
    struct rsci_line line = {.profiler = narrator->profiler};
    say_margin(&line, record->time);
    size_t margin = line.length;
    if (rsci_is_told_as_change(record->type)) {
        const struct rsci_latest_row *before = rsci_latest_find(&narrator->totals, record);
        rsci_say_change(&line, record, before ? &before->record : &(struct rsci_record){0});
        /* Without memory, the next line covers a longer time. */
        rsci_latest_put(&narrator->totals, record);
    } else {
        rsci_say_news(&line, record);
    }
    if (line.length > margin && rsci_outlet_admits(narrator->outlet, RSCI_LINE_OF_NEWS))
        put(narrator, &line);
}

void rsci_narrator_tell(struct rsci_narrator *narrator, enum rsci_record_type type,
                        const void *record)
{
    struct rsci_record copy = rsci_record_of(type, record);
    if (type < RSCI_FIRST_ITEM_RECORD)
        tell_news(narrator, &copy);
    else if (rsci_is_told_as_item(type))
        tell_item(narrator, &copy);
}

void rsci_narrator_destroy(struct rsci_narrator *narrator)
{
    if (!narrator)
        return;
    rsci_outlet_destroy(narrator->outlet);
    rsci_latest_fini(&narrator->totals);
    free(narrator);
}
