// Declares the module's functions and variables to libgccjit.
#include "emitter.h"

#include <math.h>
#include <string.h>

gcc_jit_location *jit_location(Emitter *emitter, const Function *function, const Instruction *instruction) {
    uint32_t number = place_number(emitter->plan, function, instruction);
    if (number && !emitter->locations[number]) {
        Location at = location_for_gcc(emitter->plan, number);
        emitter->locations[number] = gcc_jit_context_new_location(emitter->jit, at.file, (int)at.line, (int)at.column);
    }
    return emitter->locations[number];
}

static gcc_jit_param *new_parameter(Emitter *emitter, gcc_jit_type *type, const char *name, size_t index) {
    return gcc_jit_context_new_param(emitter->jit, NULL, type,
                                     name ? name : arena_format(&emitter->arena, "argument%zu", index + 1));
}

static void declare_definition(Emitter *emitter, const Function *function) {
    const Signature *signature = &function->signature;
    const Symbol *symbol = function->symbol;
    const char **names = NEW_ARRAY(&emitter->arena, const char *, signature->count);
    FOR_EACH_INSTRUCTION (parameter, function->blocks.items[0])
        if (parameter->opcode == OP_PARAMETER && is_described(emitter->plan) &&
            signature->parameters[parameter->index].size &&
            is_passed_as_storage(signature->parameters[parameter->index]))
            names[parameter->index] = frame_name(&emitter->arena, NULL, function, parameter);
    for (uint32_t i = 0; is_described(emitter->plan) && i < signature->count; i++)
        if (!signature->parameters[i].size)
            names[i] = parameter_name(&emitter->arena, function, i);
    gcc_jit_param **parameters = NEW_ARRAY(&emitter->arena, gcc_jit_param *, signature->count);
    for (uint32_t i = 0; i < signature->count; i++)
        parameters[i] = new_parameter(emitter, passing_type(emitter, signature->parameters[i]), names[i], i);
    const SymbolPlan *planned = &emitter->plan->symbols[symbol->id];
    bool is_private = symbol->linkage == LINKAGE_INTERNAL && !planned->is_shared && !planned->is_opaque;
    emitter->symbols[symbol->id].definition = gcc_jit_context_new_function(
        emitter->jit, jit_location(emitter, function, NULL),
        is_private ? GCC_JIT_FUNCTION_INTERNAL : GCC_JIT_FUNCTION_EXPORTED, passing_type(emitter, signature->result),
        body_name(&emitter->arena, emitter->plan, function), (int)signature->count, parameters, signature->is_variadic);
}

gcc_jit_function *import_function(Emitter *emitter, const Symbol *symbol, const Signature *signature) {
    gcc_jit_param **parameters = NEW_ARRAY(&emitter->arena, gcc_jit_param *, signature->named_count);
    for (uint32_t i = 0; i < signature->named_count; i++)
        parameters[i] = new_parameter(emitter, argument_type_for(emitter, signature->parameters[i]), NULL, i);
    const char *name =
        (emitter->symbols[symbol->id].definition ? stand_in : name_for_gcc)(&emitter->arena, emitter->plan, symbol);
    return gcc_jit_context_new_function(emitter->jit, NULL, GCC_JIT_FUNCTION_IMPORTED,
                                        passing_type(emitter, signature->result), name, (int)signature->named_count,
                                        parameters, signature->is_variadic);
}

// libgccjit silently drops a blob initializer of a const array, so the contents go in as a constructor.
// Only a struct or union may be initialized by a constructor that is less const than itself.
static gcc_jit_rvalue *contents_of(Emitter *emitter, const Symbol *symbol) {
    IrType unit = ir_integer_type((uint64_t)1 << __builtin_ctzll(symbol->size | symbol->alignment | 8), false);
    uint64_t size = ir_type_size(unit), count = MAXIMUM(round_up(symbol->data_size, size) / size, 1);
    gcc_jit_rvalue **values = NEW_ARRAY(&emitter->arena, gcc_jit_rvalue *, count);
    for (uint64_t i = 0; i < count; i++) {
        int64_t value = 0;
        if (symbol->data_size)
            memcpy(&value, symbol->data + i * size, MINIMUM(size, symbol->data_size - i * size));
        values[i] = integer_value(emitter, unit, value);
    }
    gcc_jit_type *array =
        gcc_jit_context_new_array_type(emitter->jit, NULL, emitter->types[unit], (int)(symbol->size / size));
    gcc_jit_rvalue *elements = gcc_jit_context_new_array_constructor(emitter->jit, NULL, array, count, values);
    gcc_jit_field *field;
    gcc_jit_type *wrapper = make_storage_type(emitter, array, &field);
    return gcc_jit_context_new_union_constructor(emitter->jit, NULL, wrapper, field, elements);
}

