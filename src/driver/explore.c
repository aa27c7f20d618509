// hunch explore: compiles one file while the explorer watches, and writes its page.
#include "hunch/explore.h"
#include "hunch/document.h"
#include "hunch/driver.h"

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

static FrontJob read_input(const Options *options, FrontOutput output) {
    FrontJob job = {options->inputs.items[0].text, .output = output, .arena = options->arena};
    FrontOptions settings = options->front;
    settings.no_warnings |= output == FRONT_TOKENS; // the other run has printed them
    if (!front_run(&settings, &job))
        fail_with_status(EXIT_BAD_INPUT);
    return job;
}

int command_explore(int count, char **arguments) {
    static Arena arena;
    Strings words = {0};
    PUSH(&arena, words, "-O2");
    for (int i = 0; i < count; i++) {
        if (!strcmp(arguments[i], "--help"))
            return fputs(HELP, stdout) < 0;
        PUSH(&arena, words, arguments[i]);
    }
    Options options = options_parse(&arena, &words);
    check_request(&options);
    options.goal = GOAL_ASSEMBLY; // the file may be one of many, even if it has `main`

    FrontJob tree = read_input(&options, FRONT_AST), tokens = read_input(&options, FRONT_TOKENS);
    Explorer *explorer = explorer_create(&arena, &tree, &options.predict);
    explorer_add_tokens(explorer, &tokens);
    explorer_add_tree(explorer, &tree);
    explorer_add_stage(tree.module, "front end", explorer);
    options.after_pass = explorer_add_stage;
    options.after_pass_data = explorer;
    pipeline_run(tree.module, &options);

    Text assembly = {0};
    options.back.debug = true; // for the line directives; it does not change the code
    back_emit_assembly(tree.module, &options.back, &assembly);
    explorer_add_assembly(explorer, assembly.data);
    cJSON *document = explorer_finish(explorer);
    pipeline_describe_passes(cJSON_AddObjectToObject(document, "purposes"));
    page_write("explore", document, options.output);

    cJSON_Delete(document);
    text_free(&assembly);
    text_free(&tokens.text);
    text_free(&tree.text);
    ir_free_module(tree.module);
    return 0;
}
