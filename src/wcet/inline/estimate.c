// Carries the worst path's counts back to the IR's blocks by their source places, which takes no build of its own.
#include "wcet/wcet_inline.h"

#include <math.h>

typedef struct PlaceCounts {
    double most;  // of any instruction from there
    double calls; // over all of GCC's copies of a call
} PlaceCounts;

static void **place_of(Arena *arena, Map *places, const Symbol *function, Location location) {
    uint32_t key[] = {function->id, location.line, location.column};
    return map_place(arena, places, key, sizeof key);
}

static void note_node(Arena *arena, Map *places, const Node *node) {
    FOR_EACH_POINT (point, node) {
        if (point->kind != POINT_INSTRUCTION)
            continue;
        void **place = place_of(arena, places, node->routine->symbol, point->location);
        PlaceCounts *counts = *place ? *place : (*place = NEW(arena, PlaceCounts));
        counts->most = fmax(counts->most, node->count);
        counts->calls += point + 1 == node->stop && node->calls.count ? node->count : 0;
    }
}

// A block that left no instruction of its own takes the count of the one before it.
static double count_of_block(Arena *arena, Map *places, const Block *block, const double *earlier) {
    double most = -1;
    FOR_EACH_INSTRUCTION (instruction, block) {
        const PlaceCounts *counts = *place_of(arena, places, block->function->symbol, instruction->location);
        const Symbol *callee = ir_direct_callee(instruction);
        if (counts && callee && callee->function)
            return counts->calls;
        most = counts && instruction->opcode != OP_JUMP ? fmax(most, counts->most) : most;
    }
    return most >= 0 ? most : earlier[block->predecessors.items[0]->id];
}

double **estimate_block_counts(const Study *study, const WcetGraph *graph) {
    Arena arena = {0};
    Map places = {0};
    double **counts = NEW_ARRAY(study->arena, double *, study->module->symbols.count);
    FOR_EACH_FUNCTION (function, study->module)
        counts[function->symbol->id] = NEW_ARRAY(study->arena, double, function->blocks.count);
    for (size_t i = 0; i < graph->routines.count; i++) {
        const Routine *routine = graph->routines.items[i];
        if (!routine->symbol || !routine->symbol->function)
            continue;
        counts[routine->symbol->id][0] += routine->count;
        for (size_t node = 0; node < routine->nodes.count; node++)
            note_node(&arena, &places, routine->nodes.items[node]);
    }
    FOR_EACH_FUNCTION (function, study->module) {
        double *own = counts[function->symbol->id];
        for (size_t id = 1; id < function->blocks.count; id++)
            own[id] = count_of_block(&arena, &places, function->blocks.items[id], own);
    }
    arena_free(&arena);
    return counts;
}
