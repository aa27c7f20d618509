// Locals, assignments and addresses: the statements that everything else is built from.
#include "emitter.h"

gcc_jit_lvalue *new_local(Emitter *emitter, gcc_jit_type *type, const char *name) {
    char numbered[16];
    snprintf(numbered, sizeof numbered, "_%u", emitter->local_count++);
    return gcc_jit_function_new_local(emitter->target, NULL, type, name ? name : numbered);
}

gcc_jit_rvalue *address_of(Emitter *emitter, gcc_jit_lvalue *object) {
    return cast(emitter, gcc_jit_lvalue_get_address(object, NULL), emitter->types[IR_PTR]);
}

gcc_jit_rvalue *offset_address(Emitter *emitter, gcc_jit_rvalue *base, gcc_jit_rvalue *bytes) {
    return address_of(emitter, gcc_jit_context_new_array_access(emitter->jit, NULL, base, bytes));
}

void assign(Emitter *emitter, gcc_jit_lvalue *target, gcc_jit_rvalue *value) {
    gcc_jit_block_add_assignment(emitter->block, emitter->location, target, value);
}

gcc_jit_lvalue *scratch_for(Emitter *emitter, IrType type) {
    return emitter->scratch[type] ? emitter->scratch[type]
                                  : (emitter->scratch[type] = new_local(emitter, emitter->types[type], NULL));
}

gcc_jit_lvalue *dereference(Emitter *emitter, gcc_jit_rvalue *address, gcc_jit_type *type) {
    return gcc_jit_rvalue_dereference(cast(emitter, address, gcc_jit_type_get_pointer(type)), NULL);
}
