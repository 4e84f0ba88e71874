/* A thread walks each fragment's chain of towers and lists the crystals' records that pass the
 * integrity rules; once the host has placed every fragment in the output, a team copies them. */
#include "kernels/cms/ecal_unpack.h"

#include "kernels/dialect/dialect.h"

typedef EcalUnpackWork Work;
#define WORK_ARRAYS ECAL_UNPACK_ARRAYS

enum {
    BOTH_SAMPLES = 0x10001,
    EARLIEST_SATURATION = 3,
    SATURATION_SAMPLES = 5, /* the front end holds a saturated value so long */
    TOWER_MARKER = 3,
};

typedef struct {
    int index; /* of the fragment */
    GLOBAL const DccFragment *fragment;
    GLOBAL const uint32_t *words;
    int tower, position;
    int next_record;
} Walk;

typedef struct {
    int tower, samples, words;
    bool in_step, marked;
} TowerHeader;

FUNCTION void report(const Work *work, const Walk *walk, int position, int kind) {
    TowerFault fault = {walk->index, position, (int16_t)kind, (int16_t)walk->tower};
    work->faults[shared_add(&work->counts[work->settings.fragments], 1)] = fault;
}

/* A record is a crystal's address, ten samples and padding, in halves of these words. */
FUNCTION uint32_t sample_pair(GLOBAL const uint32_t *record, int pair) {
    return (record[pair] >> 16 | record[pair + 1] << 16) & MOST_SAMPLE * BOTH_SAMPLES;
}

FUNCTION int sample_of(GLOBAL const uint32_t *record, int i) {
    return (int)(record[(i + 1) / 2] >> (i + 1) % 2 * 16) & MOST_SAMPLE;
}

FUNCTION bool stays_in_highest_gain(GLOBAL const uint32_t *record) {
    const uint32_t gain_bits = (MOST_SAMPLE - MOST_ADC) * BOTH_SAMPLES,
                   highest = (GAIN_X12 << ADC_BITS) * BOTH_SAMPLES;
    uint32_t differing = (record[0] >> 16 | record[FRAME_WORDS] << 16) ^ highest;
    UNROLL
    for (int i = 1; i < FRAME_WORDS; i++)
        differing |= record[i] ^ highest;
    return (differing & gain_bits) == 0;
}

FUNCTION bool is_plateau(GLOBAL const uint32_t *record, int first) {
    for (int i = first + 1; i < first + SATURATION_SAMPLES && i < FRAME_SAMPLES; i++)
        if (sample_of(record, i) != sample_of(record, first))
            return false;
    return first >= EARLIEST_SATURATION;
}

/* 0 for none. */
FUNCTION int gain_fault(GLOBAL const uint32_t *record) {
    int fault = 0, previous = GAIN_X12;
    for (int i = 0; i < FRAME_SAMPLES; i++) {
        int gain = sample_of(record, i) >> ADC_BITS;
        if (gain == GAIN_SATURATED)
            return is_plateau(record, i) ? 0 : ERROR_CRYSTAL_SATURATION;
        fault = gain < previous ? ERROR_CRYSTAL_GAIN_SWITCH : fault;
        previous = gain;
    }
    return fault;
}

/* The crystal's place in its tower, or -1. */
FUNCTION int place_in_tower(uint32_t address) {
    uint32_t strip = (address & 7) - 1, crystal = (address >> 4 & 7) - 1;
    return strip < TOWER_STRIPS && crystal < STRIP_CRYSTALS
               ? (int)(strip * STRIP_CRYSTALS + crystal)
               : -1;
}

FUNCTION void list_records(const Work *work, Walk *walk, int records, bool suppressed) {
    GLOBAL const int32_t *detids =
        work->detid_of_channel + walk->fragment->first_channel + (walk->tower - 1) * TOWER_CRYSTALS;
    for (int i = 0, previous = -1; i < records; i++) {
        int position = walk->position + 1 + i * RECORD_WORDS;
        GLOBAL const uint32_t *record = walk->words + 2 * position;
        int place = place_in_tower(record[0]);
        if (suppressed && place <= previous) {
            report(work, walk, position, place < 0 ? ERROR_CRYSTAL_NUMBER : ERROR_CRYSTAL_ORDER);
            return;
        }
        previous = place;
        int fault = !suppressed && place != i       ? ERROR_CRYSTAL_NUMBER
                    : detids[place] == 0            ? ERROR_NO_SUCH_CRYSTAL
                    : stays_in_highest_gain(record) ? 0
                                                    : gain_fault(record);
        if (fault) {
            report(work, walk, position, fault);
            continue;
        }
        work->record_start[walk->next_record] = (int)(record - work->words);
        work->record_detid[walk->next_record++] = detids[place];
    }
}

