// Dominators, loops and frequencies, as they were when a function was analysed.
#include "analysis/analysis.h"
#include "guard.h"

#include <stdlib.h>

struct hunch_analysis {
    Arena arena;
    Block **blocks; // by the ids that they had
    size_t count;
    Dominators dominators;
    Loops loops;
    const double *frequencies;
};

static bool analyse(hunch_analysis *analysis, Function *function) {
    Arena *arena = &analysis->arena;
    ir_tidy(function);
    analysis->count = function->blocks.count;
    analysis->blocks = arena_copy(arena, function->blocks.items, analysis->count * sizeof(Block *));
    analysis->dominators = find_dominators(arena, function);
    analysis->loops = find_loops(arena, function, &analysis->dominators);
    analysis->frequencies = block_frequencies(arena, function);
    return true;
}

hunch_analysis *hunch_analyse(hunch_function *function) {
    hunch_analysis *volatile analysis = calloc(1, sizeof *analysis);
    volatile bool is_done = false;
    if (analysis)
        GUARDED(is_done = analyse(analysis, (Function *)function));
    if (!is_done)
        hunch_free_analysis(analysis);
    return is_done ? analysis : NULL;
}

void hunch_free_analysis(hunch_analysis *analysis) {
    if (analysis)
        arena_free(&analysis->arena);
    free(analysis);
}

static const Block *known_block(const hunch_analysis *analysis, const hunch_block *given) {
    const Block *block = (const Block *)given;
    return block && block->id < analysis->count && analysis->blocks[block->id] == block ? block : NULL;
}

hunch_block *hunch_predecessor(const hunch_analysis *analysis, const hunch_block *block, size_t index) {
    const Block *known = known_block(analysis, block);
    return known && index < known->predecessors.count ? (hunch_block *)known->predecessors.items[index] : NULL;
}

hunch_block *hunch_immediate_dominator(const hunch_analysis *analysis, const hunch_block *block) {
    const Block *known = known_block(analysis, block);
    return known ? (hunch_block *)analysis->dominators.parent[known->id] : NULL;
}

bool hunch_dominates(const hunch_analysis *analysis, const hunch_block *above, const hunch_block *below) {
    const Block *first = known_block(analysis, above), *second = known_block(analysis, below);
    return first && second && dominates(&analysis->dominators, first, second);
}

size_t hunch_loop_depth(const hunch_analysis *analysis, const hunch_block *block) {
    const Block *known = known_block(analysis, block);
    return known ? loop_depth(&analysis->loops, known) : 0;
}

hunch_block *hunch_loop_header(const hunch_analysis *analysis, const hunch_block *block, size_t depth) {
    const Block *known = known_block(analysis, block);
    for (const Loop *loop = known ? analysis->loops.of_block[known->id] : NULL; loop; loop = loop->parent)
        if (loop->depth == depth)
            return (hunch_block *)loop->header;
    return NULL;
}

double hunch_frequency(const hunch_analysis *analysis, const hunch_block *block) {
    const Block *known = known_block(analysis, block);
    return known ? analysis->frequencies[known->id] : 0;
}
