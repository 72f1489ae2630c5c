/* The columns and rows of the page's pictures, whose number does not grow with the run. */
#ifndef TOOLS_HTML_GRID_H
#define TOOLS_HTML_GRID_H

#include "tools/diagnosis/findings.h"
#include "tools/html/bins.h"
#include "tools/view/json_values.h"

#define RSCI_GRID_MOST_COLUMNS 1200

struct rsci_grid {
    const struct rsci_run *run;
    const struct rsci_node_bins *node_bins; /* of each node */
    uint32_t nodes;
    struct rsci_axis axis; /* from the first bin of any node */
    double least_ns;       /* what was measured for less says more of its edges than of the run */
    uint32_t rows;
    uint32_t *row_of; /* each node: neighbours share one, but a node that is blamed has its own */
};

void rsci_grid_init(struct rsci_grid *grid, const struct rsci_diagnosis *diagnosis,
                    const struct rsci_node_bins *node_bins);
void rsci_grid_fini(struct rsci_grid *grid);

/* A zero for each column of so many rows, for the caller to free. */
double *rsci_grid_cells(const struct rsci_grid *grid, size_t rows);

json_t *rsci_grid_json(const struct rsci_grid *grid);

#endif
