#include "lib/monitor/outputs.h"

#include "lib/expression/statements.h"
#include "lib/monitor/bars.h"
#include "lib/monitor/drawings.h"
#include "lib/monitor/histogram_json.h"
#include "lib/monitor/render.h"

#include <string.h>

static const struct {
    const char *name;
    Format format;
} format_names[] = {{"text", FORMAT_TEXT}, {"txt", FORMAT_TEXT}, {"log", FORMAT_TEXT},
                    {"json", FORMAT_JSON}, {"svg", FORMAT_SVG},  {"png", FORMAT_PNG},
                    {"html", FORMAT_HTML}, {"htm", FORMAT_HTML}};

static bool find_format(const char *name, Format *format) {
    for (int i = 0; i < COUNT_OF(format_names); i++)
        if (strcasecmp(name, format_names[i].name) == 0) {
            *format = format_names[i].format;
            return true;
        }
    return false;
}

static Status choose_format(const Arguments *arguments, const char *path, Format *format) {
    const char *given = option_text(arguments, "format"), *ending = strrchr(basename(path), '.');
    *format = FORMAT_TEXT;
    if (given && !find_format(given, format))
        return fail(STATUS_USAGE, "--format takes text, json, svg, png or html, not '%s'", given);
    if (!given && ending && !find_format(ending + 1, format))
        return fail(
            STATUS_USAGE,
            "%s does not end in .txt, .json, .svg, .png or .html; rename it, or give --format",
            path);
    return STATUS_OK;
}

static Status add_output(Outputs *outputs, const Arguments *arguments, const char *path,
                         bool of_histograms) {
    if (outputs->count == MAX_OUTPUTS)
        return fail(STATUS_USAGE, "-o may be given at most %d times", MAX_OUTPUTS);
    Format *format = &outputs->formats[outputs->count];
    Output *output = &outputs->files[outputs->count];
    TRY(choose_format(arguments, path, format));
    if (*format == FORMAT_JSON && !of_histograms)
        return fail(STATUS_USAGE, "a drawing has no JSON form; ask for svg, png, html or text");
    TRY(check_spares_scripts(path, arguments, "histograms"));
    TRY(output_open(output, path, *format == FORMAT_PNG ? OUTPUT_BINARY : OUTPUT_TEXT,
                    arguments->operands, arguments->operand_count));
    outputs->count++;
    if (output->file == stdout && option_text(arguments, "pass"))
        return fail(STATUS_USAGE, "--pass needs standard output for the stream; give -o a file");
    return STATUS_OK;
}

Status outputs_open(Outputs *outputs, const Arguments *arguments, bool of_histograms) {
    int position = 0;
    outputs->count = 0;
    for (const char *path; (path = next_option_text(arguments, "output", &position));)
        TRY(add_output(outputs, arguments, path, of_histograms));
    if (outputs->count > 0)
        return STATUS_OK;
    if (!option_text(arguments, "pass") || option_text(arguments, "format"))
        return add_output(outputs, arguments, "-", of_histograms);
    outputs->files[outputs->count] = (Output){.name = "standard error", .file = stderr};
    outputs->formats[outputs->count++] = FORMAT_TEXT;
    return STATUS_OK;
}

static bool needs_gnuplot(Format format, const Histograms *histograms) {
    return !histograms || (format != FORMAT_TEXT && format != FORMAT_JSON);
}

static Status finish_output(Output *output, Status status) {
    if (output->file == stderr)
        output->file = NULL;
    return output_close(output, status);
}

static Status write_output(Output *output, Format format, Figure *figure,
                           const Histograms *histograms) {
    if (needs_gnuplot(format, histograms)) {
        if (histograms && figure->plot_count == 0)
            TRY(draw_histograms(figure, histograms));
        return render_figure(figure, format, output->file);
    }
    if (format == FORMAT_JSON)
        return write_histograms(histograms, output->file, figure->pool);
    print_histograms(histograms, output->file, figure->pool);
    return STATUS_OK;
}

/* The pictures come last: if gnuplot fails, the counts of a long job are safe. */
Status outputs_write(Outputs *outputs, Figure *figure, const Histograms *histograms) {
    for (int pictures = 0; pictures <= 1; pictures++)
        for (int i = 0; i < outputs->count; i++) {
            Output *output = &outputs->files[i];
            if (needs_gnuplot(outputs->formats[i], histograms) == pictures)
                TRY(finish_output(output,
                                  write_output(output, outputs->formats[i], figure, histograms)));
        }
    return STATUS_OK;
}

Status outputs_close(Outputs *outputs, Status status) {
    for (int i = 0; i < outputs->count; i++)
        status = finish_output(&outputs->files[i], status);
    return status;
}
