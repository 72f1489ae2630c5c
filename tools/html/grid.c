#include "tools/html/grid.h"

#include <stdlib.h>

#include "tools/load/figures.h"

enum {
    MOST_BLOCKS = 128, /* of nodes */
    MOST_SINGLED_OUT = 8,
    MOST_CELLS = 20000
};

#define THIN_BIN 0.25

static uint64_t divided_up(uint64_t amount, uint64_t parts)
{
    return (RSCI_MAX(amount, 1) - 1) / parts + 1;
}

static void cut_rows(struct rsci_grid *grid, const struct rsci_diagnosis *diagnosis)
{
    bool *begins_row = rsci_allocate((grid->nodes + 1) * sizeof *begins_row);
    const struct rsci_finding *finding = diagnosis->worst;
    for (size_t i = 0; finding && i < MOST_SINGLED_OUT; i++, finding = finding->next) {
        if (finding->node < grid->nodes)
            begins_row[finding->node] = begins_row[finding->node + 1] = true;
    }
    uint64_t block = divided_up(grid->nodes, MOST_BLOCKS);
    grid->row_of = rsci_allocate(grid->nodes * sizeof *grid->row_of);
    for (uint32_t node = 0; node < grid->nodes; node++) {
        grid->rows += begins_row[node] || node % block == 0;
        grid->row_of[node] = grid->rows - 1;
    }
    free(begins_row);
}

/* INT64_MAX if there is none. */
static int64_t first_bin_of(const struct rsci_node_bins *bins)
{
    int64_t start = INT64_MAX;
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++) {
        const struct rsci_buffer *binned = &bins->domains[domain].spans;
        if (binned->size > 0)
            start = RSCI_MIN(start, RSCI_BUFFER_ITEMS(binned, struct rsci_extent)->start);
    }
    return start;
}

static void cut_columns(struct rsci_grid *grid, const struct rsci_run_report *report)
{
    struct rsci_axis axis = report->axis;
    uint64_t widest_ns = 0;
    int64_t first_bin = INT64_MAX;
    for (uint32_t node = 0; node < grid->nodes; node++) {
        const struct rsci_node_log *log = rsci_run_node(report->run, node);
        rsci_keep_largest(&widest_ns, log ? log->interval_ns : 0);
        first_bin = RSCI_MIN(first_bin, first_bin_of(&grid->node_bins[node]));
    }
    int64_t bin_ns = RSCI_MAX((int64_t)widest_ns, 1);
    if (first_bin > axis.start && first_bin < axis.end)
        axis.start = first_bin / bin_ns * bin_ns;
    uint64_t length_ns = (uint64_t)(axis.end - axis.start);
    uint64_t most = RSCI_MIN(MOST_CELLS / RSCI_MAX(grid->rows, 1), RSCI_GRID_MOST_COLUMNS);
    axis.slot_ns = (int64_t)divided_up(divided_up(length_ns, (uint64_t)bin_ns), most) * bin_ns;
    int64_t last_ns = (int64_t)length_ns % axis.slot_ns;
    if (last_ns < (int64_t)length_ns && (double)last_ns < 2 * THIN_BIN * (double)bin_ns)
        axis.end -= last_ns; /* a sliver would be too thin on most nodes */
    axis.slots = divided_up((uint64_t)(axis.end - axis.start), (uint64_t)axis.slot_ns);
    grid->axis = axis;
    grid->least_ns = THIN_BIN * (double)RSCI_MIN((uint64_t)bin_ns, length_ns);
}

void rsci_grid_init(struct rsci_grid *grid, const struct rsci_diagnosis *diagnosis,
                    const struct rsci_node_bins *node_bins)
{
    const struct rsci_run *run = diagnosis->report->run;
    *grid = (struct rsci_grid){.run = run, .node_bins = node_bins, .nodes = run->node_count};
    cut_rows(grid, diagnosis);
    cut_columns(grid, diagnosis->report);
}

void rsci_grid_fini(struct rsci_grid *grid)
{
    free(grid->row_of);
}

double *rsci_grid_cells(const struct rsci_grid *grid, size_t rows)
{
    return rsci_allocate(rows * grid->axis.slots * sizeof(double));
}

json_t *rsci_grid_json(const struct rsci_grid *grid)
{
    json_t *first_nodes = json_array();
    for (uint32_t node = 0; node < grid->nodes; node++) {
        if (grid->row_of[node] == json_array_size(first_nodes))
            json_array_append_new(first_nodes, json_integer(node));
    }
    return RSCI_JSON({"start_ns", json_integer(grid->axis.start)},
                     {"end_ns", json_integer(grid->axis.end)},
                     {"column_ns", json_integer(grid->axis.slot_ns)},
                     {"columns", rsci_json_number(grid->axis.slots)}, {"first_nodes", first_nodes});
}
