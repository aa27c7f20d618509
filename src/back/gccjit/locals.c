// Locals, assignments, addresses and operators: the statements that everything else is built from.
#include "emitter.h"

gcc_jit_lvalue *new_variable(Emitter *emitter, gcc_jit_type *type, const char *name) {
    char numbered[16];
    snprintf(numbered, sizeof numbered, "_%u", emitter->local_count++);
    return gcc_jit_function_new_local(emitter->target, NULL, type, name ? name : numbered);
}

static Locals *spare_locals(Emitter *emitter, const gcc_jit_type *type) {
    void **spare = map_place(&emitter->arena, &emitter->spare_locals, &type, sizeof type);
    return *spare ? *spare : (*spare = NEW(&emitter->arena, Locals));
}

// GCC gives each local that stays in memory its own place in the frame, so they are used again.
gcc_jit_lvalue *new_temporary_object(Emitter *emitter, gcc_jit_type *type) {
    Locals *spare = spare_locals(emitter, type);
    gcc_jit_lvalue *local = spare->count ? POP(*spare) : new_variable(emitter, type, NULL);
    PUSH(&emitter->arena, *emitter->held, local);
    return local;
}

gcc_jit_lvalue *new_local(Emitter *emitter, gcc_jit_type *type) {
    return emitter->is_optimizing ? new_variable(emitter, type, NULL) : new_temporary_object(emitter, type);
}

void release_locals(Emitter *emitter, const Locals *locals) {
    for (size_t i = 0; i < locals->count; i++) {
        Locals *spare = spare_locals(emitter, gcc_jit_rvalue_get_type(gcc_jit_lvalue_as_rvalue(locals->items[i])));
        PUSH(&emitter->arena, *spare, locals->items[i]);
    }
}

gcc_jit_rvalue *address_of(Emitter *emitter, gcc_jit_lvalue *object) {
    return cast(emitter, gcc_jit_lvalue_get_address(object, NULL), emitter->types[IR_PTR]);
}

gcc_jit_rvalue *offset_address(Emitter *emitter, gcc_jit_rvalue *base, gcc_jit_rvalue *bytes) {
    return address_of(emitter, gcc_jit_context_new_array_access(emitter->jit, NULL, base, bytes));
}

gcc_jit_rvalue *operate(Emitter *emitter, Opcode opcode, gcc_jit_type *type, gcc_jit_rvalue *left,
                        gcc_jit_rvalue *right) {
    static const enum gcc_jit_binary_op BINARY[] = {GCC_JIT_BINARY_OP_PLUS,       GCC_JIT_BINARY_OP_MINUS,
                                                    GCC_JIT_BINARY_OP_MULT,       GCC_JIT_BINARY_OP_DIVIDE,
                                                    GCC_JIT_BINARY_OP_MODULO,     GCC_JIT_BINARY_OP_BITWISE_AND,
                                                    GCC_JIT_BINARY_OP_BITWISE_OR, GCC_JIT_BINARY_OP_BITWISE_XOR,
                                                    GCC_JIT_BINARY_OP_LSHIFT,     GCC_JIT_BINARY_OP_RSHIFT};
    static const enum gcc_jit_comparison COMPARISONS[] = {GCC_JIT_COMPARISON_EQ, GCC_JIT_COMPARISON_NE,
                                                          GCC_JIT_COMPARISON_LT, GCC_JIT_COMPARISON_LE,
                                                          GCC_JIT_COMPARISON_GT, GCC_JIT_COMPARISON_GE};
    if (OPCODES[opcode].flags & OPCODE_COMPARES)
        return gcc_jit_context_new_comparison(emitter->jit, emitter->location, COMPARISONS[opcode - OP_EQUAL], left,
                                              right);
    if (right)
        return gcc_jit_context_new_binary_op(emitter->jit, emitter->location, BINARY[opcode - OP_ADD], type, left,
                                             right);
    return gcc_jit_context_new_unary_op(emitter->jit, emitter->location,
                                        opcode == OP_NEGATE               ? GCC_JIT_UNARY_OP_MINUS
                                        : type == emitter->types[IR_BOOL] ? GCC_JIT_UNARY_OP_LOGICAL_NEGATE
                                                                          : GCC_JIT_UNARY_OP_BITWISE_NEGATE,
                                        type, left);
}

void assign(Emitter *emitter, gcc_jit_lvalue *target, gcc_jit_rvalue *value) {
    gcc_jit_block_add_assignment(emitter->block, emitter->location, target, value);
}

gcc_jit_lvalue *scratch_for(Emitter *emitter, IrType type) {
    return emitter->scratch[type] ? emitter->scratch[type]
                                  : (emitter->scratch[type] = new_variable(emitter, emitter->types[type], NULL));
}

gcc_jit_lvalue *dereference(Emitter *emitter, gcc_jit_rvalue *address, gcc_jit_type *type) {
    return gcc_jit_rvalue_dereference(cast(emitter, address, gcc_jit_type_get_pointer(type)), NULL);
}
