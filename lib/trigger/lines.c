#include "lib/trigger/lines.h"

#include <stdio.h>
#include <string.h>

static bool is_taken(const Menu *menu, const char *name) {
    bool taken = menu->earlier && schema_column(menu->earlier, name) >= 0;
    for (int i = 0; i < menu->line_count; i++)
        taken |= strcmp(menu->lines[i].name, name) == 0;
    return taken;
}

/* A line in an option needs no name. */
static Status name_line(Menu *menu, Token start, Token *name) {
    if (start.script->file)
        return fail_at(start, "expected a line such as 'name: condition'; a name has letters, "
                              "digits and _, and a title or remark needs # before it");
    char *text = pool_take(menu->pool, NAME_SIZE);
    const Script *script;
    if (!text)
        return fail_out_of_memory();
    int number = menu->line_count;
    do
        snprintf(text, NAME_SIZE, "line_%d", ++number);
    while (is_taken(menu, text));
    TRY(script_from_text(text, menu->pool, &script));
    *name = first_token(script);
    return STATUS_OK;
}

static Status parse_prescale(Parser *parser, double *prescale) {
    Token start = parser->token;
    TRY(parse_constant(parser, prescale));
    return *prescale >= 1 || *prescale == 0
               ? STATUS_OK
               : fail_at(start, "a prescale of N keeps one event in N, so it is at least 1; "
                                "0 switches the line off");
}

static Status parse_line(void *context, Parser *parser, Token name) {
    Menu *menu = context;
    Definition line = {.name = name, .is_line = true, .prescale = 1};
    if (menu->line_count == MAX_LINES)
        return fail_at(parser->token, "there are more than %d lines", MAX_LINES);
    if (!name.length)
        TRY(name_line(menu, parser->token, &line.name));
    TRY(parse_expression(parser, &line.term));
    if (accept_keyword(parser, "prescale"))
        TRY(parse_prescale(parser, &line.prescale));
    TRY(add_definition(&menu->definitions, line, menu->pool));
    TriggerLine *added = &menu->lines[menu->line_count++];
    added->definition = menu->definitions.last;
    snprintf(added->name, sizeof added->name, "%.*s", TOKEN_TEXT(line.name));
    return STATUS_OK;
}

StatementReader menu_reader(Menu *menu) {
    return (StatementReader){&menu->definitions, menu->pool, parse_line, menu};
}

Status plan_menu(Menu *menu, const Schema *schema) {
    TRY(plan_open(&menu->plan, schema, &menu->definitions, menu->pool));
    for (TriggerLine *line = menu->lines; line < menu->lines + menu->line_count; line++)
        TRY(plan_line(&menu->plan, line->definition, &line->passed, &line->accepted));
    return STATUS_OK;
}
