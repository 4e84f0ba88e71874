#include "lib/report/finding.h"

#include "lib/report/text.h"

#include <inttypes.h>
#include <stdarg.h>

bool finding_wants_example(const Finding *finding) {
    return finding->cases < MAX_EXAMPLES;
}

void finding_add(Finding *finding, uint64_t entry, const char *format, ...) {
    if (finding_wants_example(finding)) {
        char *example = finding->examples[finding->cases];
        int length = snprintf(example, EXAMPLE_SIZE, "entry %" PRIu64, entry);
        va_list values;
        va_start(values, format);
        vsnprintf(example + length, EXAMPLE_SIZE - (size_t)length, format, values);
        va_end(values);
    }
    finding->events += finding->cases == 0 || entry != finding->last_entry;
    finding->last_entry = entry;
    finding->cases++;
}

void finding_print(const Finding *finding, FILE *file) {
    fprintf(file, " in %" PRIu64 " event%s\n", finding->events, plural(finding->events));
    for (uint64_t i = 0; i < finding->cases && i < MAX_EXAMPLES; i++)
        fprintf(file, "  %s\n", finding->examples[i]);
}
