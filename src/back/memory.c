// Memory accesses. libgccjit knows neither C's aliasing rules nor `volatile` through a pointer: an access that
// may alias anything is a memcpy, signed and unsigned share one type, and a volatile access is a volatile asm.
#include "emitter.h"

void store_anywhere(Emitter *emitter, gcc_jit_rvalue *address, IrType type, gcc_jit_rvalue *value) {
    if (!emitter->is_optimizing && !ir_is_vector(type)) {
        assign(emitter, dereference(emitter, address, emitter->types[type]), value);
        return;
    }
    assign(emitter, scratch_for(emitter, type), value);
    copy_bytes(emitter, address, address_of(emitter, scratch_for(emitter, type)), ir_type_size(type));
}

static IrType type_in_memory(const Emitter *emitter, IrType type) {
    return emitter->uses_alias_types || type == IR_BOOL ? stored_type(type) : type;
}

static bool is_wide_vector(IrType type) { return ir_is_vector(type) && ir_type_size(type) > 8; }

// GCC would do a memcpy of a vector in integers. An access through the union of every type aliases anything too.
static gcc_jit_lvalue *vector_object(Emitter *emitter, const Instruction *access, gcc_jit_rvalue *address) {
    IrType type = accessed_type(access);
    gcc_jit_type *outer =
        gcc_jit_type_get_aligned(emitter->uses_alias_types ? emitter->every_type : emitter->types[type],
                                 access->memory.is_unaligned ? 1 : MINIMUM(ir_type_size(type), 16));
    gcc_jit_lvalue *object = dereference(emitter, address, outer);
    return emitter->uses_alias_types ? gcc_jit_lvalue_access_field(object, NULL, field_of_every_type(emitter, type))
                                     : object;
}

static bool needs_memcpy(const Emitter *emitter, const Instruction *access) {
    IrType type = accessed_type(access);
    if (is_wide_vector(type))
        return false;
    if (access->memory.is_unaligned && ir_type_size(type) > 1)
        return emitter->is_optimizing || ir_type_size(type) > 8 || ir_is_vector(type);
    return emitter->uses_alias_types && access->memory.alias == ALIAS_ANY;
}

bool load_is_expression(const Emitter *emitter, const Instruction *load) {
    return !load->memory.is_volatile && !needs_memcpy(emitter, load);
}

static gcc_jit_lvalue *typed_object(Emitter *emitter, const Instruction *access, gcc_jit_rvalue *address) {
    IrType type = type_in_memory(emitter, accessed_type(access));
    if (is_wide_vector(type))
        return vector_object(emitter, access, address);
    if (!emitter->uses_alias_types || access->memory.alias < ALIAS_FIRST_MEMBER_TAG)
        return dereference(emitter, address, emitter->types[type]);
    gcc_jit_type *wrapper;
    gcc_jit_field *field = member_tag_field(emitter, type, access->memory.alias, &wrapper);
    return gcc_jit_lvalue_access_field(dereference(emitter, address, wrapper), NULL, field);
}

static void emit_volatile_move(Emitter *emitter, const Instruction *access, gcc_jit_rvalue *address,
                               gcc_jit_lvalue *value) {
    IrType type = type_in_memory(emitter, accessed_type(access));
    const char *text = type == IR_F32 ? "movss %1, %0" : type == IR_F64 ? "movsd %1, %0" : "mov %1, %0";
    gcc_jit_lvalue *object = dereference(emitter, address, emitter->types[type]);
    gcc_jit_extended_asm *move =
        add_volatile_asm(emitter, text, access->memory.alias == ALIAS_ANY && emitter->uses_alias_types);
    bool loads = access->opcode == OP_LOAD;
    gcc_jit_extended_asm_add_output_operand(move, NULL,
                                            !loads              ? "=m"
                                            : ir_is_float(type) ? "=x"
                                                                : "=r",
                                            loads ? value : object);
    gcc_jit_extended_asm_add_input_operand(move, NULL, loads ? "m" : register_constraint(type),
                                           gcc_jit_lvalue_as_rvalue(loads ? object : value));
}

// A pointer of which GCC knows nothing, fenced from earlier accesses.
static gcc_jit_rvalue *hide_pointer(Emitter *emitter, gcc_jit_rvalue *address) {
    address = emit_asm(emitter, "", IR_PTR, address);
    emit_asm(emitter, "", IR_VOID, NULL);
    return address;
}

static gcc_jit_rvalue *emit_scalar_access(Emitter *emitter, const Instruction *access, gcc_jit_rvalue *address,
                                          bool is_one_move) {
    IrType type = accessed_type(access), stored = type_in_memory(emitter, type);
    gcc_jit_rvalue *value = access->opcode == OP_STORE
                                ? convert_value(emitter, value_for(emitter, access->operands[1]), type, stored)
                                : NULL;
    if (is_one_move) {
        gcc_jit_lvalue *carrier = new_local(emitter, emitter->types[stored], NULL);
        if (value)
            assign(emitter, carrier, value);
        emit_volatile_move(emitter, access, address, carrier);
        return gcc_jit_lvalue_as_rvalue(carrier);
    }
    if (value && needs_memcpy(emitter, access)) {
        assign(emitter, scratch_for(emitter, stored), value);
        copy_bytes(emitter, address, address_of(emitter, scratch_for(emitter, stored)), ir_type_size(type));
    } else if (value) {
        gcc_jit_lvalue *object = typed_object(emitter, access, address);
        assign(emitter, object,
               ir_is_vector(type) ? view_as(emitter, value, gcc_jit_rvalue_get_type(gcc_jit_lvalue_as_rvalue(object)))
                                  : value);
    } else if (needs_memcpy(emitter, access)) {
        copy_bytes(emitter, address_of(emitter, scratch_for(emitter, stored)), address, ir_type_size(type));
        value = gcc_jit_lvalue_as_rvalue(scratch_for(emitter, stored));
    } else {
        value = gcc_jit_lvalue_as_rvalue(typed_object(emitter, access, address));
        value = ir_is_vector(type) ? view_as(emitter, value, emitter->types[type]) : value;
    }
    return value;
}

gcc_jit_rvalue *emit_memory_access(Emitter *emitter, const Instruction *access) {
    bool is_scalar = access->opcode == OP_LOAD || access->opcode == OP_STORE;
    bool is_one_move = access->memory.is_volatile && is_scalar && ir_type_size(accessed_type(access)) <= 8 &&
                       !ir_is_vector(accessed_type(access));
    bool is_fenced = access->memory.is_volatile && !is_one_move;
    gcc_jit_rvalue *address = value_for(emitter, access->operands[0]), *result = NULL;
    address = is_fenced ? hide_pointer(emitter, address) : address;
    if (is_scalar) {
        result = emit_scalar_access(emitter, access, address, is_one_move);
    } else if (access->opcode == OP_COPY) {
        gcc_jit_rvalue *source = value_for(emitter, access->operands[1]);
        copy_bytes(emitter, address, is_fenced ? hide_pointer(emitter, source) : source, access->memory.size);
    } else {
        gcc_jit_rvalue *arguments[] = {address, integer_value(emitter, IR_I32, 0),
                                       integer_value(emitter, IR_U64, (int64_t)access->memory.size)};
        gcc_jit_block_add_eval(emitter->block, emitter->location,
                               call_builtin(emitter, "__builtin_memset", arguments, 3));
    }
    if (is_fenced)
        emit_asm(emitter, "", IR_VOID, NULL);
    return access->opcode == OP_LOAD
               ? convert_value(emitter, result, type_in_memory(emitter, access->type), access->type)
               : NULL;
}
