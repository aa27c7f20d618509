// Trial builds: what the bound becomes with a choice of call sites inlined.
#include "inline/inline.h"
#include "opt/opt.h"
#include "support/parameters.h"
#include "wcet/wcet_inline.h"

#include <math.h>

// A build starts GCC, the assembler and the linker, and it assembles the data.
enum { WORK_OF_ANY_BUILD = 400, DATA_BYTES_PER_WORK = 500, FACTOR_FOR_A_BUDGET = 8 };
#define LEAST_BUILDS 3.4 // of the program with nothing inlined

const char *study_obstacle(const CallGraph *graph, const Instruction *call) {
    const char *obstacle = inline_obstacle(call);
    return !obstacle && graph->is_recursive[ir_direct_callee(call)->id] ? "recursive callee" : obstacle;
}

static void reach(const Symbol *symbol, bool *is_reached) {
    if (is_reached[symbol->id])
        return;
    is_reached[symbol->id] = true;
    for (size_t i = 0; i < symbol->relocations.count; i++)
        reach(symbol->relocations.items[i].target, is_reached);
    if (symbol->function)
        FOR_EACH_BLOCK (block, symbol->function)
            FOR_EACH_INSTRUCTION (user, block)
                for (uint32_t i = 0; i < user->operand_count; i++)
                    if (user->operands[i]->opcode == OP_ADDRESS)
                        reach(user->operands[i]->symbol, is_reached);
}

// Callees come first, and a copy of a module gives the same order.
static void list_sites(Arena *arena, const Module *module, const char *entry, Instructions *sites,
                       Instructions *refusals) {
    CallGraph graph = build_call_graph(arena, module);
    bool *is_reached = NEW_ARRAY(arena, bool, module->symbols.count);
    reach(ir_find_symbol(module, entry), is_reached);
    for (size_t i = 0; i < graph.bottom_up.count; i++) {
        uint32_t id = graph.bottom_up.items[i]->symbol->id;
        for (size_t index = 0; index < graph.calls_from[id].count && is_reached[id]; index++) {
            Instruction *call = graph.calls_from[id].items[index];
            Instructions *list = study_obstacle(&graph, call) ? refusals : sites;
            PUSH(arena, *list, call);
        }
    }
}

double module_work(const Module *module) {
    double size = WORK_OF_ANY_BUILD;
    for (size_t i = 0; i < module->symbols.count; i++)
        size += (double)module->symbols.items[i]->data_size / DATA_BYTES_PER_WORK;
    FOR_EACH_FUNCTION (function, module)
        size += function_size(function) + 2.0;
    return size;
}

void study_start(Study *study, bool has_budget) {
    double work = whole_parameter(PARAM_WCET_WORK) * (has_budget ? FACTOR_FOR_A_BUDGET : 1);
    study->allowance = fmax(work, LEAST_BUILDS * module_work(study->module));
    study->most_growth = whole_parameter(PARAM_WCET_GROWTH);
    list_sites(study->arena, study->module, study->entries.items[0], &study->sites, &study->refusals);
}

void study_apply(const Study *study, Module *module, const bool *chosen) {
    Arena arena = {0};
    Instructions sites = {0}, refusals = {0};
    list_sites(&arena, module, study->entries.items[0], &sites, &refusals);
    if (sites.count != study->sites.count)
        fail_internal("wcet: a copy of the module has other call sites");
    for (size_t first = 0, stop = 0; first < sites.count; first = stop) {
        Function *caller = sites.items[first]->block->function;
        bool has_changed = false;
        for (; stop < sites.count && sites.items[stop]->block->function == caller; stop++) {
            if (chosen[stop]) {
                for (uint32_t i = 0; i < sites.items[stop]->operand_count; i++)
                    sites.items[stop]->operands[i] = ir_resolve(sites.items[stop]->operands[i]);
                inline_call(sites.items[stop]);
            }
            has_changed |= chosen[stop];
        }
        if (has_changed)
            clean_function(caller);
    }
    remove_dead_symbols(module);
    arena_free(&arena);
}

// Whether the code fits is for the policy to judge, by its limit.
static Listing *build_without_limit(const Study *study, Arena *arena, Module *copy) {
    facts_lower(copy);
    Listing *listing = study->build(study->context, arena, copy);
    CostModel *roomy = arena_copy(arena, listing->machine, sizeof(CostModel));
    roomy->scratchpad_bytes = UINT32_MAX;
    listing->machine = roomy;
    return listing;
}

static double bound_of(WcetGraph *graph, CodeMemory memory) {
    Bound bound;
    return graph_bound(graph, memory, &bound) ? bound.cycles : INFINITY;
}

static const double *bound_other_entries(const Study *study, Listing *listing, CodeMemory memory) {
    double *cycles = NEW_ARRAY(study->arena, double, study->entries.count);
    for (size_t i = 1; i < study->entries.count; i++) {
        listing->entry = study->entries.items[i];
        cycles[i - 1] = bound_of(graph_build(listing), memory);
    }
    listing->entry = study->entries.items[0];
    return cycles;
}

