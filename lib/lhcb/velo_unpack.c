/* The unpack step: the host finds and checks the banks, and the device decodes their words. */
#include "lib/common/binary_pixels.h"
#include "lib/lhcb/json_hits.h"
#include "lib/lhcb/raw_files.h"
#include "lib/lhcb/velo.h"
#include "lib/lhcb/velo_banks.h"

typedef struct {
    const VeloGeometry *geometry;
    bool gives_hits;
    Pattern patterns[PATTERNS];
    VeloUnpackWork work;
} Unpacker;

static Pattern pattern_of(int bits) {
    Pattern pattern = {0};
    for (int bit = 0; bit < SUPER_PIXELS; bit++)
        if (bits >> bit & 1) {
            pattern.row[pattern.pixels] = (uint16_t)(bit % SUPER_ROWS);
            pattern.column[pattern.pixels++] = (uint16_t)(bit / SUPER_ROWS);
        }
    return pattern;
}

static Status open_unpacker(void *state, Setup *setup) {
    Unpacker *unpacker = state;
    VeloBeam beam; /* read so that a fault in it shows before a long job */
    unpacker->gives_hits = setup->raw_variant == LHCB_JSON_HITS;
    if (setup->conditions) {
        TRY(read_velo_geometry(setup, &unpacker->geometry));
        TRY(read_velo_beam(setup, &beam));
    }
    if (unpacker->gives_hits)
        return setup_provide(setup, &velo_points_table);
    for (int bits = 0; bits < PATTERNS; bits++)
        unpacker->patterns[bits] = pattern_of(bits);
    unpacker->work.patterns =
        queue_upload(setup->queue, unpacker->patterns, sizeof unpacker->patterns);
    bool plain;
    TRY(provide_binary_digis(setup, &plain));
    unpacker->work.settings.plain = plain;
    return STATUS_OK;
}

/* Each bank is one run of digis. */
static Status write_runs(Job *job, const VeloBanks *found) {
    Table *runs = batch_table(job->out, "digi_runs");
    const int32_t *digi_offsets = batch_table(job->out, "digis")->offsets;
    size_t count = (size_t)found->bank_count;
    uint16_t *modules = queue_allocate_host(job->queue, count * sizeof *modules);
    int32_t *firsts = queue_allocate_host(job->queue, count * sizeof *firsts);
    runs->offsets = job_offsets_from_counts(job, found->banks_in_event);
    TRY(job->queue->status);
    for (int event = 0; event < job->out->events; event++)
        for (int i = runs->offsets[event]; i < runs->offsets[event + 1]; i++) {
            modules[i] = (uint16_t)found->banks[i].sensor;
            firsts[i] = found->banks[i].first_digi - digi_offsets[event];
        }
    table_column(runs, "module")->values =
        (Array){.host = modules, .bytes = count * sizeof *modules};
    table_column(runs, "first")->values = (Array){.host = firsts, .bytes = count * sizeof *firsts};
    return STATUS_OK;
}

static Status unpack_banks(VeloUnpackWork work, Job *job) {
    VeloBanks found;
    TRY(collect_velo_banks(job, &found));
    work.settings.banks = found.bank_count;
    work.words =
        queue_upload(job->queue, found.words, (size_t)found.word_count * sizeof *found.words);
    work.banks =
        queue_upload(job->queue, found.banks, ((size_t)found.bank_count + 1) * sizeof *found.banks);
    job_size_table(job, "digis", found.digis_in_event);
    work.module = job_output(job, "digis", "module");
    work.row = job_output(job, "digis", "row");
    work.column = job_output(job, "digis", "col");
    queue_launch(job->queue, &decode_super_pixels_kernel, &work, 1, found.bank_count);
    return work.settings.plain ? job->queue->status : write_runs(job, &found);
}

static Status unpack(const void *state, Job *job) {
    const Unpacker *unpacker = state;
    if (unpacker->gives_hits != (job->raw->variant == LHCB_JSON_HITS))
        return fail(STATUS_BAD_INPUT, "JSON events give hits and raw banks give digis, so they "
                                      "cannot share a stream; unpack them apart");
    return unpacker->gives_hits ? unpack_json_hits(unpacker->geometry, job)
                                : unpack_banks(unpacker->work, job);
}

const Step velo_unpack_step = {
    .state_bytes = sizeof(Unpacker), .open = open_unpacker, .run = unpack};
