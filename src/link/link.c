// Compiles what must be compiled, and links the program.
#include "link/link.h"

#include <string.h>

void link_runtime(const Options *options, const char *name, Strings *arguments) {
    Options plain = runtime_options(options);
    plain.back.code_model = CODE_PIC;
    // One unmarked object would switch the protection off for the whole program.
    const char *protection = last_among(&options->back.flags, "-fcf-protection*");
    if (*protection)
        PUSH(options->arena, plain.back.flags, protection);
    options_settle(&plain);
    Text assembly = {0};
    translate_input(
        &plain, (Input){resource_path(options->arena, arena_format(options->arena, "src/runtime/%s", name)), INPUT_C},
        NULL, &assembly);
    PUSH(options->arena, *arguments, assemble_to_temporary(&plain, &assembly));
    text_free(&assembly);
}

void link_sampler(const Options *options, Strings *arguments) {
    link_runtime(options, "regions.c", arguments);
    PUSH(options->arena, *arguments, "-Wl,--wrap=pthread_create");
    PUSH(options->arena, *arguments, "-pthread");
}

static void add_implied_arguments(const Options *options, Strings *arguments) {
    bool chooses_kind = options->is_shared;
    for (size_t i = 0; i < arguments->count; i++)
        chooses_kind |= !strcmp(arguments->items[i], "-pie") || !strcmp(arguments->items[i], "-static-pie");
    if (options->back.code_model == CODE_FIXED && !chooses_kind)
        PUSH(options->arena, *arguments, "-no-pie");
    // These choose start files: for the profiler, the x87's precision, the mode of assembly, and the flushing of
    // denormals.
    for (size_t i = 0; i < options->back.flags.count; i++) {
        const char *flag = options->back.flags.items[i];
        if (is_among(flag, "-p -mpc32 -mpc64 -mpc80 -m16 -m32 -mx32 -m64") ||
            (!options->is_shared && is_among(flag, "-ffast-math -fno-fast-math -funsafe-math-optimizations")))
            PUSH(options->arena, *arguments, flag);
    }
    if (options->front.system_root)
        PUSH(options->arena, *arguments, arena_format(options->arena, "--sysroot=%s", options->front.system_root));
    if (options->is_verbose)
        PUSH(options->arena, *arguments, "-v"); // build systems read the library path from this
    if (options->profile_output)
        PUSH(options->arena, *arguments, "-lgcov"); // for objects that GCC has instrumented
    if (options->for_wcet)                          // no call may wait for the loader
        PUSH(options->arena, *arguments, "-Wl,-z,now");
    if (options->journal && !options->is_shared)
        link_sampler(options, arguments);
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

static void build_task(Options options, const char *output_path) {
    Text assembly = {0};
    Module *module = load_task(&options);
    compile_module(module, &options, output_path, &assembly);
    link_assembly(&options, &assembly, output_path);
    text_free(&assembly);
    ir_free_module(module);
}

// As under GCC, side files are named OUTPUT-SOURCE, so that two programs in one folder keep their own.
static const char *side_prefix(const Options *options, Input input, const char *output_path) {
    Arena *arena = options->arena;
    if (starts_with(output_path, "/dev/"))
        return NULL;
    size_t files = 0;
    for (size_t i = 0; i < options->inputs.count; i++)
        files += *options->inputs.items[i].text != '-';
    const char *name = path_base_name(output_path), *stem = strcmp(name, "a.out") ? name : "a";
    bool is_namesake = files == 1 && !strcmp(stem, path_with_extension(arena, path_base_name(input.text), ""));
    return arena_format(arena, "%.*s%s%s", (int)(name - output_path), output_path, is_namesake ? "" : stem,
                        is_namesake ? "" : "-");
}

void build_program(const Options *options, const char *output_path) {
    if (options->for_wcet) {
        build_task(*options, output_path);
        return;
    }
    Strings arguments = {0};
    for (size_t i = 0; i < options->inputs.count; i++) {
        Input input = options->inputs.items[i];
        if (input.kind == INPUT_LINKER) {
            if (*input.text != '-' && !file_exists(input.text))
                file_read(options->arena, input.text, NULL);
            PUSH(options->arena, arguments, input.text);
            continue;
        }
        if (input.kind == INPUT_HEADER) {
            ir_free_module(load_module(options, input));
            continue;
        }
        Text assembly = {0};
        Options own = options_for_assembling(options, input);
        own.side_prefix = side_prefix(options, input, output_path);
        translate_input(&own, input, path_base_name(input.text), &assembly);
        if (assembly.length)
            PUSH(options->arena, arguments, assemble_to_temporary(&own, &assembly));
        text_free(&assembly);
    }
    add_implied_arguments(options, &arguments);
    if (*last_among(&arguments, "-Wl,--version -Wl,--help --for-linker=--version --for-linker=--help")) {
        back_link(&arguments, "/dev/null"); // the linker only prints
        return;
    }
    optimize_at_link(options, &arguments, output_path);
    back_link(&arguments, output_path);
}
