/* Expressions bound to a stream's tables: a list of instructions, each of which gives a value for
 * every event or for every row of one table. What several expressions share is listed once. */
#pragma once

#include "lib/core/schema.h"
#include "lib/expression/quantities.h"
#include "lib/expression/statements.h"

#include <stdint.h>

#define DECISIONS_TABLE "decisions"

enum { MAX_INSTRUCTIONS = 8192, NO_OPERAND = -1 };

typedef enum {
    DO_CONSTANT,
    DO_OPERATION,
    DO_COLUMN,    /* operands: the row in the event and the element of the list, where given */
    DO_LIST_SIZE, /* the same row */
    DO_INDEX,
    DO_BROADCAST, /* an event's value to its rows */
    /* The rest give a value for each event. */
    DO_RUN,
    DO_LUMI,
    DO_EVENT,
    DO_STATUS,
    DO_PRESCALE,
    DO_ROW_COUNT,
    DO_COUNT, /* these four pass over rows whose value is unknown */
    DO_SUM,
    DO_MIN,
    DO_MAX,
} InstructionKind;

typedef struct {
    InstructionKind kind;
    const TableSchema *scope; /* a value for each of its rows; if NULL, for each event */
    int operands[MAX_OPERANDS];
    const Operation *operation;
    const TableSchema *table; /* that is read or summed up */
    const ColumnSchema *column;
    double number;
    uint64_t seed;

    /* For choosing bins and labels. */
    bool whole;
    const char *unit;
    const Quantity *quantity;
} Instruction;

typedef struct {
    Schema schema; /* with compact tables expanded */
    const Definitions *definitions;
    Pool *pool;
    Instruction *instructions; /* each after its operands */
    int count;
    int depth, steps; /* of compiling, which lets could make endless */
} Plan;

/* The plan points into itself, so it must not be moved. */
MUST_USE Status plan_open(Plan *plan, const Schema *stored, const Definitions *definitions,
                          Pool *pool);

/* The table over whose rows the terms run, or NULL if they are values of the event. Terms may be
 * NULL. */
MUST_USE Status find_scope(Plan *plan, const Term *const *terms, int count,
                           const TableSchema **scope);

/* Each gives the position of the instruction that yields the value. */
MUST_USE Status plan_term(Plan *plan, const Term *term, const TableSchema *scope, int *result);

/* The same, unknown where `condition` does not hold. That may be NULL. */
MUST_USE Status plan_term_if(Plan *plan, const Term *term, const Term *condition,
                             const TableSchema *scope, int *result);

/* 1 or 0, before and after the prescale. */
MUST_USE Status plan_line(Plan *plan, const Definition *line, int *passed, int *accepted);
