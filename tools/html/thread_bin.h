/* What one thread did between two records of its time. */
#ifndef TOOLS_HTML_THREAD_BIN_H
#define TOOLS_HTML_THREAD_BIN_H

#include <math.h>

#include "tools/analysis/totals.h"
#include "tools/load/figures.h"

struct rsci_thread_bin {
    struct rsci_extent span;
    double busy_ns; /* a part can shrink, and then this is negative */
    double polling_ns;
    double asleep_ns;
    double descheduled_ns;
    double wall_ns;
    bool knows_descheduled;
};

static inline struct rsci_thread_bin rsci_thread_bin_of(const struct rsci_record *before,
                                                        const struct rsci_record *now)
{
    struct rsci_thread_bin bin = {
        .busy_ns = RSCI_GROWTH(before, now, thread_time.busy_ns),
        .polling_ns = RSCI_GROWTH(before, now, thread_time.polling_ns),
        .asleep_ns = RSCI_GROWTH(before, now, thread_time.asleep_ns),
        .knows_descheduled = now->thread_time.descheduled_ns >= 0,
    };
    if (bin.knows_descheduled)
        bin.descheduled_ns = (double)now->thread_time.descheduled_ns -
                             (before ? fmax((double)before->thread_time.descheduled_ns, 0) : 0);
    bin.wall_ns = bin.busy_ns + bin.polling_ns + bin.asleep_ns + bin.descheduled_ns;
    int64_t length_ns = (int64_t)fmin(fmax(bin.wall_ns, 0), (double)RSCI_FARTHEST_NS);
    bin.span = (struct rsci_extent){now->time - length_ns, now->time};
    return bin;
}

#endif
