/* The operators and functions of one value, each applied to whole arrays. NaN stands for unknown.
 */
#pragma once

#include "lib/expression/script.h"

enum { MAX_OPERANDS = 3 };

/* What the result inherits from the operands. */
enum {
    GIVES_WHOLE = 1, /* always a whole number */
    KEEPS_WHOLE = 2,
    KEEPS_UNIT = 4,
    FIRST_IS_CONDITION = 8, /* which passes on neither */
};

typedef struct {
    const char *name;
    int operand_count;
    unsigned traits;
    /* Operands that it does not have must still be readable. */
    void (*apply)(double *results, const double *const operands[MAX_OPERANDS], int count);
} Operation;

/* NULL if there is none. A negative count matches any. */
const Operation *find_operation(Token name, int operand_count);
const Operation *operation_named(const char *name, int operand_count);

static inline bool is_true(double value) {
    return value < 0 || value > 0;
}
