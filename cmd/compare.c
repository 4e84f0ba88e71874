#include "lib/core/files.h"
#include "lib/core/options.h"
#include "lib/report/comparison.h"

static const Syntax syntax = {
    .name = "compare",
    .operands = "A B",
    .summary = "Compare two streams bit for bit. Exit with 0 if they are the same, 1 if not.\n"
               "With -q, print no report.",
    .flags = TAKES_OUTPUT | TAKES_QUIET,
};

static Status compare(const Arguments *arguments) {
    if (arguments->operand_count != 2)
        return fail(STATUS_USAGE, "name two streams (- is standard input); see compare --help");
    Output output;
    TRY(output_open(&output, option_text(arguments, "output"), OUTPUT_TEXT, arguments->operands,
                    arguments->operand_count));
    FILE *report = option_text(arguments, "quiet") ? NULL : output.file;
    return output_close(&output, compare_streams(arguments->operands, report));
}

int main(int argc, char **argv) {
    return run_command(&syntax, compare, argc, argv);
}
