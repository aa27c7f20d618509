// Joins to a module the parts of src/runtime that its code calls, so that any linker can finish the program.
#include "pipeline/pipeline.h"

Options runtime_options(const Options *options) {
    Options plain = options_create(options->arena);
    plain.back.level = 1;
    plain.front.no_warnings = true;
    plain.front.system_root = options->front.system_root;
    return plain;
}

static Module *load_runtime(const Options *options, const char *path) {
    Options plain = runtime_options(options);
    if (options->counts_arcs)
        PUSH(options->arena, plain.front.definitions, "DWITH_GCOV");
    options_settle(&plain);
    Module *runtime = load_module(&plain, (Input){resource_path(options->arena, path), INPUT_C});
    pipeline_run(runtime, &plain);
    return runtime;
}

Module *with_runtime(Module *module, const Options *options) {
    Module *parts[3] = {module};
    size_t count = 1;
    if (options->profile_output)
        parts[count++] = load_runtime(options, "src/runtime/profile.c");
    if (map_get(&module->names, PERSONALITY_ROUTINE))
        parts[count++] = load_runtime(options, "src/runtime/unwind.c");
    if (count == 1)
        return module;
    Module *joined = ir_link_modules(parts, count);
    joined->remarks = module->remarks;
    while (--count)
        ir_free_module(parts[count]);
    return joined;
}
