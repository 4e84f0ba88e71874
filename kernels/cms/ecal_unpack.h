/* From the DCCs' tower blocks to digis. Positions count the 64-bit words of a fragment. */
#pragma once

#include "kernels/cms/ecal_layout.h"
#include "kernels/dialect/interface.h"

enum { RECORD_WORDS = 3, FULL_TOWER_WORDS = 1 + TOWER_CRYSTALS * RECORD_WORDS };

/* What a DCC's header promises. */
typedef struct {
    int32_t start;                /* in 32-bit words of the raw data */
    int32_t first_tower, trailer; /* positions */
    int32_t first_channel;
    int32_t first_record;                  /* of its room in the scratch arrays */
    int16_t bunch_crossing, trigger_count; /* as the towers state them */
    uint8_t synchronised;                  /* whether those two can be checked */
    uint8_t suppressed;                    /* whether a tower may leave crystals out */
    uint8_t tower_count;
    uint8_t towers[DCC_TOWERS + 1]; /* the last is spare */
} DccFragment;

typedef struct {
    int32_t fragment, position;
    int16_t kind, tower;
} TowerFault;

typedef struct {
    int32_t fragments;
} EcalUnpackSettings;

#define ECAL_UNPACK_ARRAYS(ARRAY)                                            \
    ARRAY(const int32_t, detid_of_channel) /* 0 for no crystal */            \
    ARRAY(const uint32_t, words)                                             \
    ARRAY(const DccFragment, fragments)                                      \
    /* Each fragment's sound records: where they start, and whose. */        \
    ARRAY(int32_t, record_start)                                             \
    ARRAY(int32_t, record_detid)                                             \
    ARRAY(int32_t, counts)    /* of each fragment's digis, then of faults */ \
    ARRAY(TowerFault, faults) /* in no order */                              \
    ARRAY(const int32_t, first_digi)                                         \
    ARRAY(int32_t, detid)                                                    \
    ARRAY(uint32_t, sample_pairs)

DEFINE_WORK(EcalUnpackWork, ECAL_UNPACK_ARRAYS, EcalUnpackSettings);

DECLARE_KERNEL(walk_towers);
DECLARE_KERNEL(write_frames);
