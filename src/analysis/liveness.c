// Live values, found by walking from each use up to the definition, and the register pressure that they imply.
#include "analysis/analysis.h"

// Slots are addresses in the frame, and need no register.
static bool needs_register(const Instruction *value) { return value->block && value->opcode != OP_SLOT; }

typedef struct Use {
    Block *block;
    bool is_at_end; // a phi uses its operand at the end of the predecessor
} Use;

static void add_once(Arena *arena, Instructions *set, Instruction *value) {
    if (!set->count || LAST(*set) != value)
        PUSH(arena, *set, value);
}

static void mark_live(Arena *arena, Liveness *liveness, Instruction *value, Use use, Blocks *pending) {
    if (use.is_at_end)
        add_once(arena, &liveness->live_out[use.block->id], value);
    PUSH(arena, *pending, use.block);
    while (pending->count) {
        const Block *block = POP(*pending);
        Instructions *live_in = &liveness->live_in[block->id];
        if (block == value->block || (live_in->count && LAST(*live_in) == value))
            continue;
        PUSH(arena, *live_in, value);
        for (size_t i = 0; i < block->predecessors.count; i++) {
            add_once(arena, &liveness->live_out[block->predecessors.items[i]->id], value);
            PUSH(arena, *pending, block->predecessors.items[i]);
        }
    }
}

Liveness find_liveness(Arena *arena, const Function *function) {
    Liveness liveness = {NEW_ARRAY(arena, Instructions, function->blocks.count),
                         NEW_ARRAY(arena, Instructions, function->blocks.count)};
    typedef VECTOR(Use) Uses;
    Uses *uses = NEW_ARRAY(arena, Uses, function->value_count);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (user, block) {
            for (uint32_t i = 0; i < user->operand_count; i++) {
                Use use = user->opcode == OP_PHI ? (Use){user->incoming[i], true} : (Use){block, false};
                if (needs_register(user->operands[i]) && (use.is_at_end || user->operands[i]->block != block))
                    PUSH(arena, uses[user->operands[i]->id], use);
            }
        }
    }
    Blocks pending = {0};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (value, block)
            for (size_t i = 0; i < uses[value->id].count; i++)
                mark_live(arena, &liveness, value, uses[value->id].items[i], &pending);
    return liveness;
}

static RegisterClass class_of(const Instruction *value) {
    return ir_is_float(value->type) || ir_is_vector(value->type) ? REGISTER_FLOAT : REGISTER_GENERAL;
}

// `live_in_block` holds, for each value, one more than the id of the block in whose sweep it is live.
static void sweep_block(const Block *block, const Instructions *live_out, uint32_t *live_in_block, Pressure *pressure) {
    uint32_t live[REGISTER_CLASS_COUNT] = {0}, stamp = block->id + 1;
    for (size_t i = 0; i < live_out->count; i++) {
        live_in_block[live_out->items[i]->id] = stamp;
        live[class_of(live_out->items[i])]++;
    }
    for (const Instruction *user = block->last; user && user->opcode != OP_PHI; user = user->previous) {
        live[class_of(user)] -= live_in_block[user->id] == stamp;
        for (int kind = 0; kind < REGISTER_CLASS_COUNT; kind++)
            pressure->across[user->id][kind] = live[kind];
        for (uint32_t i = 0; i < user->operand_count; i++) {
            const Instruction *operand = user->operands[i];
            if (needs_register(operand) && live_in_block[operand->id] != stamp) {
                live_in_block[operand->id] = stamp;
                live[class_of(operand)]++;
            }
        }
        for (int kind = 0; kind < REGISTER_CLASS_COUNT; kind++)
            pressure->peak[kind] = MAXIMUM(pressure->peak[kind], live[kind]);
    }
}

Pressure find_pressure(Arena *arena, const Function *function) {
    Arena scratch = {0};
    Liveness liveness = find_liveness(&scratch, function);
    Pressure pressure = {.across = arena_allocate(arena, function->value_count * sizeof *pressure.across)};
    uint32_t *live_in_block = NEW_ARRAY(&scratch, uint32_t, function->value_count);
    FOR_EACH_BLOCK (block, function)
        sweep_block(block, &liveness.live_out[block->id], live_in_block, &pressure);
    arena_free(&scratch);
    return pressure;
}
