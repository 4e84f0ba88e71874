#include "lib/truth/true_clusters.h"

#include <stdlib.h>

enum { TAKEN = -1 };

/* Takes the pixel, and its repeats, out of the sorted ones into the group if it is still there. */
static Status take_pixel(Points *sorted, TruePixel pixel, TruePixels *group) {
    bool is_new = false;
    for (size_t i = points_before(sorted, (uint64_t)pixel.row, pixel.column);
         i < sorted->count && sorted->items[i].group == (uint64_t)pixel.row &&
         sorted->items[i].at[0] == pixel.column && sorted->items[i].row != TAKEN;
         i++) {
        sorted->items[i].row = TAKEN;
        is_new = true;
    }
    return is_new ? APPEND(*group, pixel) : STATUS_OK;
}

static Status grow_cluster(Points *sorted, TruePixel seed, TruePixels *group,
                           TrueCentres *centres) {
    TrueCentre sum = {0, 0};
    group->count = 0;
    TRY(take_pixel(sorted, seed, group));
    for (size_t i = 0; i < group->count; i++) {
        TruePixel pixel = group->items[i];
        sum = (TrueCentre){sum.row + pixel.row, sum.column + pixel.column};
        for (int row = pixel.row - 1; row <= pixel.row + 1; row++)
            for (int column = pixel.column - 1; column <= pixel.column + 1; column++)
                TRY(take_pixel(sorted, (TruePixel){row, column}, group));
    }
    double size = (double)group->count;
    return size ? APPEND(*centres, ((TrueCentre){sum.row / size, sum.column / size})) : STATUS_OK;
}

Status find_true_clusters(const TruePixels *pixels, TrueCentres *centres) {
    Points sorted = {0};
    TruePixels group = {0};
    Status status = STATUS_OK;
    centres->count = 0;
    for (size_t i = 0; i < pixels->count && status == STATUS_OK; i++)
        status = add_point(&sorted,
                           (Point){(uint64_t)pixels->items[i].row, {pixels->items[i].column}, 0});
    sort_points(&sorted);
    for (size_t i = 0; i < pixels->count && status == STATUS_OK; i++)
        status = grow_cluster(&sorted, pixels->items[i], &group, centres);
    free(sorted.items);
    free(group.items);
    return status;
}
