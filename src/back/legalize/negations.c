// Many programs print the most negative integer by negating it, which overflows, and inlining would let GCC see that.
// So negation wraps, but for loops, where GCC has to recognize an absolute value to vectorize it.
#include "legalize.h"

// NULL unless the instruction negates a signed integer.
static Instruction *negated_by(const Instruction *instruction) {
    Instruction *const *operands = instruction->operands;
    if (!ir_is_signed(instruction->type))
        return NULL;
    if (instruction->opcode == OP_SUBTRACT)
        return ir_equals(operands[0], 0) ? operands[1] : NULL;
    bool negates =
        instruction->opcode == OP_NEGATE || (instruction->opcode == OP_MULTIPLY && ir_equals(operands[1], -1));
    return negates ? operands[0] : NULL;
}

static bool wrap(Instruction *instruction, const void *loops) {
    Instruction *negated = negated_by(instruction);
    if (!negated || loop_depth(loops, instruction->block))
        return false;
    Builder builder = ir_builder_before(instruction);
    IrType bits = ir_integer_type(ir_type_size(instruction->type), false);
    Instruction *result = ir_emit(&builder, OP_NEGATE, bits, ir_convert(&builder, bits, negated), NULL);
    ir_replace(instruction, ir_convert(&builder, instruction->type, result));
    return true;
}

static bool has_negation(const Function *function) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (negated_by(instruction))
                return true;
    return false;
}

void wrap_negations(Function *function, const BackOptions *options) {
    if (!is_optimized(options, function) || !has_negation(function))
        return;
    Arena scratch = {0};
    Dominators dominators = find_dominators(&scratch, function);
    Loops loops = find_loops(&scratch, function, &dominators);
    rewrite_each(function, wrap, &loops);
    arena_free(&scratch);
}
