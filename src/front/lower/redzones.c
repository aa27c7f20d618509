// -fsanitize=address for variables of static storage. GCC checks the accesses and guards the stack, but it does not see
// the variables, so we give each its redzone and tell the runtime of it.
#include "front/syntax.h"

#include <string.h>

enum { REDZONE = 32, RUNTIME_PRIORITY = 99 };

// The runtime's `__asan_global`, in words.
enum { FIELD_START, FIELD_SIZE, FIELD_PADDED_SIZE, FIELD_NAME, FIELD_MODULE, FIELD_PLACE = 6, FIELD_COUNT = 8 };

Symbol *new_record(Module *module, const char *stem, const void *bytes, size_t size) {
    Symbol *symbol = ir_fresh_symbol(module, stem);
    symbol->flags = SYMBOL_DEFINED;
    symbol->size = symbol->data_size = size;
    symbol->alignment = sizeof(void *);
    symbol->data = bytes ? arena_copy(&module->arena, bytes, size) : arena_allocate(&module->arena, size);
    return symbol;
}

void point_at(Module *module, Symbol *record, uint64_t offset, Symbol *target) {
    PUSH(&module->arena, record->relocations, ((Relocation){offset, target, 0}));
}

Symbol *text_symbol(Unit *unit, const char *text) {
    return string_symbol(unit, &(Expression){.type = basic_type(TYPE_CHAR), .bytes = text, .size = strlen(text) + 1});
}

// Tables in named sections lie end to end, and the linker may take another file's weak or common definition.
static bool can_be_padded(const Symbol *symbol) {
    return (symbol->flags & SYMBOL_DEFINED) && !(symbol->flags & (SYMBOL_FUNCTION | SYMBOL_THREAD_LOCAL)) &&
           !symbol->alias_of && !symbol->section && symbol->size &&
           (symbol->location.file || (symbol->flags & SYMBOL_STRING)) &&
           (symbol->linkage == LINKAGE_INTERNAL || symbol->linkage == LINKAGE_EXTERNAL);
}

static void call_runtime(Module *module, const char *name, Symbol *table, uint32_t when) {
    Symbol *symbol = ir_fresh_symbol(module, "sanitizer");
    symbol->flags = when;
    symbol->priority = symbol->destructor_priority = RUNTIME_PRIORITY;
    Function *function = ir_define_function(module, symbol, (Signature){0});
    Builder at = {function, .block = ir_new_block(function)};
    Instruction *arguments[] = {ir_address(function, table),
                                ir_integer(function, IR_U64, table->size / (8 * FIELD_COUNT))};
    ir_call(&at, ir_symbol(module, name), IR_VOID, arguments, COUNT_OF(arguments));
    ir_emit(&at, OP_RETURN, IR_VOID, NULL, NULL);
    ir_tidy(function);
}

// Another library's variable of the same name could replace an exported one, so the table names a private alias.
static Symbol *own_name(Module *module, Symbol *variable) {
    if (!(variable->flags & SYMBOL_INTERPOSABLE))
        return variable;
    Symbol *alias = ir_fresh_symbol(module, "own");
    alias->flags = SYMBOL_DEFINED;
    alias->alias_of = variable;
    return alias;
}

void add_redzones(Unit *unit) {
    Module *module = unit->module;
    VECTOR(Symbol *) variables = {0};
    for (size_t i = 0; i < module->symbols.count; i++)
        if (can_be_padded(module->symbols.items[i]))
            PUSH(&unit->front->arena, variables, module->symbols.items[i]);
    if (!variables.count)
        return;
    Symbol *table = new_record(module, "globals", NULL, 8 * FIELD_COUNT * variables.count);
    for (size_t i = 0; i < variables.count; i++) {
        Symbol *variable = variables.items[i];
        uint64_t start = 8 * FIELD_COUNT * i, sizes[] = {variable->size, round_up(variable->size, REDZONE) + REDZONE};
        memcpy(table->data + start + 8 * FIELD_SIZE, sizes, sizeof sizes);
        point_at(module, table, start + 8 * FIELD_START, own_name(module, variable));
        point_at(module, table, start + 8 * FIELD_NAME,
                 text_symbol(unit, variable->location.file ? variable->source_name : "a string"));
        point_at(module, table, start + 8 * FIELD_MODULE, text_symbol(unit, module->source));
        if (variable->location.file) {
            Symbol *place =
                new_record(module, "place", (uint32_t[]){0, 0, variable->location.line, variable->location.column}, 16);
            point_at(module, place, 0, text_symbol(unit, variable->location.file));
            point_at(module, table, start + 8 * FIELD_PLACE, place);
        }
        variable->size = sizes[1];
        variable->alignment = MAXIMUM(variable->alignment, REDZONE);
        variable->flags &= ~(uint32_t)SYMBOL_STRING;
    }
    call_runtime(module, "__asan_register_globals", table, SYMBOL_CONSTRUCTOR);
    call_runtime(module, "__asan_unregister_globals", table, SYMBOL_DESTRUCTOR);
}
