#include "lib/dispatch/shell_words.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATORS " \t\n|&;()<>`"

static const char *end_of_word(const char *next) {
    for (char quote = 0; *next && (quote || !strchr(SEPARATORS, *next)); next++)
        if (*next == '\\' && quote != '\'' && next[1])
            next++;
        else if (*next == quote)
            quote = 0;
        else if (!quote && (*next == '\'' || *next == '"'))
            quote = *next;
    return next;
}

bool next_shell_word(ShellWord *word) {
    const char *gap = word->start + word->length;
    const char *start = gap + strspn(gap, SEPARATORS);
    while (*start == '#') {
        gap = strchrnul(start, '\n');
        start = gap + strspn(gap, SEPARATORS);
    }
    *word = (ShellWord){start, (int)(end_of_word(start) - start),
                        memchr(gap, '>', (size_t)(start - gap)) != NULL};
    return word->length > 0;
}

char *with_input_named(const char *pipeline) {
    char *script = malloc(2 * strlen(pipeline) + 1), *end = script; /* "$1" is twice as long */
    if (!script)
        return NULL;
    const char *copied = pipeline;
    for (ShellWord word = {.start = pipeline}; next_shell_word(&word);)
        if (word.length == 2 && memcmp(word.start, "{}", 2) == 0) {
            end = stpcpy(mempcpy(end, copied, (size_t)(word.start - copied)), "\"$1\"");
            copied = word.start + word.length;
        }
    stpcpy(end, copied);
    return script;
}
