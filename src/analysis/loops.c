// Natural loops and their nesting. A cycle with several entries is noted, and is not a loop.
#include "analysis/analysis.h"

static Loop *outermost(Loop *loop) {
    while (loop->parent)
        loop = loop->parent;
    return loop;
}

// Walks backwards from the latches. Inner loops are already known, and are crossed in one step.
static void claim_blocks(Arena *arena, Loops *loops, Loop *loop, Blocks *pending) {
    loops->of_block[loop->header->id] = loop;
    while (pending->count) {
        Block *block = POP(*pending);
        if (loops->of_block[block->id]) {
            Loop *inner = outermost(loops->of_block[block->id]);
            if (inner == loop)
                continue;
            inner->parent = loop;
            loop->is_innermost = false;
            block = inner->header;
        } else {
            loops->of_block[block->id] = loop;
        }
        for (size_t i = 0; i < block->predecessors.count; i++)
            PUSH(arena, *pending, block->predecessors.items[i]);
    }
}

Loops find_loops(Arena *arena, const Function *function, const Dominators *dominators) {
    Loops loops = {.of_block = NEW_ARRAY(arena, Loop *, function->blocks.count)};
    Blocks pending = {0};
    for (size_t id = function->blocks.count; id-- > 0;) {
        Block *header = function->blocks.items[id];
        for (size_t i = 0; i < header->predecessors.count; i++) {
            Block *source = header->predecessors.items[i];
            if (dominates(dominators, header, source))
                PUSH(arena, pending, source);
            else if (source->id >= header->id)
                loops.has_irreducible_cycle = true;
        }
        if (!pending.count)
            continue;
        Loop *loop = NEW(arena, Loop);
        *loop = (Loop){.header = header, .id = (uint32_t)loops.all.count, .is_innermost = true};
        PUSH(arena, loops.all, loop);
        claim_blocks(arena, &loops, loop, &pending);
    }
    for (size_t i = loops.all.count; i-- > 0;)
        loops.all.items[i]->depth = loops.all.items[i]->parent ? loops.all.items[i]->parent->depth + 1 : 1;
    FOR_EACH_BLOCK (block, function)
        for (Loop *loop = loops.of_block[block->id]; loop; loop = loop->parent)
            PUSH(arena, loop->blocks, block);
    return loops;
}

bool loop_contains(const Loops *loops, const Loop *loop, const Block *block) {
    const Loop *around = loops->of_block[block->id];
    while (around && around->depth > loop->depth)
        around = around->parent;
    return around == loop;
}
