// hunch run: compiles a program and runs it, or interprets its IR.
#include "arguments.h"
#include "interpret/interpret.h"

static const char HELP[] =
    "Usage: hunch run [--interpret] [compiler options] FILE... [-- ARGUMENTS]\n\n"
    "Compiles the program, runs it, and exits with its status.\n\n"
    "  --interpret  execute the IR instead, and stop at a division by zero, a bad access or an undefined value\n"
    "  --count      with --interpret: count the executed instructions, by opcode and by function\n"
    "  --trace      with --interpret: print each executed instruction and its result\n\n"
    "Example: hunch run -O2 sieve.c -- 1000\n"
    "         hunch run --interpret --count sieve.c -- 1000\n";

static _Noreturn void interpret(const Options *options, InterpretOptions *settings) {
    if (options->profile_output)
        fail_usage("-fprofile-generate needs a native run, not --interpret");
    for (size_t i = 0; i < options->inputs.count; i++) {
        Input input = options->inputs.items[i];
        if (input.kind == INPUT_LINKER)
            PUSH(options->arena, settings->linker_words, input.text);
        else if (input.kind > INPUT_IR)
            fail("'%s' is assembly, which the interpreter does not support", input.text);
    }
    Module *module = load_program(options);
    compile_module(module, options, path_base_name(module->source), NULL);
    PUSH(options->arena, settings->arguments, module->source);
    for (size_t i = 0; i < options->program_arguments.count; i++)
        PUSH(options->arena, settings->arguments, options->program_arguments.items[i]);
    interpret_program(module, settings);
}

int command_run(int count, char **arguments) {
    static Arena arena;
    CommandLine line = command_line(&arena, count, arguments);
    if (line_wants_help(&line))
        return fputs(HELP, stdout) < 0;
    bool interprets = line_take_flag(&line, "--interpret");
    InterpretOptions settings = {0};
    settings.counts = line_take_flag(&line, "--count");
    settings.traces = line_take_flag(&line, "--trace");
    if (!interprets && (settings.counts || settings.traces))
        fail_usage("--count and --trace need --interpret");
    Options options = line_options(&line, NULL);
    if (!options.inputs.count)
        fail_usage("no input files; see 'hunch run --help'");
    if (interprets)
        interpret(&options, &settings);
    Process process = {0};
    PUSH(&arena, process.arguments, temporary_path(&arena, ""));
    build_program(&options, process.arguments.items[0]);
    for (size_t i = 0; i < options.program_arguments.count; i++)
        PUSH(&arena, process.arguments, options.program_arguments.items[i]);
    return process_run(&process);
}
