// Calls.
#include "emitter.h"

#include <math.h>
#include <string.h>

// libgccjit's builtins leave errno alone. So one stands for a function that may set it only where GCC would otherwise
// not make the call: for a square root, a square, or constants.
static bool is_worth_checking(const LibraryFunction *known, const Instruction *call) {
    const Instruction *last = call->operands[call->operand_count - 1];
    bool is_constant = call->operands[1]->opcode == OP_CONSTANT && last->opcode == OP_CONSTANT;
    return ir_is_float(call->type) &&
           (is_constant || starts_with(known->name, "sqrt") ||
            (starts_with(known->name, "pow") && last->opcode == OP_CONSTANT && last->number.real == 2));
}

// Only a function that is asked for as a builtin is one to GCC; an import named memcpy is an ordinary call.
static const LibraryFunction *find_known(const Emitter *emitter, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    const LibraryFunction *known = callee && emitter->has_builtins ? ir_builtin_function(callee) : NULL;
    if (!known || !fits_shape(known->shape, call->signature))
        return NULL;
    bool may_round = strpbrk(known->shape, "fde") && !is_among(known->name, "fabs* copysign*");
    if (emitter->keeps_rounding && may_round)
        return NULL;
    return !known->sets_errno || !emitter->keeps_errno || is_worth_checking(known, call) ? known : NULL;
}

static bool is_intrinsic(const Symbol *callee) {
    return callee && callee->linkage != LINKAGE_INTERNAL && !callee->location.file && !callee->function &&
           is_among(callee->name, "__builtin_* __atomic_* __sync_*");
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

// If the builtin's result is out of range, the library's function is called too, to set errno.
static gcc_jit_rvalue *check_range(Emitter *emitter, const Instruction *call, const char *name, gcc_jit_rvalue *value,
                                   gcc_jit_rvalue **arguments) {
    gcc_jit_context *jit = emitter->jit;
    gcc_jit_type *type = emitter->types[call->type];
    gcc_jit_lvalue *local = new_local(emitter, type, NULL);
    assign(emitter, local, value);
    gcc_jit_rvalue *result = gcc_jit_lvalue_as_rvalue(local);
    gcc_jit_rvalue *fails = gcc_jit_context_new_comparison(jit, NULL, GCC_JIT_COMPARISON_NE, result, result);
    bool may_underflow = is_among(name, "exp exp2* expf expl pow* ldexp*") &&
                         call->operands[1]->opcode == OP_CONSTANT && call->operands[1]->number.real != 0;
    const long double limits[] = {INFINITY, -INFINITY, 0};
    for (int i = 0; !starts_with(name, "sqrt") && i < 2 + may_underflow; i++)
        fails = gcc_jit_context_new_binary_op(
            jit, NULL, GCC_JIT_BINARY_OP_BITWISE_OR, emitter->types[IR_BOOL], fails,
            gcc_jit_context_new_comparison(jit, NULL, GCC_JIT_COMPARISON_EQ, result,
                                           constant_value(emitter, call->type, (Number){.real = limits[i]})));
    if (emitter->is_optimizing)
        fails = gcc_jit_context_new_comparison(jit, NULL, GCC_JIT_COMPARISON_NE, call_hint(emitter, fails, 0),
                                               integer_value(emitter, IR_I64, 0));
    gcc_jit_block *failing = gcc_jit_function_new_block(emitter->target, NULL),
                  *onward = gcc_jit_function_new_block(emitter->target, NULL);
    gcc_jit_block_end_with_conditional(emitter->block, emitter->location, fails, failing, onward);
    emitter->block = failing;
    assign(emitter, local, call_unseen(emitter, call, arguments));
    gcc_jit_block_end_with_jump(emitter->block, NULL, onward);
    emitter->block = onward;
    return result;
}

// A string that several partitions use is only a name to each, so GCC could not compare or copy it inline. A builtin
// that just reads it gets a copy.
static void show_strings(Emitter *emitter, const Instruction *call, const LibraryFunction *known,
                         gcc_jit_rvalue **arguments) {
    if (!emitter->is_optimizing || !strcmp(known->name, "memchr")) // whose result points into the string
        return;
    for (uint32_t i = 0; i < call->signature->count; i++) {
        const Instruction *operand = call->operands[i + 1];
        bool is_hidden = strchr("PS", known->shape[i + 1]) && operand->opcode == OP_ADDRESS &&
                         emitter->plan->home[operand->symbol->id] != emitter->partition;
        gcc_jit_rvalue *literal = is_hidden ? string_literal(emitter, operand->symbol) : NULL;
        if (literal)
            arguments[i] = cast(emitter, literal, emitter->types[IR_PTR]);
    }
}

static gcc_jit_rvalue *call_known(Emitter *emitter, const Instruction *call, const LibraryFunction *known,
                                  gcc_jit_rvalue **arguments) {
    show_strings(emitter, call, known, arguments);
    bool checks = known->sets_errno && emitter->keeps_errno;
    for (uint32_t i = 0; checks && i < call->signature->count; i++) { // they are read again after a call
        if (call->operands[i + 1]->opcode == OP_CONSTANT)
            continue;
        gcc_jit_lvalue *copy = new_local(emitter, gcc_jit_rvalue_get_type(arguments[i]), NULL);
        assign(emitter, copy, arguments[i]);
        arguments[i] = gcc_jit_lvalue_as_rvalue(copy);
    }
    gcc_jit_rvalue *result = call_builtin(emitter, arena_format(&emitter->arena, "__builtin_%s", known->name),
                                          arguments, (int)call->signature->count);
    return checks ? check_range(emitter, call, known->name, result, arguments) : result;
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
    const LibraryFunction *known = find_known(emitter, call);
    gcc_jit_function *definition =
        callee && !is_opaque(emitter->plan, callee) ? emitter->symbols[callee->id].definition : NULL;
    if (is_intrinsic(callee))
        result = call_builtin(emitter, callee->name, arguments, (int)signature->count);
    else if (known)
        result = call_known(emitter, call, known, arguments);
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
