// Who calls whom, and the cycles among them by Tarjan's algorithm.
#include "analysis/analysis.h"

static void collect_calls(Arena *arena, const Module *module, CallGraph *graph) {
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        for (size_t i = 0; i < symbol->relocations.count; i++)
            graph->is_address_taken[symbol->relocations.items[i].target->id] = true;
        if (symbol->alias_of)
            graph->is_address_taken[symbol->alias_of->id] = true;
    }
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (instruction, block) {
                const Symbol *callee = ir_direct_callee(instruction);
                if (instruction->opcode == OP_CALL)
                    PUSH(arena, graph->calls_from[function->symbol->id], instruction);
                if (callee)
                    PUSH(arena, graph->calls_to[callee->id], instruction);
                for (uint32_t i = callee != NULL; i < instruction->operand_count; i++)
                    if (instruction->operands[i]->opcode == OP_ADDRESS)
                        graph->is_address_taken[instruction->operands[i]->symbol->id] = true;
            }
        }
    }
}

typedef struct Visit {
    uint32_t number, lowest; // from 1
    size_t next_call;
    bool is_finished;
} Visit;

typedef struct Walk {
    Arena *arena;
    CallGraph *graph;
    Visit *visits;
    VECTOR(Function *) path;
    VECTOR(Function *) waiting;
    uint32_t count;
} Walk;

static void enter(Walk *walk, Function *function) {
    Visit *visit = &walk->visits[function->symbol->id];
    visit->number = visit->lowest = ++walk->count;
    PUSH(walk->arena, walk->path, function);
    PUSH(walk->arena, walk->waiting, function);
}

static void finish_component(Walk *walk, const Function *root) {
    bool is_cycle = LAST(walk->waiting) != root;
    for (Function *member = NULL; member != root;) {
        member = POP(walk->waiting);
        walk->visits[member->symbol->id].is_finished = true;
        walk->graph->component[member->symbol->id] = walk->visits[root->symbol->id].number;
        walk->graph->is_recursive[member->symbol->id] |= is_cycle;
        PUSH(walk->arena, walk->graph->bottom_up, member);
    }
}

static void step(Walk *walk) {
    Function *function = LAST(walk->path);
    Visit *visit = &walk->visits[function->symbol->id];
    const Instructions *calls = &walk->graph->calls_from[function->symbol->id];
    if (visit->next_call == calls->count) {
        walk->path.count--;
        if (visit->lowest == visit->number)
            finish_component(walk, function);
        return;
    }
    const Symbol *callee = ir_direct_callee(calls->items[visit->next_call]);
    if (callee && callee->function && !walk->visits[callee->id].number) {
        enter(walk, callee->function); // this call is looked at again afterwards
        return;
    }
    visit->next_call++;
    if (callee && callee->function && !walk->visits[callee->id].is_finished)
        visit->lowest = MINIMUM(visit->lowest, walk->visits[callee->id].lowest);
    if (callee == function->symbol)
        walk->graph->is_recursive[callee->id] = true;
}

CallGraph build_call_graph(Arena *arena, const Module *module) {
    size_t count = module->symbols.count;
    CallGraph graph = {.calls_to = NEW_ARRAY(arena, Instructions, count),
                       .calls_from = NEW_ARRAY(arena, Instructions, count),
                       .is_address_taken = NEW_ARRAY(arena, bool, count),
                       .is_recursive = NEW_ARRAY(arena, bool, count),
                       .component = NEW_ARRAY(arena, uint32_t, count)};
    collect_calls(arena, module, &graph);
    Walk walk = {.arena = arena, .graph = &graph, .visits = NEW_ARRAY(arena, Visit, count)};
    FOR_EACH_FUNCTION (function, module) {
        if (!walk.visits[function->symbol->id].number)
            enter(&walk, function);
        while (walk.path.count)
            step(&walk);
    }
    return graph;
}
