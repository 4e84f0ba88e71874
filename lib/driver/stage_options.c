/* The filters' command lines. Their options are the parameters of every detector's step. */
#include "lib/driver/stage.h"

#include <stdlib.h>
#include <string.h>

const StageDescription stage_descriptions[STAGE_KINDS] = {
    [STAGE_UNPACK] =
        {"unpack", "-c DIR [RAW_FILE]...", "Decode raw data into digis.", NULL, "digis", {NULL}},
    [STAGE_CLUSTER] = {"pixel-cluster",
                       "[STREAM]...",
                       "Group digis into hits.",
                       "digis",
                       "hits",
                       {"digis", "digi_runs"}},
    [STAGE_TRACK] =
        {"track", "[STREAM]...", "Find and fit tracks in hits.", "hits", "tracks", {"hits"}},
    [STAGE_VERTEX] = {"vertex",
                      "[STREAM]...",
                      "Find and fit the vertices of tracks.",
                      "tracks",
                      "vertices",
                      {NULL}},
};

enum { MAX_PARAMETERS = 32, HELP_SIZE = 128 };

typedef struct {
    Option options[MAX_PARAMETERS];
    char help[MAX_PARAMETERS][HELP_SIZE];
    int count;
} ParameterOptions;

static void add_parameter(ParameterOptions *list, const Parameter *parameter) {
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->options[i].name, parameter->name) == 0)
            return;
    char *help = list->help[list->count];
    snprintf(help, HELP_SIZE, "%s (%g)", parameter->help, parameter->initial);
    list->options[list->count++] = (Option){parameter->name, 0, parameter->unit, help};
}

json_t *json_text(const char *text) {
    json_t *string = json_string(text);
    char *copy = string ? NULL : strdup(text);
    for (char *next = copy; next && *next; next++)
        if ((unsigned char)*next > 127)
            *next = '?';
    if (copy)
        string = json_string(copy);
    free(copy);
    return string;
}

static void print_shell_word(FILE *text, const char *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, text);
        return;
    }
    fputc('\'', text);
    for (; *word; word++)
        fprintf(text, *word == '\'' ? "'\\''" : "%c", *word);
    fputc('\'', text);
}

/* A line that a shell would read back as this stage. */
static json_t *command_line(const char *name, int argc, char **argv, const Arguments *inherited) {
    char *line = NULL;
    size_t length;
    FILE *text = open_memstream(&line, &length);
    if (!text)
        return NULL;
    fputs(name, text);
    for (int i = 0; inherited && i < inherited->given_count; i++) {
        const GivenOption *given = &inherited->given[i];
        if (strcmp(given->name, "output") == 0)
            continue;
        fprintf(text, " --%s%s", given->name, *given->value ? "=" : "");
        if (*given->value)
            print_shell_word(text, given->value);
    }
    for (int i = 1; i < argc; i++) {
        fputc(' ', text);
        print_shell_word(text, argv[i]);
    }
    json_t *command = fclose(text) == 0 ? json_text(line) : NULL;
    free(line);
    return command;
}

/* Before any input is read, so that a mistake is a usage error whatever comes down the pipe. */
static Status check_parameters(const Arguments *arguments, const Step *step) {
    for (int i = 0; step && i < step->parameter_count; i++) {
        const Parameter *parameter = &step->parameters[i];
        double value;
        TRY(option_number(arguments, parameter->name, parameter->least, parameter->most, &value));
    }
    return STATUS_OK;
}

Status stage_parse(Stage *stage, StageKind kind, int argc, char **argv,
                   const Arguments *inherited) {
    const StageDescription *description = &stage_descriptions[kind];
    ParameterOptions list = {0};
    for (int i = 0; i < detector_count; i++) {
        const Step *step = detectors[i]->steps[kind];
        for (int j = 0; step && j < step->parameter_count; j++)
            add_parameter(&list, &step->parameters[j]);
    }
    stage->kind = kind;
    stage->command = command_line(description->name, argc, argv, inherited);
    if (!stage->command)
        return fail_out_of_memory();
    if (inherited)
        stage->arguments = *inherited;
    Syntax syntax = {description->name, description->operands, description->summary,
                     TAKES_ALL,         list.options,          list.count};
    TRY(parse_arguments(&syntax, argc, argv, &stage->arguments));
    for (int i = 0; i < detector_count; i++)
        TRY(check_parameters(&stage->arguments, detectors[i]->steps[kind]));
    return STATUS_OK;
}
