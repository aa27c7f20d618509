// Bounds a function that calls itself, from a stated depth or from the constants that its callers pass. Either becomes
// a flow restriction over markers: one in the function, and one before each call from outside it.
#include "wcet/wcet.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_RECURSION = 4096, DEEPEST_EXPRESSION = 16, MOST_ARGUMENTS = 1 << 16 };
#define MOST_ACTIVATIONS 1e14

typedef struct Extent {
    double activations, depth; // infinite if they are not known
} Extent;

typedef struct RecursionExplorer {
    Arena *arena;
    const Function *function;
    const Instruction *parameter;
    Map extents; // by the parameter's value
} RecursionExplorer;

static bool evaluate(const RecursionExplorer *explorer, const Instruction *value, Int128 argument, Number *result,
                     int depth) {
    Number operands[2];
    if (value == explorer->parameter || value->opcode == OP_CONSTANT) {
        *result = value == explorer->parameter ? (Number){.integer = argument} : value->number;
        return true;
    }
    if (depth == DEEPEST_EXPRESSION || value->opcode == OP_PHI || !(OPCODES[value->opcode].flags & OPCODE_PURE) ||
        !value->operand_count || value->operand_count > 2 || !(ir_is_integer(value->type) || value->type == IR_BOOL))
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!evaluate(explorer, value->operands[i], argument, &operands[i], depth + 1))
            return false;
    return value->opcode == OP_CONVERT ? ir_fold_convert(value->type, value->operands[0]->type, operands[0], result)
                                       : ir_fold(value->opcode, value->operands[0]->type, operands[0],
                                                 operands[value->operand_count - 1], result);
}

// Follows the branches that the argument decides, and both sides of all others.
static Extent explore(RecursionExplorer *explorer, Int128 argument, int depth) {
    const Extent *known = map_find(&explorer->extents, &argument, sizeof argument);
    if (known || depth == DEEPEST_RECURSION || explorer->extents.count == MOST_ARGUMENTS)
        return known ? *known : (Extent){INFINITY, INFINITY};
    Extent *result = *map_place(explorer->arena, &explorer->extents, &argument, sizeof argument) =
               NEW(explorer->arena, Extent),
           extent = {1, 1};
    *result = (Extent){INFINITY, INFINITY};
    bool *is_reached = NEW_ARRAY(explorer->arena, bool, explorer->function->blocks.count);
    is_reached[0] = true;
    FOR_EACH_BLOCK (block, explorer->function) {
        Number number;
        if (!is_reached[block->id])
            continue;
        FOR_EACH_INSTRUCTION (call, block) {
            if (ir_direct_callee(call) != explorer->function->symbol)
                continue;
            if (!evaluate(explorer, call->operands[1 + explorer->parameter->index], argument, &number, 0))
                return *result;
            Extent inner = explore(explorer, number.integer, depth + 1);
            extent = (Extent){extent.activations + inner.activations, fmax(extent.depth, inner.depth + 1)};
            if (isinf(inner.depth))
                return *result;
        }
        bool is_decided =
            block->last->opcode == OP_BRANCH && evaluate(explorer, block->last->operands[0], argument, &number, 0);
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            is_reached[block->last->exit.edges[i].target->id] |= !is_decided || i == !number.integer;
    }
    return *result = extent;
}

static Extent extent_from_arguments(Arena *arena, const Function *function, const Instruction *call) {
    Extent best = {INFINITY, INFINITY};
    FOR_EACH_INSTRUCTION (parameter, function->blocks.items[0]) {
        const Instruction *argument = parameter->opcode == OP_PARAMETER ? call->operands[1 + parameter->index] : NULL;
        if (argument && argument->opcode == OP_CONSTANT && ir_is_integer(argument->type)) {
            Extent extent =
                explore(&(RecursionExplorer){arena, function, .parameter = parameter}, argument->number.integer, 0);
            best = extent.activations < best.activations ? extent : best;
        }
    }
    return best;
}

// How many calls of itself one activation can make, or 0 if that cannot be told.
static double count_own_calls(Arena *arena, const CallGraph *graph, const Function *function) {
    const Instructions *calls = &graph->calls_to[function->symbol->id];
    Dominators dominators = find_dominators(arena, function);
    Loops loops = find_loops(arena, function, &dominators);
    double count = 0;
    for (size_t i = 0; i < calls->count; i++) {
        const Block *block = calls->items[i]->block;
        if (!ir_signatures_match(calls->items[i]->signature, &function->signature) ||
            (block->function == function && loops.of_block[block->id]))
            return 0;
        count += block->function == function;
    }
    return loops.has_irreducible_cycle || graph->is_address_taken[function->symbol->id] || count == (double)calls->count
               ? 0
               : count;
}

bool bound_recursion(Arena *arena, const CallGraph *graph, Function *function, uint64_t stated_depth) {
    const Instructions *calls = &graph->calls_to[function->symbol->id];
    double width = count_own_calls(arena, graph, function), depth = (double)stated_depth, deepest = 0;
    Extent stated = {width == 1 ? depth : (pow(width, depth) - 1) / (width - 1), depth};
    const char *name =
        arena_format(arena, CALL_COUNT_PREFIX "%s-%u", function->symbol->source_name, function->symbol->id);
    for (char *other = strpbrk(name, "$\\."); other; other = strpbrk(other, "$\\."))
        *other = '_';
    const char *restriction = arena_format(arena, "1*%s <=", name);
    for (size_t i = 0; i < calls->count; i++) {
        if (calls->items[i]->block->function == function)
            continue;
        Extent extent = !width         ? (Extent){INFINITY, 0}
                        : stated_depth ? stated
                                       : extent_from_arguments(arena, function, calls->items[i]);
        if (!(extent.activations < MOST_ACTIVATIONS))
            return false;
        restriction = arena_format(arena, "%s %s%.0f*%s-from-%zu", restriction, deepest > 0 ? "+ " : "",
                                   extent.activations, name, i);
        deepest = fmax(deepest, extent.depth);
    }
    if (deepest == 0)
        return false;
    for (size_t i = 0; i < calls->count; i++)
        if (calls->items[i]->block->function != function)
            mark_insert(calls->items[i],
                        (FlowMark){.kind = MARK_NAMED, .text = arena_format(arena, "%s-from-%zu", name, i)});
    Instruction *top = first_ordinary(function->blocks.items[0]);
    mark_insert(top, (FlowMark){.kind = MARK_NAMED, .text = name});
    mark_insert(top, (FlowMark){.kind = MARK_DEPTH, .maximum = (uint64_t)deepest, .text = function->symbol->name});
    mark_insert(top, (FlowMark){.kind = MARK_RESTRICTION, .text = restriction, .location = function->symbol->location});
    return true;
}
