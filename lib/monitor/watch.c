#include "lib/monitor/watch.h"

#include "lib/core/list.h"
#include "lib/monitor/booking.h"
#include "lib/monitor/chosen_event.h"
#include "lib/monitor/words.h"
#include "lib/stream/stream.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const Arguments *arguments;
    Figure *figure;
    Definitions definitions;
    LIST_OF(Request) requests;
    Booking booking;
    ChosenEvent chosen;
    bool draws_event;

    StreamReader *reader;
    StreamWriter *writer; /* NULL unless the stream is passed on */
    Pool batch_pool;
    Batch batch;
    uint64_t events, selected, masked;
} Watch;

static Status add_request(void *context, Parser *parser, Token name) {
    Watch *watch = context;
    Request request;
    TRY(parse_request(parser, name, &request));
    if (watch->requests.count == MAX_HISTOGRAMS)
        return fail_at(request.start, "there are more than %d histograms", MAX_HISTOGRAMS);
    return APPEND(watch->requests, request);
}

static Status book_histograms(Watch *watch) {
    const Arguments *arguments = watch->arguments;
    for (size_t i = 0; i < watch->requests.count; i++)
        TRY(book(&watch->booking, &watch->requests.items[i]));
    ListReader tables = {arguments, "standard", 0, NULL};
    for (char table[NAME_SIZE]; next_list_item(&tables, table, sizeof table);)
        TRY(book_standard(&watch->booking, table));
    if (watch->requests.count == 0 && !option_text(arguments, "standard"))
        TRY(book_standard(&watch->booking, "all"));
    return watch->booking.histograms->count > 0
               ? STATUS_OK
               : fail(STATUS_USAGE, "these tables have no standard histograms; name some with -H");
}

static Status watch_batch(Watch *watch) {
    const Batch *batch = &watch->batch;
    Evaluation evaluation;
    if (watch->writer) {
        StreamMessage *message;
        TRY(stream_encode(watch->writer, batch, &watch->batch_pool, &message));
        TRY(stream_write(watch->writer, message));
    }
    TRY(in_context(evaluation_start(&evaluation, &watch->booking.plan, batch, &watch->batch_pool),
                   "%s, in the batch from entry %" PRIu64, stream_reader_name(watch->reader),
                   watch->events));
    for (int event = 0; event < batch->events; event++, watch->events++) {
        bool selected = is_selected(&watch->booking, &evaluation, event);
        watch->selected += selected;
        watch->masked += batch->status[event] == EVENT_MASKED;
        if (watch->draws_event && selected)
            TRY(draw_if_chosen(&watch->chosen, batch, event, watch->events, watch->figure));
    }
    return fill_histograms(&watch->booking, &evaluation);
}

static Status watch_batches(Watch *watch) {
    while (watch->writer || !watch->chosen.is_drawn) {
        pool_recycle(&watch->batch_pool);
        TRY(stream_read(watch->reader, &watch->batch_pool, &watch->batch));
        if (watch->batch.events == 0)
            break;
        TRY(watch_batch(watch));
    }
    return STATUS_OK;
}

static Status pass_batches(Watch *watch) {
    Output output;
    TRY(output_open(&output, NULL, OUTPUT_BINARY, NULL, 0));
    Status status =
        stream_writer_open(&watch->writer, &output, stream_reader_schema(watch->reader));
    if (status == STATUS_OK)
        status = stream_writer_close(watch->writer, watch_batches(watch));
    return output_close(&output, status);
}

static void describe_input(const Watch *watch) {
    Figure *figure = watch->figure;
    Pool *pool = figure->pool;
    const Booking *booking = &watch->booking;
    json_t *command;
    size_t position;
    if (!watch->draws_event && booking->selection_text)
        figure->title = phrase(pool, "Events where %s", booking->selection_text);
    if (!watch->draws_event)
        add_note(figure,
                 phrase(pool,
                        "%" PRIu64 " events read, %" PRIu64 " of them masked; %" PRIu64 " taken",
                        watch->events, watch->masked, watch->selected));
    json_array_foreach (json_object_get(booking->plan.schema.provenance, "commands"), position,
                        command)
        add_note(figure, phrase(pool, "%s", json_string_value(command)));
}

static Status open_and_watch(Watch *watch, Histograms *histograms) {
    const Arguments *arguments = watch->arguments;
    Pool *pool = watch->figure->pool;
    StatementReader statements = {&watch->definitions, pool, add_request, watch};
    TRY(read_given_statements(&statements, arguments, "histograms", "histogram"));
    const char *list = option_text(arguments, "histograms");
    if (list && watch->requests.count == 0 && watch->definitions.count == 0)
        return fail(STATUS_BAD_INPUT, "%s holds no histograms; see monitor(1)", list);
    TRY(choose_event(&watch->chosen, arguments));
    TRY(stream_reader_open(&watch->reader, arguments->operands, arguments->operand_count));
    const Schema *schema = stream_reader_schema(watch->reader);
    watch->booking.takes_masked =
        watch->chosen.selection.names_events || option_text(arguments, "masked");
    TRY(booking_open(&watch->booking, schema, &watch->definitions, option_text(arguments, "where"),
                     histograms, pool));
    TRY(watch->draws_event ? in_context(check_drawable(&watch->chosen, schema), "%s",
                                        stream_reader_name(watch->reader))
                           : book_histograms(watch));
    TRY(option_text(arguments, "pass") ? pass_batches(watch) : watch_batches(watch));
    if (watch->draws_event && !watch->chosen.is_drawn)
        return fail_to_find(&watch->chosen, watch->events);
    describe_input(watch);
    return STATUS_OK;
}

Status watch_stream(const Arguments *arguments, Histograms *histograms, Figure *figure) {
    Watch *watch = pool_take_zeroed(figure->pool, sizeof *watch);
    if (!watch)
        return fail_out_of_memory();
    watch->arguments = arguments;
    watch->figure = figure;
    watch->draws_event = asks_for_event(arguments);
    watch->batch_pool = pool_on(heap_memory);
    Status status = open_and_watch(watch, histograms);
    stream_reader_close(watch->reader);
    pool_close(&watch->batch_pool);
    selection_close(&watch->chosen.selection);
    free(watch->requests.items);
    return status;
}
