// Passes that are other programs. They read the JSON IR and write it back, and nothing that they write is trusted.
#include "analysis/analysis.h"
#include "pipeline/pipeline.h"

#include <stdlib.h>
#include <string.h>

// The verifier numbers blocks and values. This gives them the names that the JSON had.
static void add_renamed(Text *output, const char *problem, const Function *function) {
    for (const char *next = problem; *next;) {
        bool is_block = starts_with(next, " b"), is_value = *next == '%';
        const char *digits = next + (is_block ? 2 : 1), *name = NULL;
        size_t length = is_block || is_value ? strspn(digits, "0123456789") : 0;
        size_t id = length ? strtoul(digits, NULL, 10) : SIZE_MAX;
        if (id < (is_block ? function->blocks.count : function->value_count))
            name = (is_block ? function->block_names : function->value_names)[id];
        text_format(output, "%c%s", *next, name ? name : "");
        next = name ? digits + length : next + 1;
    }
}

void read_json_module(Module *module, const char *path, const char *text) {
    ir_parse_json(module, path, text);
    Text problem = {0};
    if (verify_module(module, &problem))
        return;
    FOR_EACH_FUNCTION (function, module) {
        const char *start = arena_format(&module->arena, "in '%s',", function->symbol->name);
        if (starts_with(problem.data, start)) {
            Text renamed = {0};
            add_renamed(&renamed, problem.data + strlen(start), function);
            fail_at((Location){.file = path}, "%s%s", start, renamed.data);
        }
    }
    fail_at((Location){.file = path}, "%s", problem.data);
}

void run_external_pass(Module *module, const char *command) {
    Arena arena = {0};
    Process process = {split_words(&arena, command), temporary_path(&arena, ".json"),
                       .output_path = temporary_path(&arena, ".json")};
    if (!process.arguments.count)
        fail_usage("an external pass needs a program, as in exec:./my_pass.py");
    Text json = {0};
    ir_print_json(module, &json);
    file_write(process.input_path, json.data, json.length);
    text_free(&json);
    int status = process_run(&process);
    if (status)
        fail("the pass '%s' failed with status %d", command, status);
    const char *output = file_read(&arena, process.output_path, NULL);
    if (!*output)
        fail("the pass '%s' wrote nothing; it must write the IR to standard output", command);
    read_json_module(module, arena_format(&arena, "<output of %s>", command), output);
    remove(process.input_path);
    remove(process.output_path);
    arena_free(&arena);
}
