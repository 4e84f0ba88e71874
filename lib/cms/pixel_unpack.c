/* The unpack step: the host finds the fragments, and the device decodes their words. */
#include "kernels/cms/unpack.h"
#include "lib/cms/daq.h"
#include "lib/cms/pixel.h"
#include "lib/cms/pixel_conditions.h"
#include "lib/cms/raw_events.h"
#include "lib/core/runs.h"

typedef struct {
    bool listed[PIXEL_FEDS];
    UnpackWork work;
} Unpacker;

typedef struct {
    int event, fed;
    int32_t header_bytes;
} FragmentOrigin;

/* The batch's fragments, on the host. */
typedef struct {
    Fragment *fragments;
    FragmentOrigin *origins;
    int count, body_words;
    const int32_t *words;
    size_t word_count;
} FragmentList;

/* With every chip masked, no word gives a digi and only those that no cabling allows are errors. */
static Status allow_any_cabling(Unpacker *unpacker, Queue *queue, const int32_t **cabling) {
    int32_t *cables = queue_allocate_host(queue, CABLING_ENTRIES * sizeof *cables);
    for (int i = 0; cables && i < CABLING_ENTRIES; i++)
        cables[i] = CABLE_MASKED;
    memset(unpacker->listed, true, sizeof unpacker->listed);
    *cabling = cables;
    return queue->status;
}

static Status open_unpacker(void *state, Setup *setup) {
    Unpacker *unpacker = state;
    const int32_t *cabling;
    if (setup->conditions) {
        TRY(read_fed_list(setup, unpacker->listed));
        TRY(read_cabling(setup, &cabling));
    } else {
        TRY(allow_any_cabling(unpacker, setup->queue, &cabling));
    }
    unpacker->work.cabling = queue_upload(setup->queue, cabling, CABLING_ENTRIES * sizeof *cabling);
    bool plain = table_is_kept(setup->output, "digis");
    unpacker->work.settings.plain = plain;
    if (plain)
        return setup_provide(setup, &plain_digis_table);
    TRY(setup_provide(setup, &digis_table));
    return setup_provide(setup, &digi_runs_table);
}

static Status list_fragments(const Unpacker *unpacker, Job *job, FragmentList *list) {
    const RawBatch *raw = job->raw;
    const uint8_t *start = raw->bytes + raw->starts[0];
    list->words = (const int32_t *)start;
    list->word_count = (raw->starts[raw->events] - raw->starts[0]) / sizeof(int32_t);
    list->fragments =
        queue_allocate_host(job->queue, (size_t)raw->events * PIXEL_FEDS * sizeof(Fragment));
    list->origins =
        queue_allocate_host(job->queue, (size_t)raw->events * PIXEL_FEDS * sizeof(FragmentOrigin));
    TRY(job->queue->status);
    for (int event = 0; event < raw->events; event++) {
        FedFragment found[PIXEL_FEDS];
        int count = read_cms_event(job, event, FIRST_PIXEL_FED, PIXEL_FEDS, found);
        for (const FedFragment *fragment = found; fragment < found + count; fragment++) {
            int slot = fragment->fed - FIRST_PIXEL_FED;
            if (!unpacker->listed[slot]) {
                job_report(job, (ErrorRow){event, fragment->fed, 0, ERROR_UNLISTED_FED,
                                           read_u64(fragment->start)});
                continue;
            }
            list->origins[list->count] =
                (FragmentOrigin){event, fragment->fed, (int32_t)(fragment->body - fragment->start)};
            int32_t words = (int32_t)(fragment->body_bytes / sizeof(int32_t));
            list->fragments[list->count++] =
                (Fragment){(int32_t)((fragment->body - start) / sizeof(int32_t)), words,
                           list->body_words, slot * CABLES_PER_FED};
            list->body_words += words;
        }
    }
    return STATUS_OK;
}

/* Sizes the tables. `starts` gets an extra element with the totals. */
static Status place_fragments(Job *job, const FragmentList *list, const FragmentYield *yields,
                              FragmentYield *starts, bool plain) {
    int32_t *digis = queue_allocate_host(job->queue, (size_t)job->out->events * sizeof *digis);
    int32_t *runs = queue_allocate_host(job->queue, (size_t)job->out->events * sizeof *runs);
    TRY(queue_wait(job->queue));
    for (int i = 0; i < list->count; i++) {
        int event = list->origins[i].event;
        starts[i].digis_in_event = digis[event];
        starts[i + 1] =
            (FragmentYield){starts[i].digis + yields[i].digis, starts[i].runs + yields[i].runs,
                            starts[i].errors + yields[i].errors, 0};
        digis[event] += yields[i].digis;
        runs[event] += yields[i].runs;
    }
    job_size_table(job, "digis", digis);
    if (!plain)
        job_size_table(job, "digi_runs", runs);
    return STATUS_OK;
}

static Status report_bad_words(Job *job, const FragmentList *list, const FragmentYield *starts,
                               const UnpackWork *work) {
    size_t bytes = (size_t)starts[list->count].errors * sizeof(int32_t);
    if (bytes == 0)
        return job->queue->status;
    const int32_t *positions = queue_download(job->queue, work->bad_word, bytes);
    const int32_t *kinds = queue_download(job->queue, work->bad_kind, bytes);
    TRY(queue_wait(job->queue));
    for (int i = 0; i < list->count; i++)
        for (int bad = starts[i].errors; bad < starts[i + 1].errors; bad++) {
            FragmentOrigin origin = list->origins[i];
            uint32_t word = (uint32_t)list->words[list->fragments[i].first_word + positions[bad]];
            job_report(job, (ErrorRow){origin.event, origin.fed,
                                       origin.header_bytes + positions[bad] * sizeof word,
                                       kinds[bad], word});
        }
    return STATUS_OK;
}

static Status unpack(const void *state, Job *job) {
    const Unpacker *unpacker = state;
    Queue *queue = job->queue;
    FragmentList list = {0};
    TRY(list_fragments(unpacker, job, &list));
    size_t count = (size_t)list.count;
    int threads = list.count * WARP_TEAM_THREADS;

    UnpackWork work = unpacker->work;
    work.settings.fragments = list.count;
    work.words = queue_upload(queue, list.words, list.word_count * sizeof *work.words);
    work.fragments = queue_upload(queue, list.fragments, count * sizeof *work.fragments);
    ALLOCATE(queue, work.decoded_modules, list.body_words);
    ALLOCATE(queue, work.decoded_pixels, list.body_words);
    ALLOCATE(queue, work.yields, count);
    queue_launch(queue, &decode_words_kernel, &work, 1, threads);

    const FragmentYield *yields = queue_download(queue, work.yields, count * sizeof *yields);
    FragmentYield *starts = queue_allocate_host(queue, (count + 1) * sizeof *starts);
    TRY(place_fragments(job, &list, yields, starts, work.settings.plain));
    work.starts = queue_upload(queue, starts, count * sizeof *starts);
    ALLOCATE(queue, work.bad_word, starts[count].errors);
    ALLOCATE(queue, work.bad_kind, starts[count].errors);
    work.module = job_output(job, "digis", "module");
    work.row = job_output(job, "digis", "row");
    work.column = job_output(job, "digis", "col");
    work.adc = job_output(job, "digis", "adc");
    work.run_module = job_output(job, "digi_runs", "module");
    work.run_first = job_output(job, "digi_runs", "first");
    queue_launch(queue, &write_digis_kernel, &work, 1, threads);
    return report_bad_words(job, &list, starts, &work);
}

const Step pixel_unpack_step = {
    .state_bytes = sizeof(Unpacker), .open = open_unpacker, .run = unpack};
