// Cuts a module into regions, and describes each to the heat model.
#include "heat/regions.h"

#include <math.h>
#include <stdlib.h>

// What a region's instructions do. Each is a feature, as a share of the region's size. region_inputs names them all.
typedef enum Kind {
    KIND_LOAD,
    KIND_BYTE_LOAD,
    KIND_INDEXED_LOAD,
    KIND_STORE,
    KIND_BYTE_STORE,
    KIND_CONSTANT_STORE,
    KIND_GLOBAL_STORE,
    KIND_FLOAT,
    KIND_PRODUCT,
    KIND_BITS,
    KIND_DECISION,
    KIND_OWN_CALL,
    KIND_OUTSIDE_CALL,
    KIND_INDIRECT_CALL,
    KIND_STRING,
    KIND_COUNT
} Kind;

enum { FIRST_OF_WAY = KIND_COUNT + 12, RANK = FIRST_OF_WAY + 1 };
#define CALL_CYCLES 20.0 // of a function that we cannot see
#define TEMPERED_TRIPS 3.0
#define TEMPERED_POWER 0.5

// Errors multiply along a chain of predicted frequencies, so these say the same thing in cruder ways.
typedef struct Way {
    double loops;       // the most that are around it, over all chains of calls
    double probability; // the best one of getting there, with each loop run once
    double tempered;    // a frequency that takes every loop for a few trips, and half believes each branch
    double calls;       // the fewest from a function that others may call
} Way;

typedef struct Tally {
    double kinds[KIND_COUNT], size, cycles, inclusive_cycles, trips, probability;
    uint64_t constant_trips;
    uint32_t exits;
} Tally;

typedef struct View {
    Dominators dominators;
    Loops loops;
    const double *frequencies;
    Tally *tallies, whole;
    Way way;
} View;

typedef VECTOR(Region *) Regions;

typedef struct Describer {
    Arena *arena;
    CallGraph graph;
    View *views; // by symbol id
    const double *calls;
    double size, cycles, tempered_cycles;
    bool has_main;
} Describer;

const Instruction *base_of(const Instruction *address, bool *is_indexed) {
    for (int i = 0; i < 4 && address->opcode == OP_ELEMENT; i++, address = address->operands[0])
        *is_indexed |= address->operands[1]->opcode != OP_CONSTANT;
    return address;
}

static void tally_instruction(Tally *tally, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    const Symbol *callee = ir_direct_callee(instruction);
    double *kinds = tally->kinds;
    bool is_indexed = false;
    if (opcode == OP_LOAD) {
        base_of(instruction->operands[0], &is_indexed);
        kinds[KIND_LOAD]++;
        kinds[KIND_BYTE_LOAD] += ir_type_size(instruction->type) == 1;
        kinds[KIND_INDEXED_LOAD] += is_indexed;
    } else if (opcode == OP_STORE) {
        kinds[KIND_STORE]++;
        kinds[KIND_BYTE_STORE] += ir_type_size(instruction->operands[1]->type) == 1;
        kinds[KIND_CONSTANT_STORE] += !instruction->operands[1]->block;
        kinds[KIND_GLOBAL_STORE] += base_of(instruction->operands[0], &is_indexed)->opcode == OP_ADDRESS;
    } else if (opcode == OP_CALL) {
        kinds[!callee ? KIND_INDIRECT_CALL : callee->function ? KIND_OWN_CALL : KIND_OUTSIDE_CALL]++;
    }
    kinds[KIND_FLOAT] += ir_is_float(instruction->type) && opcode != OP_PHI;
    kinds[KIND_PRODUCT] += opcode >= OP_MULTIPLY && opcode <= OP_REMAINDER;
    kinds[KIND_BITS] += opcode >= OP_AND && opcode <= OP_SHIFT_RIGHT;
    kinds[KIND_DECISION] += opcode == OP_BRANCH || opcode == OP_SWITCH;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        kinds[KIND_STRING] +=
            instruction->operands[i]->opcode == OP_ADDRESS && (instruction->operands[i]->symbol->flags & SYMBOL_STRING);
}

// Callees have been viewed already, except on a cycle.
static void tally_block(const Describer *describer, View *view, const Block *block) {
    const Loop *loop = view->loops.of_block[block->id];
    Tally *tally = &view->tallies[region_of(&view->loops, block)];
    double work = block_size(block), callees = 0;
    FOR_EACH_INSTRUCTION (instruction, block) {
        const Symbol *callee = ir_direct_callee(instruction);
        tally_instruction(tally, instruction);
        if (instruction->opcode == OP_CALL)
            callees += callee && callee->function ? describer->views[callee->id].whole.inclusive_cycles : CALL_CYCLES;
    }
    tally->size += work;
    tally->cycles += work * view->frequencies[block->id];
    tally->inclusive_cycles += (work + callees) * view->frequencies[block->id];
    for (uint32_t i = 0; i < block->last->exit.edge_count; i++) {
        Edge edge = block->last->exit.edges[i];
        const Loop *entered = view->loops.of_block[edge.target->id];
        tally->exits += loop && !loop_contains(&view->loops, loop, edge.target);
        if (entered && entered->header == edge.target && edge.target->id > block->id)
            view->tallies[entered->id].probability += view->frequencies[block->id] * edge.probability;
    }
    if (loop)
        loop_exit_count(&view->loops, &view->dominators, loop, block, &tally->constant_trips);
}

