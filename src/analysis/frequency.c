// How often blocks and functions run, solved from branch probabilities in the way of Wu and Larus.
#include "analysis/analysis.h"
#include "support/parameters.h"

#define MOST_MEASURED_TRIPS 1e9
#define MOST_FREQUENT 1e30
#define COLD_WEIGHT 1e-6

// Pushes one unit of flow from the region's first block through it, and returns what comes back there.
// `trips` holds the weights of the inner loops' headers, and 0 for other blocks.
static double propagate(Block *const *region, size_t count, const double *trips, double *frequencies) {
    for (size_t i = 0; i < count; i++)
        frequencies[region[i]->id] = i == 0;
    double returning = 0;
    for (size_t i = 0; i < count; i++) {
        const Block *block = region[i];
        if (trips[block->id] > 0)
            frequencies[block->id] = MINIMUM(frequencies[block->id] * trips[block->id], MOST_FREQUENT);
        for (uint32_t e = 0; e < block->last->exit.edge_count; e++) {
            Edge edge = block->last->exit.edges[e];
            double flow = frequencies[block->id] * edge.probability;
            if (edge.target == region[0])
                returning += flow;
            else if (edge.target->id > block->id)
                frequencies[edge.target->id] += flow;
        }
    }
    return returning;
}

double *block_frequencies(Arena *arena, const Function *function) {
    Arena scratch = {0};
    Dominators dominators = find_dominators(&scratch, function);
    Loops loops = find_loops(&scratch, function, &dominators);
    double *frequencies = NEW_ARRAY(arena, double, function->blocks.count);
    double *trips = NEW_ARRAY(&scratch, double, function->blocks.count);
    double most_trips = function->has_entry_count ? MOST_MEASURED_TRIPS : real_parameter(PARAM_PREDICTED_TRIPS);
    for (size_t i = 0; i < loops.all.count; i++) {
        const Loop *loop = loops.all.items[i];
        double leaving = 1 - propagate(loop->blocks.items, loop->blocks.count, trips, frequencies);
        trips[loop->header->id] = leaving * most_trips > 1 ? 1 / leaving : most_trips;
    }
    propagate(function->blocks.items, function->blocks.count, trips, frequencies);
    arena_free(&scratch);
    return frequencies;
}

double unseen_calls(const CallGraph *graph, const Symbol *symbol) {
    bool has_unseen_callers = symbol->linkage != LINKAGE_INTERNAL || graph->is_address_taken[symbol->id] ||
                              !graph->calls_to[symbol->id].count;
    return has_unseen_callers * (symbol->flags & SYMBOL_COLD ? COLD_WEIGHT : 1);
}

double *function_frequencies(Arena *arena, const Module *module, const CallGraph *graph) {
    double *frequencies = NEW_ARRAY(arena, double, module->symbols.count);
    for (size_t end = graph->bottom_up.count, start; end > 0; end = start) {
        Function *const *order = graph->bottom_up.items;
        uint32_t component = graph->component[order[end - 1]->symbol->id];
        double entering = 0;
        for (start = end; start > 0 && graph->component[order[start - 1]->symbol->id] == component; start--) {
            const Symbol *symbol = order[start - 1]->symbol;
            entering += frequencies[symbol->id] += unseen_calls(graph, symbol);
        }
        for (size_t i = start; i < end; i++) {
            const Function *function = order[i];
            uint32_t id = function->symbol->id;
            if (graph->is_recursive[id])
                frequencies[id] += entering * real_parameter(PARAM_RECURSION_WEIGHT) / (double)(end - start);
            frequencies[id] =
                function->has_entry_count ? function->entry_count : MINIMUM(frequencies[id], MOST_FREQUENT);
            Arena scratch = {0};
            const double *blocks = block_frequencies(&scratch, function);
            for (size_t c = 0; c < graph->calls_from[id].count; c++) {
                const Instruction *call = graph->calls_from[id].items[c];
                const Symbol *callee = ir_direct_callee(call);
                if (callee && graph->component[callee->id] != component)
                    frequencies[callee->id] += frequencies[id] * blocks[call->block->id];
            }
            arena_free(&scratch);
        }
    }
    return frequencies;
}
