/* The multifit step. */
#include "lib/cms/ecal.h"
#include "lib/cms/ecal_conditions.h"

#include <inttypes.h>

typedef struct {
    float no_time, estimate_isolated; /* switches */
    EcalWork work;
    const EcalConditions *conditions;
    bool has_primitives;
} Multifit;

static const Parameter parameters[] = {
    {"no-time", NULL, "do not measure times, as the CMS trigger does not", 0, 0, 1,
     offsetof(Multifit, no_time)},
    {"estimate-dead", NULL, "give an isolated dead crystal an energy from its neighbours", 0, 0, 1,
     offsetof(Multifit, estimate_isolated)},
};

#define HITS "ecal_hits"
#define DIGIS "ecal_digis"
#define DCC_TABLE "ecal_dccs"

static const TableSchema hit_columns = {HITS,
                                        4,
                                        {{"detid", TYPE_UINT32, 1},
                                         {"energy", TYPE_FLOAT32, 1},
                                         {"time", TYPE_FLOAT32, 1},
                                         {"flags", TYPE_UINT32, 1}}};

static const TableSchema kept_hit_columns = {HITS,
                                             6,
                                             {{"amplitude", TYPE_FLOAT32, 1},
                                              {"out_of_time", TYPE_FLOAT32, PULSES - 1},
                                              {"chi2", TYPE_FLOAT32, 1},
                                              {"fit_flags", TYPE_UINT8, 1},
                                              {"jitter", TYPE_FLOAT32, 1},
                                              {"jitter_error", TYPE_FLOAT32, 1}}};

enum { HITS_PER_UNSETTLED = 4 }; /* at least, as a rule */

static const Quad *upload_rows(Queue *queue, const RowTable *table) {
    return queue_upload(queue, table->quads, (size_t)table->rows * table->row_quads * sizeof(Quad));
}

static void upload_conditions(Queue *queue, const EcalConditions *conditions, EcalWork *work) {
    work->crystals = queue_upload(queue, conditions->crystals, sizeof conditions->crystals);
    work->details = queue_upload(queue, conditions->details, sizeof conditions->details);
    work->templates = upload_rows(queue, &conditions->templates);
    work->covariances = upload_rows(queue, &conditions->covariances);
    work->correlations =
        queue_upload(queue, conditions->correlations, sizeof conditions->correlations);
    work->time_methods =
        queue_upload(queue, conditions->time_methods, sizeof conditions->time_methods);
    work->primitive_gev =
        queue_upload(queue, conditions->primitive_gev, sizeof conditions->primitive_gev);
    work->dead =
        queue_upload(queue, conditions->dead, work->settings.dead_crystals * sizeof *work->dead);
    work->members =
        queue_upload(queue, conditions->members, conditions->member_count * sizeof *work->members);
    if (conditions->laser)
        work->laser = queue_upload(queue, conditions->laser, ECAL_CHANNELS * sizeof *work->laser);
}

static Status record_steps_not_applied(const Multifit *multifit, Setup *setup) {
    const EcalConditions *conditions = multifit->conditions;
    bool timed = multifit->work.settings.measures_time;
    const struct {
        const char *name;
        bool applied;
    } steps[] = {
        {"laser correction", conditions->laser},
        {"dead tower recovery", multifit->has_primitives},
        {"time", timed},
        {"time constants", !timed || conditions->has_time_constants},
        {"time bias correction", !timed || conditions->time_methods[BARREL].bias_points ||
                                     conditions->time_methods[ENDCAP].bias_points},
    };
    json_t *names = json_array();
    bool failed = false;
    for (int i = 0; i < COUNT_OF(steps); i++)
        failed |= !steps[i].applied && json_array_append_new(names, json_string(steps[i].name));
    failed |= json_object_set_new(setup->output->provenance, "not_applied", names) != 0;
    return failed ? fail_out_of_memory() : STATUS_OK;
}

