#include "lib/expression/plan.h"

#include "lib/core/runs.h"
#include "lib/expression/names.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

Status plan_open(Plan *plan, const Schema *stored, const Definitions *definitions, Pool *pool) {
    *plan = (Plan){.definitions = definitions,
                   .pool = pool,
                   .instructions = pool_take(pool, MAX_INSTRUCTIONS * sizeof(Instruction))};
    return plan->instructions ? expand_schema(stored, &plan->schema) : fail_out_of_memory();
}

static Instruction instruction_of(InstructionKind kind, const TableSchema *scope) {
    return (Instruction){.kind = kind,
                         .scope = scope,
                         .operands = {NO_OPERAND, NO_OPERAND, NO_OPERAND},
                         .whole = true,
                         .unit = ""};
}

static bool same_work(const Instruction *a, const Instruction *b) {
    return a->kind == b->kind && a->scope == b->scope && a->operands[0] == b->operands[0] &&
           a->operands[1] == b->operands[1] && a->operands[2] == b->operands[2] &&
           a->operation == b->operation && a->table == b->table && a->column == b->column &&
           a->number == b->number && a->seed == b->seed;
}

static Status emit(Plan *plan, Instruction instruction, int *result) {
    for (*result = 0; *result < plan->count; ++*result)
        if (same_work(&plan->instructions[*result], &instruction))
            return STATUS_OK;
    if (plan->count == MAX_INSTRUCTIONS)
        return fail(STATUS_BAD_INPUT, "the expressions have more than %d different terms",
                    MAX_INSTRUCTIONS);
    plan->instructions[plan->count++] = instruction;
    return STATUS_OK;
}

static Status emit_constant(Plan *plan, double number, const TableSchema *scope, int *result) {
    Instruction constant = instruction_of(DO_CONSTANT, scope);
    constant.number = number;
    constant.whole = number == floor(number);
    return emit(plan, constant, result);
}

/* Constants have whatever unit suits them. */
static void inherit_traits(const Plan *plan, Instruction *instruction) {
    const Operation *operation = instruction->operation;
    const char *unit = NULL;
    bool whole = operation->traits & KEEPS_WHOLE;
    for (int i = operation->traits & FIRST_IS_CONDITION ? 1 : 0; i < operation->operand_count;
         i++) {
        const Instruction *operand = &plan->instructions[instruction->operands[i]];
        whole &= operand->whole;
        if (operand->kind != DO_CONSTANT)
            unit = !unit || strcmp(unit, operand->unit) == 0 ? operand->unit : "";
    }
    instruction->whole = whole || operation->traits & GIVES_WHOLE;
    instruction->unit = unit && operation->traits & KEEPS_UNIT ? unit : "";
}

static Status emit_operation(Plan *plan, const Operation *operation, const int *operands,
                             int *result) {
    Instruction instruction = instruction_of(DO_OPERATION, plan->instructions[operands[0]].scope);
    instruction.operation = operation;
    memcpy(instruction.operands, operands, (size_t)operation->operand_count * sizeof *operands);
    inherit_traits(plan, &instruction);
    return emit(plan, instruction, result);
}

static Status emit_binary(Plan *plan, const char *name, int first, int second, int *result) {
    return emit_operation(plan, operation_named(name, 2), (int[]){first, second}, result);
}

/* Turns a value of the event into one of each row in `scope`. */
static Status broadcast(Plan *plan, const TableSchema *scope, int *value) {
    if (!scope)
        return STATUS_OK;
    Instruction instruction = instruction_of(DO_BROADCAST, scope);
    instruction.operands[0] = *value;
    instruction.whole = plan->instructions[*value].whole;
    instruction.unit = plan->instructions[*value].unit;
    return emit(plan, instruction, value);
}

static Status plan_operation(Plan *plan, const Term *term, const TableSchema *scope, int *result) {
    int operands[MAX_OPERANDS] = {0};
    for (int i = 0; i < term->operand_count; i++)
        TRY(plan_term(plan, term->operands[i], scope, &operands[i]));
    return emit_operation(plan, term->operation, operands, result);
}

Status plan_term_if(Plan *plan, const Term *term, const Term *condition, const TableSchema *scope,
                    int *result) {
    int holds;
    TRY(plan_term(plan, term, scope, result));
    if (!condition)
        return STATUS_OK;
    TRY(plan_term(plan, condition, scope, &holds));
    return emit_binary(plan, "if", holds, *result, result);
}

Status plan_line(Plan *plan, const Definition *line, int *passed, int *accepted) {
    int value, known, chosen;
    TRY(plan_term(plan, line->term, NULL, &value));
    TRY(emit_operation(plan, operation_named("known", 1), &value, &known));
    TRY(emit_binary(plan, "&&", known, value, passed));
    *accepted = *passed;
    if (line->prescale == 1)
        return STATUS_OK;
    Instruction prescale = instruction_of(DO_PRESCALE, NULL);
    prescale.number = line->prescale;
    prescale.seed = XXH3_64bits(line->name.start, (size_t)line->name.length);
    TRY(emit(plan, prescale, &chosen));
    return emit_binary(plan, "&&", *passed, chosen, accepted);
}

