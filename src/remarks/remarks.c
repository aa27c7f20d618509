// Collecting remarks, and writing them as JSON, as LLVM's YAML and as compiler messages.
#include "remarks/remarks.h"

#include <cjson/cJSON.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { REMARKS_FORMAT_VERSION = 1 };

const char *const REMARK_KIND_NAMES[] = {"passed", "missed", "analysis"};

void remarks_add(Remarks *remarks, Remark added) {
    Arena *arena = &remarks->arena;
    const char **strings[] = {&added.pass,     &added.reason,  &added.message,
                              &added.function, &added.context, &added.location.file};
    Text key = {0};
    text_format(&key, "%d %u %u", added.kind, added.location.line, added.location.column);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        text_format(&key, "\n%s", *strings[i] ? *strings[i] : "");
    void **seen = map_place(arena, &remarks->seen, key.data, key.length);
    text_free(&key);
    if (*seen)
        return;
    *seen = remarks;
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = arena_format(arena, "%s", *strings[i] ? *strings[i] : "");
    PUSH(arena, remarks->all, added);
}

static void add_formatted(const Function *function, const Context *context, Remark added, const char *format,
                          va_list arguments) {
    if (!function->module->remarks)
        return;
    char *message;
    if (vasprintf(&message, format, arguments) < 0)
        fail_out_of_memory();
    Text context_text = {0};
    ir_print_context(context, &context_text);
    added.message = message;
    added.function = function->symbol->source_name;
    added.context = context_text.data;
    added.location = added.location.file ? added.location : function->symbol->location;
    remarks_add(function->module->remarks, added);
    text_free(&context_text);
    free(message);
}

void remark(const Instruction *subject, RemarkKind kind, const char *pass, const char *reason, const char *format,
            ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(subject->block->function, subject->context,
                  (Remark){kind, pass, reason, .location = subject->location}, format, arguments);
    va_end(arguments);
}

void remark_on_function(const Function *function, RemarkKind kind, const char *pass, const char *reason,
                        const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(function, NULL, (Remark){kind, pass, .reason = reason}, format, arguments);
    va_end(arguments);
}

void remarks_write_json(const Remarks *remarks, const char *source, const char *path) {
    Arena scratch = {0};
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "format", "hunch-remarks");
    cJSON_AddNumberToObject(root, "version", REMARKS_FORMAT_VERSION);
    cJSON_AddStringToObject(root, "source", valid_utf8(&scratch, source));
    cJSON *list = cJSON_AddArrayToObject(root, "remarks");
    for (size_t i = 0; i < remarks->all.count; i++) {
        const Remark *next = &remarks->all.items[i];
        cJSON *item = cJSON_CreateObject();
        const char *const fields[][2] = {{"kind", REMARK_KIND_NAMES[next->kind]},
                                         {"pass", next->pass},
                                         {"reason", next->reason},
                                         {"message", next->message},
                                         {"function", next->function},
                                         {"context", next->context},
                                         {"file", next->location.file}};
        for (size_t f = 0; f < COUNT_OF(fields); f++)
            cJSON_AddStringToObject(item, fields[f][0], valid_utf8(&scratch, fields[f][1]));
        cJSON_AddNumberToObject(item, "line", next->location.line);
        cJSON_AddNumberToObject(item, "column", next->location.column);
        cJSON_AddItemToArray(list, item);
    }
    char *json = cJSON_Print(root);
    file_write(path, json, strlen(json));
    cJSON_free(json);
    cJSON_Delete(root);
    arena_free(&scratch);
}

// Single-quoted YAML cannot hold control characters, so they become spaces.
static void add_yaml_string(Arena *scratch, Text *output, const char *prefix, const char *string) {
    text_format(output, "%s'", prefix);
    for (const char *next = valid_utf8(scratch, string); *next; next++) {
        text_append(output, (unsigned char)*next < ' ' || *next == 0x7F ? " " : next, 1);
        if (*next == '\'')
            text_add(output, "'");
    }
    text_add(output, "'");
}

void remarks_write_yaml(const Remarks *remarks, const char *path) {
    static const char *const KINDS[] = {"Passed", "Missed", "Analysis"};
    Arena scratch = {0};
    Text output = {0};
    for (size_t i = 0; i < remarks->all.count; i++) {
        const Remark *next = &remarks->all.items[i];
        text_format(&output, "--- !%s", KINDS[next->kind]);
        add_yaml_string(&scratch, &output, "\nPass: ", next->pass);
        add_yaml_string(&scratch, &output, "\nName: ", next->reason);
        add_yaml_string(&scratch, &output, "\nDebugLoc: { File: ", next->location.file);
        text_format(&output, ", Line: %u, Column: %u }", next->location.line, next->location.column);
        add_yaml_string(&scratch, &output, "\nFunction: ", next->function);
        add_yaml_string(&scratch, &output, "\nArgs:\n  - String: ", next->message);
        if (*next->context)
            add_yaml_string(&scratch, &output, "\n  - String: ' in '\n  - Context: ", next->context);
        text_add(&output, "\n...\n");
    }
    file_write(path, output.data, output.length);
    text_free(&output);
    arena_free(&scratch);
}

void remarks_print(const Remarks *remarks, RemarkKind kind, const char *pattern) {
    static const char *const OPTIONS[] = {"-Rpass", "-Rpass-missed", "-Rpass-analysis"};
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        fail_usage("'%s' in %s= is not a regular expression", pattern, OPTIONS[kind]);
    for (size_t i = 0; i < remarks->all.count; i++) {
        const Remark *next = &remarks->all.items[i];
        if (next->kind == kind && regexec(&expression, next->pass, 0, NULL, 0) == 0)
            diagnose(SEVERITY_REMARK, next->location, "%s%s%s [%s=%s]", next->message, *next->context ? " in " : "",
                     next->context, OPTIONS[kind], next->pass);
    }
    regfree(&expression);
}
