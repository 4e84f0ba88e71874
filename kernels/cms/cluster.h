/* From digis to hits. */
#pragma once

#include "kernels/cms/modules.h"

/* The lowest bit is for marking a pixel; see kernels/common/components.h. */
enum {
    ADDRESS_ROW_SHIFT = 1,
    ADDRESS_COLUMN_SHIFT = 9,
    ADDRESS_MODULE_SHIFT = 18,
    PIXEL_BUCKET_SHIFT = ADDRESS_COLUMN_SHIFT + 5, /* 32 columns */
    PIXEL_BUCKETS = PIXEL_MODULES << (ADDRESS_MODULE_SHIFT - PIXEL_BUCKET_SHIFT),
};

#define PIXEL_FIELDS(Real, Integer) Integer module_and_column, row, electrons, root;
DEFINE_RECORD(Pixel, PIXEL_FIELDS);

/* The columns include the module, as a pixel's does. Charges are in electrons. */
#define CLUSTER_FIELDS(Real, Integer)                                                   \
    Integer minus_first_row, last_row, first_column, last_column;                       \
    Integer first_row_charge, last_row_charge, first_column_charge, last_column_charge; \
    Integer charge, unused[3];
DEFINE_RECORD(Cluster, CLUSTER_FIELDS);

typedef struct {
    float electrons_per_unit, offset_electrons, least_cluster_electrons;
} LayerResponse;

typedef struct {
    LayerResponse layer_1, others;
    float least_gain, gain_step, least_pedestal, pedestal_step;
    int32_t dead_code, noisy_code;
    float pitch_x, pitch_y;
    int32_t plain; /* the digis have a module column */
    int32_t labels_digis;
} ClusterSettings;

/* Scratch arrays have an element for each digi, and EVENT_SPARE for each event. */
#define CLUSTER_ARRAYS(ARRAY)                                                           \
    ARRAY(const Sensor, sensors)                                                        \
    ARRAY(const int32_t, gains) /* by module and column: two gain and pedestal codes */ \
    ARRAY(const int32_t, digi_offsets)                                                  \
    ARRAY(const int32_t, run_offsets)                                                   \
    ARRAY(const uint16_t, run_module)                                                   \
    ARRAY(const int32_t, run_first)                                                     \
    ARRAY(uint16_t, digi_module)                                                        \
    ARRAY(const uint8_t, row)                                                           \
    ARRAY(const uint16_t, column)                                                       \
    ARRAY(const uint8_t, adc)                                                           \
    ARRAY(int32_t, bucket_start)                                                        \
    ARRAY(int32_t, address)                                                             \
    ARRAY(int32_t, origin) /* of a sorted pixel among the digis, if those are kept */   \
    ARRAY(int32_t, electrons)                                                           \
    ARRAY(int32_t, root)                                                                \
    ARRAY(int32_t, ranks) /* in the end, of each root among the clusters */             \
    ARRAY(int32_t, spare) /* in the end, each hit's cluster */                          \
    ARRAY(Pixel, pixels)                                                                \
    ARRAY(Cluster, clusters)                                                            \
    ARRAY(int32_t, refused)                                                             \
    ARRAY(int32_t, hit_counts)                                                          \
    ARRAY(const int32_t, hit_offsets)                                                   \
    ARRAY(uint16_t, hit_module)                                                         \
    ARRAY(float, local_x)                                                               \
    ARRAY(float, local_y)                                                               \
    ARRAY(uint32_t, charge)                                                             \
    ARRAY(int16_t, size_x)                                                              \
    ARRAY(int16_t, size_y)                                                              \
    ARRAY(int32_t, hit_of_digi)

DEFINE_WORK(ClusterWork, CLUSTER_ARRAYS, ClusterSettings);

DECLARE_KERNEL(find_clusters);
DECLARE_KERNEL(write_hits);
DECLARE_KERNEL(label_digis);
