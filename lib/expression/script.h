/* Text in the language of hitpipe-expressions(7), from a file or an option, and its tokens. */
#pragma once

#include "lib/core/pool.h"
#include "lib/core/status.h"

enum { MAX_SCRIPT_BYTES = 256 << 10 };

typedef struct {
    const char *file; /* NULL if the text is an option's value */
    const char *text;
} Script;

typedef enum {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_SYMBOL,
    TOKEN_INVALID
} TokenKind;

typedef struct {
    TokenKind kind;
    int length;
    const char *start;
    const Script *script;
} Token;

/* For printing a token with "%.*s". */
#define TOKEN_TEXT(token) (token).length, (token).start

MUST_USE Status script_read(const char *path, Pool *pool, const Script **script);

/* `text` must outlive the script. */
MUST_USE Status script_from_text(const char *text, Pool *pool, const Script **script);

Token first_token(const Script *script);
Token next_token(Token token);

/* Letter case does not matter. */
bool token_is(Token token, const char *text);
bool same_token(Token a, Token b);

/* Whether nothing but spaces stands before it on its line. */
bool starts_line(Token token);

/* Puts the token's place before this thread's message. */
void locate_failure(Token token);

/* A mistake is bad input in a file, and wrong usage in an option. */
#define fail_at(token, ...)                                   \
    (set_failure_message(__VA_ARGS__), locate_failure(token), \
     (token).script->file ? STATUS_BAD_INPUT : STATUS_USAGE)

/* For text that is well formed, but does not suit the stream. */
#define fail_in_stream_at(token, ...) \
    (set_failure_message(__VA_ARGS__), locate_failure(token), STATUS_BAD_INPUT)
