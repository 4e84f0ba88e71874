#include "lib/cms/pixel.h"

#include "lib/cms/pixel_conditions.h"
#include "lib/cms/raw_events.h"
#include "lib/common/vertices.h"
#include "lib/simulate/simulate.h"

static const char *const files[] = {FED_LIST_FILE, CABLING_FILE, GAIN_FILE, GEOMETRY_FILE,
                                    BEAM_SPOT_FILE};

static Status open_vertex_step(void *state, Setup *setup) {
    const BeamSpotFile *beam;
    TRY(read_beam_spot(setup, &beam));
    return open_vertex_finder(state, setup,
                              (BeamLine){beam->x, beam->y, beam->z, beam->dx_dz, beam->dy_dz,
                                         beam->width_x, beam->width_y});
}

static const Step pixel_vertex_step = {.parameters = vertex_parameters,
                                       .parameter_count = VERTEX_PARAMETERS,
                                       .state_bytes = sizeof(VertexWork),
                                       .open = open_vertex_step,
                                       .check = check_vertex_input,
                                       .run = find_vertices};

const Detector cms_pixel_detector = {
    .name = "cms-pixel",
    .files = files,
    .file_count = COUNT_OF(files),
    .raw_format = &cms_raw_format,
    .simulator = &pixel_simulator,
    .steps = {[STAGE_UNPACK] = &pixel_unpack_step,
              [STAGE_CLUSTER] = &pixel_cluster_step,
              [STAGE_TRACK] = &pixel_track_step,
              [STAGE_VERTEX] = &pixel_vertex_step},
};

#define DIGI_COLUMNS                                   \
    {"row", TYPE_UINT8, 1}, {"col", TYPE_UINT16, 1}, { \
        "adc", TYPE_UINT8, 1                           \
    }

const TableSchema digis_table = {"digis", 3, {DIGI_COLUMNS}};
const TableSchema plain_digis_table = {"digis", 4, {{"module", TYPE_UINT16, 1}, DIGI_COLUMNS}};
