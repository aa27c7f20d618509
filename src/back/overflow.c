// Checked arithmetic. The IR computes in a type twice as wide, and compares that with its narrowed self. The processor
// has a flag for this, which only GCC's builtins reach.
#include "emitter.h"

static bool fits_in(const Instruction *value, IrType type) {
    if (value->opcode == OP_CONSTANT)
        return ir_wrap(type, value->number.integer) == value->number.integer;
    return value->opcode == OP_CONVERT && value->operands[0]->type == type;
}

// If `test` is `(wide)(narrow)exact != exact`, gives the narrow value.
static const Instruction *narrowed_by(const Instruction *test) {
    if (test->opcode != OP_NOT_EQUAL || test->operands[0]->opcode != OP_CONVERT)
        return NULL;
    const Instruction *narrow = test->operands[0]->operands[0], *exact = test->operands[1];
    if (narrow->opcode != OP_CONVERT || narrow->operands[0] != exact || narrow->type < IR_I32 ||
        narrow->type > IR_U64 || exact->opcode < OP_ADD || exact->opcode > OP_MULTIPLY || !ir_is_integer(exact->type) ||
        ir_type_size(exact->type) != 2 * ir_type_size(narrow->type))
        return NULL;
    return fits_in(exact->operands[0], narrow->type) && fits_in(exact->operands[1], narrow->type) ? narrow : NULL;
}

const Instruction **find_overflow_tests(Arena *arena, const Emitter *emitter) {
    const Instruction **tests = NEW_ARRAY(arena, const Instruction *, emitter->function->value_count);
    FOR_EACH_BLOCK (block, emitter->function)
        FOR_EACH_INSTRUCTION (test, block)
            if (emitter->is_optimizing && narrowed_by(test))
                tests[test->operands[1]->id] = test;
    return tests;
}

void emit_checked_operation(Emitter *emitter, const Instruction *test) {
    static const char *const NAMES[] = {"add", "sub", "mul"};
    const Instruction *narrow = narrowed_by(test), *exact = test->operands[1];
    gcc_jit_type *type = emitter->types[narrow->type];
    gcc_jit_lvalue *result = new_local(emitter, type, NULL),
                   *overflows = new_local(emitter, emitter->types[IR_BOOL], NULL);
    gcc_jit_rvalue *arguments[] = {cast(emitter, value_for(emitter, exact->operands[0]), type),
                                   cast(emitter, value_for(emitter, exact->operands[1]), type),
                                   gcc_jit_lvalue_get_address(result, NULL)};
    const char *name =
        arena_format(&emitter->arena, "__builtin_%c%s%s_overflow", ir_is_signed(narrow->type) ? 's' : 'u',
                     NAMES[exact->opcode - OP_ADD], ir_type_size(narrow->type) == 8 ? "l" : "");
    assign(emitter, overflows, call_builtin(emitter, name, arguments, 3));
    emitter->values[narrow->id] = gcc_jit_lvalue_as_rvalue(result);
    emitter->values[test->id] = gcc_jit_lvalue_as_rvalue(overflows);
}
