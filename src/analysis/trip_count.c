// Exact trip counts of loops whose counter has a constant start, step and limit.
#include "analysis/analysis.h"

enum { LONGEST_CHAIN = 8 };

// A value as a header phi plus a constant. It is exact while it stays within [least, most], where nothing wraps.
typedef struct Counter {
    const Instruction *phi;
    Int128 offset, least, most;
} Counter;

static bool is_counted_type(IrType type) { return ir_is_integer(type) && ir_type_size(type) <= 8; }

static void limit_to_type(Counter *counter, IrType type) {
    Int128 half = (Int128)1 << (8 * ir_type_size(type) - 1);
    // The bounds are kept on the value at the top of the chain, which is this one plus the offset so far.
    counter->least = MAXIMUM(counter->least, (ir_is_signed(type) ? -half : 0) + counter->offset);
    counter->most = MINIMUM(counter->most, (ir_is_signed(type) ? half : 2 * half) - 1 + counter->offset);
}

static bool trace_counter(const Instruction *value, const Block *header, Counter *counter) {
    *counter = (Counter){NULL, 0, -((Int128)1 << 100), (Int128)1 << 100};
    for (int i = 0; i < LONGEST_CHAIN && is_counted_type(value->type); i++, value = value->operands[0]) {
        limit_to_type(counter, value->type);
        if (value->opcode == OP_PHI) {
            counter->phi = value;
            return value->block == header;
        }
        if ((value->opcode == OP_ADD || value->opcode == OP_SUBTRACT) && value->operands[1]->opcode == OP_CONSTANT) {
            Int128 step = ir_wrap(ir_integer_type(ir_type_size(value->type), true), value->operands[1]->number.integer);
            counter->offset += value->opcode == OP_ADD ? step : -step;
        } else if (value->opcode != OP_CONVERT) {
            return false;
        }
    }
    return false;
}

// The phi must start from one constant, and every latch must add the same step.
static bool find_start_and_step(const Loops *loops, const Loop *loop, const Instruction *phi, Int128 *start,
                                Counter *step) {
    const Instruction *first = NULL, *next = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const Instruction *value = phi->operands[i];
        if (loop_contains(loops, loop, phi->incoming[i])) {
            if (next && next != value)
                return false;
            next = value;
        } else {
            if (value->opcode != OP_CONSTANT || (first && first->number.integer != value->number.integer))
                return false;
            first = value;
        }
    }
    if (!first || !next || !trace_counter(next, loop->header, step) || step->phi != phi || !step->offset)
        return false;
    *start = first->number.integer;
    return true;
}

// How many of first, first + step, ... satisfy the comparison before one does not. Negative if all do.
static Int128 count_stays(Opcode stay, Int128 first, Int128 step, Int128 limit) {
    if (stay == OP_GREATER || stay == OP_GREATER_EQUAL)
        return count_stays(ir_swap_comparison(stay), -first, -step, -limit);
    Int128 distance = limit - first + (stay == OP_LESS_EQUAL);
    if (stay == OP_EQUAL)
        return distance == 0;
    if (stay == OP_NOT_EQUAL)
        return distance % step ? -1 : distance / step;
    return distance <= 0 ? 0 : step < 0 ? -1 : (distance + step - 1) / step;
}

static bool stays_exact(const Counter *counter, Int128 first, Int128 last) {
    return MINIMUM(first, last) + counter->offset >= counter->least &&
           MAXIMUM(first, last) + counter->offset <= counter->most;
}

bool loop_exit_count(const Loops *loops, const Dominators *dominators, const Loop *loop, const Block *exiting,
                     uint64_t *count) {
    const Instruction *branch = exiting->last;
    if (branch->opcode != OP_BRANCH || !(OPCODES[branch->operands[0]->opcode].flags & OPCODE_COMPARES))
        return false;
    bool stays_if_true = loop_contains(loops, loop, branch->exit.edges[0].target);
    if (stays_if_true == loop_contains(loops, loop, branch->exit.edges[1].target) ||
        loops->of_block[exiting->id] != loop)
        return false;
    for (size_t i = 0; i < loop->header->predecessors.count; i++) {
        const Block *source = loop->header->predecessors.items[i];
        if (loop_contains(loops, loop, source) && !dominates(dominators, exiting, source))
            return false;
    }
    const Instruction *test = branch->operands[0];
    bool is_swapped = test->operands[0]->opcode == OP_CONSTANT;
    const Instruction *limit = test->operands[!is_swapped];
    Counter tested, step;
    Int128 start;
    if (limit->opcode != OP_CONSTANT || !trace_counter(test->operands[is_swapped], loop->header, &tested) ||
        !find_start_and_step(loops, loop, tested.phi, &start, &step))
        return false;
    Opcode stay = is_swapped ? ir_swap_comparison(test->opcode) : test->opcode;
    Int128 stays = count_stays(stays_if_true ? stay : ir_invert_comparison(stay), start + tested.offset, step.offset,
                               limit->number.integer);
    Int128 last = start + stays * step.offset;
    if (stays < 0 || stays > UINT64_MAX || !stays_exact(&tested, start, last) ||
        (stays && !stays_exact(&step, start, last - step.offset)))
        return false;
    *count = (uint64_t)stays;
    return true;
}
