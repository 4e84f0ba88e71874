/* A hit's place in space and its errors, from its compact columns. The including file's Work has
 * HIT_COLUMNS. */
#pragma once

#include "kernels/cms/modules.h"
#include "kernels/dialect/dialect.h"

DEFINE_RECORD_LANES(ModuleLanes, MODULE_FIELDS);

/* A cluster at the module's edge may be incomplete. */
#define EDGE_ERROR_X_CM 0.0050f
#define EDGE_ERROR_Y_CM 0.0085f

typedef struct {
    Ints module, size_x, size_y;
    Floats x, y;
} LocalHit;

typedef struct {
    ModuleLanes module;
    Floats position[3];
    Floats variance_x, variance_y;
} GlobalHit;

FUNCTION LocalHit load_local_hit(const Work *work, int i, Mask live) {
    LocalHit hit;
    hit.module = choose_int(live, load_int(work->hit_module + i, live), 0);
    hit.size_x = load_int(work->size_x + i, live);
    hit.size_y = load_int(work->size_y + i, live);
    hit.x = choose(live, load(work->local_x + i, live), 0.0f);
    hit.y = choose(live, load(work->local_y + i, live), 0.0f);
    return hit;
}

/* Two pixels and one of double width have the same size, but only the latter is centred one pitch
 * from the gap between two chips. */
FUNCTION Mask is_double_pixel(Ints size, Floats pitches_from_gap) {
    return (size == 2 * SIZE_STEPS) & (absolute(absolute(pitches_from_gap) - 1.0f) < 0.25f);
}

FUNCTION Floats pitches_from_column_gap(Floats pitches_from_centre) {
    Floats chips = absolute(pitches_from_centre) * (1.0f / CHIP_PITCHES_Y);
    return (chips - to_floats(to_ints(chips + 0.5f))) * (float)CHIP_PITCHES_Y;
}

FUNCTION GlobalHit place_hit(const Work *work, LocalHit on_module) {
    GlobalHit hit;
    gather_record(Module, hit.module, work->modules, on_module.module);
    const ModuleLanes *module = &hit.module;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        hit.position[axis] = module->centre[axis] + module->x_axis[axis] * on_module.x +
                             module->y_axis[axis] * on_module.y;

    Mask double_x =
        is_double_pixel(on_module.size_x, (on_module.x - module->shift_x) / module->pitch_x);
    Mask double_y =
        is_double_pixel(on_module.size_y,
                        pitches_from_column_gap((on_module.y - module->shift_y) / module->pitch_y));
    hit.variance_x = choose(on_module.size_x == SIZE_STEPS, module->single_x,
                            choose(double_x, module->double_x, module->several_x));
    hit.variance_y = choose(on_module.size_y == SIZE_STEPS, module->single_y,
                            choose(double_y, module->double_y, module->several_y));
    hit.variance_x =
        choose(on_module.size_x < 0, EDGE_ERROR_X_CM * EDGE_ERROR_X_CM, hit.variance_x);
    hit.variance_y =
        choose(on_module.size_y < 0, EDGE_ERROR_Y_CM * EDGE_ERROR_Y_CM, hit.variance_y);
    return hit;
}