static Status open_multifit(void *state, Setup *setup) {
    Multifit *multifit = state;
    EcalSettings *settings = &multifit->work.settings;
    EcalConditions *conditions;
    TRY(setup_require(setup, &ecal_digis_table));
    TRY(read_ecal_conditions(setup, &conditions));
    multifit->conditions = conditions;
    *settings = conditions->settings;
    upload_conditions(setup->queue, conditions, &multifit->work);
    settings->measures_time = multifit->no_time == 0;
    settings->estimates_isolated = multifit->estimate_isolated != 0;
    settings->keeps_details = table_is_kept(setup->output, HITS);
    multifit->has_primitives = has_ecal_file(setup, ECAL_TRIGGER_FILE);
    if (settings->has_laser || multifit->has_primitives)
        TRY(setup_require(setup, &ecal_dccs_table));
    if (multifit->has_primitives)
        TRY(setup_require(setup, &ecal_primitives_column));
    TRY(setup_provide(setup, &hit_columns));
    if (settings->keeps_details)
        TRY(setup_provide(setup, &kept_hit_columns));
    return record_steps_not_applied(multifit, setup);
}

static int rows_in_event(const Batch *batch, const char *table, int event) {
    const int32_t *offsets = batch_table(batch, table)->offsets;
    return offsets[event + 1] - offsets[event];
}

static Status check_ecal_digis(const void *state, const Batch *batch, int event) {
    const Multifit *multifit = state;
    const Table *digis = batch_table(batch, DIGIS);
    const uint32_t *detids = table_column(digis, "detid")->values.host;
    for (int row = digis->offsets[event], earlier = 0; row < digis->offsets[event + 1]; row++) {
        const Crystal *crystal = find_crystal(multifit->conditions, detids[row]);
        if (!crystal)
            return fail(STATUS_BAD_INPUT, DIGIS ".detid %" PRIu32 " is no crystal", detids[row]);
        if (crystal->state <= earlier)
            return fail(STATUS_BAD_INPUT,
                        DIGIS ".detid %" PRIu32 " is repeated, or not in the order of the readout",
                        detids[row]);
        earlier = crystal->state;
    }
    if (multifit->work.settings.has_laser && rows_in_event(batch, DIGIS, event) > 0 &&
        rows_in_event(batch, DCC_TABLE, event) == 0)
        return fail(STATUS_BAD_INPUT,
                    "there are " DIGIS ", but no " DCC_TABLE " to tell their time");
    return check_ranges(batch, event, &(ColumnRange){DIGIS, "samples", 0, MOST_SAMPLE}, 1);
}

static void use_input(const Multifit *multifit, Job *job, EcalWork *work) {
    work->digi_offsets = job_table_offsets(job, job->in, DIGIS);
    work->digi_detid = job_column(job, job->in, DIGIS, "detid");
    work->sample_pairs = job_column(job, job->in, DIGIS, "samples");
    if (!work->settings.has_laser && !multifit->has_primitives)
        return;
    work->dcc_offsets = job_table_offsets(job, job->in, DCC_TABLE);
    work->dcc = job_column(job, job->in, DCC_TABLE, "dcc");
    work->orbit = job_column(job, job->in, DCC_TABLE, "orbit");
    if (multifit->has_primitives)
        work->primitives = job_column(job, job->in, DCC_TABLE, "primitives");
}

static int32_t *zeroed_counters(Queue *queue, int count) {
    size_t bytes = (size_t)count * sizeof(int32_t);
    return queue_upload(queue, queue_allocate_host(queue, bytes), bytes);
}

static Status report_unknown(const Multifit *multifit, Job *job, const EcalWork *work, int count) {
    if (count == 0)
        return STATUS_OK;
    const UnknownDigi *unknown = queue_download(job->queue, work->unknown, count * sizeof *unknown);
    TRY(queue_wait(job->queue));
    for (int i = 0; i < count; i++) {
        int channel = multifit->conditions->crystals[CELL_OF(unknown[i].detid)].state >>
                      CRYSTAL_CHANNEL_SHIFT;
        job_report(job, (ErrorRow){unknown[i].event, ECAL_FED_OFFSET + 1 + channel / DCC_CHANNELS,
                                   0, ERROR_NO_CRYSTAL_CONDITIONS, (uint64_t)unknown[i].detid});
    }
    return STATUS_OK;
}

