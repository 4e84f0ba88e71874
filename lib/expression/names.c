#include "lib/expression/names.h"

#include "lib/driver/stage_kinds.h"
#include "lib/report/missing_table.h"
#include "lib/report/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_DEPTH = 1000, MAX_STEPS = 200000 };

/* Bit i stands for the schema's table i. */
typedef uint32_t TableSet;
_Static_assert(MAX_TABLES < 32, "a TableSet is too narrow");
static const TableSet any_table = UINT32_MAX;

Status enter_term(Plan *plan, const Term *term) {
    if (plan->depth == MAX_DEPTH)
        return fail_at(term->token,
                       "a definition depends on itself, or is nested more than %d deep", MAX_DEPTH);
    if (++plan->steps > MAX_STEPS)
        return fail_at(term->token, "written out, the expressions have more than %d terms",
                       MAX_STEPS);
    plan->depth++;
    return STATUS_OK;
}

Status leave_term(Plan *plan, Status status) {
    plan->depth--;
    return status;
}

bool find_column(const TableSchema *table, Token name, FoundColumn *found) {
    if (!table)
        return false;
    const Quantity *quantity = find_quantity(table->name, name);
    *found = (FoundColumn){table, NULL, quantity};
    for (int i = 0; i < table->column_count; i++)
        if (token_is(name, table->columns[i].name))
            found->stored = &table->columns[i];
    return found->stored ||
           (quantity && quantity->formula && schema_column(table, quantity->needs) >= 0);
}

Status require_column(const TableSchema *table, Token name, FoundColumn *found) {
    if (find_column(table, name, found))
        return STATUS_OK;
    const Quantity *quantity = find_quantity(table->name, name);
    if (quantity && quantity->traits & ONLY_IF_KEPT)
        return fail_in_stream_at(name, "%s has no column %s; give --keep %s to an earlier stage",
                                 table->name, quantity->column, table->name);
    char present[MAX_COLUMNS * (NAME_SIZE + sizeof ", ")] = "", *end = present;
    for (int i = 0; i < table->column_count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), table->columns[i].name);
    return fail_in_stream_at(name, "%s has no column %.*s (it has %s)", table->name,
                             TOKEN_TEXT(name), present);
}

static const TableSchema *find_table(const Plan *plan, Token name) {
    for (int i = 0; i < plan->schema.table_count; i++)
        if (token_is(name, plan->schema.tables[i].name))
            return &plan->schema.tables[i];
    return NULL;
}

static ShortText in_lower_case(Token name) {
    ShortText lower = {""};
    for (int i = 0; i < name.length && i < NAME_SIZE - 1; i++)
        lower.text[i] = (char)tolower((unsigned char)name.start[i]);
    return lower;
}

/* Also one that the stream could have had. */
static bool is_table(const Plan *plan, Token name) {
    return find_table(plan, name) || stage_making(in_lower_case(name).text);
}

Status require_table(const Plan *plan, Token name, const TableSchema **table) {
    *table = find_table(plan, name);
    if (*table)
        return STATUS_OK;
    __attribute__((unused)) Status failed =
        fail_missing_table(&plan->schema, in_lower_case(name).text);
    return fail_in_stream_at(name, "%s", failure_message());
}

InstructionKind event_field(Token name) {
    return token_is(name, "run")      ? DO_RUN
           : token_is(name, "lumi")   ? DO_LUMI
           : token_is(name, "event")  ? DO_EVENT
           : token_is(name, "status") ? DO_STATUS
                                      : DO_CONSTANT;
}

bool names_table(const Plan *plan, const Term *term) {
    return is_bare_name(term) && is_table(plan, term->token);
}

bool compares_two_values(const Plan *plan, const Term *term) {
    return term->operation && !names_table(plan, term->operands[0]);
}

static bool is_decisions(const TableSchema *table) {
    return strcmp(table->name, DECISIONS_TABLE) == 0;
}

static TableSet tables_with_column(const Plan *plan, Token name) {
    TableSet tables = 0;
    FoundColumn found;
    for (int i = 0; i < plan->schema.table_count; i++)
        if (find_column(&plan->schema.tables[i], name, &found) && !is_decisions(found.table))
            tables |= 1u << i;
    return tables;
}

