#include "lib/simulate/ecal_packer.h"

enum {
    HEADER_WORDS = 8,
    STATUS_ENABLED = 0,
    STATUS_DISABLED = 1,
    STATUS_SUPPRESSED = 7,
    STATUS_CHANNELS = 70,
    STATUSES_PER_WORD = 14,
    FORMAT_VERSION = 2,
    SELECTIVE_AND_SUPPRESSED = 3,
    SRP_FLAG_WORDS = 5,
    SRP_SUPPRESS = 1,
    SRP_FULL = 3,
    ENDCAP_SRP_FLAGS = 36,
    TCC_SECTORS = 18,
    OUTER_TOWERS = 16,
};

#define FIELD(value, shift) ((uint64_t)(value) << (shift))
#define TCC_MARKER FIELD(3, 61)
#define SRP_MARKER FIELD(4, 61)
#define TOWER_MARKER (FIELD(3, 62) | FIELD(3, 30))

typedef struct {
    FedWriter *writer;
    const EcalReadout *readout;
    int dcc;
    uint32_t bunch_crossing, trigger_count; /* as in the FED header */
    const SimulatedCrystal *crystals;       /* this DCC's, and their frames */
    const SimulatedFrame *frames;
    int count;
    int read_out[STATUS_CHANNELS + 1], working[STATUS_CHANNELS + 1]; /* crystals in each tower */
} Packer;

static Status add_word(const Packer *packer, uint64_t word) {
    TRY(add_fed_word(packer->writer, (uint32_t)word));
    return add_fed_word(packer->writer, (uint32_t)(word >> 32));
}

static bool in_barrel(const Packer *packer) {
    return packer->crystals[0].part == BARREL;
}

static uint64_t counters(const Packer *packer, int triggers_behind) {
    return FIELD(packer->bunch_crossing, 16) |
           FIELD((packer->trigger_count - triggers_behind) & 0xFFF, 32);
}

/* The first word gets the fragment's length at the end. */
static Status add_header(const Packer *packer) {
    uint64_t words[HEADER_WORDS] = {FIELD(1, 32), FIELD(FORMAT_VERSION, 48),
                                    packer->readout->orbit | FIELD(SELECTIVE_AND_SUPPRESSED, 32) |
                                        FIELD(in_barrel(packer) ? 0x1110 : 0, 40)};
    for (int i = 0; i < STATUS_CHANNELS; i++)
        words[3 + i / STATUSES_PER_WORD] |= FIELD(packer->read_out[i + 1]  ? STATUS_ENABLED
                                                  : packer->working[i + 1] ? STATUS_SUPPRESSED
                                                                           : STATUS_DISABLED,
                                                  4 * (i % STATUSES_PER_WORD));
    for (int i = 0; i < HEADER_WORDS; i++)
        TRY(add_word(packer, words[i]));
    return STATUS_OK;
}

/* In the forward barrel, each four towers come in reverse. */
static int slot_of_tower(const Packer *packer, int tower) {
    return in_barrel(packer) && packer->dcc >= FIRST_FORWARD_DCC ? (tower - 1) ^ 3 : tower - 1;
}

static Status add_tcc_block(const Packer *packer, int tcc, int towers) {
    uint64_t words[1 + DCC_TOWERS / 4] = {tcc | counters(packer, 0) | FIELD(towers, 48) |
                                          FIELD(1, 55)};
    for (int tower = 1; tower <= towers; tower++) {
        int slot = slot_of_tower(packer, tower),
            code = (int)fmin(packer->readout->trigger_gev[tcc][tower] / PRIMITIVE_STEP_GEV,
                             PRIMITIVE_CODES - 1);
        slot += towers == OUTER_TOWERS && slot >= OUTER_TOWERS / 2 ? OUTER_TOWERS / 2 : 0;
        words[1 + slot / 4] |= FIELD(
            code | (packer->readout->has_spike[tcc][tower] ? PRIMITIVE_SPIKE : 0), 16 * (slot % 4));
    }
    int length = in_barrel(packer) ? COUNT_OF(words) : 2 + ENDCAP_TCC_TOWERS / 4;
    for (int i = 0; i < length; i++)
        TRY(add_word(packer, TCC_MARKER | words[i]));
    return STATUS_OK;
}

