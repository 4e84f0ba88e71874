#include "lib/monitor/booking.h"

#include "lib/monitor/standard.h"
#include "lib/monitor/words.h"
#include "lib/report/missing_table.h"

#include <math.h>
#include <string.h>

enum { USUAL_BINS = 100, USUAL_MOST_BINS = 128 };

Status booking_open(Booking *booking, const Schema *schema, const Definitions *definitions,
                    const char *selection, Histograms *histograms, Pool *pool) {
    booking->histograms = histograms;
    booking->selection_text = selection;
    TRY(plan_open(&booking->plan, schema, definitions, pool));
    if (!selection)
        return STATUS_OK;
    const Term *term;
    TRY(parse_text(selection, pool, &term));
    return plan_term(&booking->plan, term, NULL, &booking->selection);
}

static void set_range(Axis *axis, const AxisRequest *request) {
    double numbers = request->high - request->low + 1;
    axis->bins = request->bins ? request->bins : USUAL_BINS;
    axis->low = request->low;
    axis->high = request->high;
    axis->whole = axis->whole && !axis->log && axis->low == floor(axis->low) &&
                  axis->high == floor(axis->high) && (!request->bins || request->bins == numbers);
    if (!axis->whole)
        return;
    /* Each bin gets equally many of the numbers from the first to the last. */
    double width = request->bins ? 1 : ceil(numbers / USUAL_MOST_BINS);
    axis->bins = (int)ceil(numbers / width);
    axis->low -= 0.5;
    axis->high = axis->low + axis->bins * width;
}

static Status book_axis(Plan *plan, const AxisRequest *request, const TableSchema *scope,
                        Axis *axis) {
    int position;
    TRY(plan_term(plan, request->term, scope, &position));
    const Instruction *value = &plan->instructions[position];
    const Quantity *quantity = value->quantity;
    bool is_spectrum = quantity && quantity->traits & IS_SPECTRUM;
    *axis = (Axis){.label = request->label ? request->label
                            : quantity     ? quantity->label
                                           : request->text,
                   .unit = request->unit ? request->unit : value->unit,
                   .log = request->log || (is_spectrum && !request->linear && !request->has_range),
                   .whole = value->whole};
    if (request->has_range)
        set_range(axis, request);
    else
        axis_follow_data(axis, request->bins ? request->bins : USUAL_MOST_BINS);
    return STATUS_OK;
}

static Status book_values(Plan *plan, const Request *request, Histogram *histogram,
                          Filling *filling) {
    const Term *terms[] = {request->axes[1].term, request->axes[0].term, request->condition};
    filling->scope = request->scope;
    if (!filling->scope)
        TRY(find_scope(plan, terms, COUNT_OF(terms), &filling->scope));
    for (int i = 0; i < request->axis_count; i++) {
        TRY(book_axis(plan, &request->axes[i], filling->scope, &histogram->axes[i]));
        TRY(plan_term_if(plan, request->axes[i].term, i == 0 ? request->condition : NULL,
                         filling->scope, &filling->values[i]));
    }
    return STATUS_OK;
}

static bool asks_for_lines(const Request *request) {
    const Term *term = request->axes[0].term;
    return request->axis_count == 1 && !request->condition && is_bare_name(term) &&
           token_is(term->token, DECISIONS_TABLE);
}

static Status book_lines(Plan *plan, Axis *axis) {
    const TableSchema *table = schema_table(&plan->schema, DECISIONS_TABLE);
    if (!table)
        return fail_missing_table(&plan->schema, DECISIONS_TABLE);
    const char **names = pool_take(plan->pool, (size_t)table->column_count * sizeof *names);
    if (!names)
        return fail_out_of_memory();
    for (int i = 0; i < table->column_count; i++) {
        names[i] = table->columns[i].name;
        if (table->columns[i].type != TYPE_UINT8 || table->columns[i].length != 1)
            return fail(STATUS_BAD_INPUT, "decisions.%s is not as in hitpipe-stream(5)", names[i]);
    }
    *axis = (Axis){.label = "trigger line",
                   .unit = "",
                   .bins = table->column_count,
                   .high = table->column_count,
                   .categories = names};
    return STATUS_OK;
}

static const char *default_title(const Request *request, Pool *pool) {
    const char *title = request->axes[0].text;
    if (request->axis_count > 1)
        title = phrase(pool, "%s vs %s", request->axes[1].text, title);
    return request->condition ? phrase(pool, "%s where %s", title, request->condition_text) : title;
}

Status book(Booking *booking, const Request *request) {
    Plan *plan = &booking->plan;
    const char *selection = booking->selection_text;
    Filling filling = {0};
    Histogram *added,
        histogram = {
            .name = request->name,
            .title = request->title ? request->title : default_title(request, plan->pool),
            .definition =
                phrase(plan->pool, "%s%s%s%s", request->definition, selection ? " --where " : "",
                       selection ? selection : "", booking->takes_masked ? " --masked" : ""),
            .log_counts = request->log_counts,
            .axis_count = request->axis_count,
        };
    if (find_histogram(booking->histograms, request->name))
        return fail_at(request->start, "there are two histograms called %s", request->name);
    TRY(asks_for_lines(request) ? book_lines(plan, &histogram.axes[0])
                                : book_values(plan, request, &histogram, &filling));
    histogram.counted = filling.scope ? filling.scope->name : "events";
    TRY(in_context(add_histogram(booking->histograms, &histogram, &added), "%s", request->name));
    booking->fillings[added - booking->histograms->items] = filling;
    return STATUS_OK;
}

