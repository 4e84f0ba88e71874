/* What every unit test uses: CHECK reports and goes on, and main returns checks_result(). */
#pragma once

#include "lib/core/status.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int failed_checks;

static inline bool report_check(bool passed, const char *text, const char *file, int line) {
    if (!passed) {
        fprintf(stderr, "%s:%d: failed: %s (last message: %s)\n", file, line, text,
                failure_message());
        failed_checks++;
    }
    return passed;
}

#define CHECK(condition) report_check(condition, #condition, __FILE__, __LINE__)

/* For a step without which the test cannot go on. */
#define REQUIRE(condition)                                       \
    do {                                                         \
        if (!(condition)) {                                      \
            report_check(false, #condition, __FILE__, __LINE__); \
            exit(EXIT_FAILURE);                                  \
        }                                                        \
    } while (0)

#define CHECK_FAILS(call, status, words) \
    CHECK((call) == (status) && strstr(failure_message(), words))

static inline int checks_result(void) {
    return failed_checks ? EXIT_FAILURE : EXIT_SUCCESS;
}
