// Compiles what must be compiled, and links the program.
#include "hunch/driver.h"

#include <string.h>

const char *assemble_to_temporary(const Options *options, const Text *assembly) {
    const char *path = temporary_path(options->arena, ".o");
    back_assemble(assembly, &options->assembler_flags, path);
    return path;
}

void link_runtime(const Options *options, const char *name, Strings *arguments) {
    Strings words = split_string(options->arena, "-O1 -fPIC -w", " ");
    Options plain = options_parse(options->arena, &words);
    Text assembly = {0};
    translate_input(
        &plain, (Input){resource_path(options->arena, arena_format(options->arena, "src/runtime/%s", name)), INPUT_C},
        NULL, &assembly);
    PUSH(options->arena, *arguments, assemble_to_temporary(&plain, &assembly));
    text_free(&assembly);
}

static void add_implied_arguments(const Options *options, Strings *arguments) {
    bool chooses_kind = options->is_shared;
    for (size_t i = 0; i < arguments->count; i++)
        chooses_kind |= !strcmp(arguments->items[i], "-pie") || !strcmp(arguments->items[i], "-static-pie");
    if (options->back.code_model == CODE_FIXED && !chooses_kind)
        PUSH(options->arena, *arguments, "-no-pie");
    for (size_t i = 0; i < options->back.flags.count; i++)
        if (!strcmp(options->back.flags.items[i], "-ffast-math") &&
            !options->is_shared) // flushes denormals at start-up
            PUSH(options->arena, *arguments, "-ffast-math");
    if (options->is_verbose)
        PUSH(options->arena, *arguments, "-v"); // build systems read the library path from this
    if (options->profile_output)
        link_runtime(options, "profile.c", arguments);
}

void link_assembly(const Options *options, const Text *assembly, const char *output_path) {
    Strings arguments = {0};
    PUSH(options->arena, arguments, assemble_to_temporary(options, assembly));
    for (size_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.items[i].kind == INPUT_LINKER)
            PUSH(options->arena, arguments, options->inputs.items[i].text);
    add_implied_arguments(options, &arguments);
    back_link(&arguments, output_path);
}

void build_program(const Options *options, const char *output_path) {
    Strings arguments = {0};
    bool has_joined_sources = false;
    for (size_t i = 0; i < options->inputs.count; i++) {
        Input input = options->inputs.items[i];
        if (input.kind == INPUT_LINKER) {
            if (*input.text != '-' && !file_exists(input.text))
                file_read(options->arena, input.text, NULL);
            PUSH(options->arena, arguments, input.text);
            continue;
        }
        Text assembly = {0};
        if (!options->for_wcet || input.kind > INPUT_IR)
            translate_input(options, input, path_base_name(input.text), &assembly);
        else if (!has_joined_sources) // the bound is of the whole program
            compile_module(load_program(options), options, output_path, &assembly);
        has_joined_sources |= input.kind <= INPUT_IR;
        if (assembly.length)
            PUSH(options->arena, arguments, assemble_to_temporary(options, &assembly));
        text_free(&assembly);
    }
    add_implied_arguments(options, &arguments);
    optimize_at_link(options, &arguments, output_path);
    back_link(&arguments, output_path);
}
