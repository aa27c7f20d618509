// Finds checked arithmetic. The front end computes in a type twice as wide, and compares that with its narrowed self.
// The processor has a flag for this.
#include "legalize.h"

static bool fits_in(const Instruction *value, IrType type) {
    if (value->opcode == OP_CONSTANT)
        return ir_wrap(type, value->number.integer) == value->number.integer;
    return value->opcode == OP_CONVERT && value->operands[0]->type == type;
}

// If `test` is `(wide)(narrow)exact != exact`, gives the narrow value.
static Instruction *narrowed_by(const Instruction *test) {
    if (test->opcode != OP_NOT_EQUAL || test->operands[0]->opcode != OP_CONVERT)
        return NULL;
    Instruction *narrow = test->operands[0]->operands[0], *exact = test->operands[1];
    if (narrow->opcode != OP_CONVERT || narrow->operands[0] != exact || narrow->type < IR_I32 ||
        narrow->type > IR_U64 || exact->opcode < OP_ADD || exact->opcode > OP_MULTIPLY || !ir_is_integer(exact->type) ||
        ir_type_size(exact->type) != 2 * ir_type_size(narrow->type))
        return NULL;
    return fits_in(exact->operands[0], narrow->type) && fits_in(exact->operands[1], narrow->type) ? narrow : NULL;
}

static Instruction *narrow_operand(Builder *builder, IrType type, Instruction *wide) {
    return wide->opcode == OP_CONVERT ? wide->operands[0] : ir_convert(builder, type, wide);
}

// GCC removes the wide arithmetic if nothing else uses it.
static bool check(Instruction *test, const void *unused) {
    (void)unused;
    Instruction *narrow = narrowed_by(test);
    if (!narrow)
        return false;
    Instruction *exact = test->operands[1];
    Builder builder = ir_builder_before(exact);
    Instruction *checked =
        ir_emit(&builder, OP_CHECKED, narrow->type, narrow_operand(&builder, narrow->type, exact->operands[0]),
                narrow_operand(&builder, narrow->type, exact->operands[1]));
    checked->operation = exact->opcode;
    ir_replace(test, ir_emit(&builder, OP_OVERFLOWED, IR_BOOL, checked, NULL));
    if (narrow->block) // an earlier test may have had it too
        ir_replace(narrow, checked);
    return true;
}

void find_checked_arithmetic(Function *function, const BackOptions *options) {
    if (is_optimized(options, function))
        rewrite_each(function, check, NULL);
}
