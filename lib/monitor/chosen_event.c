#include "lib/monitor/chosen_event.h"

#include "lib/monitor/drawings.h"
#include "lib/monitor/words.h"
#include "lib/report/text.h"

#include <inttypes.h>
#include <string.h>

bool asks_for_event(const Arguments *arguments) {
    return option_text(arguments, "event") || option_text(arguments, "entry") ||
           option_text(arguments, "crystal");
}

Status choose_event(ChosenEvent *chosen, const Arguments *arguments) {
    const char *crystal = option_text(arguments, "crystal");
    chosen->arguments = arguments;
    chosen->of_crystal = crystal;
    chosen->detid = HIGHEST_CRYSTAL;
    if (crystal && strcmp(crystal, "highest") != 0 &&
        option_integer(arguments, "crystal", 0, UINT32_MAX, &chosen->detid) != STATUS_OK)
        return fail(STATUS_USAGE, "--crystal takes a detid in decimal, or highest, not '%s'",
                    crystal);
    return selection_open(&chosen->selection, arguments);
}

Status check_drawable(const ChosenEvent *chosen, const Schema *schema) {
    return chosen->of_crystal ? check_pulse_tables(schema, chosen->detid)
                              : check_event_tables(schema);
}

Status draw_if_chosen(ChosenEvent *chosen, const Batch *batch, int event, uint64_t entry,
                      Figure *figure) {
    if (chosen->is_drawn || !selection_takes(&chosen->selection, batch, event, entry))
        return STATUS_OK;
    int32_t digi = chosen->of_crystal ? find_crystal_digi(batch, event, chosen->detid) : 0;
    if (digi < 0)
        return STATUS_OK;
    chosen->is_drawn = true;
    figure->title = phrase(figure->pool, "Run %" PRIu32 ", lumi %" PRIu32 ", event %" PRIu64,
                           batch->run[event], batch->lumi[event], batch->event[event]);
    if (batch->status[event] != EVENT_RECONSTRUCTED)
        figure->title =
            phrase(figure->pool, "%s (%s)", figure->title, status_name(batch->status[event]));
    return in_context(chosen->of_crystal
                          ? draw_pulses(figure, batch, event, digi, chosen->arguments)
                          : draw_event(figure, batch, event),
                      "entry %" PRIu64, entry);
}

Status fail_to_find(const ChosenEvent *chosen, uint64_t events) {
    return fail(STATUS_BAD_INPUT,
                "none of the %" PRIu64 " events read is the one asked for%s; inspect lists them",
                events, chosen->of_crystal ? " and has that crystal" : "");
}
