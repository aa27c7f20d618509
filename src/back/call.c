// Calls.
#include "emitter.h"

#include <string.h>

// Only a function that is asked for as a builtin is one to GCC; an import named memcpy is an ordinary call.
static const char *builtin_name(Emitter *emitter, const Symbol *callee, const Signature *signature) {
    if (!callee || callee->linkage == LINKAGE_INTERNAL)
        return NULL;
    if (!callee->location.file && !callee->function &&
        (starts_with(callee->name, "__builtin_") || starts_with(callee->name, "__atomic_") ||
         starts_with(callee->name, "__sync_")))
        return callee->name;
    const LibraryFunction *known = ir_builtin_function(callee);
    return known && fits_shape(known->shape, signature) ? arena_format(&emitter->arena, "__builtin_%s", known->name)
                                                        : NULL;
}

gcc_jit_rvalue *aggregate_value(Emitter *emitter, Passing passing, gcc_jit_rvalue *address) {
    gcc_jit_lvalue *copy = new_local(emitter, passing_type(emitter, passing), NULL);
    copy_bytes(emitter, address_of(emitter, copy), address, carried_size(passing));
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

static gcc_jit_rvalue *call_unseen(Emitter *emitter, const Instruction *call, gcc_jit_rvalue **arguments) {
    const Signature *signature = call->signature;
    const Symbol *callee = ir_direct_callee(call);
    gcc_jit_type **types = NEW_ARRAY(&emitter->arena, gcc_jit_type *, signature->count);
    for (uint32_t i = 0; i < signature->count; i++)
        arguments[i] = cast(emitter, arguments[i], types[i] = argument_type_for(emitter, signature->parameters[i]));
    Emitted *emitted = callee && (callee->flags & SYMBOL_FUNCTION) ? &emitter->symbols[callee->id] : NULL;
    if (emitted && (!emitted->definition || is_opaque(emitter->plan, callee))) {
        if (!emitted->import.function || !same_named_part(*emitted->import.signature, *signature))
            emitted->import = (Callee){import_function(emitter, callee, signature), signature};
        return gcc_jit_context_new_call(emitter->jit, emitter->location, emitted->import.function,
                                        (int)signature->count, arguments);
    }
    gcc_jit_rvalue *pointer = value_for(emitter, call->operands[0]);
    if (emitted) // the types differ from the definition's, which GCC must not find out
        pointer = emit_asm(emitter, "", IR_PTR, pointer);
    gcc_jit_type *type =
        gcc_jit_context_new_function_ptr_type(emitter->jit, NULL, passing_type(emitter, signature->result),
                                              (int)signature->named_count, types, signature->is_variadic);
    return gcc_jit_context_new_call_through_ptr(emitter->jit, emitter->location, cast(emitter, pointer, type),
                                                (int)signature->count, arguments);
}

gcc_jit_rvalue *emit_call(Emitter *emitter, const Instruction *call) {
    const Signature *signature = call->signature;
    const Symbol *callee = ir_direct_callee(call);
    gcc_jit_rvalue **arguments = NEW_ARRAY(&emitter->arena, gcc_jit_rvalue *, signature->count), *result;
    for (uint32_t i = 0; i < signature->count; i++) {
        arguments[i] = value_for(emitter, call->operands[i + 1]);
        if (signature->parameters[i].size)
            arguments[i] = aggregate_value(emitter, signature->parameters[i], arguments[i]);
    }
    const char *builtin = builtin_name(emitter, callee, signature);
    gcc_jit_function *definition =
        callee && !is_opaque(emitter->plan, callee) ? emitter->symbols[callee->id].definition : NULL;
    if (builtin)
        result = call_builtin(emitter, builtin, arguments, (int)signature->count);
    else if (definition && ir_signatures_match(signature, &callee->function->signature))
        result =
            gcc_jit_context_new_call(emitter->jit, emitter->location, definition, (int)signature->count, arguments);
    else
        result = call_unseen(emitter, call, arguments);
    Passing passing = signature->result;
    if (passing.type == IR_VOID) {
        gcc_jit_block_add_eval(emitter->block, emitter->location, result);
    } else if (passing.size) {
        gcc_jit_lvalue *returned = new_local(emitter, passing_type(emitter, passing), NULL);
        assign(emitter, returned, result);
        copy_bytes(emitter, value_for(emitter, call->operands[call->operand_count - 1]), address_of(emitter, returned),
                   carried_size(passing));
    }
    return call->type == IR_VOID ? NULL : cast(emitter, result, emitter->types[call->type]);
}
