/* By how much each of a node's totals grew within the scene's window.
 *
 * The log has a total only at the ends of bins, so growth counts as even between them. Windows that
 * meet therefore add up to the whole, and the whole is exact. */
#ifndef TOOLS_EXPORT_REGIONS_GAINS_H
#define TOOLS_EXPORT_REGIONS_GAINS_H

#include "tools/analysis/totals.h"
#include "tools/export/scene.h"

struct rsci_growth {
    enum rsci_record_type type;
    enum rsc_domain domain;
    uint64_t subject;   /* a thread, kind or barrier; traffic is summed over peers */
    uint64_t last_node; /* of a late arrival */
    bool sees_descheduling;
    int64_t value; /* of a counter, when the window ends */
    union {
        double parts[4];
        struct {
            double ns;
            double count;
        };
        struct {
            double busy_ns;
            double polling_ns;
            double asleep_ns;
            double descheduled_ns;
        } thread;
        struct {
            double sent;
            double sent_bytes;
            double handled;
            double handled_bytes;
        } traffic;
    };
};

static inline double rsci_thread_wall_ns(const struct rsci_growth *growth)
{
    return growth->thread.busy_ns + growth->thread.polling_ns + growth->thread.asleep_ns +
           growth->thread.descheduled_ns;
}

struct rsci_gains {
    const struct rsci_scene *scene;
    const struct rsci_site *site;
    struct rsci_totals totals; /* as they stood at the end of the log */
    struct rsci_table growths; /* of struct rsci_growth */
};

/* Sees the growth over each bin, or over its part in the window, in the scene's time. */
typedef void (*rsci_growth_visitor)(void *context, const struct rsci_gains *gains,
                                    const struct rsci_growth *growth, struct rsci_extent span);

/* `visit` may be NULL. The site need not be one of the scene's own. */
void rsci_gains_read(struct rsci_gains *gains, const struct rsci_scene *scene,
                     const struct rsci_site *site, rsci_growth_visitor visit, void *context);
void rsci_gains_fini(struct rsci_gains *gains);

/* How much of a span of job time is in the window, from 0 to 1. */
double rsci_gains_share(const struct rsci_gains *gains, int64_t start, int64_t end);

struct rsci_logged_kind rsci_gains_kind(const struct rsci_gains *gains, uint64_t id);

#endif
