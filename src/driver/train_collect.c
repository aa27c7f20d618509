// hunch train collect: joins a program's sources with its profile, to make labelled samples.
#include "train.h"

// The pipeline runs as it did in the instrumented build, so the inlining contexts are those that were counted.
static void collect_module(Collector *collector, Module *module, const Options *options) {
    pipeline_run_part(module, options, NULL, "predict");
    profile_check(collector->profile, module);
    collector_add_module(collector, module, STAGE_PARSE);
    pipeline_run_part(module, options, "predict", "predict-context");
    collector_add_module(collector, module, STAGE_CONTEXT);
    ir_free_module(module);
}

int train_collect(CommandLine *line) {
    Collector collector = {.arena = line->arena, .skipped_prefixes = line_take_values(line, "--skip")};
    Strings dumps = line_take_values(line, "--gcc-dump");
    Options options = options_parse(line->arena, &line->words);
    if (!options.predict.profile || !options.output || !options.inputs.count)
        fail_usage("hunch train collect needs source files, -fprofile-use=FILE and -o FILE.samples");
    Profile profile = profile_read(line->arena, options.predict.profile);
    collector.profile = &profile;
    options.predict.profile = NULL;
    for (size_t i = 0; i < dumps.count; i++)
        collector_read_gcc_dump(&collector, dumps.items[i]);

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
    return 0;
}
