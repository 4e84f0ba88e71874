/* What a name in an expression stands for, among a stream's tables and a script's definitions. */
#pragma once

#include "lib/expression/plan.h"

typedef struct {
    const TableSchema *table;
    const ColumnSchema *stored; /* NULL for a column that the quantity's formula gives */
    const Quantity *quantity;   /* may be NULL for a stored one */
} FoundColumn;

/* False if `table`, which may be NULL, has no such column. */
bool find_column(const TableSchema *table, Token name, FoundColumn *found);

/* The same, with a message that says how to get it. */
MUST_USE Status require_column(const TableSchema *table, Token name, FoundColumn *found);
MUST_USE Status require_table(const Plan *plan, Token name, const TableSchema **table);

/* DO_RUN and the like, or DO_CONSTANT if it names no field of the event. */
InstructionKind event_field(Token name);

/* Whether the first argument of a summary is the table, rather than a value. */
bool names_table(const Plan *plan, const Term *term);

/* Whether a TERM_SUMMARY is min or max of two values. */
bool compares_two_values(const Plan *plan, const Term *term);

/* For a bare name that means nothing in `scope`. */
MUST_USE Status fail_unknown_name(const Plan *plan, const TableSchema *scope, Token name);

/* Brackets each step of a walk through terms and definitions, and keeps it within limits. */
MUST_USE Status enter_term(Plan *plan, const Term *term);
MUST_USE Status leave_term(Plan *plan, Status status);
