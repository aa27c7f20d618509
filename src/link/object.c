// From one input to assembly or an object.
#include "stored.h"
#include "support/parameters.h"

#include <string.h>

const char *assemble_to_temporary(const Options *options, const Text *assembly) {
    const char *path = temporary_path(options->arena, ".o");
    back_assemble(assembly, &options->assembler_flags, path);
    return path;
}

static void read_assembly(const Options *options, const char *path, Text *assembly) {
    size_t length;
    const char *text = file_read(options->arena, strcmp(path, "-") ? path : "/dev/stdin", &length);
    text_add(assembly, "# 1 ");
    text_add_quoted(assembly, path, strlen(path)); // so that the assembler's messages name the file
    text_add(assembly, "\n");
    text_append(assembly, text, length);
}

// The code beside the IR serves other linkers, and is usually thrown away. So it gets only the cheap optimizations.
static Options companion_options(const Options *options) {
    Options cheap = *options;
    if (options->wants_fat_objects || options->back.level < 2)
        return cheap;
    cheap.back.level = cheap.inlining.level = 1;
    cheap.back.gives_hints = cheap.back.gives_counts = cheap.back.for_speed = cheap.back.pads_loops =
        cheap.back.for_size = false;
    cheap.inlining.splits_copies = false;
    cheap.inlining.heat = (HeatOptions){.level = 1};
    cheap.predict = (PredictOptions){.predictor = "backend"};
    if (cheap.inlining.policy == INLINE_FOREST) {
        cheap.inlining.policy = INLINE_SIZE;
        cheap.inlining.size_limit = whole_parameter(PARAM_INLINE_TINY);
    }
    return cheap;
}

static void compile_source(const Options *options, Input input, const char *output_path, Text *assembly) {
    Module *module = load_module(options, input);
    Options settings = *options;
    if (options->whole_program && !(options->for_wcet && options->goal == GOAL_ASSEMBLY) && can_be_stored(module)) {
        embed_module(module, options, assembly);
        settings = companion_options(options);
    }
    if (options->for_wcet && options->goal != GOAL_ASSEMBLY) // the task is known only at the link
        settings.inliner = options_create(options->arena).inliner;
    compile_module(module, &settings, output_path, assembly);
    ir_free_module(module);
}

static void save_temporary(const Options *options, Input input, const char *output_path, const char *extension,
                           const Text *text) {
    const char *path = side_output(options, input.text, output_path, extension);
    path = strcmp(options->temporaries, "cwd") ? path : path_base_name(path);
    refuse_to_overwrite_input(options, path);
    file_write(path, text->data, text->length);
}

static void save_preprocessed(const Options *options, Input input, const char *output_path) {
    Options quiet = *options;
    quiet.front.no_warnings = true;
    quiet.front.lists_headers = quiet.front.lists_directories = quiet.dependencies.wanted = false;
    Text text = {0};
    print_input(&quiet, input, FRONT_PREPROCESSED, &text);
    save_temporary(options, input, output_path, ".i", &text);
    text_free(&text);
}

void translate_input(const Options *options, Input input, const char *output_path, Text *assembly) {
    if (input.kind == INPUT_ASSEMBLY) {
        read_assembly(options, input.text, assembly);
        if (options->passes)
            compile_assembly(options, input.text, output_path, assembly);
        return;
    }
    if (options->temporaries && input.kind == INPUT_C && strcmp(input.text, "-") != 0)
        save_preprocessed(options, input, output_path);
    if (input.kind == INPUT_ASSEMBLY_WITH_MACROS)
        print_input(options, input, FRONT_PREPROCESSED, assembly);
    else
        compile_source(options, input, output_path, assembly);
    if (options->temporaries && options->goal != GOAL_ASSEMBLY)
        save_temporary(options, input, output_path, ".s", assembly);
}

Options options_for_assembling(const Options *options, Input input) {
    Options own = *options;
    own.assembler_flags.capacity = own.assembler_flags.count; // the items are shared
    if (options->back.debug && (input.kind == INPUT_ASSEMBLY || input.kind == INPUT_ASSEMBLY_WITH_MACROS))
        PUSH(own.arena, own.assembler_flags,
             arena_format(own.arena, "-%s", own.debug_version ? own.debug_version : "-gdwarf-5"));
    return own;
}

// hunch reads a header itself each time. So the file only satisfies the build's rule, and GCC passes over it.
static void precompile_header(const Options *options, Input input) {
    static const char TEXT[] = "/* hunch has checked the header, and keeps no precompiled form of it. */\n";
    const char *path = options->output ? options->output : arena_format(options->arena, "%s.gch", input.text);
    refuse_to_overwrite_input(options, path);
    ir_free_module(load_module(options, input));
    file_write(path, TEXT, strlen(TEXT));
}

void compile_input(const Options *options, Input input) {
    if (options->goal == GOAL_CHECK) {
        if (input.kind <= INPUT_IR)
            ir_free_module(load_module(options, input));
        return;
    }
    if (input.kind == INPUT_HEADER) {
        precompile_header(options, input);
        return;
    }
    const char *path = options->output ? options->output
                                       : path_with_extension(options->arena, path_base_name(input.text),
                                                             options->goal == GOAL_OBJECT ? ".o" : ".s");
    Text assembly = {0};
    translate_input(options, input, path, &assembly);
    Strings flags = options_for_assembling(options, input).assembler_flags;
    if (options->goal == GOAL_OBJECT)
        back_assemble(&assembly, &flags, path);
    else if (input.kind != INPUT_ASSEMBLY || options->passes)
        file_write(path, assembly.data, assembly.length);
    text_free(&assembly);
}
