// Messages with a location and a caret, and the ways in which a run can fail.
#include "support/document.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXCERPT_WIDTH = 160 };

static Colour colour_choice;
static jmp_buf *failure_handler;
static const char *const SEVERITY_NAMES[] = {"note", "remark", "warning", "error"};
static cJSON *collected; // under -fdiagnostics-format=json, which prints one array at the end

static void print_collected(void) {
    if (collected)
        fprintf(stderr, "%s\n", cJSON_PrintUnformatted(collected));
    collected = NULL;
}

void diagnostics_set_json(bool is_json) {
    if (is_json && !collected)
        atexit(print_collected);
    collected = !is_json ? NULL : collected ? collected : cJSON_CreateArray();
}

bool diagnostics_are_json(void) { return collected; }

// The members are GCC's. A note is a child of the message before it.
static void collect(Severity severity, Location location, char *body) {
    static cJSON *children;
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(severity == SEVERITY_NOTE && children ? children : collected, entry);
    cJSON_AddStringToObject(entry, "kind", SEVERITY_NAMES[severity]);
    char *option = ends_with(body, "]") ? strrchr(body, '[') : NULL;
    if (option && option > body && starts_with(option, "[-W")) {
        option[-1] = option[strlen(option) - 1] = '\0';
        cJSON_AddStringToObject(entry, "option", option + 1);
    }
    json_add_text(entry, "message", body);
    cJSON *locations = cJSON_AddArrayToObject(entry, "locations");
    if (location.file) {
        cJSON *range = cJSON_CreateObject(), *caret = cJSON_AddObjectToObject(range, "caret");
        cJSON_AddItemToArray(locations, range);
        json_add_text(caret, "file", location.file);
        cJSON_AddNumberToObject(caret, "line", location.line);
        cJSON_AddNumberToObject(caret, "column", location.column);
        cJSON_AddNumberToObject(caret, "byte-column", location.column);
    }
    if (severity != SEVERITY_NOTE)
        children = cJSON_AddArrayToObject(entry, "children");
}

void diagnostics_set_colour(Colour colour) { colour_choice = colour; }

bool stream_wants_colour(FILE *stream) {
    if (colour_choice != COLOUR_AUTOMATIC)
        return colour_choice == COLOUR_ALWAYS;
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0 && isatty(fileno(stream));
}

// The last quoted file is kept with its lines, since messages come in runs.
static const char *source_line(Location location) {
    static Arena arena;
    static const char *path;
    static Strings lines;
    if (!path || strcmp(path, location.file) != 0) {
        arena_free(&arena);
        path = arena_format(&arena, "%s", location.file);
        lines = (Strings){0};
        struct stat status;
        const char *text = !stat(path, &status) && S_ISREG(status.st_mode) ? file_try_read(&arena, path, NULL) : NULL;
        if (text && starts_with(text, "\xEF\xBB\xBF"))
            text += 3;
        while (text && *text) {
            PUSH(&arena, lines, text);
            text += strcspn(text, "\r\n");
            text += *text == '\r' && text[1] == '\n' ? 2 : *text != '\0';
        }
    }
    return location.line && location.line <= lines.count ? lines.items[location.line - 1] : NULL;
}

static void add_excerpt(Text *message, Location location, bool coloured) {
    const char *line = source_line(location);
    size_t length = line ? strcspn(line, "\r\n") : 0, caret = location.column - 1;
    if (!line || caret > length)
        return;
    size_t start = caret > EXCERPT_WIDTH ? caret - EXCERPT_WIDTH / 2 : 0;
    size_t end = MINIMUM(length, caret + EXCERPT_WIDTH);
    text_format(message, "%5u | ", location.line);
    for (size_t i = start; i < end; i++)
        text_append(message, (unsigned char)line[i] < ' ' && line[i] != '\t' ? " " : &line[i], 1);
    text_add(message, "\n      | ");
    for (size_t i = start; i < caret; i++)
        if ((line[i] & 0xC0) != 0x80) // a UTF-8 continuation byte takes no column
            text_add(message, line[i] == '\t' ? "\t" : " ");
    text_add(message, coloured ? "\033[1;32m^\033[0m\n" : "^\n");
}

void diagnose_list(Severity severity, Location location, const char *format, va_list arguments) {
    static const int COLOURS[] = {36, 34, 35, 31};
    char *body;
    if (vasprintf(&body, format, arguments) < 0)
        fail_out_of_memory();
    if (collected) {
        collect(severity, location, body);
        free(body);
        return;
    }
    bool coloured = stream_wants_colour(stderr);
    Text message = {0};
    text_add(&message, location.file ? location.file : "hunch");
    if (location.line)
        text_format(&message, ":%u", location.line);
    if (location.line && location.column)
        text_format(&message, ":%u", location.column);
    if (coloured)
        text_format(&message, ": \033[1;%dm%s:\033[0m ", COLOURS[severity], SEVERITY_NAMES[severity]);
    else
        text_format(&message, ": %s: ", SEVERITY_NAMES[severity]);
    text_format(&message, "%s\n", body);
    free(body);
    if (location.file && location.column)
        add_excerpt(&message, location, coloured);
    fputs(message.data, stderr); // one write, so that parallel builds do not interleave
    text_free(&message);
}

#define DIAGNOSE_ARGUMENTS(severity, location, format)                                                                 \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        diagnose_list(severity, location, format, arguments);                                                          \
        va_end(arguments);                                                                                             \
    } while (0)

void diagnose(Severity severity, Location location, const char *format, ...) {
    DIAGNOSE_ARGUMENTS(severity, location, format);
}

jmp_buf *failure_set_handler(jmp_buf *handler) {
    jmp_buf *old = failure_handler;
    failure_handler = handler;
    return old;
}

void fail_with_status(int status) {
    if (failure_handler)
        longjmp(*failure_handler, status);
    exit(status);
}

void fail(const char *format, ...) {
    DIAGNOSE_ARGUMENTS(SEVERITY_ERROR, (Location){0}, format);
    fail_with_status(EXIT_BAD_INPUT);
}

void fail_at(Location location, const char *format, ...) {
    DIAGNOSE_ARGUMENTS(SEVERITY_ERROR, location, format);
    fail_with_status(EXIT_BAD_INPUT);
}

void fail_usage(const char *format, ...) {
    DIAGNOSE_ARGUMENTS(SEVERITY_ERROR, (Location){0}, format);
    fail_with_status(EXIT_BAD_USAGE);
}

void fail_internal(const char *format, ...) {
    DIAGNOSE_ARGUMENTS(SEVERITY_ERROR, (Location){0}, format);
    diagnose(SEVERITY_NOTE, (Location){0}, "this is an internal error: a fault in hunch, not in your program");
    fail_with_status(EXIT_INTERNAL);
}

void fail_out_of_memory(void) {
    fputs("hunch: error: out of memory\n", stderr);
    fail_with_status(EXIT_BAD_INPUT);
}