// Frees the module.
static Trial try_copy(Study *study, Module *copy) {
    Arena arena = {0};
    study->allowance -= module_work(copy);
    Listing *listing = build_without_limit(study, &arena, copy);
    WcetGraph *graph = graph_build(listing);
    Trial trial = {.code_bytes = (double)graph_code_bytes(graph)};
    for (CodeMemory memory = 0; memory < MEMORY_COUNT; memory++) {
        trial.cycles[memory] = study->wants[memory] ? bound_of(graph, memory) : INFINITY;
        if (study->wants[memory])
            trial.other_cycles = bound_other_entries(study, listing, memory);
    }
    ir_free_module(copy);
    arena_free(&arena);
    return trial;
}

Trial study_try_module(Study *study, const Module *module) { return try_copy(study, ir_copy_module(module)); }

static const Trial *find_trial(const Study *study, const bool *chosen) {
    return study->sites.count ? map_find(&study->trials, chosen, study->sites.count) : map_get(&study->trials, "none");
}

static void keep_trial(Study *study, const bool *chosen, Trial trial) {
    Trial *kept = arena_copy(study->arena, &trial, sizeof trial);
    if (study->sites.count)
        *map_place(study->arena, &study->trials, chosen, study->sites.count) = kept;
    else
        map_put(study->arena, &study->trials, "none", kept);
}

double study_work(const Study *study, const bool *chosen) {
    if (find_trial(study, chosen))
        return 0;
    Module *copy = ir_copy_module(study->module);
    study_apply(study, copy, chosen);
    double work = module_work(copy);
    ir_free_module(copy);
    return work;
}

bool study_affords(const Study *study, double work) { return work <= fmax(study->allowance, 0); }

Trial study_try(Study *study, const bool *chosen) {
    const Trial *known = find_trial(study, chosen);
    if (known)
        return *known;
    Module *copy = ir_copy_module(study->module);
    study_apply(study, copy, chosen);
    Trial trial = try_copy(study, copy);
    keep_trial(study, chosen, trial);
    return trial;
}

WcetGraph *study_reference(Study *study, Arena *arena, CodeMemory memory, Bound *bound) {
    const bool *nothing = NEW_ARRAY(arena, bool, study->sites.count + 1);
    Module *copy = ir_copy_module(study->module);
    study_apply(study, copy, nothing);
    study->allowance -= module_work(copy);
    Listing *listing = build_without_limit(study, arena, copy);
    listing->module = study->module;
    ir_free_module(copy);
    WcetGraph *graph = graph_build(listing);
    if (!graph_bound(graph, memory, bound))
        graph_fail(graph);
    const Trial *known = find_trial(study, nothing);
    Trial trial = known ? *known : (Trial){{INFINITY, INFINITY}, .code_bytes = (double)graph_code_bytes(graph)};
    trial.cycles[memory] = bound->cycles;
    trial.other_cycles = bound_other_entries(study, listing, memory);
    keep_trial(study, nothing, trial);
    return graph;
}

// The probes keep GCC from merging blocks, so this build is near the real one, but is not it.
Probing study_probe(const Study *study, Arena *arena, const Module *module, CodeMemory memory) {
    Module *copy = ir_copy_module(module);
    double **counts = NEW_ARRAY(study->arena, double *, module->symbols.count);
    VECTOR(double *) probes = {0};
    FOR_EACH_FUNCTION (function, module) {
        counts[function->symbol->id] = NEW_ARRAY(study->arena, double, function->blocks.count);
        FOR_EACH_BLOCK (block, ir_find_symbol(copy, function->symbol->name)->function) {
            Instruction *place = block->first;
            while (place != block->last && place->opcode != OP_CALL)
                place = place->next;
            mark_insert(place, (FlowMark){.kind = MARK_PROBE, .id = (uint32_t)probes.count});
            PUSH(arena, probes, &counts[function->symbol->id][block->id]);
        }
    }
    FOR_EACH_FUNCTION (function, copy)
        ir_tidy(function);
    Listing *listing = build_without_limit(study, arena, copy);
    listing->module = module;
    ir_free_module(copy);
    WcetGraph *graph = graph_build(listing);
    Bound bound = {0};
    bool is_bounded = graph_bound(graph, memory, &bound);
    for (size_t i = 0; i < graph->nodes.count && is_bounded; i++)
        FOR_EACH_POINT (point, graph->nodes.items[i])
            if (point->mark && point->mark->kind == MARK_PROBE && point->mark->id < probes.count)
                *probes.items[point->mark->id] += graph->nodes.items[i]->count;
    return (Probing){is_bounded ? counts : NULL, graph, bound};
}

double **study_block_counts(Study *study, const Module *module, CodeMemory memory) {
    study->allowance -= module_work(module);
    Arena arena = {0};
    double **counts = study_probe(study, &arena, module, memory).counts;
    arena_free(&arena);
    return counts;
}
