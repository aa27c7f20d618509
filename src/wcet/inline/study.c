// Trial builds: what the bound becomes with a choice of call sites inlined.
#include "hunch/inline.h"
#include "hunch/opt.h"
#include "hunch/parameters.h"
#include "hunch/wcet_inline.h"

#include <math.h>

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
    double size = 0;
    FOR_EACH_FUNCTION (function, module)
        size += function_size(function) + 2.0;
    return size;
}

void study_start(Study *study) {
    study->allowance = fmax(whole_parameter(PARAM_WCET_WORK), 2 * module_work(study->module));
    list_sites(study->arena, study->module, study->entry, &study->sites, &study->refusals);
}

void study_apply(const Study *study, Module *module, const bool *chosen) {
    Arena arena = {0};
    Instructions sites = {0}, refusals = {0};
    list_sites(&arena, module, study->entry, &sites, &refusals);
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

// Frees the module.
static Trial try_copy(const Study *study, Module *copy) {
    Arena arena = {0};
    facts_lower(copy);
    WcetGraph *graph = graph_build(study->build(study->context, &arena, copy, false));
    Trial trial = {.code_bytes = (double)graph_code_bytes(graph)};
    // Flash goes first, since code that does not fit the scratchpad leaves a problem in the graph.
    for (Memory memory = MEMORY_COUNT; memory-- > 0;) {
        Bound bound;
        trial.cycles[memory] = study->wants[memory] && graph_bound(graph, memory, &bound) ? bound.cycles : INFINITY;
    }
    ir_free_module(copy);
    arena_free(&arena);
    return trial;
}

Trial study_try_module(const Study *study, const Module *module) { return try_copy(study, ir_copy_module(module)); }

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
    return find_trial(study, chosen) ? 0 : module_work(study->module) + selection_added_size(study, chosen);
}

bool study_affords(const Study *study, double work) { return work <= fmax(study->allowance, 0); }

Trial study_try(Study *study, const bool *chosen) {
    const Trial *known = find_trial(study, chosen);
    if (known)
        return *known;
    Module *copy = ir_copy_module(study->module);
    study_apply(study, copy, chosen);
    study->allowance -= module_work(copy);
    Trial trial = try_copy(study, copy);
    keep_trial(study, chosen, trial);
    return trial;
}

static WcetGraph *analyse(const Study *study, Arena *arena, const Module *module, const bool *chosen, Memory memory,
                          Bound *bound) {
    WcetGraph *graph = NULL;
    // Source lines slow the build down, and only the report of a problem needs them.
    for (int with_source_lines = 0; with_source_lines < 2; with_source_lines++) {
        Module *copy = ir_copy_module(module);
        study_apply(study, copy, chosen);
        facts_lower(copy);
        Listing *listing = study->build(study->context, arena, copy, with_source_lines);
        listing->module = module;
        ir_free_module(copy);
        graph = graph_build(listing);
        if (graph_bound(graph, memory, bound))
            return graph;
    }
    graph_fail(graph);
}

WcetGraph *study_reference(Study *study, Arena *arena, Memory memory, Bound *bound) {
    const bool *nothing = NEW_ARRAY(arena, bool, study->sites.count + 1);
    study->allowance -= module_work(study->module);
    WcetGraph *graph = analyse(study, arena, study->module, nothing, memory, bound);
    const Trial *known = find_trial(study, nothing);
    Trial trial = known ? *known : (Trial){{INFINITY, INFINITY}, (double)graph_code_bytes(graph)};
    trial.cycles[memory] = bound->cycles;
    keep_trial(study, nothing, trial);
    return graph;
}

// The probes keep GCC from merging blocks, so this build is near the real one, but is not it.
Probing study_probe(const Study *study, Arena *arena, const Module *module, Memory memory) {
    Module *copy = ir_copy_module(module);
    double **counts = NEW_ARRAY(study->arena, double *, module->symbols.count);
    VECTOR(double *) probes = {0};
    FOR_EACH_FUNCTION (function, module) {
        counts[function->symbol->id] = NEW_ARRAY(study->arena, double, function->blocks.count);
        FOR_EACH_BLOCK (block, ir_find_symbol(copy, function->symbol->name)->function) {
            Instruction *place = block->first;
            while (place != block->last && place->opcode != OP_CALL)
                place = place->next;
            mark_insert(place, (Mark){.kind = MARK_PROBE, .id = (uint32_t)probes.count});
            PUSH(arena, probes, &counts[function->symbol->id][block->id]);
        }
    }
    FOR_EACH_FUNCTION (function, copy)
        ir_tidy(function);
    facts_lower(copy);
    Listing *listing = study->build(study->context, arena, copy, false);
    listing->module = module;
    ir_free_module(copy);
    Machine *roomy = arena_copy(arena, listing->machine, sizeof(Machine));
    roomy->scratchpad_bytes = UINT32_MAX;
    listing->machine = roomy;
    WcetGraph *graph = graph_build(listing);
    Bound bound = {0};
    bool is_bounded = graph_bound(graph, memory, &bound);
    for (size_t i = 0; i < graph->nodes.count && is_bounded; i++)
        FOR_EACH_POINT (point, graph->nodes.items[i])
            if (point->mark && point->mark->kind == MARK_PROBE && point->mark->id < probes.count)
                *probes.items[point->mark->id] += graph->nodes.items[i]->count;
    return (Probing){is_bounded ? counts : NULL, graph, bound};
}

double **study_block_counts(const Study *study, const Module *module, Memory memory) {
    Arena arena = {0};
    double **counts = study_probe(study, &arena, module, memory).counts;
    arena_free(&arena);
    return counts;
}
