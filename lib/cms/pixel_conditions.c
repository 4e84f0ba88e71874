#include "lib/cms/pixel_conditions.h"

#include "kernels/cms/unpack.h"

#include <math.h>
#include <string.h>

/* Generous bounds that keep the kernels' arithmetic finite. */
#define LARGEST_LENGTH_CM 100.0f
#define LARGEST_BEAM_OFFSET_CM 1.0f
#define LARGEST_BEAM_SLOPE 0.01f
#define LARGEST_CALIBRATION 1e6f

static Status file_of_size(const Setup *setup, const char *name, size_t least, size_t most,
                           const void **bytes) {
    const ConditionsFile *file = conditions_file(setup->conditions, name);
    *bytes = file->bytes;
    if (file->size < least || file->size > most)
        return fail_in_conditions(setup->conditions, name, "it has %zu bytes, not %s%zu",
                                  file->size, most > least ? "at least " : "", least);
    return STATUS_OK;
}

/* Also false for a NaN. */
static bool all_within(const void *numbers, size_t bytes, float least, float most) {
    for (size_t at = 0; at < bytes; at += sizeof(float)) {
        float number;
        memcpy(&number, (const char *)numbers + at, sizeof number);
        if (!(number >= least && number <= most))
            return false;
    }
    return true;
}

#define WITHIN(numbers, least, most) all_within(&(numbers), sizeof(numbers), least, most)

Status read_fed_list(const Setup *setup, bool listed[PIXEL_FEDS]) {
    const void *bytes;
    TRY(file_of_size(setup, FED_LIST_FILE, sizeof(uint32_t), SIZE_MAX, &bytes));
    const uint32_t *words = bytes;
    size_t size = (1 + (size_t)words[0]) * sizeof *words;
    TRY(file_of_size(setup, FED_LIST_FILE, size, size, &bytes));
    for (uint32_t i = 1; i <= words[0]; i++) {
        if (words[i] < FIRST_PIXEL_FED || words[i] >= FIRST_PIXEL_FED + PIXEL_FEDS)
            return fail_in_conditions(setup->conditions, FED_LIST_FILE, "%u is not a pixel FED",
                                      words[i]);
        listed[words[i] - FIRST_PIXEL_FED] = true;
    }
    return STATUS_OK;
}

static Status cable_of(const Setup *setup, const CablingFile *file, int index, int32_t *cable) {
    *cable = CABLE_NO_CHIP;
    if (index >= CABLING_ENTRIES || file->detector_id[index] == 0 ||
        file->detector_id[index] == UNUSED_DETECTOR_ID)
        return STATUS_OK;
    if (file->module[index] >= PIXEL_MODULES || file->chip_in_module[index] >= MODULE_CHIPS)
        return fail_in_conditions(setup->conditions, CABLING_FILE,
                                  "entry %d names chip %u of module %u, which does not exist",
                                  index, file->chip_in_module[index], file->module[index]);
    int module = (int)file->module[index], chip = (int)file->chip_in_module[index];
    *cable = module << CABLE_MODULE_SHIFT | chip % CHIPS_PER_HALF |
             (chip_is_upper(module, file->detector_id[index], chip) ? CABLE_UPPER : 0) |
             (module < LAYER_1_MODULES ? CABLE_LAYER_1 : 0) |
             (file->bad[index] || file->do_not_unpack[index] ? CABLE_MASKED : 0);
    return STATUS_OK;
}

Status read_cabling(const Setup *setup, const int32_t **cabling) {
    const void *file;
    TRY(file_of_size(setup, CABLING_FILE, sizeof(CablingFile), sizeof(CablingFile), &file));
    int32_t *cables = queue_allocate_host(setup->queue, CABLING_ENTRIES * sizeof *cables);
    TRY(setup->queue->status);
    for (int first = 0; first < CABLING_ENTRIES; first += LINK_CHIPS) {
        int32_t *link = cables + first, missing_everywhere = CABLE_NO_CHIP;
        for (int chip = 0; chip < LINK_CHIPS; chip++) {
            TRY(cable_of(setup, file, first + chip + 1, &link[chip]));
            missing_everywhere &= link[chip];
        }
        for (int chip = 0; missing_everywhere && chip < LINK_CHIPS; chip++)
            link[chip] |= CABLE_NO_LINK;
    }
    *cabling = cables;
    return STATUS_OK;
}

Status read_gains(const Setup *setup, const GainFileHeader **header, const int32_t **codes) {
    const void *bytes;
    TRY(file_of_size(setup, GAIN_FILE, sizeof **header, SIZE_MAX, &bytes));
    const GainFileHeader *file = *header = bytes;
    size_t size = sizeof *file + file->code_bytes;
    TRY(file_of_size(setup, GAIN_FILE, size, size, &bytes));
    float scales[] = {file->least_pedestal, file->least_gain, file->pedestal_step, file->gain_step};
    if (file->rows_per_block != CHIP_ROWS ||
        !WITHIN(scales, -LARGEST_CALIBRATION, LARGEST_CALIBRATION))
        return fail_in_conditions(setup->conditions, GAIN_FILE,
                                  "its scales are unsound, or its blocks are not of %d rows",
                                  CHIP_ROWS);

    const size_t module_bytes = MODULE_COLUMNS * sizeof **codes;
    char *table = queue_allocate_host(setup->queue, PIXEL_MODULES * module_bytes);
    TRY(setup->queue->status);
    for (int module = 0; module < PIXEL_MODULES; module++) {
        size_t begin = file->ranges[module].begin, end = file->ranges[module].end;
        if (file->ranges[module].columns != MODULE_COLUMNS || end != begin + module_bytes ||
            end > file->code_bytes)
            return fail_in_conditions(setup->conditions, GAIN_FILE,
                                      "module %d does not have %d columns of two blocks", module,
                                      MODULE_COLUMNS);
        memcpy(table + module * module_bytes, (const char *)(file + 1) + begin, module_bytes);
    }
    *codes = queue_upload(setup->queue, table, PIXEL_MODULES * module_bytes);
    return STATUS_OK;
}

