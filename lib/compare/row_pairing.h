/* Which object in one event is which in another: digis by address, hits and vertices by position,
 * tracks by the hits that they share. */
#pragma once

#include "lib/compare/points.h"
#include "lib/report/values.h"

enum { MOST_KEYS = 3 };

typedef struct {
    const char *table;
    const char *keys[MOST_KEYS]; /* must be equal */
    const char *place[AXES];     /* must be near */
    double reach;
    bool by_hits; /* `place` then serves only where the hits were not kept */
} PairingRule;

/* NULL if the rows of these tables can be paired only by position. */
const PairingRule *pairing_rule(const TableSchema *a, const TableSchema *b);

typedef struct {
    Rows a, b;
    Pairing pairing; /* without arrays if each row goes with that in the same position */
} PairedRows;

static inline int32_t partner_of(const PairedRows *rows, int32_t a_row) {
    return rows->pairing.b_of_a ? rows->pairing.b_of_a[a_row] : a_row;
}

/* Whether the column has the same bits in each row. Its position in `b` is `b_column`. */
bool same_cells(Rows a, int a_column, Rows b, int b_column);

/* `hits` are already paired, or NULL if a stream has none. */
MUST_USE Status pair_rows(PairedRows *rows, const PairingRule *rule, const PairedRows *hits,
                          Pool *pool);