static Status plan_formula(Plan *plan, const Term *term, FoundColumn column,
                           const TableSchema *scope, int *result) {
    const Quantity *quantity = column.quantity;
    if (term->row || term->element)
        return fail_at(term->token, "%s takes no subscript; it stands for %s", quantity->column,
                       quantity->formula);
    /* The script's own names must not reach into the formula. */
    static const Definitions none;
    const Definitions *definitions = plan->definitions;
    const Term *formula;
    TRY(parse_text(quantity->formula, plan->pool, &formula));
    plan->definitions = &none;
    Status status = plan_term(plan, formula, scope, result);
    plan->definitions = definitions;
    TRY(status);
    plan->instructions[*result].quantity = quantity;
    plan->instructions[*result].unit = quantity->unit;
    return STATUS_OK;
}

/* `kind` is DO_COLUMN or DO_LIST_SIZE. */
static Status check_subscripts(const Term *term, const ColumnSchema *column, InstructionKind kind) {
    bool is_list = column && column->length != 1;
    if (!is_list && (term->element || kind == DO_LIST_SIZE))
        return fail_at(term->token, "%.*s is not a list", TOKEN_TEXT(term->token));
    if (is_list && !term->element && kind == DO_COLUMN)
        return fail_at(term->token, "%s is a list; write %s[0] or size(%s)", column->name,
                       column->name, column->name);
    return STATUS_OK;
}

static Status plan_column(Plan *plan, const Term *term, FoundColumn column, InstructionKind kind,
                          const TableSchema *scope, int *result) {
    const char *table = column.table->name;
    Instruction read = instruction_of(kind, scope);
    TRY(check_subscripts(term, column.stored, kind));
    if (term->row)
        TRY(plan_term(plan, term->row, scope, &read.operands[0]));
    else if (strcmp(table, DECISIONS_TABLE) == 0)
        TRY(emit_constant(plan, 0, scope, &read.operands[0]));
    else if (column.table != scope)
        return fail_at(term->token,
                       "%s.%.*s has a value for each row of %s; choose one, as in %s[0].%.*s, or "
                       "use it within any(%s, ...), count, sum, min or max",
                       table, TOKEN_TEXT(term->token), table, table, TOKEN_TEXT(term->token),
                       table);
    if (!column.stored)
        return plan_formula(plan, term, column, scope, result);
    if (term->element)
        TRY(plan_term(plan, term->element, scope, &read.operands[1]));
    read.table = column.table;
    read.column = column.stored;
    read.whole = kind == DO_LIST_SIZE || column.stored->type != TYPE_FLOAT32;
    read.unit = kind == DO_COLUMN && column.quantity ? column.quantity->unit : "";
    read.quantity = kind == DO_COLUMN && !term->row && !term->element ? column.quantity : NULL;
    return emit(plan, read, result);
}

/* A name that is no column of the scope, and has no subscript. */
static Status plan_word(Plan *plan, const Term *term, const TableSchema *scope, int *result) {
    Token name = term->token;
    const Definition *definition = find_definition(plan->definitions, name);
    FoundColumn decision;
    int passed;
    if (definition && !definition->is_line)
        return plan_term(plan, definition->term, scope, result);
    if (scope && token_is(name, "index"))
        return emit(plan, instruction_of(DO_INDEX, scope), result);
    if (definition)
        TRY(plan_line(plan, definition, &passed, result));
    else if (event_field(name) != DO_CONSTANT)
        TRY(emit(plan, instruction_of(event_field(name), NULL), result));
    else if (find_column(schema_table(&plan->schema, DECISIONS_TABLE), name, &decision))
        TRY(plan_column(plan, term, decision, DO_COLUMN, NULL, result));
    else
        return fail_unknown_name(plan, scope, name);
    return broadcast(plan, scope, result);
}

static Status plan_name(Plan *plan, const Term *term, InstructionKind kind,
                        const TableSchema *scope, int *result) {
    Token name = term->token;
    FoundColumn column;
    if (term->table.length) {
        const TableSchema *table;
        TRY(require_table(plan, term->table, &table));
        TRY(require_column(table, name, &column));
        return plan_column(plan, term, column, kind, scope, result);
    }
    if (!find_column(scope, name, &column)) {
        TRY(plan_word(plan, term, scope, result));
        return check_subscripts(term, NULL, kind);
    }
    const Definition *definition = find_definition(plan->definitions, name);
    if (definition && !definition->is_line)
        return fail_at(name, "%.*s is both a column of %s and a let; rename the let",
                       TOKEN_TEXT(name), column.table->name);
    return plan_column(plan, term, column, kind, scope, result);
}

