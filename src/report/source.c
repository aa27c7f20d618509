// The text of source files. Libraries often ship as one file, whose #line directives name parts that are not installed.
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

// Follows `#line NUMBER "NAME"`, and returns false for any other line.
static bool follow_directive(Report *report, const char *line, SourceFile **file, size_t *number) {
    if (!starts_with(line, "#line "))
        return false;
    char *rest;
    *number = strtoul(line + strlen("#line "), &rest, 10);
    const char *open = strchr(rest, '"'), *close = open ? strchr(open + 1, '"') : NULL;
    if (close)
        *file = report_file(report, arena_string(report->arena, open + 1, (size_t)(close - open - 1)));
    return true;
}

void report_add_amalgamation(Report *report, const char *path) {
    Arena scratch = {0};
    char *text = file_try_read(&scratch, path, NULL);
    SourceFile *file = NULL;
    size_t number = 0;
    for (const char *line; (line = strsep(&text, "\n"));) {
        if (follow_directive(report, line, &file, &number) || !file || number > LAST_LINE)
            continue;
        while (file->pieces.count <= number)
            PUSH(report->arena, file->pieces, "");
        file->pieces.items[number++] = arena_string(report->arena, line, strlen(line));
    }
    arena_free(&scratch);
}

const char *report_file_text(const Report *report, const SourceFile *file) {
    const char *whole = file_try_read(report->arena,
                                      report->focus->copy && *file->name != '/'
                                          ? arena_format(report->arena, "%s/%s", report->focus->copy, file->name)
                                          : file->name,
                                      NULL);
    if (whole || file->pieces.count < 2)
        return whole;
    Text text = {0};
    for (size_t line = 1; line < file->pieces.count; line++)
        text_format(&text, "%s\n", file->pieces.items[line]);
    whole = arena_string(report->arena, text.data, text.length);
    text_free(&text);
    return whole;
}
