#include "lib/cms/ecal_dcc.h"

#include "lib/cms/daq.h"
#include "lib/cms/ecal_map.h"

enum {
    EMPTY_WORDS = 4,
    HEADER_WORDS = 9,
    FIRST_STATUS_WORD = 4,
    STATUSES_PER_WORD = 14,
    BARREL_TCC_WORDS = 18,
    ENDCAP_TCC_WORDS = 9,
    PSEUDO_STRIP_TCC_WORDS = 24,
    SRP_WORDS = 6,
    PHYSICS_TRIGGER = 1,
    CALIBRATION_TRIGGER = 2,
    LAST_BUNCH_CROSSING = 3564, /* which the towers call 0 */
    COUNTER_MASK = 0xFFF,
};

/* An endcap TCC sends its primitives in two batches, each after its pseudo-strips, if any. */
enum { FIRST_BATCH_SLOTS = 16, OUTER_TCC_TOWERS = 16, PSEUDO_STRIPS = 30 };

/* Sets of the four-bit statuses of a DCC's inputs. */
enum {
    DISABLED = 1 << 1,
    TIMED_OUT = 1 << 2,
    SUPPRESSED = 1 << 7,
    /* Also header, link and length errors, and a full FIFO with and without a lost trigger. */
    FAILED = TIMED_OUT | 1 << 3 | 1 << 5 | 1 << 6 | 1 << 8 | 1 << 12,
};

typedef struct {
    Job *job;
    int event, dcc;
    const uint8_t *start;
    int position, trailer;
    int version, bunch_crossing, trigger_count;
} Dcc;

static uint64_t word_at(const Dcc *dcc, int position) {
    return read_u64(dcc->start + position * FED_WORD_BYTES);
}

static int field(uint64_t word, int shift, int bits) {
    return (int)(word >> shift & ((UINT64_C(1) << bits) - 1));
}

static bool status_in(int set, uint64_t word, int shift) {
    return set >> field(word, shift, 4) & 1;
}

static bool refuse(const Dcc *dcc, int position, EcalErrorKind kind) {
    job_report(dcc->job, (ErrorRow){dcc->event, ECAL_FED_OFFSET + dcc->dcc,
                                    position * FED_WORD_BYTES, kind, word_at(dcc, position)});
    return false;
}

static bool has_room(const Dcc *dcc, int words) {
    return words <= dcc->trailer - dcc->position || refuse(dcc, dcc->position, ERROR_DCC_OVERRUN);
}

/* The oldest simulation, version 0, does not fill the counters in. */
static bool is_in_step(const Dcc *dcc, uint64_t header) {
    return dcc->version == 0 || (field(header, 16, 12) == dcc->bunch_crossing &&
                                 field(header, 32, 12) == dcc->trigger_count);
}

static bool tcc_is_sound(const Dcc *dcc, uint64_t header) {
    int tcc = field(header, 0, 8), towers = field(header, 48, 7);
    if (tcc < 1 || tcc > TCCS || dcc_of_tcc(tcc) != dcc->dcc)
        return refuse(dcc, dcc->position, ERROR_TCC_NUMBER);
    if (is_barrel_dcc(dcc->dcc) ? towers != DCC_TOWERS
                                : towers != ENDCAP_TCC_TOWERS && towers != OUTER_TCC_TOWERS)
        return refuse(dcc, dcc->position, ERROR_TCC_TOWERS);
    return is_in_step(dcc, header) || refuse(dcc, dcc->position, ERROR_TCC_SYNCHRONISATION);
}

static uint16_t primitive_in_slot(const Dcc *dcc, int slot) {
    uint16_t primitive;
    memcpy(&primitive, dcc->start + (dcc->position + 1) * FED_WORD_BYTES + slot * sizeof primitive,
           sizeof primitive);
    return primitive & PRIMITIVE_BITS;
}

static void copy_barrel_primitives(const Dcc *dcc, uint16_t *primitives) {
    int reversal = dcc->dcc >= FIRST_FORWARD_DCC ? 3 : 0; /* within each four */
    for (int tower = 0; tower < DCC_TOWERS; tower++)
        primitives[tower] = primitive_in_slot(dcc, tower ^ reversal);
}

static void copy_endcap_primitives(const Dcc *dcc, uint64_t header, uint16_t *primitives) {
    int tcc = field(header, 0, 8), pseudo_strips = field(header, 11, 1) * PSEUDO_STRIPS;
    bool outer = is_outer_endcap_tcc(tcc), in_both_batches = outer && dcc->version >= 1;
    for (int tower = 0; tower < (outer ? OUTER_TCC_TOWERS : ENDCAP_TCC_TOWERS); tower++) {
        int half = OUTER_TCC_TOWERS / 2,
            slot = in_both_batches && tower >= half ? tower - half + FIRST_BATCH_SLOTS : tower;
        primitives[first_primitive_of(tcc) + tower] =
            primitive_in_slot(dcc, slot + pseudo_strips * (slot < FIRST_BATCH_SLOTS ? 1 : 2));
    }
}

