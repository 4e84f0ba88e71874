/* Fetches a hit's samples and its crystal's conditions into lanes. */
#pragma once

#include "kernels/cms/ecal_hits.h"
#include "kernels/dialect/dialect.h"

typedef EcalWork Work;
#define WORK_ARRAYS ECAL_ARRAYS

DEFINE_RECORD_LANES(CrystalLanes, CRYSTAL_FIELDS);
DEFINE_RECORD_LANES(CrystalDetailsLanes, CRYSTAL_DETAILS_FIELDS);

#define by_part(part, values) choose((part) == ENDCAP, (values)[ENDCAP], (values)[BARREL])

typedef struct {
    Mask read_out; /* false for a dead crystal, and past the last hit */
    Mask switched; /* some sample is not of gain x12 */
    Ints part;
    Ints samples[FRAME_SAMPLES];
    CrystalLanes crystal;
} Frame;

FUNCTION CrystalLanes crystal_of(const Work *work, Ints detid, Mask live) {
    CrystalLanes crystal;
    gather_record(Crystal, crystal, work->crystals, choose_int(live, CELL_OF(detid), 0));
    return crystal;
}

FUNCTION Ints channel_of(const CrystalLanes *crystal) {
    return crystal->state >> CRYSTAL_CHANNEL_SHIFT;
}

FUNCTION CrystalDetailsLanes details_of(const Work *work, const CrystalLanes *crystal) {
    CrystalDetailsLanes details;
    gather_record(CrystalDetails, details, work->details, channel_of(crystal));
    return details;
}

FUNCTION void load_frame(const Work *work, int first_hit, Frame *frame) {
    Mask live = lanes_below(first_hit, work->settings.hits);
    Ints digi = load_int(work->hit_digi + first_hit, live),
         detid = load_int(work->detid + first_hit, live), other_gains = ints(0);
    frame->read_out = live & (digi >= 0);
    frame->part = choose_int(live, PART_OF(detid), BARREL);
    frame->crystal = crystal_of(work, detid, live);
    digi = choose_int(frame->read_out, digi, 0);
    UNROLL
    for (int i = 0; i < FRAME_WORDS; i++) {
        Ints pair = gather_int(work->sample_pairs + i, digi * FRAME_WORDS, ALL_LANES);
        frame->samples[2 * i] = pair & MOST_SAMPLE;
        frame->samples[2 * i + 1] = pair >> 16;
    }
    UNROLL
    for (int i = 0; i < FRAME_SAMPLES; i++)
        other_gains |= (frame->samples[i] >> ADC_BITS) ^ GAIN_X12;
    frame->switched = frame->read_out & (other_gains != 0);
}

FUNCTION Ints gain_of(Ints sample) {
    return sample >> ADC_BITS;
}

FUNCTION Floats counts_of(Ints sample) {
    return to_floats(sample & MOST_ADC);
}

/* A saturated sample is of gain x1. */
FUNCTION Floats by_gain(Ints sample, Floats x12, Floats x6, Floats x1) {
    return choose(gain_of(sample) == GAIN_X12, x12, choose(gain_of(sample) == GAIN_X6, x6, x1));
}

/* These two are in counts of gain x12, and take the values for a sample of that gain. */
FUNCTION Floats signal_in_any_gain(Ints sample, Floats x12, const CrystalDetailsLanes *details) {
    return by_gain(sample, x12, (counts_of(sample) - details->pedestal_x6) * details->factor_x6,
                   (counts_of(sample) - details->pedestal_x1) * details->factor_x1);
}

FUNCTION Floats noise_in_any_gain(Ints sample, Floats x12, const CrystalDetailsLanes *details) {
    return by_gain(sample, x12, details->noise_x6 * details->factor_x6,
                   details->noise_x1 * details->factor_x1);
}