/* `rows` is NO_OPERAND for DO_ROW_COUNT. */
static Status emit_reduction(Plan *plan, InstructionKind kind, const TableSchema *table, int rows,
                             int *result) {
    Instruction reduction = instruction_of(kind, NULL);
    reduction.table = table;
    reduction.operands[0] = rows;
    if (kind != DO_ROW_COUNT && kind != DO_COUNT) {
        reduction.whole = plan->instructions[rows].whole;
        reduction.unit = plan->instructions[rows].unit;
    }
    return emit(plan, reduction, result);
}

/* count, any and all. */
static Status plan_counting(Plan *plan, SummaryKind kind, const TableSchema *table,
                            const Term *condition, int *result) {
    int rows = NO_OPERAND, bound;
    if (condition)
        TRY(plan_term_if(plan, condition, condition, table, &rows));
    TRY(emit_reduction(plan, condition ? DO_COUNT : DO_ROW_COUNT, table, rows, result));
    if (kind == SUMMARY_COUNT)
        return STATUS_OK;
    TRY(kind == SUMMARY_ANY ? emit_constant(plan, 0, NULL, &bound)
                            : emit_reduction(plan, DO_ROW_COUNT, table, NO_OPERAND, &bound));
    return emit_binary(plan, kind == SUMMARY_ANY ? ">" : "==", *result, bound, result);
}

/* sum, mean, min and max. */
static Status plan_statistic(Plan *plan, SummaryKind kind, const TableSchema *table,
                             const Term *value, const Term *condition, int *result) {
    InstructionKind reduction = kind == SUMMARY_MIN   ? DO_MIN
                                : kind == SUMMARY_MAX ? DO_MAX
                                                      : DO_SUM;
    int rows, count;
    TRY(plan_term_if(plan, value, condition, table, &rows));
    TRY(emit_reduction(plan, reduction, table, rows, result));
    if (kind != SUMMARY_MEAN)
        return STATUS_OK;
    TRY(emit_reduction(plan, DO_COUNT, table, rows, &count));
    TRY(emit_binary(plan, "/", *result, count, result));
    plan->instructions[*result].unit = plan->instructions[rows].unit;
    return STATUS_OK;
}

static Status fail_in_arguments(const Term *term) {
    return fail_at(term->token, "write %.*s(TABLE, %s)", TOKEN_TEXT(term->token),
                   term->summary >= SUMMARY_SUM ? "VALUE), or with a condition: (..., CONDITION"
                                                : "CONDITION");
}

static Status plan_event_summary(Plan *plan, const Term *term, int *result) {
    bool has_table = names_table(plan, term->operands[0]), has_value = term->summary >= SUMMARY_SUM;
    const Term *const *arguments = term->operands + has_table;
    int count = term->operand_count - has_table;
    const TableSchema *table;
    TRY(has_table ? require_table(plan, term->operands[0]->token, &table)
                  : find_scope(plan, arguments, count, &table));
    if (!table) /* a name in there may be misspelt */
        TRY(plan_term(plan, arguments[0], NULL, result));
    if (!table || count > 1 + has_value || count < (has_value || term->summary == SUMMARY_ALL))
        return fail_in_arguments(term);
    const Term *first = count > 0 ? arguments[0] : NULL, *second = count > 1 ? arguments[1] : NULL;
    return has_value ? plan_statistic(plan, term->summary, table, first, second, result)
                     : plan_counting(plan, term->summary, table, first, result);
}

static Status plan_summary(Plan *plan, const Term *term, const TableSchema *scope, int *result) {
    const Term *first = term->operands[0];
    FoundColumn column;
    if (compares_two_values(plan, term))
        return plan_operation(plan, term, scope, result);
    /* Within tracks, `hits` is the track's list and not the event's table. */
    if (is_bare_name(first) && find_column(scope, first->token, &column) && column.stored &&
        column.stored->length != 1)
        return term->summary == SUMMARY_COUNT && term->operand_count == 1
                   ? plan_column(plan, first, column, DO_LIST_SIZE, scope, result)
                   : check_subscripts(first, column.stored, DO_COLUMN);
    TRY(plan_event_summary(plan, term, result));
    return broadcast(plan, scope, result);
}

static Status plan_by_kind(Plan *plan, const Term *term, const TableSchema *scope, int *result) {
    switch (term->kind) {
    case TERM_NUMBER:
        return emit_constant(plan, term->number, scope, result);
    case TERM_NAME:
        return plan_name(plan, term, DO_COLUMN, scope, result);
    case TERM_SIZE:
        return plan_name(plan, term->operands[0], DO_LIST_SIZE, scope, result);
    case TERM_SUMMARY:
        return plan_summary(plan, term, scope, result);
    default:
        return plan_operation(plan, term, scope, result);
    }
}

Status plan_term(Plan *plan, const Term *term, const TableSchema *scope, int *result) {
    *result = 0;
    TRY(enter_term(plan, term));
    return leave_term(plan, plan_by_kind(plan, term, scope, result));
}
