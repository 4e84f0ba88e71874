/* The differences between the tables of paired events. */
#pragma once

#include "lib/compare/comparison.h"
#include "lib/compare/findings.h"
#include "lib/compare/held_events.h"
#include "lib/compare/row_pairing.h"

typedef struct TableComparison TableComparison;

typedef struct {
    int position[SIDES];
    const TableComparison *target; /* if its values are rows of another table */
    Finding changed, tolerated;
} ColumnComparison;

/* A table that both streams have. */
struct TableComparison {
    int position[SIDES];
    const PairingRule *rule;
    int column_count;
    ColumnComparison columns[MAX_COLUMNS];
    Finding null, lost, gained, moved;
    TableCounts counts;
    bool unpacked_differently; /* errors only: one that names a word or fragment differs */
    PairedRows rows;           /* of the present event */
};

typedef struct {
    const CompareSettings *settings;
    int table_count;
    TableComparison tables[MAX_TABLES];
    const TableComparison *hits;
    Pool pool;
    EventView present[SIDES];
    uint64_t paired_events;
} Differences;

/* Sets up a zeroed `differences` for each table of `a` that `b` has too. */
void differences_open(Differences *differences, const Schema *a, const Schema *b,
                      const CompareSettings *settings);

/* Makes these the present events, and counts what differs in their tables. */
MUST_USE Status compare_tables(Differences *differences, EventView a, EventView b);

/* Counts a case in the present events. The result, unless NULL, already says which they are. */
Case *add_event_case(const Differences *differences, Finding *finding, double size);

void differences_close(Differences *differences);
