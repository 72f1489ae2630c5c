/* One line of the text sink, and the words for each record. */
#ifndef PROFILING_SINK_LINE_H
#define PROFILING_SINK_LINE_H

#include "base/macros.h"
#include "base/units.h"
#include "profiling/log/records.h"
#include "profiling/sink/outlet.h"

struct rsci_line {
    const rsc_profiler *profiler;
    size_t length;
    char text[RSCI_LINE_BYTES];
};

/* These append, and cut what does not fit. */
void rsci_say(struct rsci_line *line, const char *format, ...) RSCI_PRINTF(2);
/* Its class and its name, such as: task "step" */
void rsci_say_kind(struct rsci_line *line, uint64_t kind);
void rsci_say_thread(struct rsci_line *line, uint64_t thread);
void rsci_say_barrier(struct rsci_line *line, uint64_t barrier);

const char *rsci_kind_label(const struct rsci_line *line, uint64_t kind);

static inline struct rsci_spelling rsci_spell_ns(uint64_t ns)
{
    return rsci_quantity_round(RSCI_TIME, (double)ns);
}

static inline struct rsci_spelling rsci_spell_bytes(uint64_t bytes)
{
    return rsci_quantity_round(RSCI_SIZE, (double)bytes);
}

/* Single items. */
bool rsci_is_told_as_item(enum rsci_record_type type);
void rsci_say_item(struct rsci_line *line, const struct rsci_record *record);

/* Running totals. `before` is the one that it replaces, or all zero. An idle subject says nothing.
 */
bool rsci_is_told_as_change(enum rsci_record_type type);
void rsci_say_change(struct rsci_line *line, const struct rsci_record *record,
                     const struct rsci_record *before);

/* All other records. Those that only serve a reader of the log say nothing. */
void rsci_say_news(struct rsci_line *line, const struct rsci_record *record);

#endif
