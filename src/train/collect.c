// Joins a program's sources with its profile, to make labelled samples.
#include "hunch/train.h"

// The pipeline runs as it did in the instrumented build, so the inlining contexts are those that were counted.
static void collect_module(Collector *collector, Module *module, const Options *options) {
    pipeline_run_part(module, options, NULL, "predict");
    profile_check(collector->profile, module);
    collector_add_module(collector, module, STAGE_PARSE);
    pipeline_run_part(module, options, "predict", "predict-context");
    collector_add_module(collector, module, STAGE_CONTEXT);
    ir_free_module(module);
}

void train_collect(const Options *given, Strings skipped_prefixes, Strings gcc_dumps) {
    Options options = *given;
    Collector collector = {.arena = options.arena, .skipped_prefixes = skipped_prefixes};
    Profile profile = profile_read(options.arena, options.predict.profile);
    collector.profile = &profile;
    options.predict.profile = NULL;
    for (size_t i = 0; i < gcc_dumps.count; i++)
        collector_read_gcc_dump(&collector, gcc_dumps.items[i]);

    if (options.whole_program)
        collect_module(&collector, load_program(&options), &options);
    for (size_t i = 0; !options.whole_program && i < options.inputs.count; i++) {
        Input input = options.inputs.items[i];
        if (input.kind == INPUT_C || input.kind == INPUT_PREPROCESSED || input.kind == INPUT_IR)
            collect_module(&collector, load_module(&options, input), &options);
    }
    if (!collector.program.stages[STAGE_PARSE].graphs.count)
        fail("the profile %s counts no branch of these files", profile.path);
    samples_write(&collector.program, options.output);
}
