/* Sums up clusters, one to a lane. In address order a cluster's pixels follow its root closely,
 * among those of the few others that share its columns, so the lane walks over them all. */
#pragma once

#include "kernels/cms/cluster_position.h"

DEFINE_RECORD_LANES(PixelLanes, PIXEL_FIELDS);

/* Keeps a running maximum, and the charge of the pixels that are at it. */
FUNCTION void extend(Ints *edge, Ints *edge_charge, Ints position, Ints electrons, Mask mine) {
    Ints earlier = choose_int(mine & (position > *edge), 0, *edge_charge);
    *edge_charge = earlier + choose_int(position >= *edge, electrons, 0);
    *edge = choose_int(mine, greater_int(*edge, position), *edge);
}

/* After the last of `count` pixels comes one that ends every walk. */
FUNCTION ClusterLanes walk_cluster(GLOBAL const Pixel *pixels, int count, Ints root, Mask live) {
    PixelLanes pixel;
    gather_record(Pixel, pixel, pixels, root);
    Ints first_column = pixel.module_and_column;
    ClusterLanes cluster = {-pixel.row,      pixel.row,
                            first_column,    first_column,
                            pixel.electrons, pixel.electrons,
                            pixel.electrons, pixel.electrons,
                            pixel.electrons, {ints(0), ints(0), ints(0)}};
    for (Ints place = root; any_lane(live);) {
        place = lesser_int(place + 1, count);
        gather_record(Pixel, pixel, pixels, place);
        live &= pixel.module_and_column <= cluster.last_column + 1;
        Mask mine = live & (pixel.root == root);
        Ints electrons = choose_int(mine, pixel.electrons, 0);
        extend(&cluster.minus_first_row, &cluster.first_row_charge, -pixel.row, electrons, mine);
        extend(&cluster.last_row, &cluster.last_row_charge, pixel.row, electrons, mine);
        extend(&cluster.last_column, &cluster.last_column_charge, pixel.module_and_column,
               electrons, mine);
        cluster.first_column_charge +=
            choose_int(pixel.module_and_column == first_column, electrons, 0);
        cluster.charge = (Ints)((Uints)cluster.charge + (Uints)electrons);
    }
    return cluster;
}
