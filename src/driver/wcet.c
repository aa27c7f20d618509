// hunch wcet: bounds a task's execution time, and trains the forests that lower it.
#include "wcet_build.h"

#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "usage: hunch wcet [options] FILE... [-- ARGUMENTS]\n"
    "Compiles a program with --objective=wcet, and bounds the cycles of its machine code in an in-order cost model.\n"
    "\n"
    "  hunch wcet -O2 control.c --entry step --memory=flash --observe -o control\n"
    "\n"
    "  --entry FUNCTION   the task (default: the function with the entrypoint pragma, else main)\n"
    "  --memory=MEMORY    where the code is: scratchpad (default), or flash behind an instruction cache\n"
    "  --machine=FILE     the cost model (default: machine.json among hunch's models)\n"
    "  --observe          run the program, price the run in the same model, and check the flow facts\n"
    "  --observe=step     price the run by single-stepping the executable, which is slow\n"
    "  --no-reanalysis    take the forest's inlining decisions unchecked\n"
    "  --large-gains-only inline only sites that should each lower the bound by 1%\n"
    "  --path             print every source line of the worst path\n"
    "  --json FILE        write the findings ('-' is standard output)\n"
    "  -o FILE            keep the executable that was analysed\n"
    "The compiler's options apply too. From -O2 the forests inline, which takes further builds.\n"
    "\n"
    "  hunch wcet label -O2 FILE... -o LABELS.json          measure each call site of one program\n"
    "  hunch wcet train LABELS.json... -o DIR [--held-out DIR] [--seed N]\n"
    "                                                       train and score the forests; use them with --models=DIR\n"
    "  hunch wcet export [--memory=MEMORY] [-o FILE.c]      print a memory's forests as C if-then-else\n";

typedef enum Observing { OBSERVE_NOTHING, OBSERVE_TWIN, OBSERVE_STEPS } Observing;

typedef struct Request {
    Arena *arena;
    Strings rest; // for the compiler
    Observing observing;
    bool shows_whole_path;
    const char *json, *held_out, *seed, *output;
} Request;

// Matches "NAME VALUE" and, for a long option, "NAME=VALUE".
static bool take_value(int count, char **arguments, int *index, const char *name, const char **value) {
    const char *word = arguments[*index];
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (word[length] && (word[length] != '=' || name[1] != '-')))
        return false;
    if (!word[length] && ++*index == count)
        fail_usage("%s needs a value", name);
    *value = word[length] ? word + length + 1 : arguments[*index];
    return true;
}

static Request parse_request(Arena *arena, int count, char **arguments) {
    Request request = {.arena = arena, .rest = split_words(arena, "--objective=wcet")};
    int i = 0;
    for (const char *value; i < count && strcmp(arguments[i], "--") != 0; i++) {
        if (!strcmp(arguments[i], "--observe") || !strcmp(arguments[i], "--observe=step"))
            request.observing = strchr(arguments[i], '=') ? OBSERVE_STEPS : OBSERVE_TWIN;
        else if (!strcmp(arguments[i], "--path"))
            request.shows_whole_path = true;
        else if (take_value(count, arguments, &i, "--entry", &value))
            PUSH(arena, request.rest, arena_format(arena, "--entry=%s", value));
        else if (take_value(count, arguments, &i, "--machine", &value))
            PUSH(arena, request.rest, arena_format(arena, "--machine=%s", value));
        else if (take_value(count, arguments, &i, "--memory", &value))
            PUSH(arena, request.rest, arena_format(arena, "--memory=%s", value));
        else if (!take_value(count, arguments, &i, "--json", &request.json) &&
                 !take_value(count, arguments, &i, "--held-out", &request.held_out) &&
                 !take_value(count, arguments, &i, "--seed", &request.seed) &&
                 !take_value(count, arguments, &i, "-o", &request.output))
            PUSH(arena, request.rest, arguments[i]);
    }
    for (; i < count; i++)
        PUSH(arena, request.rest, arguments[i]);
    return request;
}

static Module *load(const Request *request, const Options *options) {
    refuse_to_overwrite_input(options, request->output);
    refuse_to_overwrite_input(options, request->json);
    if (!options->inputs.count)
        fail_usage("no input files; try 'hunch wcet --help'");
    if (!options->for_wcet || options->goal != GOAL_LINK || options->is_shared || options->emit)
        fail_usage("hunch wcet analyses an executable that is linked with --objective=wcet");
    Module *module = load_program(options);
    find_entry(module, options->entry)->flags |= SYMBOL_USED; // even if nothing calls it
    return module;
}

