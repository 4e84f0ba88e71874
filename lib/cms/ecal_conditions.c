#include "lib/cms/ecal_conditions.h"

#include "kernels/cms/ecal_frame.h"
#include "lib/cms/ecal.h"

Status read_ecal_conditions(const Setup *setup, EcalConditions **result) {
    EcalConditions *conditions = *result = queue_allocate_host(setup->queue, sizeof *conditions);
    TRY(setup->queue->status);
    conditions->setup = setup;
    TRY(read_ecal_map(setup, &conditions->map));
    TRY(read_pulse_shapes(conditions));
    TRY(read_crystals(conditions));
    return list_dead_crystals(conditions);
}

Status describe_frame(const Setup *setup, uint32_t detid, const uint16_t samples[FRAME_SAMPLES],
                      float signal[FRAME_SAMPLES], float shape[TEMPLATE_SAMPLES]) {
    EcalConditions *conditions;
    TRY(read_ecal_conditions(setup, &conditions));
    const Crystal *crystal = find_crystal(conditions, detid);
    if (!crystal || !(crystal->state & CRYSTAL_KNOWN))
        return fail(STATUS_BAD_INPUT, "%s/%s has no crystal %u", setup->conditions->path,
                    ECAL_CHANNELS_FILE, detid);
    int channel = crystal->state >> CRYSTAL_CHANNEL_SHIFT,
        row = crystal->state & CRYSTAL_OWN_TEMPLATE ? ECAL_PARTS + channel : (int)PART_OF(detid);
    CrystalDetailsLanes details;
    gather_record(CrystalDetails, details, conditions->details, channel);
    for (int i = 0; i < FRAME_SAMPLES; i++)
        signal[i] =
            signal_in_any_gain(samples[i], counts_of(samples[i]) - crystal->pedestal, &details);
    memcpy(shape, conditions->templates.quads + row * TEMPLATE_QUADS,
           TEMPLATE_SAMPLES * sizeof *shape);
    return STATUS_OK;
}
