// What a function would be spared if it knew its arguments.
#include "features.h"

enum { LONGEST_UNROLLED = 16 };

static Saving saving_at(const Instruction *user, const ParameterSet *sources, const Loops *loops) {
    ParameterSet first = user->operand_count ? sources[user->operands[0]->id] : 0;
    ParameterSet second = user->operand_count > 1 ? sources[user->operands[1]->id] : 0;
    const Loop *loop = loops->of_block[user->block->id];
    const Instruction *ending = user->block->last;
    if (user->opcode == OP_BRANCH || user->opcode == OP_SWITCH || user->opcode == OP_CALL)
        return (Saving){SAVING_TEST, first, user->opcode == OP_BRANCH ? 2 : 8, user->opcode != OP_CALL};
    if (user->opcode == OP_DIVIDE || user->opcode == OP_REMAINDER)
        return (Saving){SAVING_TEST, second, 16, 0};
    if (sources[user->id] && user->opcode != OP_PARAMETER) // it is folded away
        return (Saving){SAVING_VALUE, sources[user->id], OPCODES[user->opcode].cycles, instruction_size(user)};
    if ((user->opcode == OP_LOAD || user->opcode == OP_STORE) && !user->memory.is_volatile)
        return (Saving){SAVING_ACCESS, first, 1, 0};
    if (user->opcode == OP_MULTIPLY || user->opcode == OP_SHIFT_LEFT || user->opcode == OP_SHIFT_RIGHT)
        return (Saving){SAVING_VALUE, second ? second : first, 1, 0};
    bool ends_loop = loop && ending->opcode == OP_BRANCH && ending->operands[0] == user && user->operand_count == 2 &&
                     loop_contains(loops, loop, ending->exit.edges[0].target) !=
                         loop_contains(loops, loop, ending->exit.edges[1].target);
    return (Saving){SAVING_BOUND, ends_loop ? first | second : 0, 4, 0};
}

// When a test is decided, what only its other ways lead to goes. The largest way is taken to stay.
static double size_behind(const Instruction *ending, const uint32_t *dominated) {
    uint32_t all = 0, largest = 0;
    for (const Edge *edge = ending->exit.edges; edge < ending->exit.edges + ending->exit.edge_count; edge++) {
        uint32_t size = edge->target->predecessors.count == 1 ? dominated[edge->target->id] : 0;
        all += size;
        largest = MAXIMUM(largest, size);
    }
    return all - largest;
}

// `sources` holds, for each value that parameters and constants alone decide, those parameters.
Savings find_savings(Arena *arena, const CallerView *view) {
    Arena scratch = {0};
    Savings savings = {0};
    ParameterSet *sources = NEW_ARRAY(&scratch, ParameterSet, view->function->value_count);
    const uint32_t *dominated = dominated_sizes(&scratch, view->function, &view->dominators);
    FOR_EACH_BLOCK (block, view->function) {
        FOR_EACH_INSTRUCTION (value, block) {
            bool is_decided = OPCODES[value->opcode].flags & OPCODE_PURE;
            ParameterSet all = 0;
            for (uint32_t i = 0; i < value->operand_count; i++) {
                is_decided &= sources[value->operands[i]->id] || !value->operands[i]->block;
                all |= sources[value->operands[i]->id];
            }
            if (value->opcode == OP_PARAMETER && value->index < MOST_PARAMETERS)
                sources[value->id] = (ParameterSet)1 << value->index;
            else if (is_decided)
                sources[value->id] = all;
            Saving saving = saving_at(value, sources, &view->loops);
            if (!saving.needs)
                continue;
            saving.cycles *= view->frequencies[block->id];
            saving.size += value == block->last ? size_behind(value, dominated) : 0;
            PUSH(arena, savings, saving);
        }
    }
    arena_free(&scratch);
    return savings;
}

Benefit find_benefit(const Summary *callee, const Instruction *call, ParameterSet constant, ParameterSet local) {
    ParameterSet small = 0;
    for (uint32_t i = 0; i < MINIMUM(call->signature->count, MOST_PARAMETERS); i++) {
        const Instruction *argument = call->operands[i + 1];
        small |=
            (ParameterSet)(argument->opcode == OP_CONSTANT && (Uint128)argument->number.integer <= LONGEST_UNROLLED)
            << i;
    }
    Benefit benefit = {0};
    for (size_t i = 0; (constant | local) && i < callee->savings.count; i++) {
        Saving saving = callee->savings.items[i];
        if (!(saving.needs & ~(saving.kind == SAVING_BOUND ? small & constant : constant))) {
            benefit.useful |= saving.needs;
            benefit.cycles += saving.cycles;
            benefit.size += saving.size;
            benefit.tests += saving.kind == SAVING_TEST;
        } else if (saving.kind == SAVING_ACCESS && !(saving.needs & ~(constant | local))) {
            benefit.local_cycles += saving.cycles;
            benefit.local_accesses++;
        }
    }
    benefit.size = MINIMUM(benefit.size, 0.9 * callee->size); // what lies behind nested tests was counted twice
    return benefit;
}