// As in GCC, the faster of the model that is asked for and the one that is always safe.
static enum gcc_jit_tls_model tls_model(const Emitter *emitter, const Symbol *symbol) {
    bool is_local =
        symbol->linkage == LINKAGE_INTERNAL || ((symbol->flags & SYMBOL_DEFINED) && symbol->linkage != LINKAGE_WEAK);
    const char *asked = last_flag(emitter->options, symbol, "-ftls-model=*");
    if (ends_with(asked, "local-exec") || (emitter->options->code_model != CODE_PIC && is_local))
        return GCC_JIT_TLS_MODEL_LOCAL_EXEC;
    if (ends_with(asked, "initial-exec") || emitter->options->code_model != CODE_PIC)
        return GCC_JIT_TLS_MODEL_INITIAL_EXEC;
    return ends_with(asked, "local-dynamic") ? GCC_JIT_TLS_MODEL_LOCAL_DYNAMIC : GCC_JIT_TLS_MODEL_GLOBAL_DYNAMIC;
}

gcc_jit_rvalue *string_literal(Emitter *emitter, const Symbol *symbol) {
    bool is_plain = (symbol->flags & SYMBOL_STRING) && symbol->alignment == 1 && symbol->data_size == symbol->size &&
                    strnlen((const char *)symbol->data, symbol->size) + 1 == symbol->size;
    return is_plain ? gcc_jit_context_new_string_literal(emitter->jit, (const char *)symbol->data) : NULL;
}

static Number initial_number(const Symbol *symbol, IrType type) {
    unsigned char bytes[sizeof(Number)] = {0};
    if (symbol->data_size)
        memcpy(bytes, symbol->data, symbol->data_size);
    return ir_number_from_bytes(type, bytes);
}

// GCC loads the address of any other into a register, where it could have named the variable in the instruction.
static void find_scalars(Emitter *emitter, const Function *function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (access, block) {
            if (!ir_accessed_type(access) || access->operands[0]->opcode != OP_ADDRESS)
                continue;
            const Symbol *symbol = access->operands[0]->symbol;
            Emitted *own = &emitter->symbols[symbol->id];
            IrType type = stored_type(ir_accessed_type(access));
            bool aliases_anything = emitter->uses_alias_types && access->memory.alias == ALIAS_ANY;
            own->is_not_scalar |=
                (own->scalar_type && (own->scalar_type != type || own->aliases_anything != aliases_anything)) ||
                (emitter->uses_alias_types && access->memory.alias >= ALIAS_FIRST_MEMBER_TAG) || ir_is_vector(type) ||
                symbol->size != ir_type_size(type) || symbol->size > 8 || symbol->alignment < symbol->size ||
                !ir_size_is_known(symbol) || (symbol->flags & (SYMBOL_FUNCTION | SYMBOL_STRING)) ||
                (ir_is_float(type) && !isfinite(initial_number(symbol, type).real));
            own->scalar_type = type;
            own->aliases_anything = aliases_anything;
        }
    }
}

static gcc_jit_lvalue *new_global(Emitter *emitter, const Symbol *symbol, gcc_jit_type *type,
                                  gcc_jit_rvalue *contents) {
    bool is_here = home_of(emitter->plan, symbol) == emitter->partition;
    gcc_jit_lvalue *global =
        gcc_jit_context_new_global(emitter->jit, NULL,
                                   !is_here                              ? GCC_JIT_GLOBAL_IMPORTED
                                   : symbol->linkage == LINKAGE_INTERNAL ? GCC_JIT_GLOBAL_INTERNAL
                                                                         : GCC_JIT_GLOBAL_EXPORTED,
                                   symbol->flags & SYMBOL_READ_ONLY ? gcc_jit_type_get_const(type) : type,
                                   name_for_gcc(&emitter->arena, emitter->plan, symbol));
    gcc_jit_lvalue_set_alignment(global, symbol->alignment);
    if (contents)
        gcc_jit_global_set_initializer_rvalue(global, contents);
    if (symbol->flags & SYMBOL_THREAD_LOCAL)
        gcc_jit_lvalue_set_tls_model(global, tls_model(emitter, symbol));
    return global;
}

