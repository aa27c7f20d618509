// What unrolling, vectorizing and unswitching are likely to do to each loop. The figures are rough models of GCC's -O3.
#include "hunch/analysis.h"

enum {
    MOST_UNROLLED_TRIPS = 16, // GCC's limits, with sizes in our instructions
    MOST_UNROLLED_SIZE = 300,
    MOST_UNSWITCHED_SIZE = 60,
};

// As shares of the loop's size and time.
typedef struct Effect {
    double growth, gain;
} Effect;

static const Effect UNROLLING = {0.6, 0.35}; // the growth is for each trip
static const Effect VECTORIZING = {1.5, 0.25}, UNSWITCHING = {0.3, 0.03};

// One loop with those inside it, as they will be once transformed.
typedef struct Nest {
    double size, cycles;
    uint32_t exits;
    uint64_t trips; // 0 unless it is a constant
    bool calls, has_loop;
} Nest;

static bool unrolls(const Nest *nest) {
    return !nest->has_loop && nest->trips && nest->trips <= MOST_UNROLLED_TRIPS &&
           nest->size * (double)nest->trips <= MOST_UNROLLED_SIZE;
}

static Effect effect_on(const Nest *nest) {
    if (unrolls(nest))
        return (Effect){UNROLLING.growth * (double)(nest->trips - 1), nest->calls ? UNSWITCHING.gain : UNROLLING.gain};
    if (!nest->has_loop && !nest->calls && nest->exits == 1)
        return VECTORIZING;
    return !nest->has_loop && nest->size <= MOST_UNSWITCHED_SIZE ? UNSWITCHING : (Effect){0, 0};
}

uint32_t block_work(const Block *block) {
    uint32_t work = 0;
    FOR_EACH_INSTRUCTION (instruction, block)
        work += OPCODES[instruction->opcode].bytes > 1;
    return work;
}

static void add_block(Nest *nest, const Loops *loops, const Dominators *dominators, const Block *block) {
    const Loop *loop = loops->of_block[block->id];
    FOR_EACH_INSTRUCTION (instruction, block)
        nest->calls |= instruction->opcode == OP_CALL;
    for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
        nest->exits += !loop_contains(loops, loop, block->last->exit.edges[i].target);
    uint64_t trips;
    if (loop_exit_count(loops, dominators, loop, block, &trips))
        nest->trips = trips;
}

Prospect *loop_prospects(Arena *arena, const Function *function, const Dominators *dominators, const Loops *loops,
                         const double *frequencies) {
    Prospect *prospects = NEW_ARRAY(arena, Prospect, loops->all.count);
    Nest *nests = NEW_ARRAY(arena, Nest, loops->all.count);
    FOR_EACH_BLOCK (block, function) {
        if (!loops->of_block[block->id])
            continue;
        Nest *nest = &nests[loops->of_block[block->id]->id];
        nest->size += block_work(block);
        nest->cycles += block_work(block) * frequencies[block->id];
        add_block(nest, loops, dominators, block);
    }
    for (size_t id = 0; id < loops->all.count; id++) {
        const Nest *nest = &nests[id];
        Effect effect = effect_on(nest);
        prospects[id] = (Prospect){effect.gain * nest->cycles, effect.growth * nest->size};
        if (!loops->all.items[id]->parent)
            continue;
        Nest *outer = &nests[loops->all.items[id]->parent->id];
        outer->size += nest->size * (1 + effect.growth);
        outer->cycles += nest->cycles * (1 - effect.gain);
        outer->calls |= nest->calls;
        outer->has_loop |= !unrolls(nest);
    }
    return prospects;
}