static Status size_hits(const Multifit *multifit, Job *job, EcalWork *work) {
    Queue *queue = job->queue;
    int events = work->settings.events = job->in->events;
    size_t digis = (size_t)table_rows(job->in, DIGIS);
    ALLOCATE(queue, work->usable_before, digis + (size_t)events * EVENT_SPARE);
    ALLOCATE(queue, work->usable_digis, digis + (size_t)events * EVENT_SPARE);
    ALLOCATE(queue, work->unknown, digis);
    work->counts = zeroed_counters(queue, events + 1);
    queue_launch(queue, &choose_digis_kernel, work, events, 0);
    const int32_t *counts = queue_download(queue, work->counts, (events + 1) * sizeof *counts);
    TRY(queue_wait(queue));
    TRY(report_unknown(multifit, job, work, counts[events]));
    work->hit_offsets = job_size_table(job, HITS, counts);
    TRY(queue->status);
    work->settings.hits = table_rows(job->out, HITS);
    return STATUS_OK;
}

static void allocate_hits(Job *job, EcalWork *work) {
    ALLOCATE(job->queue, work->hit_digi, work->settings.hits);
    ALLOCATE(job->queue, work->hit_channel, work->settings.hits);
    work->detid = job_output(job, HITS, "detid");
    work->energy = job_output(job, HITS, "energy");
    work->time = job_output(job, HITS, "time");
    work->flags = job_output(job, HITS, "flags");
    work->amplitude =
        work->settings.keeps_details ? job_output(job, HITS, "amplitude") : work->energy;
    work->out_of_time = job_output(job, HITS, "out_of_time");
    work->chi2 = job_output(job, HITS, "chi2");
    work->fit_flags = job_output(job, HITS, "fit_flags");
    work->jitter = job_output(job, HITS, "jitter");
    work->jitter_error = job_output(job, HITS, "jitter_error");
}

/* The list's length stays on the device, so the second launch has threads for a likely share. */
static void fit_pulses(Queue *queue, EcalWork *work) {
    int hits = work->settings.hits;
    work->unsettled = queue_allocate(queue, ((size_t)hits + LIST_OVERHANG) * sizeof(Fit));
    work->unsettled_count = zeroed_counters(queue, 1);
    queue_launch(queue, &start_fits_kernel, work, 1, hits);
    queue_launch(queue, &finish_fits_kernel, work, 1, hits / HITS_PER_UNSETTLED);
}

static Status run_multifit(const void *state, Job *job) {
    const Multifit *multifit = state;
    Queue *queue = job->queue;
    EcalWork work = multifit->work;
    use_input(multifit, job, &work);
    TRY(size_hits(multifit, job, &work));
    allocate_hits(job, &work);
    int events = work.settings.events, hits = work.settings.hits;
    if (hits == 0)
        return queue->status;
    queue_launch(queue, &list_hits_kernel, &work, events, hits / events);
    fit_pulses(queue, &work);
    if (work.settings.measures_time)
        queue_launch(queue, &measure_times_kernel, &work, 1, hits);
    queue_launch(queue, &calibrate_hits_kernel, &work, events, hits / events);
    if (work.settings.dead_crystals &&
        (multifit->has_primitives || work.settings.estimates_isolated))
        queue_launch(queue, &recover_dead_kernel, &work, events, work.settings.dead_crystals);
    queue_launch(queue, &flag_spikes_kernel, &work, events, hits / events);
    return queue->status;
}

const Step multifit_step = {.parameters = parameters,
                            .parameter_count = COUNT_OF(parameters),
                            .state_bytes = sizeof(Multifit),
                            .open = open_multifit,
                            .check = check_ecal_digis,
                            .run = run_multifit};
