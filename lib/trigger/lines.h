/* Trigger lines: `name: condition`, perhaps with `prescale N`. */
#pragma once

#include "lib/expression/plan.h"

enum { MAX_LINES = MAX_COLUMNS };

typedef struct {
    char name[NAME_SIZE];
    const Definition *definition;
    int passed, accepted; /* instructions: before and after the prescale */
} TriggerLine;

typedef struct {
    Pool *pool;
    const TableSchema *earlier; /* the decisions that the stream has, or NULL */
    Definitions definitions;
    TriggerLine lines[MAX_LINES];
    int line_count;
    Plan plan;
} Menu;

/* What reads statements into a menu that is zeroed but for its first two members. */
StatementReader menu_reader(Menu *menu);

/* Binds the lines to a stream's tables. */
MUST_USE Status plan_menu(Menu *menu, const Schema *schema);
