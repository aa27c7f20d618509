// The front end, the passes and the back end, each as a job.
#include "job.h"
#include "options/options.h"

#include <string.h>

static Options options_of(const Job *job) {
    static Arena arena;
    Strings words = {0};
    for (const char *const *word = job->options; word && *word; word++)
        PUSH(&arena, words, *word);
    Options options = options_parse(&arena, &words);
    if (options.inputs.count)
        fail_usage("the library takes no file or linker option, such as '%s'", options.inputs.items[0].text);
    if (options.goal != GOAL_LINK || options.output || options.emit || options.whole_program)
        fail_usage("the library takes none of -c, -S, -E, -o, -flto and --emit");
    options.goal = GOAL_OBJECT;
    return options;
}

static void parse_c(const Job *job, Text *output) {
    Options options = options_of(job);
    FrontJob front = {job->name, job->text, strlen(job->text), .output = FRONT_IR, .arena = options.arena};
    if (!front_run(&options.front, &front))
        fail_with_status(EXIT_BAD_INPUT);
    ir_print_module(front.module, output);
}

static void run_passes(const Job *job, Text *output) {
    Options options = options_of(job);
    compile_module(job->module, &options, path_base_name(job->module->source), NULL);
    ir_print_module(job->module, output);
}

static void generate_assembly(const Job *job, Text *output) {
    Options options = options_of(job);
    compile_module(job->module, &options, path_base_name(job->module->source), output);
}

static void generate_object(const Job *job, Text *output) {
    Options options = options_of(job);
    Text assembly = {0};
    compile_module(job->module, &options, path_base_name(job->module->source), &assembly);
    const char *path = temporary_path(options.arena, ".o");
    back_assemble(&assembly, &options.assembler_flags, path);
    size_t size;
    const char *bytes = file_read(options.arena, path, &size);
    text_append(output, bytes, size);
}

hunch_status hunch_parse_c(hunch_context *context, const char *name, const char *source, const char *const *options,
                           hunch_module **result) {
    return job_make_module(context, (Job){parse_c, name, source, options, NULL}, result);
}

hunch_status hunch_run_passes(hunch_context *context, const hunch_module *module, const char *const *options,
                              hunch_module **result) {
    return job_make_module(context, (Job){run_passes, .options = options, .module = (Module *)module}, result);
}

hunch_status hunch_generate_assembly(hunch_context *context, const hunch_module *module, const char *const *options,
                                     hunch_bytes *result) {
    return job_make_bytes(context, (Job){generate_assembly, .options = options, .module = (Module *)module}, result);
}

hunch_status hunch_generate_object(hunch_context *context, const hunch_module *module, const char *const *options,
                                   hunch_bytes *result) {
    return job_make_bytes(context, (Job){generate_object, .options = options, .module = (Module *)module}, result);
}
