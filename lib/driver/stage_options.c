/* The filters' command lines. Their options are the parameters of every detector's step. */
#include "lib/driver/stage.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STAGE_OPTIONS = 48, HELP_SIZE = 160 };

typedef struct {
    Option options[MAX_STAGE_OPTIONS];
    char help[MAX_STAGE_OPTIONS][HELP_SIZE];
    int count;
} StageOptions;

static const Parameter *find_parameter(const Step *step, const char *name) {
    for (int i = 0; step && i < step->parameter_count; i++)
        if (strcmp(step->parameters[i].name, name) == 0)
            return &step->parameters[i];
    return NULL;
}

/* The help names each detector that has the parameter, with its default. */
static void add_parameter(StageOptions *list, const Parameter *parameter, const char *detector) {
    const Option *option = find_option(list->options, list->count, parameter->name);
    char *help = list->help[option ? option - list->options : list->count];
    if (!option) {
        snprintf(help, HELP_SIZE, "%s", parameter->help);
        list->options[list->count++] = (Option){parameter->name, 0, parameter->unit, help};
    }
    size_t length = strlen(help) - (option != NULL);
    snprintf(help + length, HELP_SIZE - length, parameter->unit ? "%s%s %g)" : "%s%s)",
             option ? ", " : " (", detector, parameter->initial);
}

static void list_options(StageKind kind, StageOptions *list) {
    const StageDescription *description = &stage_descriptions[kind];
    for (int i = 0; i < description->option_count; i++)
        list->options[list->count++] = description->options[i];
    for (int i = 0; i < detector_count; i++) {
        const Step *step = detectors[i]->steps[kind];
        for (int j = 0; step && j < step->parameter_count; j++)
            add_parameter(list, &step->parameters[j], detectors[i]->name);
    }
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

void print_shell_word(FILE *text, const char *word) {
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

json_t *command_line(const char *name, int argc, char **argv, const Arguments *inherited) {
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

static Status read_parameter(const Stage *stage, const Parameter *parameter, double *value) {
    *value = parameter->initial;
    if (parameter->unit)
        return option_number(&stage->arguments, parameter->name, parameter->least, parameter->most,
                             value);
    if (option_text(&stage->arguments, parameter->name))
        *value = 1;
    return STATUS_OK;
}

/* A value that no detector takes is a usage error, whatever comes down the pipe. */
static Status check_value(const Stage *stage, const char *name) {
    Status status = STATUS_OK;
    for (int i = detector_count - 1; i >= 0; i--) {
        const Parameter *parameter = find_parameter(detectors[i]->steps[stage->kind], name);
        double value;
        if (parameter && (status = read_parameter(stage, parameter, &value)) == STATUS_OK)
            break;
    }
    return status;
}

Status stage_parse(Stage *stage, StageKind kind, int argc, char **argv,
                   const Arguments *inherited) {
    const StageDescription *description = stage->description = &stage_descriptions[kind];
    StageOptions list = {0};
    list_options(kind, &list);
    stage->kind = kind;
    stage->command = command_line(description->name, argc, argv, inherited);
    if (!stage->command)
        return fail_out_of_memory();
    if (inherited)
        stage->arguments = *inherited;
    Syntax syntax = {description->name, description->operands, description->summary,
                     TAKES_ALL,         list.options,          list.count};
    TRY(parse_arguments(&syntax, argc, argv, &stage->arguments));
    for (int i = 0; i < list.count; i++)
        TRY(check_value(stage, list.options[i].name));
    return STATUS_OK;
}

Status stage_check_parameters(const Stage *stage) {
    for (int i = 0; i < stage->arguments.given_count; i++) {
        const char *name = stage->arguments.given[i].name;
        bool is_parameter = false, applies = false;
        for (int j = 0; j < detector_count; j++)
            is_parameter |= find_parameter(detectors[j]->steps[stage->kind], name) != NULL;
        for (int j = 0; j < stage->part_count; j++)
            applies |= find_parameter(stage->parts[j].step, name) != NULL;
        if (is_parameter && !applies)
            return fail(STATUS_USAGE, "--%s does not apply to %s", name,
                        stage->parts[0].detector->name);
    }
    return STATUS_OK;
}

Status stage_set_parameters(const Stage *stage, const Part *part) {
    for (int i = 0; i < part->step->parameter_count; i++) {
        const Parameter *parameter = &part->step->parameters[i];
        double value;
        TRY(read_parameter(stage, parameter, &value));
        *(float *)((char *)part->state + parameter->offset) = (float)value;
    }
    return STATUS_OK;
}
