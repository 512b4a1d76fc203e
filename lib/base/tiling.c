#include "base/tiling.h"

static size_t tile_cells(const tiling *grid)
{
    size_t cells = 1;
    for (size_t a = 0; a < grid->dimension; a++)
        cells = size_product(cells, grid->size[a]);
    return cells;
}

void cpgd__cut_tiles(tiling *grid, size_t largest)
{
    size_t parts[MOST_CHART_AXES] = {0};
    for (size_t a = 0; a < grid->dimension; a++) {
        grid->size[a] = MIN(grid->cells[a], largest);
        parts[a] = divide_up(grid->cells[a], grid->size[a]);
    }
    while (tile_cells(grid) > largest) {
        size_t longest = 0;
        for (size_t a = 1; a < grid->dimension; a++)
            longest = grid->size[a] > grid->size[longest] ? a : longest;
        parts[longest] += 1 + parts[longest] / 8; /* geometric, for long axes */
        grid->size[longest] = divide_up(grid->cells[longest], parts[longest]);
    }
    grid->count = 1;
    for (size_t a = 0; a < grid->dimension; a++)
        grid->count *= divide_up(grid->cells[a], grid->size[a]);
}

size_t cpgd__tile(const tiling *grid, size_t index, size_t *first, size_t *counts)
{
    size_t cells = 1;
    for (size_t a = grid->dimension; a-- > 0;) {
        const size_t parts = divide_up(grid->cells[a], grid->size[a]);
        first[a] = index % parts * grid->size[a];
        counts[a] = MIN(grid->size[a], grid->cells[a] - first[a]);
        cells *= counts[a];
        index /= parts;
    }
    return cells;
}
