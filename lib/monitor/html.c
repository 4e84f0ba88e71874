#include "lib/monitor/html.h"

#include <string.h>

#define SVG_START "<?xml"

static void print_text(const char *text, FILE *file) {
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
}

/* As an image, a picture keeps its identifiers to itself and can run no script. */
static void print_picture(const Plot *plot, const char *svg, const char *end, FILE *file) {
    fputs("<img alt=\"", file);
    print_text(plot->title, file);
    fputs("\" src=\"data:image/svg+xml,", file);
    for (; svg < end; svg++)
        if (*svg == '\n' || *svg == '\t')
            fputc(' ', file);
        else if (strchr("%#&\"<>", *svg) || (unsigned char)*svg > 127)
            fprintf(file, "%%%02X", (unsigned char)*svg);
        else
            fputc(*svg, file);
    fputs("\">\n", file);
}

Status print_html(const Figure *figure, const char *pictures, FILE *file) {
    const char *title = figure->title ? figure->title : "Histograms";
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n"
          "<style>body { font-family: sans-serif; margin: 2em; background: white; color: black }\n"
          "img { max-width: 100%; margin: 0.5em } li { font-family: monospace }</style>\n<title>",
          file);
    print_text(title, file);
    fputs("</title>\n<h1>", file);
    print_text(title, file);
    fputs("</h1>\n<ul>\n", file);
    for (int i = 0; i < figure->note_count; i++) {
        fputs("<li>", file);
        print_text(figure->notes[i], file);
        fputs("</li>\n", file);
    }
    fputs("</ul>\n", file);
    for (int i = 0; i < figure->plot_count; i++) {
        const char *start = strstr(pictures, SVG_START);
        if (!start)
            return fail(STATUS_SYSTEM, "gnuplot drew %d of %d plots", i, figure->plot_count);
        const char *next = strstr(start + 1, SVG_START);
        pictures = next ? next : strchr(start, 0);
        print_picture(figure->plots[i], start, pictures, file);
    }
    fputs("</html>\n", file);
    return STATUS_OK;
}
