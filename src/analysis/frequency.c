// How often blocks and functions run, solved from branch probabilities.
//
// For blocks this is Gaussian elimination from the last block to the first. On natural loops it does just what Wu and
// Larus do, and it needs no loops to be found, so it solves a cycle with several entries too.
#include "analysis/analysis.h"
#include "support/parameters.h"

#define MOST_MEASURED_TRIPS 1e9
#define MOST_FREQUENT 1e30
#define COLD_WEIGHT 1e-6
enum { MOST_WAYS_BACK = 64 }; // keeps the time linear in any tangle

typedef struct Flow {
    uint32_t block;
    double amount;
} Flow;
typedef VECTOR(Flow) Flows;

// Where one unit of flow goes that comes to a block, until it reaches an earlier block or leaves the function.
typedef struct Equation {
    double trips;   // how often the block itself runs
    Flows forward;  // for each run: what enters each later block from outside that block's own cycles
    Flows backward; // in all: what ends up in each earlier block
} Equation;

typedef struct Solver {
    Arena arena;
    Equation *equations; // by block id
    Flows pending;
    uint32_t *position; // by block id: one more than its place in `pending`, or 0
} Solver;

static void add_pending(Solver *solver, uint32_t block, double amount) {
    if (!solver->position[block]) {
        PUSH(&solver->arena, solver->pending, ((Flow){block, 0}));
        solver->position[block] = (uint32_t)solver->pending.count;
    }
    solver->pending.items[solver->position[block] - 1].amount += amount;
}

static Flow take_last_pending(Solver *solver) {
    Flow *last = solver->pending.items;
    for (size_t i = 1; i < solver->pending.count; i++)
        last = solver->pending.items[i].block > last->block ? &solver->pending.items[i] : last;
    Flow taken = *last;
    *last = POP(solver->pending);
    solver->position[last->block] = (uint32_t)(last - solver->pending.items) + 1;
    solver->position[taken.block] = 0;
    return taken;
}

static void pass_through(Solver *solver, Equation *own, Flow flow) {
    const Flows *onward = &solver->equations[flow.block].backward;
    PUSH(&solver->arena, own->forward, flow);
    for (size_t i = 0; i < onward->count; i++)
        add_pending(solver, onward->items[i].block, flow.amount * onward->items[i].amount);
}

// Past the limit the smallest flow joins the largest, so that none is lost.
static void add_way_back(Solver *solver, Flows *ways, Flow flow) {
    PUSH(&solver->arena, *ways, flow);
    if (ways->count <= MOST_WAYS_BACK)
        return;
    Flow *smallest = &LAST(*ways), *largest = ways->items;
    for (Flow *way = ways->items; way < END(*ways); way++) {
        smallest = way->amount < smallest->amount ? way : smallest;
        largest = way->amount > largest->amount ? way : largest;
    }
    largest->amount += smallest->amount;
    *smallest = POP(*ways);
}

static void eliminate(Solver *solver, const Block *block, double most_trips) {
    Equation *own = &solver->equations[block->id];
    for (uint32_t i = 0; i < block->last->exit.edge_count; i++) {
        Edge edge = block->last->exit.edges[i];
        if (edge.target->id > block->id)
            pass_through(solver, own, (Flow){edge.target->id, edge.probability});
        else
            add_pending(solver, edge.target->id, edge.probability);
    }
    own->trips = 1;
    while (solver->pending.count) {
        Flow flow = take_last_pending(solver);
        if (flow.block > block->id)
            pass_through(solver, own, flow);
        else if (flow.block == block->id)
            own->trips = (1 - flow.amount) * most_trips > 1 ? 1 / (1 - flow.amount) : most_trips;
        else
            add_way_back(solver, &own->backward, (Flow){flow.block, flow.amount * own->trips});
    }
}

double *block_frequencies(Arena *arena, const Function *function) {
    size_t count = function->blocks.count;
    Solver solver = {0};
    solver.equations = NEW_ARRAY(&solver.arena, Equation, count);
    solver.position = NEW_ARRAY(&solver.arena, uint32_t, count);
    double most_trips = function->has_entry_count ? MOST_MEASURED_TRIPS : real_parameter(PARAM_PREDICTED_TRIPS);
    for (size_t id = count; id-- > 0;)
        eliminate(&solver, function->blocks.items[id], most_trips);
    double *frequencies = NEW_ARRAY(arena, double, count);
    frequencies[0] = 1;
    for (size_t id = 0; id < count; id++) {
        const Equation *own = &solver.equations[id];
        frequencies[id] = MINIMUM(frequencies[id] * own->trips, MOST_FREQUENT);
        for (size_t i = 0; i < own->forward.count; i++)
            frequencies[own->forward.items[i].block] += frequencies[id] * own->forward.items[i].amount;
    }
    arena_free(&solver.arena);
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
