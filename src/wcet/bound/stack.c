// The deepest that a task's stack can get, from its machine code.
#include "wcet/wcet.h"

#include <math.h>
#include <string.h>

enum { MOST_VISITS = 64 };

typedef struct Depths {
    Arena arena;
    double *of_routine; // by region; 0 until it is asked for, and infinite until it is known
    double *of_node;    // at its start, counting the return address
    uint32_t *visits;
    const char *unknown_external;
} Depths;

// Returns the depth at the node's end. Restoring the stack pointer from a register counts as giving nothing back.
static double follow_node(const Node *node, double depth, double *deepest) {
    FOR_EACH_POINT (point, node)
        for (uint32_t i = 0; i < point->operation_count; i++) {
            bool leaves_stack = point->is_inline && point->operations[i].switches_stack;
            *deepest = fmax(*deepest, depth += leaves_stack ? INFINITY : point->operations[i].stack_growth);
        }
    return depth;
}

static double frame_depth(Depths *depths, const Routine *routine) {
    double deepest = depths->of_node[routine->entry->to->id] = RETURN_ADDRESS_BYTES;
    VECTOR(const Node *) pending = {0};
    PUSH(&depths->arena, pending, routine->entry->to);
    for (size_t next = 0; next < pending.count && isfinite(deepest); next++) {
        const Node *node = pending.items[next];
        double depth = ++depths->visits[node->id] > MOST_VISITS
                           ? deepest = INFINITY
                           : follow_node(node, depths->of_node[node->id], &deepest);
        for (size_t i = 0; i < node->out.count; i++) {
            const Node *to = node->out.items[i]->to;
            if (depth > depths->of_node[to->id]) {
                depths->of_node[to->id] = depth;
                PUSH(&depths->arena, pending, to);
            }
        }
    }
    return deepest;
}

static double recursion_depth(const Routine *routine) {
    double depth = INFINITY;
    for (size_t i = 0; i < routine->nodes.count && routine->symbol; i++)
        FOR_EACH_POINT (point, routine->nodes.items[i])
            if (point->mark && point->mark->kind == MARK_DEPTH && !strcmp(point->mark->text, routine->symbol->name))
                depth = fmin(depth, (double)point->mark->maximum);
    return depth;
}

static double routine_depth(Depths *depths, const WcetGraph *graph, const Routine *routine) {
    double *known = &depths->of_routine[routine->region->id];
    if (*known > 0)
        return *known;
    *known = INFINITY;
    double deepest = frame_depth(depths, routine), outer_frames = 0;
    bool is_leaf = true;
    for (size_t i = 0; i < routine->nodes.count; i++) {
        const Node *node = routine->nodes.items[i];
        const Point *last = node->stop - 1;
        double depth = follow_node(node, depths->of_node[node->id], &deepest);
        is_leaf &= !last->operation_count || last->operations->flow != FLOW_CALL || last->is_inline;
        if (last->external) {
            depths->unknown_external = isinf(last->external->stack_bytes) ? last->name : depths->unknown_external;
            deepest = fmax(deepest, depth + RETURN_ADDRESS_BYTES + last->external->stack_bytes);
        }
        for (size_t call = 0; call < node->calls.count; call++) {
            const Routine *callee = node->calls.items[call]->callee;
            if (callee == routine)
                outer_frames = fmax(outer_frames, depth * (recursion_depth(routine) - 1));
            else
                deepest = fmax(deepest, depth + routine_depth(depths, graph, callee));
        }
    }
    return *known = outer_frames + deepest + (is_leaf ? RED_ZONE_BYTES : 0);
}

StackBound graph_stack_bound(const WcetGraph *graph) {
    Depths depths = {0};
    depths.of_routine = NEW_ARRAY(&depths.arena, double, graph->regions.count);
    depths.of_node = NEW_ARRAY(&depths.arena, double, graph->nodes.count);
    depths.visits = NEW_ARRAY(&depths.arena, uint32_t, graph->nodes.count);
    double bytes = routine_depth(&depths, graph, graph->routines.items[0]);
    arena_free(&depths.arena);
    if (depths.unknown_external)
        return (StackBound){bytes, arena_format(graph->arena, "the machine file states no \"stack_bytes\" for '%s'",
                                                depths.unknown_external)};
    return (StackBound){
        bytes, "of a variable-length array, of an asm that sets the stack pointer, or of recursion without a depth"};
}