/* An endcap DCC serves two sectors, each with an inner and an outer TCC. */
static Status add_tcc_blocks(const Packer *packer) {
    if (in_barrel(packer))
        return add_tcc_block(packer, packer->crystals[0].tcc, DCC_TOWERS);
    bool forward = packer->dcc > LAST_BARREL_DCC;
    int odd_sector = 2 * (packer->dcc - (forward ? LAST_BARREL_DCC : 0)) - 1;
    for (int i = 0; i < 2; i++) {
        int sector = odd_sector - i ? odd_sector - i : TCC_SECTORS;
        TRY(add_tcc_block(packer, sector + (forward ? 5 * TCC_SECTORS : 0), ENDCAP_TCC_TOWERS));
        TRY(add_tcc_block(packer, sector + (forward ? 4 : 1) * TCC_SECTORS, OUTER_TOWERS));
    }
    return STATUS_OK;
}

static Status add_srp_block(const Packer *packer) {
    int flags = in_barrel(packer) ? DCC_TOWERS : ENDCAP_SRP_FLAGS;
    uint64_t words[1 + SRP_FLAG_WORDS] = {packer->dcc | counters(packer, 0) | FIELD(flags, 48)};
    for (int tower = 1; tower <= flags; tower++) {
        int slot = slot_of_tower(packer, tower);
        words[1 + slot / 16] |=
            FIELD(packer->read_out[tower] == TOWER_CRYSTALS ? SRP_FULL : SRP_SUPPRESS,
                  16 * (slot / 4 % 4) + 3 * (slot % 4));
    }
    for (int i = 0; i < COUNT_OF(words); i++)
        TRY(add_word(packer, SRP_MARKER | words[i]));
    return STATUS_OK;
}

static Status add_record(const Packer *packer, const SimulatedCrystal *crystal,
                         const uint16_t *samples) {
    uint64_t words[3] = {crystal->strip | crystal->place << 4};
    for (int i = 1; i <= FRAME_SAMPLES; i++)
        words[i / 4] |= FIELD(samples[i - 1], 16 * (i % 4));
    for (int i = 0; i < COUNT_OF(words); i++)
        TRY(add_word(packer, TOWER_MARKER | words[i]));
    return STATUS_OK;
}

static Status add_towers(const Packer *packer) {
    for (int i = 0, tower = 0; i < packer->count; i++) {
        if (!packer->frames[i].read_out)
            continue;
        if (packer->crystals[i].tower != tower) {
            tower = packer->crystals[i].tower;
            TRY(add_word(packer, TOWER_MARKER | tower | FIELD(FRAME_SAMPLES, 8) |
                                     counters(packer, 1) |
                                     FIELD(1 + 3 * packer->read_out[tower], 48)));
        }
        TRY(add_record(packer, &packer->crystals[i], packer->frames[i].samples));
    }
    return STATUS_OK;
}

static Status pack_dcc(Packer *packer) {
    FedWriter *writer = packer->writer;
    TRY(begin_fed_fragment(writer, ECAL_FED_OFFSET + packer->dcc));
    packer->bunch_crossing = writer->words.items[writer->fragment_start] >> 20;
    packer->trigger_count = writer->words.items[writer->fragment_start + 1];
    TRY(add_header(packer));
    TRY(add_tcc_blocks(packer));
    TRY(add_srp_block(packer));
    TRY(add_towers(packer));
    writer->words.items[writer->fragment_start + 2] =
        (uint32_t)(writer->words.count - writer->fragment_start) / 2 + 1;
    return end_fed_fragment(writer);
}

Status pack_ecal_event(FedWriter *writer, const EcalDetector *detector,
                       const EcalReadout *readout) {
    for (int next = 0; next < ECAL_CRYSTALS;) {
        Packer packer = {writer, readout, detector->crystals[next].dcc,
                         .crystals = &detector->crystals[next], .frames = &readout->frames[next]};
        for (; next < ECAL_CRYSTALS && detector->crystals[next].dcc == packer.dcc; next++) {
            packer.count++;
            packer.read_out[detector->crystals[next].tower] += readout->frames[next].read_out;
            packer.working[detector->crystals[next].tower] +=
                detector->crystals[next].status < CRYSTAL_IS_DEAD;
        }
        TRY(pack_dcc(&packer));
    }
    end_fed_event(writer);
    return STATUS_OK;
}
