/* A histogram as a user asks for it: `y vs x`, with bins, ranges, a condition and a title. */
#pragma once

#include "lib/expression/statements.h"
#include "lib/monitor/histogram.h"

typedef struct {
    const Term *term;
    const char *text, *label, *unit; /* the last two are NULL unless given */
    int bins;                        /* 0 unless given */
    bool has_range, log, linear;
    double low, high;
} AxisRequest;

typedef struct {
    Token start;
    const char *name, *definition, *title; /* the title is NULL unless given */
    const TableSchema *scope;              /* NULL if the columns named are to decide */
    int axis_count;
    AxisRequest axes[MAX_AXES]; /* x first */
    const Term *condition;
    const char *condition_text;
    bool log_counts;
} Request;

/* Reads what follows `name:`, or stands alone if `name` has length 0. */
MUST_USE Status parse_request(Parser *parser, Token name, Request *request);
