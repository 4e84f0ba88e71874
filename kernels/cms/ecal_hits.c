/* The steps around the fit: which digis become hits, and from amplitudes to energies. */
#include "kernels/cms/ecal_frame.h"
#include "kernels/common/maths.h"
#include "kernels/common/scan.h"

DEFINE_RECORD_LANES(LaserPointsLanes, LASER_FIELDS);

#define ORBIT_SECONDS 88.9245e-6f
#define LEAST_LINEAR_RESPONSE 0.1f
#define MOST_LINEAR_RESPONSE 2.0f
#define LEAST_SOUND_LASER 0.5f
#define MOST_SOUND_LASER_BARREL 3.0f
#define MOST_SOUND_LASER_ENDCAP 8.0f
#define MOST_LOG_OF_LASER 20.0f

GROUP_KERNEL(choose_digis) {
    int event = group.item, first = work->digi_offsets[event],
        digis = work->digi_offsets[event + 1] - first, scratch = first + event * EVENT_SPARE;
    GLOBAL int32_t *usable = work->usable_before + scratch;
    FOR_EACH (i, digis) {
        int detid = work->digi_detid[first + i], state = work->crystals[CELL_OF(detid)].state;
        usable[i] = (state & CRYSTAL_USABLE) != 0;
        if (!(state & CRYSTAL_KNOWN)) {
            UnknownDigi unknown = {event, detid};
            work->unknown[shared_add(&work->counts[work->settings.events], 1)] = unknown;
        }
    }
    scan_in_group(group, usable, digis);
    list_chosen(usable, digis, work->usable_digis + scratch);
    if (THREAD == 0)
        work->counts[event] = digis ? usable[digis] + work->settings.dead_crystals : 0;
}

SPREAD_KERNEL(list_hits) {
    int event = group.item, first_digi = work->digi_offsets[event],
        first = work->hit_offsets[event], hits = work->hit_offsets[event + 1] - first,
        read_out = hits - work->settings.dead_crystals;
    if (hits == 0)
        return;
    FOR_EACH (i, read_out) {
        int digi = first_digi + work->usable_digis[first_digi + event * EVENT_SPARE + i],
            detid = work->digi_detid[digi];
        work->hit_digi[first + i] = digi;
        work->detid[first + i] = detid;
        work->hit_channel[first + i] =
            work->crystals[CELL_OF(detid)].state >> CRYSTAL_CHANNEL_SHIFT;
    }
    FOR_EACH (i, work->settings.dead_crystals) {
        work->hit_digi[first + read_out + i] = -1;
        work->detid[first + read_out + i] = work->dead[i].detid;
        work->hit_channel[first + read_out + i] = work->dead[i].channel;
    }
}

/* Along the straight line through the two nearer of three points. */
FUNCTION Floats interpolate(const Floats *times, const Floats *values, float time) {
    Mask early = time < times[1];
    Floats slope = (choose(early, values[0], values[2]) - values[1]) /
                   (choose(early, times[0], times[2]) - times[1]);
    return multiply_add(slope, time - times[1], values[1]);
}

/* Undoes the crystal's loss of transparency, which scintillation light feels as the power alpha of
 * what the laser's light does. Gives 0 where that is not known. */
FUNCTION Floats laser_correction(const Work *work, Ints channel, float seconds) {
    LaserPointsLanes points;
    gather_record(LaserPoints, points, work->laser, channel);
    Floats response = interpolate(points.seconds, points.response, seconds),
           linear = interpolate(points.seconds, points.linear, seconds);
    linear =
        choose((linear >= LEAST_LINEAR_RESPONSE) & (linear <= MOST_LINEAR_RESPONSE), linear, 1);
    Mask known = response > 0.0f;
    Floats loss = -points.alpha * logarithm(choose(known, response / linear, 1));
    return choose(known,
                  exponential(clamp_to(loss, -MOST_LOG_OF_LASER, MOST_LOG_OF_LASER)) / linear, 0);
}

FUNCTION Ints flag_if(Ints flags, int wanted, int flag) {
    return choose_int((flags & wanted) != 0, flag, 0);
}

FUNCTION Ints hit_flags(Ints fit) {
    return choose_int((fit & (FIT_POOR | FIT_SATURATED | FIT_OUT_OF_TIME)) != 0, 0, HIT_GOOD) |
           flag_if(fit, FIT_POOR, HIT_POOR_FIT) | flag_if(fit, FIT_OUT_OF_TIME, HIT_OUT_OF_TIME) |
           flag_if(fit, FIT_SATURATED, HIT_SATURATED) | flag_if(fit, FIT_HAS_X6, HIT_HAS_X6) |
           flag_if(fit, FIT_HAS_X1, HIT_HAS_X1);
}

FUNCTION void store_details(const Work *work, int hit, Ints fit_flags, Mask live) {
    if (!work->settings.measures_time)
        store(work->time + hit, 0.0f, live);
    if (!work->settings.keeps_details)
        return;
    store_int(work->fit_flags + hit, fit_flags, live);
    if (!work->settings.measures_time) {
        store(work->jitter + hit, 0.0f, live);
        store(work->jitter_error + hit, 0.0f, live);
    }
}

SPREAD_KERNEL(calibrate_hits) {
    int event = group.item, first = work->hit_offsets[event],
        hits = work->hit_offsets[event + 1] - first;
    float seconds = work->settings.has_laser && hits
                        ? (float)work->orbit[work->dcc_offsets[event]] * ORBIT_SECONDS
                        : 0.0f;
    FOR_EACH_LANE (i, hits) {
        Mask live = lanes_below(i, hits);
        Ints detid = load_int(work->detid + first + i, live),
             fit_flags = load_int(work->flags + first + i, live), flags = hit_flags(fit_flags);
        CrystalLanes crystal = crystal_of(work, detid, live);
        Floats scale = crystal.intercalibration;
        if (work->settings.has_laser) {
            Floats laser = laser_correction(work, channel_of(&crystal), seconds),
                   most = choose(PART_OF(detid) == ENDCAP, MOST_SOUND_LASER_ENDCAP,
                                 MOST_SOUND_LASER_BARREL);
            flags |=
                choose_int((laser < LEAST_SOUND_LASER) | (laser > most), HIT_POOR_CALIBRATION, 0);
            scale *= choose(laser > 0.0f, laser, 1);
        }
        Floats energy = load(work->amplitude + first + i, live) *
                        by_part(PART_OF(detid), work->settings.gev_per_count) * scale;
        store(work->energy + first + i, energy, live);
        store_int(work->flags + first + i,
                  choose_int((crystal.state & CRYSTAL_DEAD) != 0, HIT_DEAD, flags), live);
        store_details(work, first + i, fit_flags, live);
    }
}
