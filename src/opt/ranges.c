// Joins two tests of one value: `low <= x && x <= high` into one unsigned comparison, and any others into one
// condition. GCC does this in its C front end, and seldom afterwards.
#include "opt/opt.h"
#include "remarks/remarks.h"

// The values that take one edge of a branch: from `bound` up, or up to it.
typedef struct Half {
    Instruction *value;
    Int128 bound;
    bool is_upward;
} Half;

static bool find_half(const Instruction *branch, uint32_t edge, Half *half) {
    const Instruction *test = branch->opcode == OP_BRANCH ? branch->operands[0] : NULL;
    if (!test || test->opcode < OP_LESS || test->opcode > OP_GREATER_EQUAL ||
        test->operands[1]->opcode != OP_CONSTANT || !ir_is_integer(test->operands[0]->type) ||
        ir_type_size(test->operands[0]->type) > 8)
        return false;
    Opcode opcode = edge ? ir_invert_comparison(test->opcode) : test->opcode;
    *half = (Half){test->operands[0], test->operands[1]->number.integer + (opcode == OP_GREATER) - (opcode == OP_LESS),
                   opcode == OP_GREATER || opcode == OP_GREATER_EQUAL};
    return true;
}

enum { LONGEST_RUN = 8 };

static bool is_quiet_from(const Instruction *instruction) {
    for (int i = 0; i < LONGEST_RUN && instruction->next && !ir_has_effect(instruction); i++)
        instruction = instruction->next;
    return !instruction->next;
}

// Whether `later`, which is in `second` or before it, has the value of `earlier`, which `first` tests.
static bool is_same(const Instruction *earlier, const Instruction *later, const Block *first, const Block *second) {
    for (int i = 0; i < LONGEST_RUN && !ir_same_value(earlier, later); i++) {
        if (earlier->opcode != later->opcode || earlier->type != later->type)
            return false;
        bool reloads =
            earlier->opcode == OP_LOAD && earlier->block == first && later->block == second && is_quiet_from(earlier);
        bool steps = earlier->opcode == OP_ELEMENT && earlier->scale == later->scale &&
                     ir_same_value(earlier->operands[1], later->operands[1]);
        if (!reloads && !steps && earlier->opcode != OP_CONVERT)
            return false;
        earlier = earlier->operands[0];
        later = later->operands[0];
    }
    return ir_same_value(earlier, later);
}

static bool takes_same_values(const Block *target, const Block *first, const Block *second) {
    FOR_EACH_PHI (phi, target)
        if (!ir_same_value(incoming_value(phi, first), incoming_value(phi, second)))
            return false;
    return true;
}

static void join(Instruction *outer, uint32_t onward, Instruction *inner, uint32_t inside, Half lower, Half upper) {
    Builder builder = ir_builder_before(outer);
    Instruction *value = outer->operands[0]->operands[0];
    IrType type = ir_integer_type(ir_type_size(value->type), false);
    remark(outer, REMARK_PASSED, "ranges", "two bounds", "tested both bounds with one comparison");
    value = ir_emit(&builder, OP_SUBTRACT, type, ir_convert(&builder, type, value),
                    ir_integer(builder.function, type, lower.bound));
    outer->operands[0] = ir_emit(&builder, onward ? OP_GREATER : OP_LESS_EQUAL, IR_BOOL, value,
                                 ir_integer(builder.function, type, upper.bound - lower.bound));
    outer->exit.edges[!onward].probability =
        1 - (outer->exit.edges[onward].probability *= inner->exit.edges[inside].probability);
    outer->exit.evidence = MAXIMUM(outer->exit.evidence, inner->exit.evidence);
    ir_make_jump(inner, inner->exit.edges[inside].target);
}

static bool join_tests(Block *first, uint32_t onward) {
    Half one, other;
    if (!find_half(first->last, onward, &one))
        return false;
    Block *second = first->last->exit.edges[onward].target, *outside = first->last->exit.edges[!onward].target;
    uint32_t inside = second->last->opcode == OP_BRANCH && second->last->exit.edges[0].target == outside;
    if (second->predecessors.count != 1 || !find_half(second->last, inside, &other) ||
        second->last->exit.edges[!inside].target != outside || one.is_upward == other.is_upward ||
        !is_quiet_from(second->first) || !is_same(one.value, other.value, first, second) ||
        !takes_same_values(outside, first, second))
        return false;
    Half lower = one.is_upward ? one : other, upper = one.is_upward ? other : one;
    if (lower.bound > upper.bound)
        return false;
    join(first->last, onward, second->last, inside, lower, upper);
    return true;
}

static Instruction *holds_on(Builder *builder, const Instruction *test, Instruction *value, uint32_t edge) {
    return ir_emit(builder, edge ? ir_invert_comparison(test->opcode) : test->opcode, IR_BOOL, value,
                   test->operands[1]);
}

static bool is_plain_test(const Instruction *branch) {
    const Instruction *test = branch->opcode == OP_BRANCH ? branch->operands[0] : NULL;
    return test && (OPCODES[test->opcode].flags & OPCODE_COMPARES) && !ir_is_float(test->operands[0]->type) &&
           branch->exit.evidence <= EVIDENCE_PREDICTED;
}

static bool pair(Block *first, uint32_t onward) {
    Instruction *outer = first->last;
    if (!is_plain_test(outer))
        return false;
    Block *second = outer->exit.edges[onward].target, *outside = outer->exit.edges[!onward].target;
    Instruction *inner = second->last;
    if (second == first || !is_plain_test(inner) || second->predecessors.count != 1)
        return false;
    uint32_t inside = inner->exit.edges[0].target == outside;
    Instruction *one = outer->operands[0], *other = inner->operands[0], *value = one->operands[0];
    if (inner->exit.edges[!inside].target != outside || !is_quiet_from(second->first) ||
        !takes_same_values(outside, first, second) || other->operands[1]->block == second ||
        !is_same(value, other->operands[0], first, second))
        return false;
    Builder builder = ir_builder_before(outer);
    remark(outer, REMARK_PASSED, "pairs", "two tests", "made one condition of this test and the next");
    Instruction *left = holds_on(&builder, one, value, onward), *right = holds_on(&builder, other, value, inside);
    outer->operands[0] = ir_emit(&builder, OP_AND, IR_BOOL, left, right);
    if (onward)
        outer->operands[0] = ir_emit(&builder, OP_NOT, IR_BOOL, outer->operands[0], NULL);
    outer->exit.edges[!onward].probability =
        1 - (outer->exit.edges[onward].probability *= inner->exit.edges[inside].probability);
    ir_make_jump(inner, inner->exit.edges[inside].target);
    return true;
}

void pair_tests(Function *function) {
    bool has_joined = false;
    FOR_EACH_BLOCK (block, function)
        has_joined |= pair(block, 0) || pair(block, 1);
    if (has_joined) {
        ir_tidy(function);
        remove_dead_code(function);
    }
}

void join_range_tests(Function *function) {
    bool has_joined = false;
    FOR_EACH_BLOCK (block, function)
        has_joined |= join_tests(block, 0) || join_tests(block, 1);
    if (has_joined) {
        ir_tidy(function);
        remove_dead_code(function);
    }
}
