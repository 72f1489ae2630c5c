/* The time of all workers over time, as bands that add up: the busiest kinds, and the states. */
#ifndef TOOLS_HTML_WORKER_BANDS_H
#define TOOLS_HTML_WORKER_BANDS_H

#include "tools/html/grid.h"

#define RSCI_MOST_KIND_BANDS 8

struct rsci_worker_bands {
    const struct rsci_grid *grid;
    /* Work items, and the steps and handlers that are taken out of theirs. */
    const struct rsci_kind_cost *kinds[RSCI_MOST_KIND_BANDS];
    size_t kind_count;
    double *cells; /* a row for each of those, and then for each state */

    /* A chunk has its threads first, and then its kinds, which take the spans of their bins. */
    uint32_t node;
    struct rsci_buffer spans; /* of struct rsci_extent */
    size_t spans_passed;
};

void rsci_worker_bands_init(struct rsci_worker_bands *bands, const struct rsci_grid *grid,
                            const struct rsci_workers_report *workers);
void rsci_worker_bands_change(struct rsci_worker_bands *bands, const struct rsci_totals *totals,
                              const struct rsci_record *before, const struct rsci_record *now);
void rsci_worker_bands_fini(struct rsci_worker_bands *bands);

/* Empty if no worker had bins. */
json_t *rsci_worker_bands_json(const struct rsci_worker_bands *bands);

#endif
