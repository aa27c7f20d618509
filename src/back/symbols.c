// Declares the module's functions and variables to libgccjit.
#include "emitter.h"

#include <string.h>

// GCC concludes that an access cannot touch a smaller object, and an import's true size may be unknown.
enum { IMPORT_SIZE = 1 << 30 };

static const char *stand_in(Emitter *emitter, const Symbol *symbol) {
    return arena_format(&emitter->arena, STAND_IN_PREFIX "%u", symbol->id);
}

const char *backend_name(Emitter *emitter, const Symbol *symbol) {
    const char *name = symbol->name;
    bool is_identifier =
        !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")] && *name > '9';
    // A stand-in also shows whether GCC has left any use of the symbol.
    bool is_watched = symbol->call_error || symbol->call_warning ||
                      ((symbol->flags & (SYMBOL_HIDDEN | SYMBOL_PROTECTED)) && !(symbol->flags & SYMBOL_DEFINED));
    // GCC takes main to run once, and builds for size all of it that it thinks rarer than the entry.
    bool is_measured_main = symbol->function && symbol->function->has_entry_count && !strcmp(name, "main");
    return is_identifier && !is_watched && !is_measured_main ? name : stand_in(emitter, symbol);
}

gcc_jit_location *backend_location(Emitter *emitter, Location location) {
    return emitter->wants_locations ? source_location(emitter, location) : NULL;
}

gcc_jit_location *source_location(Emitter *emitter, Location location) {
    if (!location.file || !location.line)
        return NULL;
    return gcc_jit_context_new_location(emitter->jit, location.file, (int)location.line,
                                        (int)MINIMUM(location.column, 1000));
}

static gcc_jit_param *new_parameter(Emitter *emitter, gcc_jit_type *type, size_t index) {
    return gcc_jit_context_new_param(emitter->jit, NULL, type, arena_format(&emitter->arena, "argument%zu", index + 1));
}

bool calls_va_start(const Function *function) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->opcode == OP_VA_START)
                return true;
    return false;
}

// libgccjit has no va_start. A variadic function is defined with every argument register as a parameter instead.
static void declare_definition(Emitter *emitter, const Function *function) {
    const Signature *signature = &function->signature;
    const Symbol *symbol = function->symbol;
    VECTOR(gcc_jit_param *) parameters = {0};
    for (uint32_t i = 0; i < signature->count; i++)
        PUSH(&emitter->arena, parameters, new_parameter(emitter, passing_type(emitter, signature->parameters[i]), i));
    RegisterUse used = count_registers(emitter, signature);
    for (; signature->is_variadic && used.general < GENERAL_REGISTERS; used.general++)
        PUSH(&emitter->arena, parameters, new_parameter(emitter, emitter->types[IR_U64], parameters.count));
    for (; signature->is_variadic && used.floating < FLOAT_REGISTERS; used.floating++)
        PUSH(&emitter->arena, parameters, new_parameter(emitter, emitter->types[IR_V128], parameters.count));
    if (calls_va_start(function)) // a struct that travels on the stack, and so marks where the rest begins
        PUSH(&emitter->arena, parameters,
             new_parameter(emitter, passing_type(emitter, (Passing){IR_PTR, 24, 8, .classes = {CLASS_MEMORY}}),
                           parameters.count));
    bool is_private = symbol->linkage == LINKAGE_INTERNAL && !emitter->plan->is_shared[symbol->id] &&
                      !is_opaque(emitter->plan, symbol);
    emitter->symbols[symbol->id].definition = gcc_jit_context_new_function(
        emitter->jit, backend_location(emitter, symbol->location),
        is_private ? GCC_JIT_FUNCTION_INTERNAL : GCC_JIT_FUNCTION_EXPORTED, passing_type(emitter, signature->result),
        backend_name(emitter, symbol), (int)parameters.count, parameters.items, false);
}

