#include "lib/monitor/request.h"

#include "lib/monitor/words.h"

#include <math.h>
#include <string.h>

/* What was read from `first` on, without comments. */
static const char *text_since(const Parser *parser, Token first) {
    char *text = pool_take(parser->pool, (size_t)(parser->taken_to - first.start) + 1), *end = text;
    const char *last_end = first.start;
    for (Token token = first; text && token.start < parser->taken_to; token = next_token(token)) {
        if (token.start > last_end)
            *end++ = ' ';
        end = mempcpy(end, token.start, (size_t)token.length);
        last_end = token.start + token.length;
    }
    return phrase(parser->pool, "%.*s", (int)(end - text), text ? text : "");
}

static Status parse_quoted(Parser *parser, const char **text) {
    if (parser->token.kind != TOKEN_STRING)
        return fail_unexpected(parser, "a text in double quotes");
    Token quoted = take_token(parser);
    *text = phrase(parser->pool, "%.*s", quoted.length - 2, quoted.start + 1);
    return STATUS_OK;
}

static Status parse_bins(Parser *parser, AxisRequest *axis) {
    Token start = parser->token;
    double bins;
    TRY(parse_constant(parser, &bins));
    if (bins < 2 || bins > MAX_AXIS_BINS || bins != floor(bins))
        return fail_at(start, "bins takes a whole number from 2 to %d", MAX_AXIS_BINS);
    axis->bins = (int)bins;
    return STATUS_OK;
}

static Status parse_range(Parser *parser, AxisRequest *axis) {
    const double farthest = 1e30, narrowest = 1e-9;
    Token start = parser->token;
    TRY(parse_constant(parser, &axis->low));
    if (!accept_token(parser, "to"))
        return fail_unexpected(parser, "'to'");
    TRY(parse_constant(parser, &axis->high));
    axis->has_range = true;
    double reach = fmax(fabs(axis->low), fabs(axis->high));
    if (axis->high - axis->low <= narrowest * reach || reach > farthest || reach < 1 / farthest)
        return fail_at(start, "a range must rise by more than %g of its values, and lie within ±%g",
                       narrowest, farthest);
    return STATUS_OK;
}

static Status parse_axis(Parser *parser, Request *request) {
    if (request->axis_count == MAX_AXES)
        return fail_at(parser->token, "a histogram has at most two axes");
    request->axes[1] = request->axes[0];
    request->axis_count++;
    Token start = parser->token;
    AxisRequest *axis = memset(&request->axes[0], 0, sizeof *axis);
    TRY(parse_expression(parser, &axis->term));
    axis->text = text_since(parser, start);
    return STATUS_OK;
}

static Status parse_condition(Parser *parser, Request *request) {
    Token start = parser->token;
    if (request->condition)
        return fail_at(start, "a histogram has one where; join the conditions with &&");
    TRY(parse_expression(parser, &request->condition));
    request->condition_text = text_since(parser, start);
    return STATUS_OK;
}

/* Those that suit an axis apply to the last one named. */
static Status parse_settings(Parser *parser, Request *request) {
    for (AxisRequest *axis = &request->axes[0];;)
        if (accept_keyword(parser, "vs"))
            TRY(parse_axis(parser, request));
        else if (accept_keyword(parser, "bins"))
            TRY(parse_bins(parser, axis));
        else if (accept_keyword(parser, "from"))
            TRY(parse_range(parser, axis));
        else if (accept_keyword(parser, "log"))
            *(accept_keyword(parser, "counts") ? &request->log_counts : &axis->log) = true;
        else if (accept_keyword(parser, "linear"))
            axis->linear = true;
        else if (accept_keyword(parser, "label"))
            TRY(parse_quoted(parser, &axis->label));
        else if (accept_keyword(parser, "unit"))
            TRY(parse_quoted(parser, &axis->unit));
        else if (accept_keyword(parser, "title"))
            TRY(parse_quoted(parser, &request->title));
        else if (accept_keyword(parser, "where"))
            TRY(parse_condition(parser, request));
        else
            return STATUS_OK;
}

Status parse_request(Parser *parser, Token name, Request *request) {
    *request = (Request){.start = parser->token};
    TRY(parse_axis(parser, request));
    TRY(parse_settings(parser, request));
    for (int i = 0; i < request->axis_count; i++)
        if (request->axes[i].log && request->axes[i].has_range && request->axes[i].low <= 0)
            return fail_at(request->start, "a log axis must start above 0");
    request->definition = text_since(parser, request->start);
    request->name =
        name.length ? phrase(parser->pool, "%.*s", TOKEN_TEXT(name)) : request->definition;
    return STATUS_OK;
}
