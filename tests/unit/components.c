/* find_components agrees with a flood fill, from sparse grids to full ones. */
#include "kernels/common/components.h"
#include "tests/unit/check.h"
#include "tests/unit/draws.h"

enum { SIDE = 40, CELLS = SIDE * SIDE, COLUMN_STEP = 128, UNSEEN = -1 };

typedef struct {
    int count;
    int address[CELLS], column[CELLS], row[CELLS];
} Grid;

/* One pixel in ten takes no part. */
static void fire_pixels(Grid *grid, int percent) {
    grid->count = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        if (draw_below(100) >= percent)
            continue;
        int i = grid->count++;
        grid->column[i] = cell / SIDE;
        grid->row[i] = cell % SIDE;
        grid->address[i] =
            grid->column[i] * COLUMN_STEP + grid->row[i] * ROW_STEP + (draw_below(10) == 0);
    }
}

static bool touch(const Grid *grid, int one, int other) {
    return grid->address[one] % 2 == 0 && grid->address[other] % 2 == 0 &&
           abs(grid->column[one] - grid->column[other]) <= 1 &&
           abs(grid->row[one] - grid->row[other]) <= 1;
}

static void flood(const Grid *grid, int pixel, int root, int *roots) {
    roots[pixel] = root;
    for (int other = 0; other < grid->count; other++)
        if (roots[other] == UNSEEN && touch(grid, pixel, other))
            flood(grid, other, root, roots);
}

static void test_grid(int percent) {
    static Grid grid;
    static int roots[CELLS], expected[CELLS], scratch[CELLS];
    fire_pixels(&grid, percent);
    find_components((Components){.count = grid.count,
                                 .column_step = COLUMN_STEP,
                                 .address = grid.address,
                                 .root = roots,
                                 .second_parent = scratch});
    for (int i = 0; i < grid.count; i++)
        expected[i] = UNSEEN;
    for (int i = 0; i < grid.count; i++)
        if (expected[i] == UNSEEN)
            flood(&grid, i, i, expected);
    CHECK(memcmp(roots, expected, (size_t)grid.count * sizeof *roots) == 0);
}

int main(void) {
    for (int percent = 0; percent <= 100; percent++)
        test_grid(percent);
    return checks_result();
}
