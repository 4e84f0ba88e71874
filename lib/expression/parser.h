/* From tokens to a tree of terms. What names mean is left until the stream's tables are known. */
#pragma once

#include "lib/expression/operations.h"

typedef enum {
    TERM_NUMBER,
    TERM_NAME, /* name, name[i], table.name, table[i].name, table[i].name[j] */
    TERM_OPERATION,
    TERM_SUMMARY, /* of a table's rows; min and max may yet turn out to be of two values */
    TERM_SIZE,
} TermKind;

typedef enum {
    SUMMARY_COUNT,
    SUMMARY_ANY,
    SUMMARY_ALL,
    SUMMARY_SUM,
    SUMMARY_MEAN,
    SUMMARY_MIN,
    SUMMARY_MAX,
} SummaryKind;

typedef struct Term Term;

struct Term {
    TermKind kind;
    Token token; /* the number, name, operator or function */
    const Term *operands[MAX_OPERANDS];
    int operand_count;
    double number;
    const Operation *operation;
    SummaryKind summary;
    Token table; /* before the dot; of length 0 if there is none */
    const Term *row, *element;
};

typedef struct {
    Token token;          /* the next one */
    const char *taken_to; /* the end of the last one */
    Pool *pool;
    Term *spare_terms;
    int spare_count, depth;
} Parser;

Parser parser_on(const Script *script, Pool *pool);

Token take_token(Parser *parser);

/* Takes the next token if it is this one. */
bool accept_token(Parser *parser, const char *text);

/* The same, unless the word is the name of the next statement. */
bool accept_keyword(Parser *parser, const char *word);

/* Says what stands where `expected` should. */
MUST_USE Status fail_unexpected(const Parser *parser, const char *expected);

MUST_USE Status parse_expression(Parser *parser, const Term **term);

/* An expression without names, whose value must be finite. */
MUST_USE Status parse_constant(Parser *parser, double *value);

/* An expression that is a whole text. */
MUST_USE Status parse_text(const char *text, Pool *pool, const Term **term);

bool is_bare_name(const Term *term);