static Status book_if_possible(Booking *booking, const StandardHistogram *standard,
                               const TableSchema *scope) {
    Plan *plan = &booking->plan;
    const Script *script;
    Request request;
    TRY(script_from_text(standard->text, plan->pool, &script));
    Parser parser = parser_on(script, plan->pool);
    TRY(parse_request(&parser, (Token){0}, &request));
    request.name =
        scope ? phrase(plan->pool, "%s_%s", scope->name, standard->name) : standard->name;
    request.title = standard->title;
    request.scope = scope;
    int instructions = plan->count;
    Status status = book(booking, &request);
    if (status != STATUS_OK)
        plan->count = instructions;
    return status == STATUS_SYSTEM || booking->histograms->count == MAX_HISTOGRAMS ? status
                                                                                   : STATUS_OK;
}

static Status book_set(Booking *booking, const StandardSet *set) {
    Pool *pool = booking->plan.pool;
    const Schema *schema = &booking->plan.schema;
    json_t *detectors = json_object_get(schema->provenance, "conditions");
    if (set->rows) {
        StandardHistogram number = {
            set->table, phrase(pool, "Number of %s", set->rows),
            phrase(pool, "count(%s) bins 64 label \"%s in the event\"", set->table, set->rows),
            NULL};
        TRY(book_if_possible(booking, &number, NULL));
    }
    for (const StandardHistogram *standard = set->histograms; standard->name; standard++)
        if (!standard->detector || json_object_get(detectors, standard->detector))
            TRY(book_if_possible(booking, standard, schema_table(schema, set->table)));
    return STATUS_OK;
}

Status book_standard(Booking *booking, const char *table) {
    Plan *plan = &booking->plan;
    bool all = strcmp(table, "all") == 0;
    if (!all && !schema_table(&plan->schema, table))
        return fail_missing_table(&plan->schema, table);
    /* The user's lets must not change what the standard histograms mean. */
    static const Definitions none;
    const Definitions *definitions = plan->definitions;
    plan->definitions = &none;
    for (const StandardSet *set = standard_sets; set < standard_sets + standard_set_count; set++)
        if (all ? schema_table(&plan->schema, set->table) != NULL : strcmp(set->table, table) == 0)
            TRY(book_set(booking, set));
    plan->definitions = definitions;
    return STATUS_OK;
}

bool is_selected(const Booking *booking, Evaluation *evaluation, int event) {
    return (booking->takes_masked || evaluation->batch->status[event] != EVENT_MASKED) &&
           (!booking->selection_text || is_true(evaluate(evaluation, booking->selection)[event]));
}

/* `first` is an event, or 0 for the rows of the present chunk. */
static Status fill_scope(const Booking *booking, Evaluation *evaluation, const TableSchema *scope,
                         int first, int count) {
    for (int i = 0; i < booking->histograms->count; i++) {
        Histogram *histogram = &booking->histograms->items[i];
        const Filling *filling = &booking->fillings[i];
        const double *values[MAX_AXES] = {0};
        if (filling->scope != scope || histogram->axes[0].categories)
            continue;
        for (int axis = 0; axis < histogram->axis_count; axis++)
            values[axis] = evaluate(evaluation, filling->values[axis]) + first;
        TRY(histogram_fill(histogram, values, count));
    }
    return STATUS_OK;
}

static void count_decisions(Histogram *histogram, const Table *decisions, int first, int end) {
    for (int line = 0; line < decisions->schema->column_count; line++) {
        const uint8_t *accepted = decisions->columns[line].values.host;
        for (int32_t row = decisions->offsets[first]; row < decisions->offsets[end]; row++)
            histogram->counts[line + 1] += accepted[row] != 0;
    }
}

static bool is_in_use(const Booking *booking, const TableSchema *scope) {
    for (int i = 0; i < booking->histograms->count; i++)
        if (booking->fillings[i].scope == scope)
            return true;
    return false;
}

/* At most CHUNK_ROWS consecutive events. */
static Status fill_events(const Booking *booking, Evaluation *evaluation, int first, int end) {
    const Schema *schema = &booking->plan.schema;
    TRY(fill_scope(booking, evaluation, NULL, first, end - first));
    for (const TableSchema *scope = schema->tables; scope < schema->tables + schema->table_count;
         scope++) {
        const Table *table = batch_table(evaluation->batch, scope->name);
        int32_t end_row = is_in_use(booking, scope) ? table->offsets[end] : 0;
        for (int32_t row = table->offsets[first]; row < end_row; row += evaluation->rows)
            TRY(fill_scope(booking, evaluation, scope, 0,
                           evaluation_seek(evaluation, table, row, end_row)));
    }
    for (int i = 0; i < booking->histograms->count; i++) {
        Histogram *histogram = &booking->histograms->items[i];
        histogram->events += end - first;
        if (histogram->axes[0].categories)
            count_decisions(histogram, batch_table(evaluation->batch, DECISIONS_TABLE), first, end);
    }
    return STATUS_OK;
}

Status fill_histograms(const Booking *booking, Evaluation *evaluation) {
    for (int first = 0, end; first < evaluation->batch->events; first = end + (end == first)) {
        end = first;
        while (end < evaluation->batch->events && end - first < CHUNK_ROWS &&
               is_selected(booking, evaluation, end))
            end++;
        if (end > first)
            TRY(fill_events(booking, evaluation, first, end));
    }
    return STATUS_OK;
}
