/* Finds the words in a user's pipeline. The shell alone gives them their meaning. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *start; /* with its quotes */
    int length;
    bool is_written_to; /* it follows > */
} ShellWord;

/* Starts from a word that is empty and at the start of the text. False after the last. */
bool next_shell_word(ShellWord *word);

/* The pipeline with "$1" for each word {}, to be freed; NULL without memory. */
char *with_input_named(const char *pipeline);
