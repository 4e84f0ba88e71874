/* From ECAL digis to hits: the conditions as the kernels read them, and the kernels' work.
 *
 * An event's hits are its usable digis, in the order of their channels, and then the detector's
 * dead crystals in that order. Amplitudes are in ADC counts of the highest gain. */
#pragma once

#include "kernels/cms/ecal_layout.h"
#include "kernels/dialect/interface.h"

/* The bits of `fit_flags` and `flags` are CMS's. */
enum {
    FIT_POOR = 1 << 0,
    FIT_SATURATED = 1 << 1,
    FIT_OUT_OF_TIME = 1 << 2,
    FIT_HAS_X6 = 1 << 4,
    FIT_HAS_X1 = 1 << 5,
};

enum {
    HIT_GOOD = 1 << 0,
    HIT_POOR_FIT = 1 << 1,
    HIT_OUT_OF_TIME = 1 << 2,
    HIT_POOR_CALIBRATION = 1 << 5,
    HIT_SATURATED = 1 << 6,
    HIT_FROM_NEIGHBOURS = 1 << 8,
    HIT_FROM_TOWER = 1 << 9,
    HIT_DEAD = 1 << 10,
    HIT_PRIMITIVE_SATURATED = 1 << 12,
    HIT_PRIMITIVE_SPIKE = 1 << 13,
    HIT_WEIRD = 1 << 14,
    HIT_DI_WEIRD = 1 << 15,
    HIT_HAS_X6 = 1 << 16,
    HIT_HAS_X1 = 1 << 17,
};

/* A crystal's `state` is these bits under its channel. */
enum {
    CRYSTAL_EXISTS = 1 << 0,
    CRYSTAL_KNOWN = 1 << 1, /* it has conditions */
    CRYSTAL_USABLE = 1 << 2,
    CRYSTAL_DEAD = 1 << 3,
    CRYSTAL_OWN_TEMPLATE = 1 << 4,
    CRYSTAL_OWN_COVARIANCE = 1 << 5,
    CRYSTAL_CHANNEL_SHIFT = 8,
};

/* What every hit needs, by cell. The pedestal and noise are those of gain x12. */
#define CRYSTAL_FIELDS(Real, Integer)       \
    Real pedestal, noise, intercalibration; \
    Integer state;
DEFINE_RECORD(Crystal, CRYSTAL_FIELDS);

/* What few hits need, by channel. A factor turns counts of that gain into those of x12. */
#define CRYSTAL_DETAILS_FIELDS(Real, Integer) \
    Real pedestal_x6, noise_x6, factor_x6;    \
    Real pedestal_x1, noise_x1, factor_x1;    \
    Real time_constant_ns, eta;
DEFINE_RECORD(CrystalDetails, CRYSTAL_DETAILS_FIELDS);

enum { LASER_POINTS = 3 };

/* Both responses are relative to the crystal's reference. A crystal without points has zeros. */
#define LASER_FIELDS(Real, Integer)                                           \
    Real seconds[LASER_POINTS], response[LASER_POINTS], linear[LASER_POINTS]; \
    Real alpha, unused[2];
DEFINE_RECORD(LaserPoints, LASER_FIELDS);

/* Templates, covariances and noise correlations are rows of these. The first rows of templates and
 * covariances are the parts' defaults, and one for each channel may follow. */
#define QUAD_FIELDS(Real, Integer) Real values[4];
DEFINE_RECORD(Quad, QUAD_FIELDS);

/* A covariance is stored by diagonals, each padded to whole quads. The corners that no two samples
 * of a frame reach are left out. */
#define DIAGONAL_QUADS(offset) ((TEMPLATE_SAMPLES - (offset) + 3) / 4)
#define DIAGONAL_START(offset) \
    ((offset) < 4 ? 3 * (offset) : (offset) < 8 ? 4 + 2 * (offset) : 12 + (offset))
enum {
    TEMPLATE_QUADS = TEMPLATE_SAMPLES / 4,
    COVARIANCE_QUADS = DIAGONAL_START(FRAME_SAMPLES),
    CORRELATION_QUADS = (FRAME_SAMPLES + 3) / 4, /* for each part and gain */
};

enum { TIME_COEFFICIENTS = 8, MOST_BIAS_POINTS = 256 };

/* How the ratio method works in the barrel or in the endcaps. */
typedef struct {
    float alpha, beta;                   /* of the analytic pulse shape */
    float polynomial[TIME_COEFFICIENTS]; /* from the ratio of adjacent samples to clocks */
    float least_ratio, most_ratio;       /* where it holds */
    float constant_ns, noise_ns;         /* the terms of the resolution */
    float offset_ns, out_of_time_sigmas;
    int32_t masked_samples; /* a bit for each */
    int32_t bias_points;
    float bias_amplitude[MOST_BIAS_POINTS], bias_ns[MOST_BIAS_POINTS];
} TimeMethod;