gcc_jit_function *import_function(Emitter *emitter, const Symbol *symbol, const Signature *signature) {
    gcc_jit_param **parameters = NEW_ARRAY(&emitter->arena, gcc_jit_param *, signature->named_count);
    for (uint32_t i = 0; i < signature->named_count; i++)
        parameters[i] = new_parameter(emitter, argument_type_for(emitter, signature->parameters[i]), i);
    const char *name =
        emitter->symbols[symbol->id].definition ? stand_in(emitter, symbol) : backend_name(emitter, symbol);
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
    const char *asked = last_flag(emitter->plan, symbol->options, "-ftls-model=*");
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

static gcc_jit_rvalue *variable_address(Emitter *emitter, const Symbol *symbol) {
    bool is_here = emitter->plan->home[symbol->id] == emitter->partition;
    gcc_jit_rvalue *literal = is_here ? string_literal(emitter, symbol) : NULL;
    if (literal)
        return literal;
    uint64_t size = is_here ? MAXIMUM(symbol->size, 1) : MAXIMUM(symbol->size, IMPORT_SIZE);
    gcc_jit_rvalue *contents =
        is_here && (symbol->data_size || (symbol->flags & SYMBOL_READ_ONLY)) ? contents_of(emitter, symbol) : NULL;
    gcc_jit_type *type = contents ? gcc_jit_rvalue_get_type(contents) : storage_type(emitter, size);
    gcc_jit_lvalue *global = gcc_jit_context_new_global(
        emitter->jit, NULL,
        !is_here                              ? GCC_JIT_GLOBAL_IMPORTED
        : symbol->linkage == LINKAGE_INTERNAL ? GCC_JIT_GLOBAL_INTERNAL
                                              : GCC_JIT_GLOBAL_EXPORTED,
        symbol->flags & SYMBOL_READ_ONLY ? gcc_jit_type_get_const(type) : type, backend_name(emitter, symbol));
    gcc_jit_lvalue_set_alignment(global, symbol->alignment);
    if (contents)
        gcc_jit_global_set_initializer_rvalue(global, contents);
    if (symbol->flags & SYMBOL_THREAD_LOCAL)
        gcc_jit_lvalue_set_tls_model(global, tls_model(emitter, symbol));
    return gcc_jit_lvalue_get_address(global, NULL);
}

// GCC takes every address for non-null and different from all others. A weak symbol's need not be, and an alias has its
// target's only as long as neither is replaced.
static bool has_uncertain_address(const Symbol *symbol) {
    if (symbol->alias_of)
        return symbol->linkage == LINKAGE_WEAK || (symbol->flags & (SYMBOL_INTERPOSABLE | SYMBOL_INDIRECT)) ||
               !ir_definition_is_final(symbol->alias_of);
    return symbol->linkage == LINKAGE_WEAK && !(symbol->flags & SYMBOL_DEFINED);
}

static gcc_jit_rvalue *hidden_address(Emitter *emitter, const Symbol *symbol) {
    gcc_jit_lvalue *address = new_local(emitter, emitter->types[IR_PTR], NULL);
    const char *text = arena_format(&emitter->arena, "movq %s@GOTPCREL(%%%%rip), %%0", stand_in(emitter, symbol));
    gcc_jit_extended_asm_add_output_operand(gcc_jit_block_add_extended_asm(emitter->block, emitter->location, text),
                                            NULL, "=r", address);
    return gcc_jit_lvalue_as_rvalue(address);
}

gcc_jit_rvalue *symbol_address(Emitter *emitter, const Symbol *symbol) {
    if (has_uncertain_address(symbol) && !(symbol->flags & SYMBOL_THREAD_LOCAL))
        return hidden_address(emitter, symbol);
    if (symbol->alias_of && !has_uncertain_address(symbol))
        return symbol_address(emitter, symbol->alias_of);
    Emitted *emitted = &emitter->symbols[symbol->id];
    if (emitted->address)
        return emitted->address;
    if (!(symbol->flags & SYMBOL_FUNCTION))
        return emitted->address = cast(emitter, variable_address(emitter, symbol), emitter->types[IR_PTR]);
    gcc_jit_function *function = emitted->definition && !is_opaque(emitter->plan, symbol)
                                     ? emitted->definition
                                     : import_function(emitter, symbol, &(Signature){0});
    return emitted->address = cast(emitter, gcc_jit_function_get_address(function, NULL), emitter->types[IR_PTR]);
}

void declare_definitions(Emitter *emitter) {
    if (emitter->is_optimizing)
        declare_builtins(emitter);
    const Module *module = emitter->plan->module;
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        if (emitter->plan->home[id] == emitter->partition && symbol->function)
            declare_definition(emitter, symbol->function);
        else if (emitter->plan->home[id] == emitter->partition && symbol->linkage != LINKAGE_INTERNAL)
            symbol_address(emitter, symbol);
    }
}

gcc_jit_rvalue *value_for(Emitter *emitter, const Instruction *value) {
    if (value->opcode == OP_CONSTANT)
        return constant_value(emitter, value->type, value->number);
    if (value->opcode == OP_ADDRESS)
        return symbol_address(emitter, value->symbol);
    if (value->opcode == OP_UNDEFINED)
        return gcc_jit_lvalue_as_rvalue(new_local(emitter, emitter->types[value->type], NULL));
    return emitter->values[value->id];
}
