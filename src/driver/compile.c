// hunch as cc: answers a question, or takes each input as far as the options ask.
#include "driver/driver.h"
#include "support/parameters.h"

#include <string.h>

// An error in one file does not hide those in the next.
static int compile_each(const Options *options) {
    volatile int status = 0;
    for (volatile size_t i = 0; i < options->inputs.count; i++) {
        jmp_buf on_failure;
        failure_set_handler(&on_failure);
        int failure = setjmp(on_failure);
        if (!failure && options->inputs.items[i].kind != INPUT_LINKER)
            compile_input(options, options->inputs.items[i]);
        status = MAXIMUM(status, failure);
        failure_set_handler(NULL);
    }
    return status;
}

// As under GCC, headers alone are precompiled, and nothing is linked.
static bool has_only_headers(const Options *options) {
    size_t headers = 0, others = 0;
    for (size_t i = 0; i < options->inputs.count; i++) {
        Input next = options->inputs.items[i];
        headers += next.kind == INPUT_HEADER;
        others += next.kind != INPUT_HEADER && (next.kind != INPUT_LINKER || *next.text != '-');
    }
    return headers && !others;
}

static void check_files(const Options *options) {
    size_t sources = 0, files = 0;
    refuse_to_overwrite_input(options, options->output);
    for (size_t i = 0; i < options->inputs.count; i++) {
        Input next = options->inputs.items[i];
        sources += next.kind != INPUT_LINKER;
        files += next.kind != INPUT_LINKER || *next.text != '-' || is_among(next.text, "-l* -Wl,* --for-linker=*");
    }
    if (!(options->goal == GOAL_LINK ? files : sources))
        fail_usage("no input files; see 'hunch --help'");
    if (options->output && sources > 1 && (options->goal == GOAL_OBJECT || options->goal == GOAL_ASSEMBLY))
        fail_usage("-o names one file, but -c or -S would make %zu", sources);
}

int command_compile(int count, char **arguments) {
    static Arena arena;
    Strings words = {(const char **)arguments, (size_t)count, (size_t)count};
    for (int i = 0; i < count; i++) {
        bool is_value = i && is_among(arguments[i - 1], "-Xlinker -Xassembler -Xpreprocessor -Xbackend -o");
        bool has_options = count > 1 && !strcmp(arguments[i], "--list-passes");
        if (!is_value && !has_options && answer_query(&words, (size_t)i))
            return 0;
    }
    Options options = options_parse(&arena, &words);
    if (options.is_verbose) // configure scripts look for the last line
        fputs("hunch version " HUNCH_VERSION "\nTarget: x86_64-linux-gnu\nThread model: posix\n"
              "gcc version 12.2.0 (the dialect that hunch accepts)\n",
              stderr);
    if (options.lists_passes)
        pipeline_print_plan(&options);
    if (options.lists_parameters)
        parameters_print(stdout);
    if (options.lists_passes || options.lists_parameters || (options.is_verbose && !options.inputs.count))
        return 0;
    check_files(&options);
    if (options.emit || options.goal == GOAL_PREPROCESS)
        print_inputs(&options);
    else if (options.goal == GOAL_LINK && !has_only_headers(&options))
        build_program(&options, options.output ? options.output : "a.out");
    else
        return compile_each(&options);
    return 0;
}
