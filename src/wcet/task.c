// Bounds a whole task's execution time, observes it, and labels its call sites.
#include "build.h"

#include <string.h>

// The task stays even if nothing calls it.
static void pin_entry(const Module *module, const Options *options, const char *name) {
    Symbol *entry = find_entry(module, name);
    entry->flags |= SYMBOL_USED;
    if (entry->linkage != LINKAGE_INTERNAL && task_source_name(name) == name && is_wrapped(options, entry->name))
        fail_at(entry->location, "--wrap sends calls of '%s' elsewhere; name '__wrap_%s' or '__real_%s' as the entry",
                entry->name, entry->name, entry->name);
}

static Module *load(const WcetRequest *request, Options *options) {
    refuse_to_overwrite_input(options, request->output);
    refuse_to_overwrite_input(options, request->json);
    if (!options->inputs.count)
        fail_usage("no input files; try 'hunch wcet --help'");
    if (!options->for_wcet || options->goal != GOAL_LINK || options->is_shared || options->emit)
        fail_usage("hunch wcet analyses an executable that is linked with --objective=wcet");
    Module *module = load_task(options);
    for (size_t i = 1; i < options->entries.count; i++)
        pin_entry(module, options, options->entries.items[i]);
    pin_entry(module, options, options->entry);
    return module;
}

static Observation observe(const WcetRequest *request, const Options *options, const WcetGraph *graph) {
    Observer *observer = observer_create(graph, request->single_steps);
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

// Returns whether the task keeps its facts, its deadline and its budget.
static bool analyse_task(const WcetRequest *request, const Options *options, Listing *listing, CodeMemory memory,
                         cJSON *documents) {
    WcetGraph *graph = graph_build(listing);
    Findings findings = {.graph = graph, .memory = memory, .shows_whole_path = request->shows_whole_path};
    if (!graph_bound(graph, memory, &findings.bound))
        graph_fail(graph);
    findings.stack = graph_stack_bound(graph);
    Observation observation = {0};
    if (request->observes) {
        observation = observe(request, options, graph);
        findings.observation = &observation;
    }
    if (!request->json || strcmp(request->json, "-") != 0) {
        fputs(documents->child ? "\n" : "", stdout);
        findings_print(&findings);
    }
    cJSON_AddItemToArray(documents, findings_document(&findings));
    if (!observation.broken_facts.count && (observation.cycles[memory] > findings.bound.cycles ||
                                            (double)observation.stack_bytes > findings.stack.bytes)) {
        if (request->single_steps)
            fail("the run took more than the bound; --observe names the flow fact that it broke");
        if (observation.cycles[memory] <= findings.bound.cycles)
            fail("the run took more stack than the bound; a recursion went deeper than is stated");
        fail_internal("wcet: the run took more than the bound, and kept every flow fact");
    }
    bool is_late = request->deadline > 0 && findings.bound.cycles > request->deadline;
    bool is_large = options->code_budget > 0 && (double)graph_code_bytes(graph) > options->code_budget;
    if (is_late)
        diagnose(SEVERITY_ERROR, (Location){0}, "the bound of '%s' is %.0f cycles over the deadline of %.0f",
                 listing->entry, findings.bound.cycles - request->deadline, request->deadline);
    if (is_large)
        diagnose(SEVERITY_ERROR, (Location){0}, "the %lu bytes of '%s' are over the code budget of %.0f; try -Os",
                 graph_code_bytes(graph), listing->entry, options->code_budget);
    return !observation.broken_facts.count && !is_late && !is_large;
}

static void write_documents(const char *path, cJSON *documents) {
    if (documents->child->next) {
        cJSON *all = document_create("hunch-wcet-tasks", 1);
        cJSON_AddItemToObject(all, "tasks", cJSON_Duplicate(documents, true));
        document_write(path, all);
    } else {
        document_write(path, cJSON_DetachItemFromArray(documents, 0));
    }
}

int wcet_analyse(const WcetRequest *request) {
    Options settings = *request->options, *options = &settings;
    Module *module = load(request, options);
    TrialBuilds builds = {0};
    options->trial_builds = &builds;
    Target target = target_create(options->arena, options, module);
    compile_module(module, options, request->output ? request->output : path_base_name(module->source), NULL);
    if (request->output)
        target.executable = output_begin(request->output);
    Listing *listing = target_link(&target, options->arena, module);
    arena_free(&builds.arena);
    cJSON *documents = cJSON_CreateArray();
    bool holds = analyse_task(request, options, listing, target.memory, documents);
    for (size_t i = 1; i < target.entries.count; i++) {
        listing->entry = target.entries.items[i];
        holds &= analyse_task(request, options, listing, target.memory, documents);
    }
    if (request->json)
        write_documents(request->json, documents);
    cJSON_Delete(documents);
    if (request->output)
        output_finish(target.executable, request->output);
    ir_free_module(module);
    return holds ? 0 : EXIT_BAD_INPUT;
}

void wcet_label(const WcetRequest *request) {
    Options settings = *request->options, *options = &settings;
    Module *module = load(request, options);
    Target target = target_create(options->arena, options, module);
    pipeline_run_part(module, options, NULL, "inline");
    Study study = target_study(&target, options->arena, module);
    LabelOptions labels = {
        .program = path_with_extension(options->arena, path_base_name(request->options->inputs.items[0].text), ""),
        .code_base = request->code_base,
        .path = request->output ? request->output : "-",
        .wants_optimum = !request->skips_optimum};
    study_label(&study, &labels);
    ir_free_module(module);
}

void wcet_export_forests(const WcetRequest *request) {
    const Options *options = request->options;
    Text text = {0};
    for (ForestQuestion question = 0; question < QUESTION_COUNT; question++) {
        Forest forest = read_wcet_forest(options->arena, options, question);
        forest_export_c(&forest, question == QUESTION_GAIN ? "vote_for_gain" : "vote_for_harmless", &text);
    }
    file_write(request->output ? request->output : "-", text.data, text.length);
    text_free(&text);
}