static const TableSchema *first_of(const Plan *plan, TableSet tables) {
    return &plan->schema.tables[__builtin_ctz(tables)];
}

Status fail_unknown_name(const Plan *plan, const TableSchema *scope, Token name) {
    FoundColumn found;
    const TableSchema *table;
    TableSet owners = tables_with_column(plan, name);
    if (scope)
        TRY(require_column(scope, name, &found));
    if (is_table(plan, name)) {
        TRY(require_table(plan, name, &table));
        return fail_at(name, "%s is a table; write count(%s) or name a column", table->name,
                       table->name);
    }
    if (owners)
        return fail_at(name,
                       "%.*s has a value for each row, and one for the event is needed; "
                       "use it within any(%s, ...), count, sum, min or max",
                       TOKEN_TEXT(name), first_of(plan, owners)->name);
    return fail_in_stream_at(
        name, "%.*s is not defined, and is no table or column of the stream; inspect lists them",
        TOKEN_TEXT(name));
}

typedef struct {
    TableSet tables; /* that have all the columns met so far */
    Token last_column;
} ScopeSearch;

static Status narrow_scope(Plan *plan, const Term *term, ScopeSearch *search);

static Status narrow_to(const Plan *plan, TableSet tables, Token column, ScopeSearch *search) {
    if (!(search->tables & tables))
        return fail_at(column, "%.*s is a column of %s, but the expression runs over %s",
                       TOKEN_TEXT(column), first_of(plan, tables)->name,
                       first_of(plan, search->tables)->name);
    *search = (ScopeSearch){search->tables & tables, column};
    return STATUS_OK;
}

static Status narrow_by_name(Plan *plan, const Term *term, ScopeSearch *search) {
    Token name = term->token;
    FoundColumn decision;
    TRY(narrow_scope(plan, term->row, search));
    TRY(narrow_scope(plan, term->element, search));
    if (term->table.length) {
        const TableSchema *table;
        TRY(require_table(plan, term->table, &table));
        return term->row || is_decisions(table)
                   ? STATUS_OK
                   : narrow_to(plan, 1u << (table - plan->schema.tables), name, search);
    }
    const Definition *definition = find_definition(plan->definitions, name);
    if (definition)
        return definition->is_line ? STATUS_OK : narrow_scope(plan, definition->term, search);
    if (event_field(name) != DO_CONSTANT || token_is(name, "index") ||
        find_column(schema_table(&plan->schema, DECISIONS_TABLE), name, &decision))
        return STATUS_OK;
    /* Compiling will say what is wrong with a name that no table has. */
    TableSet owners = tables_with_column(plan, name);
    return owners ? narrow_to(plan, owners, name, search) : STATUS_OK;
}

static Status narrow_by_operands(Plan *plan, const Term *term, ScopeSearch *search) {
    if (term->kind == TERM_SUMMARY && !compares_two_values(plan, term))
        return STATUS_OK;
    for (int i = 0; i < term->operand_count; i++)
        TRY(narrow_scope(plan, term->operands[i], search));
    return STATUS_OK;
}

static Status narrow_scope(Plan *plan, const Term *term, ScopeSearch *search) {
    if (!term)
        return STATUS_OK;
    TRY(enter_term(plan, term));
    return leave_term(plan, term->kind == TERM_NAME ? narrow_by_name(plan, term, search)
                                                    : narrow_by_operands(plan, term, search));
}

Status find_scope(Plan *plan, const Term *const *terms, int count, const TableSchema **scope) {
    ScopeSearch search = {.tables = any_table};
    for (int i = 0; i < count; i++)
        TRY(narrow_scope(plan, terms[i], &search));
    *scope = search.tables == any_table ? NULL : first_of(plan, search.tables);
    TableSet others = search.tables & (search.tables - 1);
    if (!*scope || !others)
        return STATUS_OK;
    Token column = search.last_column;
    return fail_at(column, "several tables have this column; write %s.%.*s or %s.%.*s",
                   (*scope)->name, TOKEN_TEXT(column), first_of(plan, others)->name,
                   TOKEN_TEXT(column));
}