// An access through a union with every type may alias anything.
static gcc_jit_lvalue *new_scalar(Emitter *emitter, const Symbol *symbol, bool has_contents) {
    Emitted *own = &emitter->symbols[symbol->id];
    gcc_jit_type *type = emitter->types[own->scalar_type];
    gcc_jit_rvalue *contents =
        has_contents ? constant_value(emitter, own->scalar_type, initial_number(symbol, own->scalar_type)) : NULL;
    if (!own->aliases_anything)
        return own->scalar = new_global(emitter, symbol, type, contents);
    gcc_jit_field *field;
    type = make_storage_type(emitter, type, &field);
    gcc_jit_lvalue *global =
        new_global(emitter, symbol, type,
                   contents ? gcc_jit_context_new_union_constructor(emitter->jit, NULL, type, field, contents) : NULL);
    own->scalar = gcc_jit_lvalue_access_field(global, NULL, field);
    return global;
}

static gcc_jit_rvalue *variable_address(Emitter *emitter, const Symbol *symbol) {
    bool is_here = home_of(emitter->plan, symbol) == emitter->partition;
    gcc_jit_rvalue *literal = is_here ? string_literal(emitter, symbol) : NULL;
    if (literal)
        return literal;
    bool has_contents = is_here && (symbol->data_size || (symbol->flags & SYMBOL_READ_ONLY));
    if (emitter->symbols[symbol->id].scalar_type && !emitter->symbols[symbol->id].is_not_scalar)
        return gcc_jit_lvalue_get_address(new_scalar(emitter, symbol, has_contents), NULL);
    gcc_jit_rvalue *contents = has_contents ? contents_of(emitter, symbol) : NULL;
    gcc_jit_type *type = contents                                   ? gcc_jit_rvalue_get_type(contents)
                         : symbol->size && ir_size_is_known(symbol) ? storage_type(emitter, symbol->size)
                                                                    : unsized_type(emitter);
    return gcc_jit_lvalue_get_address(new_global(emitter, symbol, type, contents), NULL);
}

static gcc_jit_rvalue *symbol_address(Emitter *emitter, const Symbol *symbol) {
    Emitted *emitted = &emitter->symbols[symbol->id];
    if (emitted->address)
        return emitted->address;
    if (!(symbol->flags & SYMBOL_FUNCTION))
        return emitted->address = cast(emitter, variable_address(emitter, symbol), emitter->types[IR_PTR]);
    gcc_jit_function *function = emitted->definition && !emitter->plan->symbols[symbol->id].is_opaque
                                     ? emitted->definition
                                     : import_function(emitter, symbol, &(Signature){0});
    return emitted->address = cast(emitter, gcc_jit_function_get_address(function, NULL), emitter->types[IR_PTR]);
}

void declare_definitions(Emitter *emitter) {
    if (emitter->is_optimizing)
        declare_builtins(emitter);
    const Module *module = emitter->plan->module;
    FOR_EACH_FUNCTION (function, module)
        if (emitter->is_optimizing && home_of(emitter->plan, function->symbol) == emitter->partition)
            find_scalars(emitter, function);
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        if (home_of(emitter->plan, symbol) == emitter->partition && symbol->function)
            declare_definition(emitter, symbol->function);
        else if (home_of(emitter->plan, symbol) == emitter->partition && symbol->linkage != LINKAGE_INTERNAL)
            symbol_address(emitter, symbol);
    }
}

gcc_jit_rvalue *value_for(Emitter *emitter, const Instruction *value) {
    if (value->opcode == OP_CONSTANT)
        return constant_value(emitter, value->type, value->number);
    if (value->opcode == OP_ADDRESS)
        return symbol_address(emitter, value->symbol);
    if (value->opcode == OP_UNDEFINED)
        return gcc_jit_lvalue_as_rvalue(new_local(emitter, emitter->types[value->type]));
    return emitter->values[value->id];
}
