/* The numerics: Jacobi sweeps for a heated square plate whose edges are held at zero. */
#ifndef EXAMPLES_STENCIL_GRID_H
#define EXAMPLES_STENCIL_GRID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum side {
    NORTH,
    SOUTH,
    WEST,
    EAST,
    SIDES
};

static inline enum side opposite(enum side side)
{
    return (enum side)(side ^ 1);
}

/* One node's rectangle of a size x size plate. */
struct tile {
    uint32_t size;
    uint32_t first_row;
    uint32_t rows;
    uint32_t first_column;
    uint32_t columns;
    int32_t neighbours[SIDES]; /* nodes; -1 at the plate's edge */
};

struct tile tile_of(uint32_t size, uint32_t node, uint32_t nodes);
uint32_t tile_side_length(const struct tile *tile, enum side side);

/* A tile's values, inside a ring of halo cells. */
struct block {
    struct tile tile;
    double *values;
    double *scratch;
};

bool block_init(struct block *block, struct tile tile);
void block_fini(struct block *block);
/* Row and column count from the tile's corner. */
double block_at(const struct block *block, uint32_t row, uint32_t column);

/* Returns the largest change. */
double block_sweep(struct block *block);
void block_get_edge(const struct block *block, enum side side, double *edge);
void block_set_halo(struct block *block, enum side side, const double *halo);

#endif
