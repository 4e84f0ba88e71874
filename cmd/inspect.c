#include "lib/core/options.h"
#include "lib/report/csv.h"
#include "lib/report/summary.h"

static const Option options[] = {
    {"table", 't', "NAME", "print this table as CSV"},
};

static const Syntax syntax = {
    .name = "inspect",
    .operands = "[FILE]...",
    .summary = "Check streams, and print a summary or one table.",
    .flags = TAKES_OUTPUT,
    .options = options,
    .option_count = COUNT_OF(options),
};

static Status inspect(const Arguments *arguments) {
    const char *table = option_text(arguments, "table");
    Output output;
    TRY(output_open(&output, option_text(arguments, "output"), OUTPUT_TEXT, arguments->operands,
                    arguments->operand_count));
    EventCursor events;
    Status status = events_open(&events, arguments->operands, arguments->operand_count);
    if (status == STATUS_OK)
        status = table ? print_table(&events, table, &output) : print_summary(&events, output.file);
    events_close(&events);
    return output_close(&output, status);
}

int main(int argc, char **argv) {
    return run_command(&syntax, inspect, argc, argv);
}