FUNCTION TowerHeader tower_header(const Walk *walk) {
    uint32_t low = walk->words[2 * walk->position], high = walk->words[2 * walk->position + 1];
    TowerHeader header;
    header.tower = (int)(low & 0x7F);
    header.samples = (int)(low >> 8 & 0x7F);
    header.words = (int)(high >> 16 & 0x1FF);
    header.in_step = !walk->fragment->synchronised ||
                     ((int)(low >> 16 & 0xFFF) == walk->fragment->bunch_crossing &&
                      (int)(high & 0xFFF) == walk->fragment->trigger_count);
    bool has_error_bits = ((low >> 28 | high >> 12) & 1) != 0;
    header.marked = (low & high) >> 30 == TOWER_MARKER && !has_error_bits;
    return header;
}

/* Moves to the next word that looks like the header of a later tower, and returns that tower. */
FUNCTION int search_later_tower(Walk *walk) {
    for (; walk->position < walk->fragment->trailer; walk->position++) {
        TowerHeader header = tower_header(walk);
        if (header.marked && header.in_step && header.samples == FRAME_SAMPLES &&
            header.tower > walk->tower)
            return header.tower;
    }
    return DCC_TOWERS + 1;
}

FUNCTION int header_fault(TowerHeader header, int expected_tower) {
    return header.tower != expected_tower    ? ERROR_TOWER_NUMBER
           : !header.in_step                 ? ERROR_TOWER_SYNCHRONISATION
           : header.samples != FRAME_SAMPLES ? ERROR_TOWER_SAMPLES
                                             : 0;
}

FUNCTION int length_fault(int words, int words_left, bool suppressed) {
    int least = suppressed ? 1 + RECORD_WORDS : FULL_TOWER_WORDS;
    return words > words_left                          ? ERROR_DCC_OVERRUN
           : words < least || words > FULL_TOWER_WORDS ? ERROR_TOWER_LENGTH
                                                       : 0;
}

/* A wrong header costs the towers up to the next sound one, and a wrong length all the rest. */
FUNCTION void walk_fragment(const Work *work, Walk *walk) {
    int trailer = walk->fragment->trailer, towers = walk->fragment->tower_count, resumes_at = 0;
    bool suppressed = walk->fragment->suppressed;
    for (int i = 0; i < towers; i++) {
        walk->tower = walk->fragment->towers[i];
        if (walk->tower < resumes_at || walk->position == trailer) {
            report(work, walk, walk->position, ERROR_TOWER_MISSING);
            continue;
        }
        TowerHeader header = tower_header(walk);
        int fault = header_fault(header, walk->tower);
        if (fault) {
            report(work, walk, walk->position, fault);
            resumes_at = search_later_tower(walk);
            continue;
        }
        fault = length_fault(header.words, trailer - walk->position, suppressed);
        if (fault) {
            report(work, walk, walk->position, fault);
            return;
        }
        list_records(work, walk, (header.words - 1) / RECORD_WORDS, suppressed);
        walk->position += header.words;
    }
}

/* One thread of each team works, which spreads a batch's few fragments over the whole GPU. */
SPREAD_KERNEL(walk_towers) {
    if (TEAM_THREAD != 0)
        return;
    FOR_EACH_TEAM (index, work->settings.fragments) {
        GLOBAL const DccFragment *fragment = work->fragments + index;
        Walk walk = {index,
                     fragment,
                     work->words + fragment->start,
                     0,
                     fragment->first_tower,
                     fragment->first_record};
        walk_fragment(work, &walk);
        work->counts[index] = walk.next_record - fragment->first_record;
    }
}

SPREAD_KERNEL(write_frames) {
    FOR_EACH_TEAM (index, work->settings.fragments) {
        int first_record = work->fragments[index].first_record,
            first_digi = work->first_digi[index], digis = work->first_digi[index + 1] - first_digi;
        for (int i = TEAM_THREAD; i < digis; i += TEAM_THREADS) {
            GLOBAL const uint32_t *record = work->words + work->record_start[first_record + i];
            uint32_t pairs[FRAME_WORDS];
            UNROLL
            for (int pair = 0; pair < FRAME_WORDS; pair++)
                pairs[pair] = sample_pair(record, pair);
            UNROLL
            for (int pair = 0; pair < FRAME_WORDS; pair++)
                work->sample_pairs[(first_digi + i) * FRAME_WORDS + pair] = pairs[pair];
            work->detid[first_digi + i] = work->record_detid[first_record + i];
        }
    }
}
