// Bounds a whole task's execution time, observes it, and labels its call sites.
#include "build.h"

#include <string.h>

static Module *load(const WcetRequest *request, const Options *options) {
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

static Observation observe(const WcetRequest *request, const Options *options, const Graph *graph) {
    Observer *observer = observer_create(graph);
    int status;
    if (request->single_steps) {
        status = step_run(graph->listing, &options->program_arguments, observer);
    } else {
        Text assembly = {0};
        const char *twin = temporary_path(options->arena, "");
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

int wcet_analyse(const WcetRequest *request) {
    const Options *options = request->options;
    Module *module = load(request, options);
    Target target = target_create(options->arena, options, module);
    compile_module(module, options, request->output ? request->output : path_base_name(module->source), NULL);
    if (request->output)
        target.executable = output_begin(request->output);
    Graph *graph = graph_build(target_link(&target, options->arena, module, true));
    Findings findings = {.graph = graph, .memory = target.memory, .shows_whole_path = request->shows_whole_path};
    if (!graph_bound(graph, target.memory, &findings.bound))
        graph_fail(graph);
    Observation observation = {0};
    if (request->observes) {
        observation = observe(request, options, graph);
        findings.observation = &observation;
    }
    if (!request->json || strcmp(request->json, "-") != 0)
        findings_print(&findings);
    if (request->json)
        findings_write_json(&findings, request->json);
    if (!observation.broken_facts.count && observation.cycles[target.memory] > findings.bound.cycles) {
        if (request->single_steps)
            fail("the run took more than the bound; --observe names the flow fact that it broke");
        fail_internal("wcet: the run took more than the bound, and kept every flow fact");
    }
    if (request->output)
        output_finish(target.executable, request->output);
    ir_free_module(module);
    return observation.broken_facts.count ? EXIT_BAD_INPUT : 0;
}

void wcet_label(const WcetRequest *request) {
    const Options *options = request->options;
    Module *module = load(request, options);
    Target target = target_create(options->arena, options, module);
    pipeline_run_part(module, options, NULL, "inline");
    Study study = target_study(&target, options->arena, module);
    labels_write(&study, path_with_extension(options->arena, path_base_name(options->inputs.items[0].text), ""),
                 request->output ? request->output : "-");
    ir_free_module(module);
}

void wcet_export_forests(const WcetRequest *request) {
    const Options *options = request->options;
    Text text = {0};
    for (Question question = 0; question < QUESTION_COUNT; question++) {
        Forest forest = read_wcet_forest(options->arena, options, question);
        forest_export_c(&forest, question == QUESTION_GAIN ? "vote_for_gain" : "vote_for_harmless", &text);
    }
    file_write(request->output ? request->output : "-", text.data, text.length);
    text_free(&text);
}
