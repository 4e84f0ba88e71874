#include "lib/monitor/monitor.h"

static const Option options[] = {
    {"histogram", 'H', "TEXT", "such as 'tracks.pt' or 'tracks.phi vs eta where pt > 1'"},
    {"histograms", 'l', "FILE", "read histograms from FILE"},
    {"standard", 's', "TABLE,...", "the standard set for these tables, or all"},
    {"where", 'w', "CONDITION", "take only these events"},
    {"masked", 0, NULL, "take masked events too"},
    {"pass", 'p', NULL, "copy the stream to standard output"},
    {"merge", 0, NULL, "add up the histograms in JSON files"},
    {"event", 'e', "RUN:LUMI:EVENT", "draw this event"},
    {"entry", 'n', "N", "draw the event at this position, from 0"},
    {"crystal", 0, "DETID|highest", "draw a crystal's samples and fitted pulses"},
    {"conditions", 'c', "DIR", "for --crystal, if the conditions have moved"},
    {"curves", 0, NULL, "draw the JSON report of compare --truth"},
    {"format", 'f', "NAME", "text, json, svg, png or html; else by -o's ending"},
    {"title", 0, "TEXT", "the heading of a picture or report"},
};

static const Syntax syntax = {
    .name = "monitor",
    .operands = "[FILE]...",
    .summary = "Histogram a stream, or draw an event. -o may be given several times.",
    .flags = TAKES_OUTPUT,
    .options = options,
    .option_count = COUNT_OF(options),
};

int main(int argc, char **argv) {
    return run_command(&syntax, run_monitor, argc, argv);
}
