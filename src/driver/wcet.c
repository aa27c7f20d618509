// hunch wcet: bounds a task's execution time, and trains the forests that lower it.
#include "arguments.h"
#include "driver/driver.h"
#include "wcet/wcet_inline.h"

#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "usage: hunch wcet [options] FILE... [-- ARGUMENTS]\n"
    "Compiles a program with --objective=wcet, and bounds the cycles of its machine code in an in-order cost model.\n"
    "\n"
    "  hunch wcet -O2 control.c --entry step --memory=flash --observe -o control\n"
    "\n"
    "  --entry FUNCTION   the task (default: the function with the entrypoint pragma, else main); may be repeated\n"
    "  --facts=FILE       flow facts for code that cannot carry pragmas: lines of FILE:LINE and a fact\n"
    "  --deadline CYCLES  exit with 1 if a bound is over this\n"
    "  --code-budget=BYTES  the most code that inlining may leave the task with\n"
    "  --memory=MEMORY    where the code is: scratchpad (default), or flash behind an instruction cache\n"
    "  --machine=FILE     the cost model (default: machine.json among hunch's models)\n"
    "  --observe          run the program, price the run in the same model, and check the flow facts\n"
    "  --observe=step     price the run by single-stepping the executable, which is slow\n"
    "  --no-reanalysis    take the forest's inlining decisions unchecked\n"
    "  --large-gains-only inline only sites that should each lower the bound by 1%\n"
    "  --path             print every source line of the worst path\n"
    "  --json FILE        write the findings ('-' is standard output)\n"
    "  -o FILE            keep the executable that was analysed\n"
    "Files may be objects and archives from -c --objective=wcet.\n"
    "The compiler's options apply too. From -O2 the forests inline, which takes further builds.\n"
    "\n"
    "  hunch wcet label -O2 FILE... -o LABELS.json          measure each call site of one program\n"
    "      [--no-optimum]                                   and not every choice of its sites, if they are at most 10\n"
    "      [--code-base NAME]                               training holds the programs of one code base out together\n"
    "  hunch wcet train LABELS.json... -o DIR [--held-out DIR] [--seed N]\n"
    "                                                       train and score the forests; use them with --models=DIR\n"
    "  hunch wcet export [--memory=MEMORY] [-o FILE.c]      print a memory's forests as C if-then-else\n";

static void train(const WcetRequest *request, const char *held_out, const char *seed) {
    const Options *options = request->options;
    WcetTrainingOptions training = {.directory = request->output, .held_out_directory = held_out};
    for (size_t i = 0; i < options->inputs.count; i++)
        PUSH(options->arena, training.label_paths, options->inputs.items[i].text);
    if (!training.label_paths.count || !training.directory)
        fail_usage("hunch wcet train needs label files, and -o DIR");
    if (!*seed || seed[strspn(seed, "0123456789")])
        fail_usage("--seed needs a whole number, not '%s'", seed);
    training.seed = strtoull(seed, NULL, 10);
    forests_train(&training);
}

int command_wcet(int count, char **arguments) {
    static Arena arena;
    const char *action = count && is_among(arguments[0], "label train export") ? arguments[0] : "";
    CommandLine line = command_line(&arena, count - !!*action, arguments + !!*action);
    if (line_wants_help(&line))
        return fputs(HELP, stdout) < 0;
    WcetRequest request = {.single_steps = line_take_flag(&line, "--observe=step")};
    request.observes = line_take_flag(&line, "--observe") || request.single_steps;
    request.shows_whole_path = line_take_flag(&line, "--path");
    request.skips_optimum = !strcmp(action, "label") && line_take_flag(&line, "--no-optimum");
    request.code_base = strcmp(action, "label") ? NULL : line_take_value(&line, "--code-base", NULL);
    request.deadline = line_take_number(&line, "--deadline", 0, 1, 9e15);
    request.json = line_take_value(&line, "--json", NULL);
    request.output = line_take_value(&line, "-o", NULL);
    const char *held_out = line_take_value(&line, "--held-out", NULL), *seed = line_take_value(&line, "--seed", "1");
    // Here these may also have their value in the next word.
    static const char *const SETTINGS[] = {"--entry", "--machine", "--memory", "--facts", "--code-budget"};
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        Strings values = line_take_values(&line, SETTINGS[i]);
        for (size_t value = 0; value < values.count; value++)
            PUSH(&arena, line.words, arena_format(&arena, "%s=%s", SETTINGS[i], values.items[value]));
    }
    Options options = line_options(&line, "--objective=wcet");
    request.options = &options;
    if (!*action)
        return wcet_analyse(&request);
    if (!strcmp(action, "train"))
        train(&request, held_out, seed);
    else
        (strcmp(action, "label") ? wcet_export_forests : wcet_label)(&request);
    return 0;
}