static const Block *header_of(const Function *function, const View *view, size_t region) {
    return region < view->loops.all.count ? view->loops.all.items[region]->header : function->blocks.items[0];
}

static double ratio(double part, double whole) { return part / (whole + 1e-30); }

static void view_function(Describer *describer, const Function *function) {
    Arena *arena = describer->arena;
    View *view = &describer->views[function->symbol->id];
    view->dominators = find_dominators(arena, function);
    view->loops = find_loops(arena, function, &view->dominators);
    view->frequencies = block_frequencies(arena, function);
    size_t count = view->loops.all.count;
    view->tallies = NEW_ARRAY(arena, Tally, count + 1);
    FOR_EACH_BLOCK (block, function)
        tally_block(describer, view, block);
    view->tallies[count].trips = view->tallies[count].probability = 1;
    for (size_t id = count; id-- > 0;) { // until now a loop's `probability` is how often it is entered
        const Loop *loop = view->loops.all.items[id];
        size_t outer = loop->parent ? loop->parent->id : count;
        Tally *tally = &view->tallies[id];
        tally->trips = ratio(view->frequencies[loop->header->id], tally->probability);
        tally->probability = view->tallies[outer].probability *
                             ratio(tally->probability, view->frequencies[header_of(function, view, outer)->id]);
    }
    for (const Tally *tally = view->tallies; tally <= view->tallies + count; tally++) {
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            view->whole.kinds[kind] += tally->kinds[kind];
        view->whole.size += tally->size;
        view->whole.cycles += tally->cycles;
        view->whole.inclusive_cycles = MINIMUM(view->whole.inclusive_cycles + tally->inclusive_cycles, 1e30);
    }
    describer->size += view->whole.size;
    describer->cycles += describer->calls[function->symbol->id] * view->whole.cycles;
}

static Way way_to(const View *view, const Block *block) {
    size_t region = region_of(&view->loops, block);
    double depth = loop_depth(&view->loops, block);
    double probability =
        view->tallies[region].probability *
        ratio(view->frequencies[block->id], view->frequencies[header_of(block->function, view, region)->id]);
    return (Way){view->way.loops + depth, view->way.probability * probability,
                 MINIMUM(view->way.tempered * pow(TEMPERED_TRIPS, depth) * pow(probability, TEMPERED_POWER), 1e30),
                 view->way.calls};
}

static void join_ways(Way *way, Way other) {
    *way = (Way){MAXIMUM(way->loops, other.loops), MAXIMUM(way->probability, other.probability),
                 way->tempered + other.tempered, way->tempered > 0 ? MINIMUM(way->calls, other.calls) : other.calls};
}

// The members of a cycle of calls share one way, which the cycle adds a loop to.
static void find_ways(Describer *describer) {
    const CallGraph *graph = &describer->graph;
    Function *const *order = graph->bottom_up.items;
    for (size_t end = graph->bottom_up.count, start; end > 0; end = start) {
        uint32_t component = graph->component[order[end - 1]->symbol->id];
        Way shared = {0};
        for (start = end; start > 0 && graph->component[order[start - 1]->symbol->id] == component; start--) {
            const Symbol *symbol = order[start - 1]->symbol;
            double entries = unseen_calls(graph, symbol);
            if (entries > 0)
                join_ways(&shared, (Way){0, entries, entries, 0});
            if (describer->views[symbol->id].way.tempered > 0)
                join_ways(&shared, describer->views[symbol->id].way);
        }
        if (graph->is_recursive[order[start]->symbol->id])
            shared = (Way){shared.loops + 1, shared.probability,
                           shared.tempered * TEMPERED_TRIPS / sqrt((double)(end - start)), shared.calls};
        for (size_t i = start; i < end; i++) {
            View *view = &describer->views[order[i]->symbol->id];
            const Instructions *calls = &graph->calls_from[order[i]->symbol->id];
            view->way = shared;
            for (size_t c = 0; c < calls->count; c++) {
                const Symbol *callee = ir_direct_callee(calls->items[c]);
                Way way = way_to(view, calls->items[c]->block);
                way.calls++;
                if (callee && graph->component[callee->id] != component)
                    join_ways(&describer->views[callee->id].way, way);
            }
            for (size_t id = 0; id <= view->loops.all.count; id++)
                describer->tempered_cycles +=
                    way_to(view, header_of(order[i], view, id)).tempered * view->tallies[id].size;
        }
    }
}

