// Where each value is computed, and how long it is needed. A value becomes a local, unless its only use is near enough
// to take it as a subexpression.
#include "emitter.h"

enum { DEEPEST_EXPRESSION = 24 };

// The statement that will hold a value's only use.
typedef struct Holder {
    const Block *block; // NULL if it cannot take a subexpression
    uint32_t position, effects_after, depth;
} Holder;

static bool takes_subexpressions(const Instruction *user) {
    bool uses_twice = user->opcode == OP_VECTOR && user->operand_count == 1;
    bool uses_after_writing = user->opcode == OP_CALL && user->signature->result.size;
    // Within one expression GCC would fold a constant offset back into the index.
    bool is_offset = user->opcode == OP_ELEMENT && user->operands[1]->opcode == OP_CONSTANT &&
                     user->operands[0]->opcode == OP_ELEMENT;
    return !uses_twice && !uses_after_writing && !is_offset;
}

// A load can move down to its user only if nothing between them has an effect. Returns where each value is computed.
static const uint32_t *choose_deferred(Arena *arena, const Emitter *emitter, bool *is_deferred) {
    const Function *function = emitter->function;
    Holder *holders = NEW_ARRAY(arena, Holder, function->value_count);
    uint32_t *positions = NEW_ARRAY(arena, uint32_t, function->value_count);
    FOR_EACH_BLOCK (block, function) {
        uint32_t effects_after = 0;
        for (const Instruction *value = block->last; value; value = value->previous) {
            Holder holder = holders[value->id];
            unsigned flags = OPCODES[value->opcode].flags;
            bool can_move = value->opcode == OP_LOAD
                                ? load_is_expression(emitter, value) && holder.effects_after == effects_after
                                : flags & OPCODE_PURE;
            is_deferred[value->id] = can_move && emitter->use_counts[value->id] == 1 && holder.block == block &&
                                     holder.depth < DEEPEST_EXPRESSION;
            effects_after += !!(flags & OPCODE_EFFECT);
            Holder own = is_deferred[value->id]
                             ? (Holder){block, holder.position, holder.effects_after, holder.depth + 1}
                             : (Holder){block, value->id, effects_after, 0};
            positions[value->id] = own.position;
            own.block = takes_subexpressions(value) ? block : NULL;
            for (uint32_t i = 0; value->opcode != OP_PHI && i < value->operand_count; i++)
                holders[value->operands[i]->id] = own;
        }
    }
    return positions;
}

// What a value that is needed at some position must outlast.
typedef struct Surrounding {
    uint32_t last_entry; // the last position up to here that control can come back to
    uint32_t end;        // the last from which it can come back to here
} Surrounding;

static bool returns_twice(const Instruction *call) {
    if (call->opcode == OP_EXTENDED_ASM)
        return starts_with(call->assembly->text, RETURNS_TWICE_PREFIX);
    return ir_direct_callee(call) && (ir_direct_callee(call)->flags & SYMBOL_RETURNS_TWICE);
}

static const Surrounding *find_surroundings(Arena *arena, const Function *function) {
    Surrounding *surroundings = NEW_ARRAY(arena, Surrounding, function->value_count), now = {0};
    FOR_EACH_BLOCK (block, function) {
        const Block *latch = block->predecessors.count ? LAST(block->predecessors) : NULL;
        if (latch && latch->id >= block->id)
            now = (Surrounding){block->first->id, MAXIMUM(now.end, latch->last->id)};
        FOR_EACH_INSTRUCTION (instruction, block) {
            now = returns_twice(instruction) ? (Surrounding){instruction->id, UINT32_MAX} : now;
            surroundings[instruction->id] = now;
        }
    }
    // A cycle that starts inside another may end after it.
    for (uint32_t position = LAST(function->blocks)->last->id; position-- > 0;)
        if (surroundings[position].end > position)
            surroundings[position].end = surroundings[position + 1].end;
    return surroundings;
}

static void find_last_uses(Arena *arena, const Function *function, const uint32_t *positions, uint32_t *last_use) {
    const Surrounding *surroundings = find_surroundings(arena, function);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (user, block) {
            for (uint32_t i = 0; i < user->operand_count; i++) {
                uint32_t value = user->operands[i]->id,
                         use = user->opcode == OP_PHI ? user->incoming[i]->last->id : positions[user->id];
                bool is_in_later_cycle = surroundings[use].last_entry > value;
                last_use[value] =
                    MAXIMUM(last_use[value], is_in_later_cycle ? MAXIMUM(use, surroundings[use].end) : use);
            }
        }
    }
}

Schedule schedule_function(Arena *arena, const Emitter *emitter) {
    const Function *function = emitter->function;
    Schedule schedule = {NEW_ARRAY(arena, bool, function->value_count), NULL};
    const uint32_t *positions = choose_deferred(arena, emitter, schedule.is_deferred);
    schedule.last_use = arena_copy(arena, positions, function->value_count * sizeof *positions);
    if (!emitter->is_optimizing) // otherwise GCC finds out itself
        find_last_uses(arena, function, positions, schedule.last_use);
    return schedule;
}