/* This and the next return whether what follows can be read. */
static bool read_tcc_block(Dcc *dcc, uint16_t *primitives) {
    uint64_t header = word_at(dcc, dcc->position);
    bool barrel = is_barrel_dcc(dcc->dcc);
    int words = barrel                 ? BARREL_TCC_WORDS
                : field(header, 11, 1) ? PSEUDO_STRIP_TCC_WORDS
                                       : ENDCAP_TCC_WORDS;
    if (!has_room(dcc, words))
        return false;
    if (tcc_is_sound(dcc, header) && primitives) {
        if (barrel)
            copy_barrel_primitives(dcc, primitives);
        else
            copy_endcap_primitives(dcc, header, primitives);
    }
    dcc->position += words;
    return true;
}

static bool pass_srp_block(Dcc *dcc) {
    uint64_t header = word_at(dcc, dcc->position);
    if (!has_room(dcc, SRP_WORDS))
        return false;
    if (is_barrel_dcc(dcc->dcc) && field(header, 48, 7) != DCC_TOWERS)
        return refuse(dcc, dcc->position, ERROR_SRP_FLAGS);
    if (!is_in_step(dcc, header))
        return refuse(dcc, dcc->position, ERROR_SRP_SYNCHRONISATION);
    dcc->position += SRP_WORDS;
    return true;
}

static bool read_trigger_blocks(Dcc *dcc, uint16_t *primitives) {
    uint64_t statuses = word_at(dcc, 3);
    for (int tcc = 0; tcc < (is_barrel_dcc(dcc->dcc) ? 1 : ENDCAP_TCCS_PER_DCC); tcc++)
        if (!status_in(DISABLED | TIMED_OUT, statuses, 40 + 4 * tcc) &&
            !read_tcc_block(dcc, primitives))
            return false;
    return status_in(DISABLED | TIMED_OUT, statuses, 36) || pass_srp_block(dcc);
}

static void list_towers(const Dcc *dcc, DccFragment *towers) {
    bool forces_readout =
        !is_barrel_dcc(dcc->dcc) && dcc->version >= 2 && field(word_at(dcc, 3), 35, 1);
    int absent = DISABLED | FAILED | (forces_readout ? 0 : SUPPRESSED), count = 0;
    for (int position = FIRST_STATUS_WORD, tower = 1; position < HEADER_WORDS; position++) {
        uint64_t statuses = word_at(dcc, position);
        for (int i = 0; i < STATUSES_PER_WORD && tower <= DCC_TOWERS; i++, tower++) {
            towers->towers[count] = (uint8_t)tower;
            count += !status_in(absent, statuses, 4 * i);
            if (status_in(FAILED, statuses, 4 * i))
                job_report(dcc->job, (ErrorRow){dcc->event, ECAL_FED_OFFSET + dcc->dcc,
                                                position * FED_WORD_BYTES, ERROR_TOWER_STATUS,
                                                (uint64_t)tower});
        }
    }
    towers->tower_count = (uint8_t)count;
}

/* With selective readout, any tower may be zero-suppressed. */
static void describe_towers(const Dcc *dcc, DccFragment *towers) {
    uint64_t modes = word_at(dcc, 3);
    bool selective = field(modes, 32, 1), suppressed = field(modes, 33, 1),
         only_marks_suppression = field(modes, 34, 1);
    towers->first_tower = dcc->position;
    towers->trailer = dcc->trailer;
    towers->first_channel = (dcc->dcc - 1) * DCC_CHANNELS;
    towers->bunch_crossing = dcc->bunch_crossing == LAST_BUNCH_CROSSING ? 0 : dcc->bunch_crossing;
    towers->trigger_count = (dcc->trigger_count - 1) & COUNTER_MASK;
    towers->synchronised = dcc->version >= 1;
    towers->suppressed = selective || (suppressed && !only_marks_suppression);
    list_towers(dcc, towers);
}

bool read_dcc(Job *job, int event, const FedFragment *fragment, DccSummary *summary,
              uint16_t *primitives) {
    int trailer = (int)((fragment->body + fragment->body_bytes - fragment->start) / FED_WORD_BYTES);
    Dcc dcc = {job,
               event,
               fragment->fed - ECAL_FED_OFFSET,
               fragment->start,
               .position = HEADER_WORDS,
               .trailer = trailer};
    if (trailer + 1 == EMPTY_WORDS)
        return false;
    if (trailer < HEADER_WORDS || field(word_at(&dcc, 1), 0, 24) != trailer + 1)
        return refuse(&dcc, 1, ERROR_DCC_LENGTH);
    uint64_t header = word_at(&dcc, 0);
    dcc.bunch_crossing = field(header, 20, 12);
    dcc.trigger_count = field(header, 32, 12);
    dcc.version = field(word_at(&dcc, 2), 48, 4);
    *summary = (DccSummary){.orbit = (uint32_t)word_at(&dcc, 3)};
    for (int i = 0; primitives && i < DCC_PRIMITIVES; i++)
        primitives[i] = NO_PRIMITIVE;
    if (!read_trigger_blocks(&dcc, primitives))
        return true;
    int trigger = field(header, 56, 4);
    if (trigger == PHYSICS_TRIGGER || trigger == CALIBRATION_TRIGGER)
        describe_towers(&dcc, &summary->towers);
    else
        refuse(&dcc, 0, ERROR_DCC_TRIGGER_TYPE);
    return true;
}