static Observation observe(const Request *request, const Options *options, const Graph *graph) {
    Observer *observer = observer_create(graph);
    int status;
    if (request->observing == OBSERVE_STEPS) {
        status = step_run(graph->listing, &options->program_arguments, observer);
    } else {
        Text assembly = {0};
        const char *twin = temporary_path(request->arena, "");
        trace_instrument(graph->listing, &assembly);
        link_assembly(options, &assembly, twin);
        text_free(&assembly);
        status = trace_run(graph->listing, twin, &options->program_arguments, observer);
    }
    if (status < 0)
        fail("the observed program crashed: %s", strsignal(-status));
    if (status)
        diagnose(SEVERITY_NOTE, (Location){0}, "the observed program exited with status %d", status);
    Observation observation = observer_finish(observer);
    if (!observation.calls)
        fail("the run never called '%s'", graph->listing->entry);
    for (size_t i = 0; i < observation.broken_facts.count; i++)
        diagnose(SEVERITY_ERROR, observation.broken_facts.items[i].location, "%s",
                 observation.broken_facts.items[i].message);
    return observation;
}

static int analyse(const Request *request, const Options *options) {
    Module *module = load(request, options);
    Target target = target_create(request->arena, options, module);
    compile_module(module, options, request->output ? request->output : path_base_name(module->source), NULL);
    if (request->output)
        target.executable = output_begin(request->output);
    Graph *graph = graph_build(target_link(&target, request->arena, module, true));
    Findings findings = {.graph = graph, .memory = target.memory, .shows_whole_path = request->shows_whole_path};
    if (!graph_bound(graph, target.memory, &findings.bound))
        graph_fail(graph);
    Observation observation = {0};
    if (request->observing) {
        observation = observe(request, options, graph);
        findings.observation = &observation;
    }
    if (!request->json || strcmp(request->json, "-") != 0)
        findings_print(&findings);
    if (request->json)
        findings_write_json(&findings, request->json);
    if (!observation.broken_facts.count && observation.cycles[target.memory] > findings.bound.cycles) {
        if (request->observing == OBSERVE_STEPS)
            fail("the run took more than the bound; --observe names the flow fact that it broke");
        fail_internal("wcet: the run took more than the bound, and kept every flow fact");
    }
    if (request->output)
        output_finish(target.executable, request->output);
    ir_free_module(module);
    return observation.broken_facts.count ? EXIT_BAD_INPUT : 0;
}

static void label(const Request *request, const Options *options) {
    Module *module = load(request, options);
    Target target = target_create(request->arena, options, module);
    pipeline_run_part(module, options, NULL, "inline");
    Study study = target_study(&target, request->arena, module);
    labels_write(&study, path_with_extension(request->arena, path_base_name(options->inputs.items[0].text), ""),
                 request->output ? request->output : "-");
    ir_free_module(module);
}

static void train(const Request *request, const Options *options) {
    TrainingOptions training = {.directory = request->output, .held_out_directory = request->held_out, .seed = 1};
    for (size_t i = 0; i < options->inputs.count; i++)
        PUSH(request->arena, training.label_paths, options->inputs.items[i].text);
    if (!training.label_paths.count || !training.directory)
        fail_usage("hunch wcet train needs label files, and -o DIR");
    if (request->seed && (!*request->seed || request->seed[strspn(request->seed, "0123456789")]))
        fail_usage("--seed needs a whole number, not '%s'", request->seed);
    if (request->seed)
        training.seed = strtoull(request->seed, NULL, 10);
    forests_train(&training);
}

static void export_forest(const Request *request, const Options *options) {
    Text text = {0};
    for (Question question = 0; question < QUESTION_COUNT; question++) {
        Forest forest = read_wcet_forest(request->arena, options, question);
        forest_export_c(&forest, question == QUESTION_GAIN ? "vote_for_gain" : "vote_for_harmless", &text);
    }
    file_write(request->output ? request->output : "-", text.data, text.length);
    text_free(&text);
}

int command_wcet(int count, char **arguments) {
    static const struct {
        const char *word;
        void (*run)(const Request *, const Options *);
    } ACTIONS[] = {{"label", label}, {"train", train}, {"export", export_forest}};
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (!strcmp(arguments[i], "--help") || !strcmp(arguments[i], "-h"))
            return fputs(HELP, stdout) == EOF;
    size_t action = 0;
    while (action < COUNT_OF(ACTIONS) && (!count || strcmp(arguments[0], ACTIONS[action].word) != 0))
        action++;
    int skipped = action < COUNT_OF(ACTIONS), status = 0;
    Arena arena = {0};
    Request request = parse_request(&arena, count - skipped, arguments + skipped);
    Options options = options_parse(&arena, &request.rest);
    if (skipped)
        ACTIONS[action].run(&request, &options);
    else
        status = analyse(&request, &options);
    arena_free(&arena);
    return status;
}
