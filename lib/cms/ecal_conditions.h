/* Checks the ECAL's conditions files, and gives them in the forms that multifit's kernels need. */
#pragma once

#include "kernels/cms/ecal_hits.h"
#include "lib/cms/ecal_map.h"

/* The codes of a channel's status that matter here. */
enum {
    CHANNEL_NOISY = 3,
    CHANNEL_NOISIER = 4,
    CHANNEL_STUCK_IN_X6 = 8,      /* this and all later ones give no digi to trust */
    CHANNEL_STUCK_SATURATED = 10, /* and these none at all */
    CHANNEL_DEAD = 11,
    CHANNEL_DEAD_FRONT_END = 13, /* but its trigger primitive is sent */
    CHANNEL_SILENT = 14,
};

#define MOST_TIME_CONSTANT_NS 100

typedef struct {
    Quad *quads;
    int row_quads, rows;
} RowTable;

/* On the host, for as long as the setup's queue lasts. The arrays are those of EcalWork. */
typedef struct {
    const Setup *setup; /* while they are read */
    const EcalMap *map;
    EcalSettings settings; /* those that the files decide */

    Crystal crystals[ECAL_CELLS];
    CrystalDetails details[ECAL_CHANNELS];
    uint8_t status[ECAL_CHANNELS];
    RowTable templates, covariances;
    Quad correlations[ECAL_PARTS * GAINS * CORRELATION_QUADS];
    TimeMethod time_methods[ECAL_PARTS];
    LaserPoints *laser; /* NULL without the file */
    bool has_time_constants;

    float primitive_gev[ECAL_PARTS][PRIMITIVE_CODES];
    DeadCrystal *dead;
    TowerMember *members;
    int member_count;
} EcalConditions;

MUST_USE Status read_ecal_conditions(const Setup *setup, EcalConditions **conditions);

/* For drawing a frame: its samples less their pedestals, in counts of gain x12, and its template.
 */
MUST_USE Status describe_frame(const Setup *setup, uint32_t detid,
                               const uint16_t samples[FRAME_SAMPLES], float signal[FRAME_SAMPLES],
                               float shape[TEMPLATE_SAMPLES]);

/* The parts of read_ecal_conditions. Each needs those before it. */
MUST_USE Status read_pulse_shapes(EcalConditions *conditions);
MUST_USE Status read_crystals(EcalConditions *conditions);
MUST_USE Status list_dead_crystals(EcalConditions *conditions);

/* NULL unless the detector has a crystal of this detid. */
const Crystal *find_crystal(const EcalConditions *conditions, uint32_t detid);

/* Et / E of a crystal with conditions. */
float transverse_share(const EcalConditions *conditions, int channel);

/* A part's default is row `part`. The table gets its rows for channels when one is first asked for.
 * NULL when memory is short. */
Quad *table_row(const EcalConditions *conditions, RowTable *table, int row);

/* These fill a row from TEMPLATE_SAMPLES values, or from a square of them. */
MUST_USE Status set_template(Quad *row, const double *values);
MUST_USE Status set_covariance(Quad *row, const double *square);
