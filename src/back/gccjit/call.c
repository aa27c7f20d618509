// Calls.
#include "emitter.h"

#include <string.h>

// A register at a time: GCC would move two in one vector, through the stack.
void copy_carried(Emitter *emitter, gcc_jit_rvalue *to, gcc_jit_rvalue *from, Passing passing) {
    uint32_t size = carried_size(passing);
    uint32_t first = emitter->is_optimizing && passing.classes[0] <= CLASS_SSE ? MINIMUM(size, 8) : size;
    gcc_jit_rvalue *step = integer_value(emitter, IR_U64, first);
    copy_bytes(emitter, to, from, first);
    if (first < size)
        copy_bytes(emitter, offset_address(emitter, to, step), offset_address(emitter, from, step), size - first);
}

gcc_jit_rvalue *aggregate_value(Emitter *emitter, Passing passing, gcc_jit_rvalue *address) {
    if (is_passed_as_storage(passing))
        return gcc_jit_lvalue_as_rvalue(dereference(emitter, address, passing_type(emitter, passing)));
    gcc_jit_lvalue *copy = new_temporary_object(emitter, passing_type(emitter, passing));
    copy_carried(emitter, address_of(emitter, copy), address, passing);
    return gcc_jit_lvalue_as_rvalue(copy);
}

// Whether one declaration serves both calls.
static bool same_named_part(Signature left, Signature right) {
    bool agree = left.is_variadic == right.is_variadic;
    left.count = left.named_count;
    right.count = right.named_count;
    right.is_variadic = false;
    return agree && ir_signatures_match(&left, &right);
}

// NULL unless the call may use what GCC knows of the callee's body.
static gcc_jit_function *visible_definition(const Emitter *emitter, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    return callee && !emitter->plan->symbols[callee->id].is_opaque && !call->is_tail
               ? emitter->symbols[callee->id].definition
               : NULL;
}

static gcc_jit_rvalue *call_unseen(Emitter *emitter, const Instruction *call, gcc_jit_rvalue **arguments) {
    const Signature *signature = call->signature;
    const Symbol *callee = ir_direct_callee(call);
    gcc_jit_type **types = NEW_ARRAY(&emitter->arena, gcc_jit_type *, signature->count);
    for (uint32_t i = 0; i < signature->count; i++)
        arguments[i] = cast(emitter, arguments[i], types[i] = argument_type_for(emitter, signature->parameters[i]));
    Import *import = callee && (callee->flags & SYMBOL_FUNCTION) ? &emitter->symbols[callee->id].import : NULL;
    if (import && !visible_definition(emitter, call)) {
        if (!import->function || !same_named_part(*import->signature, *signature))
            *import = (Import){import_function(emitter, callee, signature), signature};
        return gcc_jit_context_new_call(emitter->jit, emitter->location, import->function, (int)signature->count,
                                        arguments);
    }
    gcc_jit_rvalue *pointer = value_for(emitter, call->operands[0]);
    if (import || call->is_tail) // GCC must not find the definition, whose type differs or which it may reason about
        pointer = emit_asm(emitter, "", IR_PTR, pointer);
    gcc_jit_type *type =
        gcc_jit_context_new_function_ptr_type(emitter->jit, NULL, passing_type(emitter, signature->result),
                                              (int)signature->named_count, types, signature->is_variadic);
    return gcc_jit_context_new_call_through_ptr(emitter->jit, emitter->location, cast(emitter, pointer, type),
                                                (int)signature->count, arguments);
}

// A string that several partitions use is only a name to each, so GCC could not compare or copy it inline. A builtin
// that just reads it gets a copy.
static void show_strings(Emitter *emitter, const Instruction *call, const char *builtin, gcc_jit_rvalue **arguments) {
    const LibraryFunction *known =
        starts_with(builtin, "__builtin_") ? find_library_function(builtin + strlen("__builtin_")) : NULL;
    if (!emitter->is_optimizing || !known || !fits_shape(known->shape, call->signature) ||
        !strcmp(known->name, "memchr"))
        return; // the result of memchr points into the string
    for (uint32_t i = 0; i < call->signature->count; i++) {
        const Instruction *operand = call->operands[i + 1];
        bool is_hidden = strchr("PS", known->shape[i + 1]) && operand->opcode == OP_ADDRESS &&
                         home_of(emitter->plan, operand->symbol) != emitter->partition;
        gcc_jit_rvalue *literal = is_hidden ? string_literal(emitter, operand->symbol) : NULL;
        if (literal)
            arguments[i] = cast(emitter, literal, emitter->types[IR_PTR]);
    }
}

static gcc_jit_rvalue *make_call(Emitter *emitter, const Instruction *call, gcc_jit_rvalue **arguments) {
    const Symbol *callee = ir_direct_callee(call);
    int count = (int)call->signature->count;
    if (callee && ir_is_builtin(callee)) {
        show_strings(emitter, call, callee->name, arguments);
        return call_builtin(emitter, callee->name, arguments, count);
    }
    gcc_jit_function *definition = visible_definition(emitter, call);
    if (definition && ir_signatures_match(call->signature, &callee->function->signature))
        return gcc_jit_context_new_call(emitter->jit, emitter->location, definition, count, arguments);
    gcc_jit_rvalue *result = call_unseen(emitter, call, arguments);
    gcc_jit_rvalue_set_bool_require_tail_call(result, call->is_tail);
    return result;
}

gcc_jit_rvalue *emit_call(Emitter *emitter, const Instruction *call) {
    const Signature *signature = call->signature;
    gcc_jit_rvalue **arguments = NEW_ARRAY(&emitter->arena, gcc_jit_rvalue *, signature->count);
    for (uint32_t i = 0; i < signature->count; i++) {
        arguments[i] = value_for(emitter, call->operands[i + 1]);
        if (signature->parameters[i].size)
            arguments[i] = aggregate_value(emitter, signature->parameters[i], arguments[i]);
    }
    gcc_jit_rvalue *result = make_call(emitter, call, arguments);
    Passing passing = signature->result;
    if (passing.type == IR_VOID) {
        gcc_jit_block_add_eval(emitter->block, emitter->location, result);
    } else if (passing.size) {
        gcc_jit_lvalue *returned = new_temporary_object(emitter, passing_type(emitter, passing));
        assign(emitter, returned, result);
        copy_carried(emitter, value_for(emitter, call->operands[call->operand_count - 1]),
                     address_of(emitter, returned), passing);
    }
    return call->type == IR_VOID ? NULL : cast(emitter, result, emitter->types[call->type]);
}
