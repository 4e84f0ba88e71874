#include "lib/alice/pages.h"

const LayerPlan its_layers[ITS_LAYERS] = {{12, 9, 0},      {16, 9, 108},    {20, 9, 252},
                                          {24, 112, 432},  {30, 112, 3120}, {42, 196, 6480},
                                          {48, 196, 14712}};

/* Each half of an outer stave has two connectors. The odd one serves the modules' first rows, and
 * the even one their second rows from the far end. */
int lane_number(FrontEnd front_end, int word_kind) {
    const int longest_half = 7;
    const LayerPlan *layer = &its_layers[front_end.layer];
    int first_chip = layer->first_chip + front_end.stave * layer->chips_in_stave;
    int lane = word_kind & WORD_LANE_MASK;
    if ((word_kind < WORD_OUTER_DATA) != (front_end.layer < INNER_LAYERS))
        return -1;
    if (front_end.layer < INNER_LAYERS)
        return lane < INNER_STAVE_CHIPS ? first_chip + lane : -1;
    int connector = lane / 8, second_row = connector % 2 == 0;
    int modules_in_half = layer->chips_in_stave / (4 * OUTER_LANE_CHIPS);
    int module = second_row ? longest_half - 1 - lane % 8 : lane % 8;
    if (module < 0 || module >= modules_in_half)
        return -1;
    return INNER_CHIPS + (first_chip - INNER_CHIPS) / OUTER_LANE_CHIPS +
           2 * (connector / 2 * modules_in_half + module) + second_row;
}
