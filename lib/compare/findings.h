/* Tallies of the differences between two streams, each with its worst cases. */
#pragma once

#include "lib/core/list.h"
#include "lib/driver/stage_kinds.h"
#include "lib/report/text.h"
#include "lib/report/values.h"

enum { OBJECT_TEXT_SIZE = 160, NO_ROW = -1, NO_ELEMENT = -1 };
enum { SIDE_A, SIDE_B, SIDES };

#define NO_ENTRY UINT64_MAX

typedef struct {
    double size; /* the largest cases are kept, and among equals the first */
    Identity identity;
    uint64_t entry[SIDES];
    int32_t row[SIDES];
    long element;
    char object[OBJECT_TEXT_SIZE]; /* "module 12, row 3, col 40" */
    IdentityText value[SIDES];     /* empty if the case has no values */
} Case;

typedef struct {
    const char *table, *column; /* NULL for events, and for whole rows */
    const char *what;           /* "lost", "changed", ... */
    const StageDescription *stage;
    bool tolerated;
    uint64_t count, events, last_event;
    LIST_OF(Case) cases; /* the worst first */
} Finding;

/* Counts a case in the `event`th event looked at, from 1. Returns its place among the worst
 * `most_cases`, with only the size set, or NULL if it has none. */
Case *add_case(Finding *finding, uint64_t event, double size, size_t most_cases);

typedef struct {
    const char *name;
    uint64_t rows[SIDES], lost, gained, changed;
} TableCounts;

/* What a report says. */
typedef struct {
    const char *names[SIDES];
    uint64_t events[SIDES], paired_events;
    LIST_OF(TableCounts) tables;
    LIST_OF(Finding) findings; /* those that have a count; their cases are borrowed */
    bool differs;
    const StageDescription *earliest; /* NULL if no stage can be named */
    json_t *notes;
} Verdict;

void print_verdict(const Verdict *verdict, FILE *file);

/* NULL without memory. */
json_t *verdict_json(const Verdict *verdict);
