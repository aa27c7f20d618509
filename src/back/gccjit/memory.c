// Memory accesses. libgccjit does not know C's aliasing rules: an access that may alias anything is a memcpy, and
// signed and unsigned share one type.
#include "emitter.h"

IrType type_in_memory(const Emitter *emitter, IrType type) {
    return emitter->uses_alias_types || type == IR_BOOL ? stored_type(type) : type;
}

static bool is_wide_vector(IrType type) { return ir_is_vector(type) && ir_type_size(type) > 8; }

// GCC would do a memcpy of a vector in integers. An access through the union of every type aliases anything too.
static gcc_jit_lvalue *vector_object(Emitter *emitter, const Instruction *access, gcc_jit_rvalue *address) {
    IrType type = ir_accessed_type(access);
    gcc_jit_type *outer =
        gcc_jit_type_get_aligned(emitter->uses_alias_types ? emitter->every_type : emitter->types[type],
                                 access->memory.is_unaligned ? 1 : MINIMUM(ir_type_size(type), 16));
    gcc_jit_lvalue *object = dereference(emitter, address, outer);
    return emitter->uses_alias_types ? gcc_jit_lvalue_access_field(object, NULL, field_of_every_type(emitter, type))
                                     : object;
}

static bool needs_memcpy(const Emitter *emitter, const Instruction *access) {
    IrType type = ir_accessed_type(access);
    if (is_wide_vector(type))
        return false;
    if (access->memory.is_unaligned && ir_type_size(type) > 1)
        return emitter->is_optimizing || ir_type_size(type) > 8 || ir_is_vector(type);
    return emitter->uses_alias_types && access->memory.alias == ALIAS_ANY;
}

bool load_is_expression(const Emitter *emitter, const Instruction *load) { return !needs_memcpy(emitter, load); }

static gcc_jit_lvalue *typed_object(Emitter *emitter, const Instruction *access, gcc_jit_rvalue *address) {
    IrType type = type_in_memory(emitter, ir_accessed_type(access));
    if (is_wide_vector(type))
        return vector_object(emitter, access, address);
    if (!emitter->uses_alias_types || access->memory.alias < ALIAS_FIRST_MEMBER_TAG)
        return dereference(emitter, address, emitter->types[type]);
    gcc_jit_type *wrapper;
    gcc_jit_field *field = member_tag_field(emitter, type, access->memory.alias, &wrapper);
    return gcc_jit_lvalue_access_field(dereference(emitter, address, wrapper), NULL, field);
}

static gcc_jit_rvalue *emit_load(Emitter *emitter, const Instruction *load, gcc_jit_rvalue *address) {
    IrType stored = type_in_memory(emitter, load->type);
    if (needs_memcpy(emitter, load))
        copy_bytes(emitter, address_of(emitter, scratch_for(emitter, stored)), address, ir_type_size(stored));
    gcc_jit_rvalue *value = gcc_jit_lvalue_as_rvalue(
        needs_memcpy(emitter, load) ? scratch_for(emitter, stored) : typed_object(emitter, load, address));
    return ir_is_vector(stored) ? view_as(emitter, value, emitter->types[stored])
                                : convert_value(emitter, value, stored, load->type);
}

static void emit_store(Emitter *emitter, const Instruction *store, gcc_jit_rvalue *address) {
    IrType type = ir_accessed_type(store), stored = type_in_memory(emitter, type);
    gcc_jit_rvalue *value = convert_value(emitter, value_for(emitter, store->operands[1]), type, stored);
    gcc_jit_lvalue *object =
        needs_memcpy(emitter, store) ? scratch_for(emitter, stored) : typed_object(emitter, store, address);
    assign(emitter, object,
           ir_is_vector(type) ? view_as(emitter, value, gcc_jit_rvalue_get_type(gcc_jit_lvalue_as_rvalue(object)))
                              : value);
    if (needs_memcpy(emitter, store))
        copy_bytes(emitter, address, address_of(emitter, object), ir_type_size(type));
}

static gcc_jit_rvalue *access_by_name(Emitter *emitter, const Instruction *access, const Emitted *variable) {
    IrType type = ir_accessed_type(access);
    if (access->opcode == OP_LOAD)
        return convert_value(emitter, gcc_jit_lvalue_as_rvalue(variable->scalar), variable->scalar_type, type);
    assign(emitter, variable->scalar,
           convert_value(emitter, value_for(emitter, access->operands[1]), type, variable->scalar_type));
    return NULL;
}

gcc_jit_rvalue *emit_memory_access(Emitter *emitter, const Instruction *access) {
    gcc_jit_rvalue *address = value_for(emitter, access->operands[0]);
    const Symbol *variable = access->operands[0]->opcode == OP_ADDRESS ? access->operands[0]->symbol : NULL;
    if (variable && ir_accessed_type(access) && emitter->symbols[variable->id].scalar &&
        !(access->opcode == OP_STORE && (variable->flags & SYMBOL_READ_ONLY))) // libgccjit would refuse that
        return access_by_name(emitter, access, &emitter->symbols[variable->id]);
    if (access->opcode == OP_LOAD)
        return emit_load(emitter, access, address);
    if (access->opcode == OP_STORE)
        emit_store(emitter, access, address);
    else if (access->opcode == OP_COPY)
        copy_bytes(emitter, address, value_for(emitter, access->operands[1]), access->memory.size);
    else
        clear_bytes(emitter, address, access->memory.size);
    return NULL;
}
