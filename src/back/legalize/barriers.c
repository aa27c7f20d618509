// Branches that only select or swap values. GCC makes a minimum, a maximum or a conditional move of one, unless its
// other passes get at it first, so some values are put behind an optimization barrier.
#include "legalize.h"
#include "support/parameters.h"

// Which of GCC's passes cannot see where a value comes from.
typedef enum Opacity { OPACITY_NONE, OPACITY_EARLY, OPACITY_FULL } Opacity;

// Where control goes after `block`, if that only computes or stores a value or two.
static const Block *after_arm(const Block *block) {
    uint32_t length = 0;
    for (const Instruction *step = block->first; step != block->last; step = step->next)
        if (step->opcode == OP_CALL || (step->opcode != OP_CONVERT && ++length > whole_parameter(PARAM_SELECTION_ARM)))
            return NULL;
    return block->predecessors.count == 1 && block->last->opcode == OP_JUMP ? block->last->exit.edges[0].target : NULL;
}

const Block *join_of_selection(const Instruction *branch) {
    const Block *first = branch->exit.edges[0].target, *second = branch->exit.edges[1].target;
    const Block *after_first = after_arm(first), *after_second = after_arm(second);
    return after_second == first ? first : after_first == second || after_first == after_second ? after_first : NULL;
}

static bool is_extremum(const Instruction *phi, const Instruction *test) {
    for (int i = 0; i < 2; i++)
        if (ir_same_value(phi->operands[i], test->operands[0]) && ir_same_value(phi->operands[!i], test->operands[1]))
            return true;
    return false;
}

static bool is_loaded(const Instruction *value) { return without_conversions(value)->opcode == OP_LOAD; }

static void protect_selection(Opacity *opacities, const Instruction *phi, const Instruction *test, const Loop *loop) {
    if (phi->operand_count != 2 || !ir_is_integer(phi->type) || ir_type_size(phi->type) > 8)
        return;
    // GCC would turn `a + 1 < b + 1` into `a < b`, and then see no minimum.
    for (int i = 0; i < 2 && is_extremum(phi, test); i++)
        if (test->operands[i]->opcode == OP_ADD || test->operands[i]->opcode == OP_SUBTRACT)
            opacities[test->operands[i]->id] = OPACITY_EARLY;
    // The order of two data is hard to foresee. Before an inner loop, GCC would copy that loop's first test into both
    // arms.
    if (loop && !loop->is_innermost && !is_extremum(phi, test) && is_loaded(test->operands[0]) &&
        is_loaded(test->operands[1]))
        opacities[phi->id] = OPACITY_FULL;
}

static bool are_neighbours(const Instruction *low, const Instruction *high, uint32_t size) {
    Int128 distance = 0;
    for (int i = 0; i < 2; i++) {
        const Instruction **address = i ? &high : &low;
        if ((*address)->opcode == OP_ELEMENT && (*address)->operands[1]->opcode == OP_CONSTANT) {
            distance += (i ? 1 : -1) * (*address)->operands[1]->number.integer * (*address)->scale;
            *address = (*address)->operands[0];
        }
    }
    return low == high && distance == size;
}

// GCC would swap two neighbours as one vector, whose load in the next trip must wait for the stores that it overlaps.
static void protect_swaps(Opacity *opacities, const Block *block) {
    FOR_EACH_INSTRUCTION (store, block) {
        const Instruction *load = store->opcode == OP_STORE ? store->operands[1] : NULL;
        if (load && load->opcode == OP_LOAD && ir_type_size(load->type) <= 8 && load->type != IR_BOOL &&
            are_neighbours(load->operands[0], store->operands[0], ir_type_size(load->type)))
            opacities[load->id] = OPACITY_FULL;
    }
}

static const Opacity *choose_opacities(Arena *arena, const Function *function) {
    Dominators dominators = find_dominators(arena, function);
    Loops loops = find_loops(arena, function, &dominators);
    Opacity *opacities = NEW_ARRAY(arena, Opacity, function->value_count);
    FOR_EACH_BLOCK (block, function) {
        const Instruction *test = block->last->opcode == OP_BRANCH ? block->last->operands[0] : NULL;
        if (!test || test->opcode < OP_LESS || test->opcode > OP_GREATER_EQUAL)
            continue;
        const Loop *loop = loops.of_block[block->id];
        const Block *join = join_of_selection(block->last);
        if (join)
            FOR_EACH_PHI (phi, join)
                protect_selection(opacities, phi, test, loop);
        for (int i = 0; loop && i < 2 && is_loaded(test->operands[0]) && is_loaded(test->operands[1]); i++)
            if (block->last->exit.edges[i].target->predecessors.count == 1)
                protect_swaps(opacities, block->last->exit.edges[i].target);
    }
    return opacities;
}

// A hint that says nothing. GCC keeps it as a call until its first passes are done.
static Instruction *emit_early_barrier(Builder *builder, Instruction *value) {
    Instruction *arguments[] = {ir_convert(builder, IR_I64, value), ir_integer(builder->function, IR_I64, 1),
                                ir_constant(builder->function, IR_F64, (Number){.real = 0.5})};
    return ir_convert(builder, value->type,
                      call_named(builder, "__builtin_expect_with_probability", IR_I64, arguments, 3));
}

static bool hide_value(Instruction *value, const void *opacities) {
    Opacity opacity = ((const Opacity *)opacities)[value->id];
    if (!opacity)
        return false;
    Instruction *copy = ir_copy_instruction(value->block->function, value);
    ir_insert(value->block, value, copy);
    Builder builder = ir_builder_before(value);
    while (builder.before->opcode == OP_PHI)
        builder.before = builder.before->next;
    ir_replace(value, (opacity == OPACITY_FULL ? emit_barrier : emit_early_barrier)(&builder, copy));
    return true;
}

void add_barriers(Function *function, const BackOptions *options) {
    Arena scratch = {0};
    if (is_optimized(options, function))
        rewrite_each(function, hide_value, choose_opacities(&scratch, function));
    arena_free(&scratch);
}
