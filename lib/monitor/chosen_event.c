#include "lib/monitor/chosen_event.h"

#include "lib/monitor/drawings.h"
#include "lib/monitor/words.h"
#include "lib/report/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

Status choose_event(ChosenEvent *chosen, const Arguments *arguments) {
    *chosen = (ChosenEvent){.entry = -1};
    TRY(option_integer(arguments, "entry", 0, LONG_MAX, &chosen->entry));
    const char *identity = option_text(arguments, "event");
    char more;
    chosen->has_identity = identity;
    if (identity && (identity[strspn(identity, "0123456789:")] ||
                     sscanf(identity, "%" SCNu64 ":%" SCNu64 ":%" SCNu64 "%c", &chosen->run,
                            &chosen->lumi, &chosen->event, &more) != 3))
        return fail(STATUS_USAGE, "--event takes RUN:LUMI:EVENT, not '%s'", identity);
    chosen->is_named = chosen->has_identity || chosen->entry >= 0;
    return STATUS_OK;
}

Status prepare_drawing(ChosenEvent *chosen, const Schema *schema, const Arguments *arguments,
                       Pool *pool) {
    (void)chosen, (void)arguments, (void)pool;
    return check_event_tables(schema);
}

Status draw_if_chosen(ChosenEvent *chosen, const Batch *batch, int event, uint64_t entry,
                      Figure *figure) {
    if (chosen->is_drawn || (chosen->entry >= 0 && (uint64_t)chosen->entry != entry))
        return STATUS_OK;
    if (chosen->has_identity &&
        (chosen->run != batch->run[event] || chosen->lumi != batch->lumi[event] ||
         chosen->event != batch->event[event]))
        return STATUS_OK;
    chosen->is_drawn = true;
    figure->title = phrase(figure->pool, "Run %" PRIu32 ", lumi %" PRIu32 ", event %" PRIu64,
                           batch->run[event], batch->lumi[event], batch->event[event]);
    if (batch->status[event] != EVENT_RECONSTRUCTED)
        figure->title =
            phrase(figure->pool, "%s (%s)", figure->title, status_name(batch->status[event]));
    return in_context(draw_event(figure, batch, event), "entry %" PRIu64, entry);
}

Status fail_to_find(const ChosenEvent *chosen, uint64_t events) {
    (void)chosen;
    return fail(STATUS_BAD_INPUT, "none of the %" PRIu64 " events is the one asked for", events);
}
