// Lays code out along the worst path: GCC places a branch's likely side next, where reaching it costs no redirect.
#include "support/parameters.h"
#include "wcet/wcet_inline.h"

// Whether the worst path prefers edge 0, edge 1 or, with -1, neither. A join's count does not tell an edge's.
static int preferred_edge(const Block *block, const double *counts) {
    for (int side = 0; side < 2 && counts[block->id] > 0; side++) {
        const Block *target = block->last->exit.edges[side].target;
        if (target->predecessors.count == 1)
            return 2 * counts[target->id] > counts[block->id] ? side : !side;
    }
    return -1;
}

bool favour_worst_path(Module *module, double *const *block_counts) {
    bool has_changed = false;
    FOR_EACH_FUNCTION (function, module) {
        Arena arena = {0};
        Dominators dominators = find_dominators(&arena, function);
        Loops loops = find_loops(&arena, function, &dominators);
        FOR_EACH_BLOCK (block, function) {
            Instruction *branch = block->last;
            int side = branch->opcode == OP_BRANCH ? preferred_edge(block, block_counts[function->symbol->id]) : -1;
            // A hint on a loop's exit would be taken for its trip count, and GCC lays loops out well by itself.
            const Loop *loop = loops.of_block[block->id];
            if (side < 0 || (loop && (!loop_contains(&loops, loop, branch->exit.edges[0].target) ||
                                      !loop_contains(&loops, loop, branch->exit.edges[1].target))))
                continue;
            branch->exit.edges[side].probability = real_parameter(PARAM_WCET_LIKELY);
            branch->exit.edges[!side].probability = 1 - real_parameter(PARAM_WCET_LIKELY);
            branch->exit.evidence = EVIDENCE_MEASURED;
            has_changed = true;
        }
        arena_free(&arena);
    }
    return has_changed;
}

bool gather_worst_path(Module *module, double *const *block_counts) {
    bool has_changed = false;
    FOR_EACH_FUNCTION (function, module) {
        if (block_counts[function->symbol->id][0] == 0 && !function->symbol->section) {
            // A section for each, so that --gc-sections can still drop it.
            function->symbol->section = arena_format(&module->arena, ".text.unlikely.%u", function->symbol->id);
            has_changed = true;
        }
    }
    return has_changed;
}