// No feature may be extreme, or one region would decide the fit.
static double logarithm(double value) { return log2(MAXIMUM(MINIMUM(value, 0x1p16), 0x1p-16)); }

static Region describe(const Describer *describer, const Function *function, size_t id) {
    const Symbol *symbol = function->symbol;
    const View *view = &describer->views[symbol->id];
    const Tally *tally = &view->tallies[id], *whole = &view->whole;
    Region region = {header_of(function, view, id), tally->size, tally->cycles,
                     .cycles = describer->calls[symbol->id] * tally->cycles};
    const Loop *loop = view->loops.of_block[region.header->id];
    double frequency = view->frequencies[region.header->id];
    Way way = way_to(view, region.header);
    const double values[REGION_FEATURE_COUNT - KIND_COUNT] = {
        logarithm(1 + tally->size),
        MINIMUM(loop_depth(&view->loops, region.header), 6),
        loop && loop->is_innermost,
        logarithm(1 + tally->exits),
        logarithm(1 + (double)tally->constant_trips),
        logarithm(tally->trips),
        logarithm(frequency),
        logarithm(tally->probability),
        logarithm(ratio(tally->cycles, whole->cycles)),
        MINIMUM(ratio(tally->cycles, frequency * tally->size), 1),
        logarithm(ratio(tally->inclusive_cycles, frequency)),
        region.header->last->context ? MINIMUM(region.header->last->context->depth, 6) : 0,
        logarithm(ratio(region.cycles * describer->size, describer->cycles * region.size)),
        0, // RANK
        logarithm(1 + way.loops),
        logarithm(way.probability),
        logarithm(ratio(way.tempered * describer->size, describer->tempered_cycles)),
        logarithm(1 + way.calls),
        logarithm(1 + whole->size),
        logarithm(1 + (double)view->loops.all.count),
        logarithm(1 + whole->kinds[KIND_STRING]),
        logarithm(1 + whole->kinds[KIND_OUTSIDE_CALL]),
        logarithm(whole->inclusive_cycles),
        MINIMUM(function->signature.count, 8),
        logarithm(1 + (double)describer->graph.calls_to[symbol->id].count),
        symbol->linkage != LINKAGE_INTERNAL,
        describer->graph.is_address_taken[symbol->id],
        describer->graph.is_recursive[symbol->id],
        (symbol->flags & SYMBOL_INLINE_HINT) != 0,
        (symbol->flags & (SYMBOL_COLD | SYMBOL_NORETURN)) != 0,
        function->signature.result.type != IR_VOID,
        logarithm(describer->size),
        describer->has_main};
    for (int i = 0; i < REGION_FEATURE_COUNT; i++)
        region.features[i] =
            (float)(i < KIND_COUNT ? MINIMUM(ratio(tally->kinds[i], tally->size), 1) : values[i - KIND_COUNT]);
    return region;
}

static int densest_first(const void *left, const void *right) {
    float a = (*(Region *const *)left)->features[FIRST_OF_WAY], b = (*(Region *const *)right)->features[FIRST_OF_WAY];
    return (a < b) - (a > b);
}

// A region's rank is the share of the code that is denser.
static void rank_regions(Regions all, double size) {
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, densest_first);
    double before = 0;
    for (size_t i = 0; i < all.count; before += all.items[i++]->size)
        all.items[i]->features[RANK] = i && !densest_first(&all.items[i], &all.items[i - 1])
                                           ? all.items[i - 1]->features[RANK]
                                           : (float)ratio(before, size);
}

ModuleHeat find_regions(Arena *arena, const Module *module) {
    const Symbol *start = ir_find_symbol(module, "main");
    Describer describer = {arena, build_call_graph(arena, module), NEW_ARRAY(arena, View, module->symbols.count),
                           .has_main = start && start->function};
    describer.calls = function_frequencies(arena, module, &describer.graph);
    for (size_t i = 0; i < describer.graph.bottom_up.count; i++)
        view_function(&describer, describer.graph.bottom_up.items[i]);
    find_ways(&describer);
    ModuleHeat heat = {NEW_ARRAY(arena, FunctionHeat, module->symbols.count), describer.size, describer.cycles, 0};
    Regions all = {0};
    FOR_EACH_FUNCTION (function, module) {
        const View *view = &describer.views[function->symbol->id];
        Region *regions = NEW_ARRAY(arena, Region, view->loops.all.count + 1);
        heat.functions[function->symbol->id] =
            (FunctionHeat){view->dominators, view->loops, view->frequencies, 0, regions};
        for (size_t id = 0; id <= view->loops.all.count; id++) {
            regions[id] = describe(&describer, function, id);
            PUSH(arena, all, &regions[id]);
        }
    }
    rank_regions(all, describer.size);
    return heat;
}