static bool module_is_sound(const ModuleRecord *module) {
    const float nearest_origin_cm = 0.01f, largest_drift_cm = 0.1f, least_sigma_cm = 1e-6f;
    return WITHIN(module->position, -LARGEST_LENGTH_CM, LARGEST_LENGTH_CM) &&
           WITHIN(module->origin, -LARGEST_LENGTH_CM, LARGEST_LENGTH_CM) &&
           fabsf(module->origin[2]) > nearest_origin_cm &&
           WITHIN(module->rotation, -1.001f, 1.001f) &&
           WITHIN(module->shift, -largest_drift_cm, largest_drift_cm) &&
           WITHIN(module->drift_width, -largest_drift_cm, largest_drift_cm) &&
           WITHIN(module->sigma, least_sigma_cm, 1.0f);
}

Status read_geometry(const Setup *setup, const GeometryFile **geometry) {
    const void *bytes;
    const size_t size = sizeof **geometry + GEOMETRY_TAIL_BYTES;
    TRY(file_of_size(setup, GEOMETRY_FILE, size, size, &bytes));
    const GeometryFile *file = *geometry = bytes;
    float sizes[] = {file->barrel_thickness, file->disk_thickness, file->pitch[0], file->pitch[1]};
    if (file->module_count != PIXEL_MODULES || !WITHIN(sizes, 0.001f, 0.04f))
        return fail_in_conditions(setup->conditions, GEOMETRY_FILE,
                                  "it does not hold %d modules with a sound pitch and thickness",
                                  PIXEL_MODULES);
    for (int module = 0; module < PIXEL_MODULES; module++)
        if (!module_is_sound(&file->modules[module]))
            return fail_in_conditions(setup->conditions, GEOMETRY_FILE,
                                      "module %d has an impossible place, drift or error", module);
    return STATUS_OK;
}

Status read_beam_spot(const Setup *setup, const BeamSpotFile **beam) {
    const void *bytes;
    TRY(file_of_size(setup, BEAM_SPOT_FILE, sizeof **beam, sizeof **beam, &bytes));
    const BeamSpotFile *file = *beam = bytes;
    float offsets[] = {file->x, file->y}, widths[] = {file->width_x, file->width_y},
          slopes[] = {file->dx_dz, file->dy_dz};
    if (!WITHIN(offsets, -LARGEST_BEAM_OFFSET_CM, LARGEST_BEAM_OFFSET_CM) ||
        !WITHIN(widths, 0, LARGEST_BEAM_OFFSET_CM) ||
        !WITHIN(slopes, -LARGEST_BEAM_SLOPE, LARGEST_BEAM_SLOPE) ||
        !WITHIN(file->z, -LARGEST_LENGTH_CM, LARGEST_LENGTH_CM) ||
        !WITHIN(file->sigma_z, 0, LARGEST_LENGTH_CM))
        return fail_in_conditions(
            setup->conditions, BEAM_SPOT_FILE,
            "the beam must lie within %g cm and %g rad of the axis, with sound widths",
            LARGEST_BEAM_OFFSET_CM, LARGEST_BEAM_SLOPE);
    return STATUS_OK;
}

const Sensor *upload_sensors(const Setup *setup, const GeometryFile *geometry) {
    Sensor *sensors = queue_allocate_host(setup->queue, PIXEL_MODULES * sizeof *sensors);
    for (int i = 0; sensors && i < PIXEL_MODULES; i++) {
        const ModuleRecord *record = &geometry->modules[i];
        sensors[i] =
            (Sensor){record->shift[0],
                     record->shift[1],
                     record->drift_width[0],
                     record->drift_width[1],
                     record->origin[0],
                     record->origin[1],
                     -1.0f / record->origin[2],
                     record->barrel ? geometry->barrel_thickness : geometry->disk_thickness};
    }
    return queue_upload(setup->queue, sensors, PIXEL_MODULES * sizeof *sensors);
}

int layer_of_module(int module) {
    int layer = 0;
    while (module >= first_module_of_layer(layer + 1))
        layer++;
    return layer;
}

const Module *upload_modules(const Setup *setup, const GeometryFile *geometry) {
    Module *modules = queue_allocate_host(setup->queue, PIXEL_MODULES * sizeof *modules);
    for (int i = 0; modules && i < PIXEL_MODULES; i++) {
        const ModuleRecord *record = &geometry->modules[i];
        const float *x = record->sigma[0], *y = record->sigma[1];
        modules[i] = (Module){.layer = layer_of_module(i),
                              .shift_x = record->shift[0],
                              .shift_y = record->shift[1],
                              .several_x = x[0] * x[0],
                              .single_x = x[1] * x[1],
                              .double_x = x[2] * x[2],
                              .pitch_x = geometry->pitch[0],
                              .several_y = y[0] * y[0],
                              .single_y = y[1] * y[1],
                              .double_y = y[2] * y[2],
                              .pitch_y = geometry->pitch[1]};
        memcpy(modules[i].centre, record->position, sizeof record->position);
        memcpy(modules[i].x_axis, record->rotation[0], sizeof record->rotation[0]);
        memcpy(modules[i].y_axis, record->rotation[1], sizeof record->rotation[1]);
    }
    return queue_upload(setup->queue, modules, PIXEL_MODULES * sizeof *modules);
}
