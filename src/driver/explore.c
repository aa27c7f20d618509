// hunch explore: compiles one file while the explorer watches, and writes its page.
#include "explore/explore.h"
#include "arguments.h"

#include <string.h>
#include <sys/stat.h>

static const char HELP[] =
    "Usage: hunch explore [compiler options] FILE.c -o OUT.html\n\n"
    "Writes one self-contained page that follows the file through the compiler: source, tokens, syntax tree, the IR\n"
    "and its control-flow graphs after each pass, and assembly, linked line to line. A branch shows what each\n"
    "predictor says and why; a call shows the forest's vote. The default level is -O2. It needs Graphviz's dot.\n\n"
    "  -o FILE              the page\n\n"
    "Example: hunch explore sieve.c -o sieve.html\n";

static void check_request(const Options *options) {
    if (options->inputs.count != 1 || options->inputs.items[0].kind != INPUT_C)
        fail_usage("explore takes one C file, and nothing to link; see 'hunch explore --help'");
    if (!options->output)
        fail_usage("explore needs -o OUT.html");
    if (options->goal != GOAL_LINK || options->emit || options->dependencies.wanted || wants_remarks(options))
        fail_usage("explore writes only its page, so it takes no -c, -S, -E, -M, --emit or options for remarks");
    const char *path = options->inputs.items[0].text;
    struct stat input;
    if (!strcmp(path, "-") || (!stat(path, &input) && !S_ISREG(input.st_mode)))
        fail_usage("explore reads its input several times, so '%s' must be a regular file", path);
    refuse_to_overwrite_input(options, options->output);
}

int command_explore(int count, char **arguments) {
    static Arena arena;
    CommandLine line = command_line(&arena, count, arguments);
    if (line_wants_help(&line))
        return fputs(HELP, stdout) < 0;
    Options options = line_options(&line, "-O2");
    check_request(&options);
    explore_file(&options);
    return 0;
}
