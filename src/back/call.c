// Calls, GCC's builtins, and the registers of variadic functions.
#include "emitter.h"

#include <string.h>

enum { SAVE_AREA_SIZE = 8 * GENERAL_REGISTERS + 16 * FLOAT_REGISTERS };

static gcc_jit_function *find_builtin(Emitter *emitter, const char *name) {
    gcc_jit_function *builtin = map_get(&emitter->made, name);
    if (!builtin)
        map_put(&emitter->arena, &emitter->made, name,
                builtin = gcc_jit_context_get_builtin_function(emitter->jit, name));
    return builtin;
}

// GCC turns some calls into others, such as malloc and memset into calloc, and crashes if it has not been asked for
// those.
// Nor does it recognise byte swaps and bit counts without their builtins.
void declare_builtins(Emitter *emitter) {
    static const char *const IDIOMS[] = {"__builtin_bswap16",  "__builtin_bswap32",   "__builtin_bswap64",
                                         "__builtin_popcount", "__builtin_popcountl", "__builtin_popcountll",
                                         "__builtin_prefetch"};
    for (size_t i = 0; i < COUNT_OF(IDIOMS); i++)
        find_builtin(emitter, IDIOMS[i]);
    for (const LibraryFunction *known = LIBRARY_FUNCTIONS; known->name && !emitter->options->no_builtins; known++)
        if (known->is_builtin)
            find_builtin(emitter, arena_format(&emitter->arena, "__builtin_%s", known->name));
}

gcc_jit_rvalue *call_builtin(Emitter *emitter, const char *name, gcc_jit_rvalue **arguments, int count) {
    gcc_jit_function *builtin = find_builtin(emitter, name);
    for (int i = 0; i < count && (size_t)i < gcc_jit_function_get_param_count(builtin); i++)
        arguments[i] = cast(emitter, arguments[i],
                            gcc_jit_rvalue_get_type(gcc_jit_param_as_rvalue(gcc_jit_function_get_param(builtin, i))));
    return gcc_jit_context_new_call(emitter->jit, emitter->location, builtin, count, arguments);
}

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

// A second half that is all padding does not travel.
uint32_t carried_size(Passing passing) {
    return passing.classes[0] <= CLASS_SSE && passing.classes[1] == CLASS_NONE ? MINIMUM(passing.size, 8)
                                                                               : passing.size;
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

RegisterUse count_registers(const Signature *signature) {
    RegisterUse used = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        Passing passing = signature->parameters[i].size ? signature->parameters[i]
                                                        : ir_classify_scalar(signature->parameters[i].type);
        uint32_t general = 0, floating = 0;
        for (int word = 0; word < 2; word++) {
            general += passing.classes[word] == CLASS_INTEGER;
            floating += passing.classes[word] == CLASS_SSE || passing.classes[word] == CLASS_VECTOR;
        }
        if (general + floating && used.general + general <= GENERAL_REGISTERS &&
            used.floating + floating <= FLOAT_REGISTERS) {
            used.general += general;
            used.floating += floating;
        } else {
            used.stack_bytes = round_up(used.stack_bytes, MAXIMUM(passing.alignment, 8)) + round_up(passing.size, 8);
        }
    }
    return used;
}

static gcc_jit_rvalue *plus(Emitter *emitter, gcc_jit_rvalue *address, uint64_t bytes) {
    return offset_address(emitter, address, integer_value(emitter, IR_U64, (int64_t)bytes));
}

void save_variadic_registers(Emitter *emitter) {
    gcc_jit_lvalue *area = new_local(emitter, storage_type(emitter, SAVE_AREA_SIZE), NULL);
    gcc_jit_lvalue_set_alignment(area, 16);
    emitter->save_area = address_of(emitter, area);
    RegisterUse used = count_registers(&emitter->function->signature);
    int next = (int)emitter->function->signature.count;
    for (uint64_t i = used.general; i < GENERAL_REGISTERS; i++)
        store_anywhere(emitter, plus(emitter, emitter->save_area, 8 * i), IR_U64,
                       gcc_jit_param_as_rvalue(gcc_jit_function_get_param(emitter->target, next++)));
    for (uint64_t i = used.floating; i < FLOAT_REGISTERS; i++)
        store_anywhere(emitter, plus(emitter, emitter->save_area, 8 * GENERAL_REGISTERS + 16 * i), IR_V128,
                       gcc_jit_param_as_rvalue(gcc_jit_function_get_param(emitter->target, next++)));
}

void emit_va_start(Emitter *emitter, gcc_jit_rvalue *list) {
    RegisterUse used = count_registers(&emitter->function->signature);
    gcc_jit_rvalue *frame =
        cast(emitter, call_builtin(emitter, "__builtin_dwarf_cfa", NULL, 0), emitter->types[IR_PTR]);
    store_anywhere(emitter, list, IR_U32, integer_value(emitter, IR_U32, 8 * used.general));
    store_anywhere(emitter, plus(emitter, list, 4), IR_U32,
                   integer_value(emitter, IR_U32, 8 * GENERAL_REGISTERS + 16 * used.floating));
    store_anywhere(emitter, plus(emitter, list, 8), IR_PTR,
                   plus(emitter, emit_asm(emitter, "", IR_PTR, frame), used.stack_bytes));
    store_anywhere(emitter, plus(emitter, list, 16), IR_PTR, emitter->save_area);
}