typedef struct {
    int32_t channel;
    float transverse_share; /* Et / E */
} TowerMember;

typedef struct {
    int32_t detid, channel;
    int32_t isolated;       /* whether its neighbours may stand in for it */
    int32_t dcc, primitive; /* where its trigger tower's is; DCC 0 if that cannot recover it */
    int32_t first_member, live_members, dead_members; /* of that tower */
    float tower_scale; /* 2 where the tower's Et is sent in two halves */
    float transverse_share;
} DeadCrystal;

/* The solver eliminates its unknowns in order. The earliest pulse, of which only the tail is seen,
 * is nearly a copy of the next, and must come last. So unknowns count backwards in time. */
#define UNKNOWN_OF(pulse) (PULSES - 1 - (pulse))

/* A fit between two passes. */
#define FIT_FIELDS(Real, Integer)                                           \
    Integer hit, free_set, template_row, covariance_row, noise_row, unused; \
    Real variance, chi2, signal[FRAME_SAMPLES], amplitudes[PULSES];
DEFINE_RECORD(Fit, FIT_FIELDS);

typedef struct {
    int32_t event, detid;
} UnknownDigi;

typedef struct {
    float gev_per_count[ECAL_PARTS];
    int32_t peak_on_gain_switch[ECAL_PARTS]; /* take the amplitude from one sample then */
    int32_t active_unknowns;                 /* a bit for each */
    int32_t dead_crystals;
    int32_t has_laser, estimates_isolated, measures_time, keeps_details;

    int32_t events, hits;
} EcalSettings;

#define ECAL_ARRAYS(ARRAY)                                                   \
    ARRAY(const Crystal, crystals)                                           \
    ARRAY(const CrystalDetails, details)                                     \
    ARRAY(const Quad, templates)                                             \
    ARRAY(const Quad, covariances)                                           \
    ARRAY(const Quad, correlations)                                          \
    ARRAY(const TimeMethod, time_methods)                                    \
    ARRAY(const LaserPoints, laser)                                          \
    ARRAY(const DeadCrystal, dead)                                           \
    ARRAY(const TowerMember, members)                                        \
    ARRAY(const float, primitive_gev) /* by part and code */                 \
                                                                             \
    ARRAY(const int32_t, digi_offsets)                                       \
    ARRAY(const int32_t, digi_detid)                                         \
    ARRAY(const int32_t, sample_pairs)                                       \
    ARRAY(const int32_t, dcc_offsets)                                        \
    ARRAY(const uint8_t, dcc)                                                \
    ARRAY(const uint32_t, orbit)                                             \
    ARRAY(const uint16_t, primitives)                                        \
                                                                             \
    ARRAY(int32_t, usable_before)                                            \
    ARRAY(int32_t, usable_digis)                                             \
    ARRAY(int32_t, counts) /* of each event's hits, then of unknown digis */ \
    ARRAY(UnknownDigi, unknown)                                              \
    ARRAY(const int32_t, hit_offsets)                                        \
    ARRAY(int32_t, hit_digi) /* -1 for a dead crystal */                     \
    ARRAY(int32_t, hit_channel)                                              \
    ARRAY(int32_t, unsettled) /* a list of Fit */                            \
    ARRAY(int32_t, unsettled_count)                                          \
                                                                             \
    ARRAY(int32_t, detid)                                                    \
    ARRAY(float, energy)                                                     \
    ARRAY(float, time)                                                       \
    ARRAY(int32_t, flags) /* the fit's, until the hits are calibrated */     \
    ARRAY(float, amplitude)                                                  \
    ARRAY(float, out_of_time)                                                \
    ARRAY(float, chi2)                                                       \
    ARRAY(uint8_t, fit_flags)                                                \
    ARRAY(float, jitter)                                                     \
    ARRAY(float, jitter_error)

DEFINE_WORK(EcalWork, ECAL_ARRAYS, EcalSettings);

DECLARE_KERNEL(choose_digis);
DECLARE_KERNEL(list_hits);
DECLARE_KERNEL(start_fits);
DECLARE_KERNEL(finish_fits);
DECLARE_KERNEL(measure_times);
DECLARE_KERNEL(calibrate_hits);
DECLARE_KERNEL(recover_dead);
DECLARE_KERNEL(flag_spikes);
